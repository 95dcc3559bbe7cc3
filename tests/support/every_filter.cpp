#include "support/every_filter.hpp"

#include "tamis/tamis.hpp"

namespace tamis::test {
namespace {

Kernel uneven(Size size) {
  std::vector<double> weights(size.area());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<double>(1 + i * i % 7);
  return Kernel(size, weights).divided_by(64);
}

}  // namespace

std::vector<Filter> every_filter(std::int64_t side) {
  using In = ConstView;
  using How = const Execution&;
  const Size window{side, side};
  const std::int64_t radius = side / 2;
  const Missing holes{.value = 0, .out = 0, .keep = true};
  return {
      {"convolve", [=](In src, View dst, How how) { convolve(src, dst, uneven(window), {}, how); }},
      {"correlate_separable",
       [=](In src, View dst, How how) {
         correlate_separable(src, dst, uneven({side, 1}), uneven({1, side}), {}, how);
       }},
      {"gaussian", [=](In src, View dst, How how) { gaussian(src, dst, {.window = window}, how); }},
      {"sobel", [=](In src, View dst, How how) { sobel(src, dst, Axis::x, {}, how); }},
      {"gaussian_laplace", [=](In src, View dst, How how) { gaussian_laplace(src, dst, {.window = window}, how); }},
      {"difference_of_gaussians",
       [=](In src, View dst, How how) { difference_of_gaussians(src, dst, {.low_sigma = radius / 6.4}, how); }},
      {"unsharp", [=](In src, View dst, How how) { unsharp(src, dst, {.window = window}, how); }},
      {"gradient", [=](In src, View dst, How how) { gradient(src, {.magnitude = dst}, {}, how); }},
      {"box", [=](In src, View dst, How how) { box(src, dst, {.window = window}, how); }},
      {"minimum", [=](In src, View dst, How how) { minimum(src, dst, {.window = window}, how); }},
      {"dilate", [=](In src, View dst, How how) { dilate(src, dst, {.window = Mask::disk(radius)}, how); }},
      {"top_hat", [=](In src, View dst, How how) { top_hat(src, dst, {.window = window}, how); }},
      {"morphological_gradient",
       [=](In src, View dst, How how) { morphological_gradient(src, dst, {.window = window}, how); }},
      {"median", [=](In src, View dst, How how) { median(src, dst, {.window = window}, how); }},
      {"rank", [=](In src, View dst, How how) { rank(src, dst, 2, {.window = Mask::disk(radius)}, how); }},
      {"distance_transform",
       [=](In src, View dst, How how) { distance_transform(src, dst, {.sites = {8, 8}, .max_distance = 100}, how); }},
      {"bilateral",
       [=](In src, View dst, How how) { bilateral(src, dst, {.window = window, .sigma_range = 30}, how); }},
      {"guided", [=](In src, View dst, How how) { guided(src, src, dst, {.window = window, .epsilon = 300}, how); }},
      {"wiener", [=](In src, View dst, How how) { wiener(src, dst, {.window = window, .noise = 300}, how); }},
      {"local_threshold", [=](In src, View dst, How how) { local_threshold(src, dst, {.window = window}, how); }},
      {"harris", [=](In src, View dst, How how) { harris(src, dst, {.window = window, .scale = 1e-10}, how); }},
      {"gaussian with holes",
       [=](In src, View dst, How how) { gaussian(src, dst, {.window = window, .missing = holes}, how); }},
      {"box with holes", [=](In src, View dst, How how) { box(src, dst, {.window = window, .missing = holes}, how); }},
      {"unsharp with holes",
       [=](In src, View dst, How how) { unsharp(src, dst, {.window = window, .missing = holes}, how); }},
      {"close with holes",
       [=](In src, View dst, How how) { close(src, dst, {.window = window, .missing = holes}, how); }},
      {"median with holes",
       [=](In src, View dst, How how) { median(src, dst, {.window = window, .missing = holes}, how); }},
  };
}

std::vector<Filter> every_volume_filter() {
  using In = volume::ConstView;
  using Out = volume::View;
  using How = const Execution&;
  const auto on_slices = [](void (*filter)(In, Out, How)) {
    return [=](ConstView src, View dst, How how) {
      const auto sliced = [](auto image) {
        return volume::stack(
            image.crop({0, 0, image.size.width, 8}).batched(image.size.height / 8, 8 * image.row_stride));
      };
      filter(sliced(src), sliced(dst), how);
    };
  };
  return {
      {"convolve", on_slices([](In src, Out dst, How how) {
         volume::convolve(src, dst, volume::Kernel({3, 3, 3}, std::vector<double>(27, 1)).divided_by(27), {}, how);
       })},
      {"gaussian", on_slices([](In src, Out dst, How how) { volume::gaussian(src, dst, {.sigma = 0.3}, how); })},
      {"gradient", on_slices([](In src, Out dst, How how) { volume::gradient(src, {.magnitude = dst}, {}, how); })},
      {"box", on_slices([](In src, Out dst, How how) { volume::box(src, dst, {}, how); })},
      {"top_hat", on_slices([](In src, Out dst, How how) { volume::top_hat(src, dst, {}, how); })},
      {"dilate", on_slices([](In src, Out dst, How how) { volume::dilate(src, dst, {volume::Mask::ball(1)}, how); })},
      {"median", on_slices([](In src, Out dst, How how) { volume::median(src, dst, {}, how); })},
      {"bilateral", on_slices([](In src, Out dst, How how) {
         volume::bilateral(src, dst, {.window = {3, 3, 3}, .sigma_range = 30}, how);
       })},
      {"distance_transform",
       on_slices([](In src, Out dst, How how) { volume::distance_transform(src, dst, {.sites = {8, 8}}, how); })},
  };
}

std::vector<Filter> every_region_filter() {
  using In = ConstView;
  using How = const Execution&;
  static constexpr RegionOptions half{.range = Range{0, 55}};
  const auto line = [](View dst, int y) { return dst.empty() ? dst : dst.crop({0, y, 64, 1}); };
  return {
      {"label", [](In src, View dst, How how) { label(src, {dst}, half, how); }},
      {"first_pixels", [](In src, View dst, How how) { first_pixels(src, dst, half, how); }},
      {"relabel", [](In src, View dst, How how) { relabel(src, {dst}, how); }},
      {"remove_small", [](In src, View dst, How how) { remove_small(src, dst, 9, half, how); }},
      {"fill_holes", [](In src, View dst, How how) { fill_holes(src, dst, {.range = half.range}, how); }},
      {"flood_fill", [](In src, View dst, How how) { flood_fill(src, dst, {}, {7}, {.tolerance = 70}, how); }},
      {"local_maxima",
       [](In src, View dst, How how) { local_maxima(src, dst, {.prominence = 30, .min_distance = 4}, how); }},
      {"watershed", [](In src, View dst, How how) { watershed(src, src, dst, {}, how); }},
      {"measure",
       [=](In src, View dst, How how) {
         measure(src, {.sum = line(dst, 0), .percentiles = line(dst, 1)}, {.image = src, .percentiles = {50}}, how);
       }},
      {"histogram", [=](In src, View dst, How how) { histogram(src, {line(dst, 0)}, {}, how); }},
      {"threshold", [](In src, View dst, How how) { threshold(src, dst, {}, how); }},
      {"canny", [](In src, View dst, How how) { canny(src, dst, 100, 250, {}, how); }},
  };
}

}  // namespace tamis::test
