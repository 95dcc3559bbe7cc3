// Weighted sums with the caller's kernel, or with one of the fixed 3x3 kernels.
#include "tamis/convolve.hpp"

#include "core/result_types.hpp"
#include "core/stencil_call.hpp"
#include "filters/kernels.hpp"
#include "filters/missing/sums.hpp"
#include "ops/correlate/factor.hpp"

namespace tamis {
namespace {

using namespace detail;

double check_tolerance(const Call& call, const ConvolveOptions& options) {
  call.check_number("tolerance", options.tolerance, {0, 1});
  return options.tolerance;
}

void full(const char* function, Flip flip, const ConstView& src, const View& dst, const Kernel& kernel,
          const ConvolveOptions& options, const Execution& execution) {
  StencilCall call(function, src, dst, options, {.result = mean_type(src.type), .allows_ignore = true}, execution);
  const Cells weights = check_kernel(call, "kernel", kernel, flip);
  const double tolerance = check_tolerance(call, options);
  with_factors_if_any({call.stencil(kernel.size(), flip), weights, {}, kernel.divisor(), tolerance},
                      [&](const Correlation& job) { run_on_present(job, call); });
}

void separable(const char* function, Flip flip, const ConstView& src, const View& dst, const Kernel& along_x,
               const Kernel& along_y, const ConvolveOptions& options, const Execution& execution) {
  StencilCall call(function, src, dst, options, {.result = mean_type(src.type), .allows_ignore = true}, execution);
  const Cells x = as_row(call, "along_x", check_kernel(call, "along_x", along_x, flip));
  const Cells y = as_row(call, "along_y", check_kernel(call, "along_y", along_y, flip));
  const std::int64_t divisor = std::int64_t{along_x.divisor()} * along_y.divisor();
  run_on_present(Correlation{call.stencil({x.width, y.width}, flip), x, y, divisor, check_tolerance(call, options)},
                 call);
}

void fixed(const char* function, const std::int32_t (&weights)[9], const ConstView& src, const View& dst,
           const ConvolveOptions& options, const Execution& execution) {
  StencilCall call(function, src, dst, options, {.result = signed_type(src.type)}, execution);
  run_on_present(
      Correlation{call.stencil({3, 3}), Cells::dense(weights, Type::i32, 3, 3), {}, 1, check_tolerance(call, options)},
      call);
}

/// (-1, 0, 1) along the axis, and (side, middle, side) across it.
void derivative(const char* function, std::int32_t side, std::int32_t middle, ConstView src, View dst, Axis axis,
                const ConvolveOptions& options, const Execution& execution) {
  if (axis > Axis::y) refuse(ErrorCode::bad_value, function, "axis is ", static_cast<int>(axis), "; it must be x or y");
  const std::int32_t along_x[] = {-side, 0, side, -middle, 0, middle, -side, 0, side};
  const std::int32_t along_y[] = {-side, -middle, -side, 0, 0, 0, side, middle, side};
  fixed(function, axis == Axis::x ? along_x : along_y, src, dst, options, execution);
}

}  // namespace

void convolve(ConstView src, View dst, const Kernel& kernel, const ConvolveOptions& options,
              const Execution& execution) {
  full("convolve", Flip::yes, src, dst, kernel, options, execution);
}

void correlate(ConstView src, View dst, const Kernel& kernel, const ConvolveOptions& options,
               const Execution& execution) {
  full("correlate", Flip::no, src, dst, kernel, options, execution);
}

void convolve_separable(ConstView src, View dst, const Kernel& along_x, const Kernel& along_y,
                        const ConvolveOptions& options, const Execution& execution) {
  separable("convolve_separable", Flip::yes, src, dst, along_x, along_y, options, execution);
}

void correlate_separable(ConstView src, View dst, const Kernel& along_x, const Kernel& along_y,
                         const ConvolveOptions& options, const Execution& execution) {
  separable("correlate_separable", Flip::no, src, dst, along_x, along_y, options, execution);
}

void sobel(ConstView src, View dst, Axis axis, const ConvolveOptions& options, const Execution& execution) {
  derivative("sobel", 1, 2, src, dst, axis, options, execution);
}

void scharr(ConstView src, View dst, Axis axis, const ConvolveOptions& options, const Execution& execution) {
  derivative("scharr", 3, 10, src, dst, axis, options, execution);
}

void prewitt(ConstView src, View dst, Axis axis, const ConvolveOptions& options, const Execution& execution) {
  derivative("prewitt", 1, 1, src, dst, axis, options, execution);
}

void laplace(ConstView src, View dst, const ConvolveOptions& options, const Execution& execution) {
  fixed("laplace", {0, 1, 0, 1, -4, 1, 0, 1, 0}, src, dst, options, execution);
}

}  // namespace tamis
