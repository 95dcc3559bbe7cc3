// Every filter of the command line. A new one is an entry here.
#include <algorithm>

#include "apply.hpp"
#include "flags.hpp"

namespace tamis::cli {
namespace {

using Flags = std::vector<Flag<Settings>>;

/// `own`, then the flags of every filter over a window.
Flags windowed(Flags own) {
  using namespace flags;
  for (const auto& flag : {border, border_value, region, filter_alpha, type, rounding}) own.push_back(flag);
  return own;
}

std::vector<Filter> make_catalogue() {
  namespace f = flags;
  const Flags weighted = windowed({f::kernel, f::kernel_x, f::kernel_y, f::divisor, f::normalize, f::anchor});
  const Flags derivative = windowed({f::axis, f::anchor});
  const Flags boxed = windowed({f::rectangle, f::anchor});
  const Flags masked = windowed({f::window, f::mask, f::heights, f::anchor});
  const Flags dilating = windowed({f::window, f::mask, f::heights, f::anchor, f::no_reflect});
  // clang-format off
  return {
    {"convolve", "The weighted sum under a flipped kernel", "--kernel '1 2 1; 2 4 2; 1 2 1' --divisor 16 in.png out.png",
     weighted, apply_kernel<convolve, convolve_separable>},
    {"correlate", "The weighted sum under a kernel as written", "--kernel '0 -1 0; -1 5 -1; 0 -1 0' in.png out.png",
     weighted, apply_kernel<correlate, correlate_separable>},
    {"gaussian", "Blur, out to 4 sigma unless --window says", "--sigma 2.5 in.png out.png",
     windowed({f::sigma, f::rectangle}), apply_gaussian},
    {"sobel", "The slope along an axis, smoothed by 1 2 1", "--axis x --type i16 in.png out.tif",
     derivative, apply_derivative<sobel>},
    {"scharr", "The slope along an axis, smoothed by 3 10 3", "--axis y --type f32 in.png out.tif",
     derivative, apply_derivative<scharr>},
    {"prewitt", "The slope along an axis, smoothed by 1 1 1", "--axis x --type i16 in.png out.npy",
     derivative, apply_derivative<prewitt>},
    {"laplace", "The sum of the second derivatives", "--type i16 in.png out.tif", windowed({f::anchor}), apply_laplace},
    {"box", "The mean over a rectangle", "--window 15 in.png out.png", boxed, apply_box},
    {"box-sum", "The sum over a rectangle, in a wider type", "--window 9x3 in.png out.tif", boxed, apply_box_sum},
    {"minimum", "The least sample in a window", "--window 7 in.png out.png", masked, apply_morphology<minimum>},
    {"maximum", "The greatest sample in a window", "--window 7x1 in.png out.png", masked, apply_morphology<maximum>},
    {"erode", "Shrink what is bright", "--window disk:3 in.png out.png", masked, apply_morphology<erode>},
    {"dilate", "Grow what is bright", "--mask '0 1 0; 1 1 1; 0 1 0' in.png out.png", dilating, apply_morphology<dilate>},
    {"open", "Erode, then dilate: remove bright specks", "--window 5 in.png out.png", dilating, apply_morphology<open>},
    {"close", "Dilate, then erode: fill dark gaps", "--window cross:5 in.png out.png", dilating, apply_morphology<close>},
    {"top-hat", "What opening removes: small bright things", "--window disk:15 in.png out.png",
     dilating, apply_morphology<top_hat>},
    {"black-hat", "What closing fills: small dark things", "--window disk:15 in.png out.png",
     dilating, apply_morphology<black_hat>},
    {"morphological-gradient", "Dilation minus erosion: outlines", "--window 3 in.png out.png",
     dilating, apply_morphology<morphological_gradient>},
    {"median", "The middle sample in a window: remove speckle, keep edges", "--window 5 in.png out.png",
     windowed({f::window, f::mask, f::anchor}), apply_median},
    {"rank", "The Nth least sample in a window", "--rank 2 --window 5 in.png out.png",
     windowed({f::rank, f::window, f::mask, f::anchor}), apply_rank},
    {"percentile", "A percentile of the samples in a window", "--percent 10 --window disk:7 in.png out.png",
     windowed({f::percent, f::window, f::mask, f::anchor}), apply_percentile},
    {"distance", "The exact Euclidean distance to the nearest site", "--sites 128: --type u8 in.png out.png",
     {f::sites, f::measure, f::spacing, f::max_distance, f::signed_distance, f::region, f::type, f::rounding},
     apply_distance},
    {"count", "The number of samples in a range, for each channel and page", "--range 128: in.png -",
     {f::range, f::region}, apply_count},
    {"convert", "Change the format, sample type, scale or channels", "--colour grey --stretch --type u16 in.png out.tif",
     {f::type, f::colour, f::channel, f::drop_alpha, f::stretch, f::scale, f::offset, f::rounding}, convert},
  };
  // clang-format on
}

}  // namespace

std::span<const Filter> catalogue() {
  static const std::vector<Filter> filters = make_catalogue();
  return filters;
}

const Filter* find_filter(std::string_view name) {
  const auto found = std::ranges::find(catalogue(), name, &Filter::name);
  return found == catalogue().end() ? nullptr : &*found;
}

}  // namespace tamis::cli
