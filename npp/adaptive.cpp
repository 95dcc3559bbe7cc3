// The filters that adapt to each window: bilateral, unsharp, Wiener and the threshold.
#include "tamis/adaptive.hpp"

#include <cmath>

#include "adapters.hpp"
#include "checked_frame.hpp"
#include "tamis/gaussian.hpp"

namespace tamis::npp {
namespace {

constexpr Rounding truncate = Rounding::toward_zero;

double largest_of(Type type) {
  switch (type) {
    case Type::u8: return NPP_MAX_8U;
    case Type::u16: return NPP_MAX_16U;
    case Type::i16: return NPP_MAX_16S;
    default: return NPP_MAXABS_32F;
  }
}

/// Programs pass a huge variance to turn a weight off. Beyond the library's limits, no weight changes any more.
double sigma_from(const char* name, double variance) {
  if (!(variance > 0)) refuse(NPP_BAD_ARGUMENT_ERROR, name, " is ", variance, "; it must be above 0");
  return std::clamp(std::sqrt(variance), 1e-15, 1e15);
}

/// A square with every `step`th cell set, along both axes.
std::vector<std::uint8_t> lattice(std::int64_t side, int step) {
  std::vector<std::uint8_t> cells(side * side);
  for (std::int64_t y = 0; y < side; y += step) {
    for (std::int64_t x = 0; x < side; x += step) cells[y * side + x] = 1;
  }
  return cells;
}

}  // namespace

void smooth_alike(Request& request, const Frame& frame, int radius, int step, double value_variance,
                  double place_variance) {
  constexpr int most_radius = 32;
  constexpr int most_reach = 2047;  // The square's area is then within `max_window_area`.
  if (radius < 1 || radius > most_radius)
    refuse(NPP_MASK_SIZE_ERROR, "nRadius is ", radius, "; it must be 1 to ", most_radius);
  if (step < 1 || step > most_reach / radius) {
    refuse(NPP_MASK_SIZE_ERROR, "nStepBetweenSrcPixels is ", step, "; with this radius it must be 1 to ",
           most_reach / radius);
  }
  const int side = 2 * radius * step + 1;
  BilateralOptions options{.window = {side, side},
                           .sigma_space = sigma_from("nPosSquareSigma", place_variance),
                           .sigma_range = sigma_from("nValSquareSigma", value_variance),
                           .per_channel = true,
                           .rounding = truncate};
  const CheckedFrame checked(request, frame, centred(side));
  if (!checked) return;
  const std::vector<std::uint8_t> cells = lattice(step > 1 ? side : 0, step);
  if (step > 1) options.window = Mask(host_view(cells.data(), {side, side}));
  checked.apply(options, [&](ConstView src, View dst, const BilateralOptions& placed) {
    bilateral(src, dst, placed, request.execution());
  });
}

void sharpen_detail(Request& request, Frame frame, double radius, double sigma, double weight, double threshold,
                    const void* buffer) {
  constexpr int most_radius = 2047;
  if (!(radius > 0 && radius <= most_radius))
    refuse(NPP_SIZE_ERROR, "nRadius is ", radius, "; it must be above 0 and at most ", most_radius);
  check_not_empty(frame.roi);
  // There is no oSrcSize, so the image is only known to reach the ROI's far corner.
  const auto end = [](int offset, int size) { return offset + std::min(size, NPP_MAX_32S - std::max(offset, 0)); };
  const NppiPoint offset = frame.placement.offset;
  frame.placement.size = {end(offset.x, frame.roi.width), end(offset.y, frame.roi.height)};

  const int side = 2 * static_cast<int>(std::ceil(radius)) + 1;
  const CheckedFrame checked(request, frame, centred(side));
  request.check_buffer(buffer, least_buffer);
  const UnsharpOptions options{.sigma = sigma,
                               .amount = weight,
                               .threshold = std::max(threshold, 0.0) * largest_of(frame.src.type) / 2,
                               .window = Size{side, side},
                               .rounding = truncate};
  checked.apply(options, [&](ConstView src, View dst, const UnsharpOptions& placed) {
    unsharp(src, dst, placed, request.execution());
  });
}

void denoise(Request& request, const Frame& frame, NppiSize size, NppiPoint anchor, Array noise) {
  if (size.width < 1 || size.height < 1) refuse(NPP_SIZE_ERROR, "the mask is ", size, "; it must not be empty");
  const Reach reach = flipped(reach_of(size, anchor));
  WienerOptions options{.window = size_from(size),
                        .anchor = Point{size.width - 1 - anchor.x, size.height - 1 - anchor.y},
                        .rounding = truncate,
                        .report_variance = true};
  check_on_host("aNoise", noise.data);
  const double span = is_float(frame.src.type) ? 1 : largest_of(frame.src.type);
  for (int c = 0; c < frame.src.channels - (frame.skip_alpha ? 1 : 0); ++c) {
    if (!(noise[c] >= 0 && noise[c] <= 1))
      refuse(NPP_OUT_OFF_RANGE_ERROR, "aNoise[", c, "] is ", noise[c], "; it must be 0 to 1");
    options.channel_noise.push_back(noise[c] * span * span);
  }
  const CheckedFrame checked(request, frame, reach);
  if (!checked) return;
  checked.apply(std::move(options), [&](ConstView src, View dst, const WienerOptions& placed) {
    wiener(src, dst, placed, request.execution());
  });
}

void compare_with_mean(Request& request, const Frame& frame, NppiSize size, double delta, int above, int other) {
  check_mask_size(size);
  if (size.width != size.height || size.width % 2 == 0)
    refuse(NPP_MASK_SIZE_ERROR, "the mask is ", size, "; it must be a square with an odd side");
  const CheckedFrame checked(request, frame, centred(size.width));
  if (!checked) return;
  const LocalThresholdOptions options{
      .window = size_from(size), .offset = delta, .above_value = 1.0 * above, .other_value = 1.0 * other};
  checked.apply(options, [&](ConstView src, View dst, const LocalThresholdOptions& placed) {
    local_threshold(src, dst, placed, request.execution());
  });
}

}  // namespace tamis::npp
