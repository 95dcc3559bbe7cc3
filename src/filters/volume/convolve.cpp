// Weighted sums with the caller's kernel, or with a fixed one.
#include "core/volume/call.hpp"
#include "core/volume/job.hpp"
#include "filters/kernels.hpp"
#include "filters/missing/sums.hpp"
#include "filters/volume/derivative.hpp"
#include "tamis/volume/linear.hpp"

namespace tamis::volume {
namespace {

using namespace detail;

void full(const char* function, Flip flip, const ConstView& src, const View& dst, const Kernel& kernel,
          const ConvolveOptions& options, const Execution& execution) {
  VolumeStencilCall call(function, src, dst, options, {.result = mean_type(src.front.type), .allows_ignore = true},
                         execution);
  const Cells weights = check_kernel(call, "kernel", kernel, flip);
  run_on_present(OnVolumes<Correlation>{call.stencil(kernel.size(), flip), {{}, weights, {}, kernel.divisor()}}, call);
}

void separable(const char* function, Flip flip, const ConstView& src, const View& dst,
               const PerAxis<const tamis::Kernel*>& along, const ConvolveOptions& options, const Execution& execution) {
  VolumeStencilCall call(function, src, dst, options, {.result = mean_type(src.front.type), .allows_ignore = true},
                         execution);
  const auto factor = [&](const char* argument, const tamis::Kernel& kernel) {
    const Kernel one_slice = Kernel({kernel.weights(), 1}).divided_by(kernel.divisor());
    return as_row(call, argument, check_kernel(call, argument, one_slice, flip));
  };
  const PerAxis<Cells> factors{factor("along_x", *along.x), factor("along_y", *along.y), factor("along_z", *along.z)};
  const Int128 divisor = Int128{along.x->divisor()} * along.y->divisor() * along.z->divisor();
  call.check_number("the product of the divisors", static_cast<double>(divisor), {-0x1p62, 0x1p62});
  const VolumeStencil stencil = call.stencil({factors.x.width, factors.y.width, factors.z.width}, flip);
  run_on_present(SeparableCorrelation{stencil, factors, static_cast<std::int64_t>(divisor)}, call);
}

void derivative(const char* function, Derivative kernel, const ConstView& src, const View& dst, Axis axis,
                const ConvolveOptions& options, const Execution& execution) {
  if (axis > Axis::z)
    refuse(ErrorCode::bad_value, function, "axis is ", static_cast<int>(axis), "; it must be x, y or z");
  VolumeStencilCall call(function, src, dst, options, {.result = signed_type(src.front.type)}, execution);
  const DerivativeFactors<std::int32_t> factors(kernel);
  run_on_present(factors.job(call.stencil(factors.window()), axis), call);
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

void convolve_separable(ConstView src, View dst, const tamis::Kernel& along_x, const tamis::Kernel& along_y,
                        const tamis::Kernel& along_z, const ConvolveOptions& options, const Execution& execution) {
  separable("convolve_separable", Flip::yes, src, dst, {&along_x, &along_y, &along_z}, options, execution);
}

void correlate_separable(ConstView src, View dst, const tamis::Kernel& along_x, const tamis::Kernel& along_y,
                         const tamis::Kernel& along_z, const ConvolveOptions& options, const Execution& execution) {
  separable("correlate_separable", Flip::no, src, dst, {&along_x, &along_y, &along_z}, options, execution);
}

void sobel(ConstView src, View dst, Axis axis, const ConvolveOptions& options, const Execution& execution) {
  derivative("sobel", Derivative::sobel, src, dst, axis, options, execution);
}

void scharr(ConstView src, View dst, Axis axis, const ConvolveOptions& options, const Execution& execution) {
  derivative("scharr", Derivative::scharr, src, dst, axis, options, execution);
}

void prewitt(ConstView src, View dst, Axis axis, const ConvolveOptions& options, const Execution& execution) {
  derivative("prewitt", Derivative::prewitt, src, dst, axis, options, execution);
}

void laplace(ConstView src, View dst, const ConvolveOptions& options, const Execution& execution) {
  // This kernel is the same whichever of y and z comes first.
  static constexpr std::int32_t weights[3][3][3] = {
      {{0, 0, 0}, {0, 1, 0}, {0, 0, 0}}, {{0, 1, 0}, {1, -6, 1}, {0, 1, 0}}, {{0, 0, 0}, {0, 1, 0}, {0, 0, 0}}};
  VolumeStencilCall call("laplace", src, dst, options, {.result = signed_type(src.front.type)}, execution);
  run_on_present(OnVolumes<Correlation>{call.stencil({3, 3, 3}), {{}, Cells::dense(weights, Type::i32, 3, 9)}}, call);
}

}  // namespace tamis::volume
