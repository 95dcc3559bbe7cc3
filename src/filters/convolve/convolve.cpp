// Checks the linear filters' arguments and turns each into a `Correlation`.
#include "filters/convolve/convolve.hpp"

#include <array>

#include "core/gaussian.hpp"
#include "filters/convolve/factor.hpp"
#include "tamis/convolve.hpp"

namespace tamis {
namespace {

using namespace detail;

enum class Flip : bool { no, yes };

Cells check_kernel(Call& call, const char* argument, const Kernel& kernel, const View& dst, Flip flip) {
  const Cells weights = call.check_cells(argument, kernel.weights(), {Type::i32, Type::f32, Type::f64});
  check_apart(call, argument, kernel.weights(), dst);
  if (kernel.divisor() == 0) call.refuse(ErrorCode::bad_value, argument, "'s divisor is 0; it may be anything else");
  return flip == Flip::yes && weights.data != nullptr ? weights.flipped() : weights;
}

Cells check_factor(Call& call, const char* argument, const Kernel& kernel, const View& dst, Flip flip) {
  const Cells weights = check_kernel(call, argument, kernel, dst, flip);
  if (weights.width != 1 && weights.height != 1) {
    call.refuse(ErrorCode::bad_window, argument, " is ", kernel.size(), "; it must be one row or one column");
  }
  return weights.height == 1 ? weights : weights.transposed();
}

void check_common(Call& call, const ConstView& src, const View& dst, const ConvolveOptions& options) {
  check_images(call, src, dst, StencilOptions::of(options), {.any_output_type = true});
  check_rounding(call.function(), options.rounding);
}

void start(Correlation job, Call& call) {
  if (job.stencil.empty()) return;
  job.stencil.src = call.apart_from(job.stencil.src, job.stencil.dst);
  run(job, call);
}

void full(const char* function, Flip flip, const ConstView& src, const View& dst, const Kernel& kernel,
          const ConvolveOptions& options, const Execution& execution) {
  Call call(function, execution);
  check_common(call, src, dst, options);
  const Cells weights = check_kernel(call, "kernel", kernel, dst, flip);
  Correlation job{make_stencil(call, src, dst, kernel.size(), StencilOptions::of(options), flip == Flip::yes),
                  weights,
                  {},
                  kernel.divisor(),
                  options.rounding};

  if (!weights.on_gpu && worth_factoring(weights)) {
    if (const auto factors = factor(job)) {
      const Kernel along_x({weights.width, 1}, factors->along_x);
      const Kernel along_y({weights.height, 1}, factors->along_y);
      return start(with_factors(job, Cells::of(along_x.weights()), Cells::of(along_y.weights())), call);
    }
  }
  start(job, call);
}

void separable(const char* function, Flip flip, const ConstView& src, const View& dst, const Kernel& along_x,
               const Kernel& along_y, const ConvolveOptions& options, const Execution& execution) {
  Call call(function, execution);
  check_common(call, src, dst, options);
  const Cells x = check_factor(call, "along_x", along_x, dst, flip);
  const Cells y = check_factor(call, "along_y", along_y, dst, flip);
  const Stencil stencil =
      make_stencil(call, src, dst, {x.width, y.width}, StencilOptions::of(options), flip == Flip::yes);
  start({stencil, x, y, std::int64_t{along_x.divisor()} * along_y.divisor(), options.rounding}, call);
}

/// (-1, 0, 1) along the axis, and (side, middle, side) across it.
void derivative(const char* function, std::int32_t side, std::int32_t middle, ConstView src, View dst, Axis axis,
                const ConvolveOptions& options, const Execution& execution) {
  if (axis > Axis::y) refuse(ErrorCode::bad_value, function, "axis is ", static_cast<int>(axis), "; it must be x or y");
  const std::int32_t along_x[] = {-side, 0, side, -middle, 0, middle, -side, 0, side};
  const std::int32_t along_y[] = {-side, -middle, -side, 0, 0, 0, side, middle, side};
  full(function, Flip::no, src, dst, Kernel(host_view(axis == Axis::x ? along_x : along_y, {3, 3})), options,
       execution);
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

void gaussian(ConstView src, View dst, const GaussianOptions& options, const Execution& execution) {
  const char* function = "gaussian";
  if (options.window) check_window(function, "window", *options.window);
  const double sigma_y = options.sigma_y.value_or(options.sigma);
  const Size wanted = options.window.value_or(Size{});
  const Size window{gaussian_taps(options.sigma, wanted.width), gaussian_taps(sigma_y, wanted.height)};
  const ConvolveOptions common{
      {}, options.border, options.border_value, options.rounding, options.region, options.skip_alpha};
  Call call(function, execution);
  check_common(call, src, dst, common);

  const bool round = sigma_y == options.sigma && window.width == window.height;
  std::array<double, 64> few;  // Spares a small call the heap.
  const std::size_t count = window.width + (round ? 0 : window.height);
  std::vector<double> many(count > few.size() ? count : 0);
  const std::span weights(many.empty() ? few.data() : many.data(), count);
  const std::span along_x = weights.first(window.width);
  const std::span along_y = weights.last(window.height);
  fill_gaussian(along_x, options.sigma);
  if (!round) fill_gaussian(along_y, sigma_y);
  const auto cells = [](std::span<const double> row) {
    return Cells::dense(row.data(), Type::f64, static_cast<int>(row.size()), 1);
  };
  start({make_stencil(call, src, dst, window, StencilOptions::of(common)), cells(along_x), cells(along_y), 1,
         options.rounding},
        call);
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
  static constexpr std::int32_t weights[] = {0, 1, 0, 1, -4, 1, 0, 1, 0};
  full("laplace", Flip::no, src, dst, Kernel(host_view(weights, {3, 3})), options, execution);
}

}  // namespace tamis
