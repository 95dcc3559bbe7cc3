// The Gaussian, and the filters that combine two of them.
#include "tamis/gaussian.hpp"

#include "core/chain.hpp"
#include "core/result_types.hpp"
#include "filters/bell.hpp"
#include "filters/missing/sums.hpp"

namespace tamis {

using namespace detail;

void gaussian(ConstView src, View dst, const GaussianOptions& options, const Execution& execution) {
  const bool differentiates = options.order_x != 0 || options.order_y != 0;
  StencilCall call(
      "gaussian", src, dst, options,
      {.result = differentiates ? real_type(src.type) : mean_type(src.type), .allows_ignore = !differentiates},
      execution);
  const Blur blur(call, {options.sigma, options.order_x}, {options.sigma_y.value_or(options.sigma), options.order_y},
                  options.window);
  if (!differentiates) return run_on_present(blur.job, call);
  run_on_whole_windows(blur.job.stencil, call, [&] { run(blur.job, call); });
}

void gaussian_laplace(ConstView src, View dst, const GaussianLaplaceOptions& options, const Execution& execution) {
  StencilCall call("gaussian_laplace", src, dst, options, {real_type(src.type)}, execution);
  const double sigma_y = options.sigma_y.value_or(options.sigma);
  call.in_planes([&] {
    const Blur twice_along_x(call, {options.sigma, 2}, {sigma_y}, options.window);
    const Blur twice_along_y(call, {options.sigma}, {sigma_y, 2}, options.window);
    run_on_whole_windows(twice_along_x.job.stencil, call,
                         [&] { run_both(twice_along_x.job, Epilogue::plus, twice_along_y.job, call); });
  });
}

void difference_of_gaussians(ConstView src, View dst, const DifferenceOfGaussiansOptions& options,
                             const Execution& execution) {
  StencilCall call("difference_of_gaussians", src, dst, options, {real_type(src.type)}, execution);
  const Spacing low{options.low_sigma, options.low_sigma_y.value_or(options.low_sigma)};
  const Spacing high{options.high_sigma.value_or(usual_sigma_ratio * low.x),
                     options.high_sigma_y.value_or(options.high_sigma.value_or(usual_sigma_ratio * low.y))};
  call.in_planes([&] {
    const Blur narrow(call, {low.x}, {low.y}, {}, "low_sigma");
    const Blur wide(call, {high.x}, {high.y}, {}, "high_sigma");
    check_sigma_order(call, low.x, high.x);
    check_sigma_order(call, low.y, high.y);
    run_on_whole_windows(wide.job.stencil, call, [&] { run_both(narrow.job, Epilogue::minus, wide.job, call); });
  });
}

}  // namespace tamis
