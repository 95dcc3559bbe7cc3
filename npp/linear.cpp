// Weighted sums and means. NPP rounds them toward zero, but for LowPass and Sharpen.
#include "adapters.hpp"
#include "checked_frame.hpp"
#include "enumerations.hpp"
#include "tamis/box.hpp"

namespace tamis::npp {
namespace {

constexpr Rounding truncate = Rounding::toward_zero;

Kernel kernel_of(const Fixed& filter, int side) {
  const Square& square = side == 3 ? filter.small : filter.large;
  if (square.side != side) refuse_side(side, filter.large.side > 0);
  return Kernel(host_view(square.cells.data(), {side, side})).divided_by(filter.divisor);
}

void along_both_axes(const Request& request, const CheckedFrame& checked, const Kernel& taps) {
  checked.apply(ConvolveOptions{.rounding = truncate}, [&](ConstView src, View dst, const ConvolveOptions& options) {
    correlate_separable(src, dst, taps, taps, options, request.execution());
  });
}

void over_box(Request& request, decltype(box)* filter, const Frame& frame, NppiSize size, NppiPoint anchor,
              Rounding rounding, const void* buffer = nullptr) {
  const CheckedFrame checked(request, frame, reach_of(size, anchor));
  if (!checked) return;
  request.check_buffer(buffer, least_buffer);
  checked.apply(
      BoxOptions{.window = size_from(size), .anchor = point_from(anchor), .rounding = rounding},
      [&](ConstView src, View dst, const BoxOptions& options) { filter(src, dst, options, request.execution()); });
}

NppiSize line(Axis axis, int length) { return axis == Axis::x ? NppiSize{length, 1} : NppiSize{1, length}; }
NppiPoint along(Axis axis, int place) { return axis == Axis::x ? NppiPoint{place, 0} : NppiPoint{0, place}; }

}  // namespace

void weigh(Request& request, const Frame& frame, Array weights, NppiSize size, NppiPoint anchor, int divisor) {
  const CheckedFrame checked(request, frame, flipped(reach_of(size, anchor)));
  if (divisor == 0) refuse(NPP_DIVISOR_ERROR, "nDivisor is 0");
  if (!checked) return;
  const Kernel kernel = Kernel(request.cells("pKernel", weights, size)).divided_by(divisor);
  checked.apply(ConvolveOptions{.anchor = point_from(anchor), .rounding = truncate},
                [&](ConstView src, View dst, const ConvolveOptions& options) {
                  convolve(src, dst, kernel, options, request.execution());
                });
}

void weigh_line(Request& request, Axis axis, const Frame& frame, Array weights, int length, int anchor, int divisor) {
  weigh(request, frame, weights, line(axis, length), along(axis, anchor), divisor);
}

void weigh_both_axes(Request& request, const Frame& frame, int length, Array weights) {
  const CheckedFrame checked(request, frame, centred(length));
  if (checked) along_both_axes(request, checked, Kernel(request.cells("pKernel", weights, {length, 1})));
}

void gauss(Request& request, const Frame& frame, int mask_size) {
  const int side = side_of(mask_size);
  const int radius = side / 2;
  const CheckedFrame checked(request, frame, centred(side));
  if (checked) along_both_axes(request, checked, Kernel::gaussian(0.6 + 0.4 * radius, side));
}

void fixed(Request& request, const Fixed& filter, const Frame& frame, int mask_size) {
  const int side = side_of(mask_size);
  const Kernel kernel = kernel_of(filter, side);
  const CheckedFrame checked(request, frame, centred(side));
  if (!checked) return;
  checked.apply(ConvolveOptions{}, [&](ConstView src, View dst, const ConvolveOptions& options) {
    correlate(src, dst, kernel, options, request.execution());
  });
}

void low_pass(Request& request, const Frame& frame, int mask_size) {
  const int side = side_of(mask_size);
  over_box(request, box, frame, {side, side}, {side / 2, side / 2}, Rounding::nearest_even);
}

void mean(Request& request, const Frame& frame, NppiSize size, NppiPoint anchor) {
  over_box(request, box, frame, size, anchor, truncate);
}

void mean_with_buffer(Request& request, const Frame& frame, NppiSize size, NppiPoint anchor, const void* buffer) {
  over_box(request, box, frame, size, anchor, truncate, buffer);
}

void sum_line(Request& request, Axis axis, const Frame& frame, int length, int anchor) {
  over_box(request, box_sum, frame, line(axis, length), along(axis, anchor), truncate);
}

void gradient(Request& request, const GradientKernel& weights, const Plane& source, const Placement& placement,
              const Outputs& outputs, NppiSize roi, int mask_size, int norm) {
  Operand src = operand("pSrc", source, roi);
  Operand x = operand("pDstX", outputs[0], roi, Presence::optional);
  Operand y = operand("pDstY", outputs[1], roi, Presence::optional);
  Operand magnitude = operand("pDstMag", outputs[2], roi, Presence::optional);
  Operand angle = operand("pDstAngle", outputs[3], roi, Presence::optional);
  const int side = side_of(mask_size);
  if (side != 3 && (side != 5 || !weights.large)) refuse_side(side, weights.large.has_value());
  const Norm length = norm_from(norm);
  if (src.view.empty()) return;
  request.admit({&src, &x, &y, &magnitude, &angle});
  const double spacing = 1 / (side == 3 ? weights.small_gain : weights.large_gain);
  const GradientOptions options{.kernel = side == 3 ? weights.small : *weights.large,
                                .norm = length,
                                .spacing = Spacing{weights.x_direction * spacing, spacing},
                                .steepest_channel = true,
                                .rounding = truncate};
  const Surroundings surroundings(request, src, placement, centred(side));
  if (!x.view.data && !y.view.data && !magnitude.view.data && !angle.view.data) return;
  surroundings.for_each_part(options, [&](ConstView image, Rect part, const GradientOptions& placed) {
    const auto wanted = [&](const Operand& output) {
      return output.view.data != nullptr ? std::optional(reframed(output.view, part)) : std::nullopt;
    };
    tamis::gradient(image, {wanted(x), wanted(y), wanted(magnitude), wanted(angle)}, placed, request.execution());
  });
}

}  // namespace tamis::npp
