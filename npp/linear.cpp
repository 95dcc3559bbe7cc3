// Weighted sums and means. NPP rounds them toward zero, but for LowPass and Sharpen.
#include "adapters.hpp"
#include "pixels.hpp"
#include "stencil.hpp"
#include "tamis/box.hpp"

namespace tamis::npp {
namespace {

constexpr Rounding truncate = Rounding::toward_zero;

int side_of(int mask_size) {
  switch (mask_size) {
    case NPP_MASK_SIZE_3_X_3: return 3;
    case NPP_MASK_SIZE_5_X_5: return 5;
    case NPP_MASK_SIZE_7_X_7: return 7;
    case NPP_MASK_SIZE_9_X_9: return 9;
    case NPP_MASK_SIZE_11_X_11: return 11;
    case NPP_MASK_SIZE_13_X_13: return 13;
    case NPP_MASK_SIZE_15_X_15: return 15;
    default: refuse(NPP_MASK_SIZE_ERROR, "eMaskSize is ", mask_size, ", which is none of NppiMaskSize's squares");
  }
}

Reach centred(int side) { return Reach::of({side, side}, {side / 2, side / 2}); }

Kernel kernel_of(const Fixed& filter, int side) {
  const Square& square = side == 3 ? filter.small : filter.large;
  if (square.side != side) {
    refuse(NPP_MASK_SIZE_ERROR, "eMaskSize is ", NppiSize{side, side}, " but this filter is 3x3",
           filter.large.side > 0 ? " or 5x5" : "");
  }
  return Kernel(host_view(square.cells.data(), {side, side})).divided_by(filter.divisor);
}

auto correlation(const Call& call, const Kernel& kernel) {
  return [&](ConstView src, View dst, const ConvolveOptions& options) {
    correlate(src, dst, kernel, options, call.execution());
  };
}

void along_both_axes(const Call& call, const Stencil& stencil, const Kernel& taps) {
  stencil.apply(ConvolveOptions{.rounding = truncate}, [&](ConstView src, View dst, const ConvolveOptions& options) {
    correlate_separable(src, dst, taps, taps, options, call.execution());
  });
}

void over_box(Call& call, decltype(box)* filter, const Frame& frame, NppiSize size, NppiPoint anchor, Rounding rounding,
              const void* buffer = nullptr) {
  const Stencil stencil(call, frame, Reach::of(size, anchor));
  if (!stencil) return;
  call.check_buffer(buffer, least_buffer);
  stencil.apply(
      BoxOptions{.window = size_from(size), .anchor = point_from(anchor), .rounding = rounding},
      [&](ConstView src, View dst, const BoxOptions& options) { filter(src, dst, options, call.execution()); });
}

NppiSize line(Axis axis, int length) { return axis == Axis::x ? NppiSize{length, 1} : NppiSize{1, length}; }
NppiPoint along(Axis axis, int place) { return axis == Axis::x ? NppiPoint{place, 0} : NppiPoint{0, place}; }

}  // namespace

void weigh(Call& call, const Frame& frame, Array weights, NppiSize size, NppiPoint anchor, int divisor) {
  const Stencil stencil(call, frame, Reach::of(size, anchor).flipped());
  if (divisor == 0) refuse(NPP_DIVISOR_ERROR, "nDivisor is 0");
  if (!stencil) return;
  const Kernel kernel = Kernel(call.cells("pKernel", weights, size)).divided_by(divisor);
  stencil.apply(ConvolveOptions{.anchor = point_from(anchor), .rounding = truncate},
                [&](ConstView src, View dst, const ConvolveOptions& options) {
                  convolve(src, dst, kernel, options, call.execution());
                });
}

void weigh_line(Call& call, Axis axis, const Frame& frame, Array weights, int length, int anchor, int divisor) {
  weigh(call, frame, weights, line(axis, length), along(axis, anchor), divisor);
}

void weigh_both_axes(Call& call, const Frame& frame, int length, Array weights) {
  const Stencil stencil(call, frame, centred(length));
  if (stencil) along_both_axes(call, stencil, Kernel(call.cells("pKernel", weights, {length, 1})));
}

void gauss(Call& call, const Frame& frame, int mask_size) {
  const int side = side_of(mask_size);
  const int radius = side / 2;
  const Stencil stencil(call, frame, centred(side));
  if (stencil) along_both_axes(call, stencil, Kernel::gaussian(0.6 + 0.4 * radius, side));
}

void fixed(Call& call, const Fixed& filter, const Frame& frame, int mask_size) {
  const int side = side_of(mask_size);
  const Kernel kernel = kernel_of(filter, side);
  const Stencil stencil(call, frame, centred(side));
  if (stencil) stencil.apply(ConvolveOptions{}, correlation(call, kernel));
}

void low_pass(Call& call, const Frame& frame, int mask_size) {
  const int side = side_of(mask_size);
  over_box(call, box, frame, {side, side}, {side / 2, side / 2}, Rounding::nearest_even);
}

void mean(Call& call, const Frame& frame, NppiSize size, NppiPoint anchor) {
  over_box(call, box, frame, size, anchor, truncate);
}

void mean_with_buffer(Call& call, const Frame& frame, NppiSize size, NppiPoint anchor, const void* buffer) {
  over_box(call, box, frame, size, anchor, truncate, buffer);
}

void sum_line(Call& call, Axis axis, const Frame& frame, int length, int anchor) {
  over_box(call, box_sum, frame, line(axis, length), along(axis, anchor), truncate);
}

void gradient(Call& call, const Gradient& weights, const Plane& source, const Placement& placement,
              const Outputs& outputs, NppiSize roi, int mask_size, int norm) {
  Operand src = operand("pSrc", source, roi);
  Operand x = operand("pDstX", outputs[0], roi, Presence::optional);
  Operand y = operand("pDstY", outputs[1], roi, Presence::optional);
  Operand magnitude = operand("pDstMag", outputs[2], roi, Presence::optional);
  Operand angle = operand("pDstAngle", outputs[3], roi, Presence::optional);
  const int side = side_of(mask_size);
  const Kernel along_x = kernel_of(weights.x, side);
  const Kernel along_y = kernel_of(weights.y, side);
  if (norm != nppiNormL1 && norm != nppiNormL2) {
    refuse(NPP_BAD_ARGUMENT_ERROR, "eNorm is ", norm, "; it must be nppiNormL1 or nppiNormL2");
  }
  if (src.view.empty()) return;
  call.admit({&src, &x, &y, &magnitude, &angle});
  const Source image(call, src, placement, centred(side));

  const View slopes_x = call.scratch(Type::f32, src.view.size, source.channels);
  const View slopes_y = call.scratch(Type::f32, src.view.size, source.channels);
  image.apply(slopes_x, ConvolveOptions{}, correlation(call, along_x));
  image.apply(slopes_y, ConvolveOptions{}, correlation(call, along_y));
  call.for_each(src.view.size,
                PolarGradient{slopes_x, slopes_y, x.view, y.view, magnitude.view, angle.view, norm == nppiNormL2});
}

}  // namespace tamis::npp
