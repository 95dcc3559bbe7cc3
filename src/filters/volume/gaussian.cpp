// The Gaussian, and the filters that are made from it.
#include "core/volume/chain.hpp"
#include "filters/bell.hpp"
#include "filters/missing/sums.hpp"
#include "filters/volume/separable.hpp"
#include "tamis/volume/linear.hpp"

namespace tamis::volume {
namespace {

using namespace detail;

/// As `Blur`, with three bells.
class VolumeBlur {
 public:
  VolumeBlur(VolumeStencilCall& call, PerAxis<double> sigma, PerAxis<int> order, const std::optional<Size>& window,
             const char* argument = "sigma") {
    if (window) check_sides(call.function(), "window", *window);
    const PerAxis<Bell> bells{{sigma.x, order.x}, {sigma.y, order.y}, {sigma.z, order.z}};
    const auto taps = std::bind_front(taps_for, call.function(), argument);
    const Size wanted = window.value_or(Size{});
    const Size size{taps(bells.x, wanted.width), taps(bells.y, wanted.height), taps(bells.z, wanted.depth)};
    job.stencil = call.stencil(size);

    const auto factor = [&](std::vector<double>& weights, std::int64_t count, Bell bell) {
      weights.resize(count);
      return weigh(weights, bell, job.stencil.src.front.type, job.stencil.dst.front.type);
    };
    job.factors = {factor(weights_[0], size.width, bells.x), factor(weights_[1], size.height, bells.y),
                   factor(weights_[2], size.depth, bells.z)};
  }
  VolumeBlur(const VolumeBlur&) = delete;
  VolumeBlur& operator=(const VolumeBlur&) = delete;

  SeparableCorrelation job{};

 private:
  std::array<std::vector<double>, 3> weights_;
};

}  // namespace

void gaussian(ConstView src, View dst, const GaussianOptions& options, const Execution& execution) {
  const bool differentiates = options.order != PerAxis<int>{0};
  const Type result = differentiates ? real_type(src.front.type) : mean_type(src.front.type);
  VolumeStencilCall call("gaussian", src, dst, options, {.result = result, .allows_ignore = !differentiates},
                         execution);
  const VolumeBlur blur(call, options.sigma, options.order, options.window);
  if (!differentiates) return run_on_present(blur.job, call);
  run_on_whole_windows(blur.job.stencil, call, [&] { run(blur.job, call); });
}

void gaussian_laplace(ConstView src, View dst, const GaussianLaplaceOptions& options, const Execution& execution) {
  VolumeStencilCall call("gaussian_laplace", src, dst, options, {real_type(src.front.type)}, execution);
  const VolumeBlur xx(call, options.sigma, {2, 0, 0}, options.window);
  const VolumeBlur yy(call, options.sigma, {0, 2, 0}, options.window);
  const VolumeBlur zz(call, options.sigma, {0, 0, 2}, options.window);
  const auto add_up = [&](const VolumeBand& band, auto sums) {
    SeparableCorrelation second = band.of(yy.job);
    second.stencil.write_to(sums[1]);
    run_into(sums[0], band.of(zz.job), call);
    run(with(second, Epilogue::plus, sums[0]), call);
    run(with(band.of(xx.job), Epilogue::plus, sums[1]), call);
  };
  run_on_whole_windows(xx.job.stencil, call, [&] {
    for_each_band(call, xx.job.stencil, Intermediates(2, {xx.job.unrounded_type()}), add_up);
  });
}

void difference_of_gaussians(ConstView src, View dst, const DifferenceOfGaussiansOptions& options,
                             const Execution& execution) {
  VolumeStencilCall call("difference_of_gaussians", src, dst, options, {real_type(src.front.type)}, execution);
  const PerAxis<double> low = options.low_sigma;
  const PerAxis<double> high = options.high_sigma.value_or(
      PerAxis{usual_sigma_ratio * low.x, usual_sigma_ratio * low.y, usual_sigma_ratio * low.z});
  const VolumeBlur narrow(call, low, 0, {}, "low_sigma");
  const VolumeBlur wide(call, high, 0, {}, "high_sigma");
  for (const auto axis : {&PerAxis<double>::x, &PerAxis<double>::y, &PerAxis<double>::z})
    check_sigma_order(call, low.*axis, high.*axis);
  run_on_whole_windows(wide.job.stencil, call, [&] { run_both(narrow.job, Epilogue::minus, wide.job, call); });
}

void unsharp(ConstView src, View dst, const UnsharpOptions& options, const Execution& execution) {
  VolumeStencilCall call("unsharp", src, dst, options, {.result = mean_type(src.front.type)}, execution);
  call.check_number("amount", options.amount, {-1e30, 1e30});
  call.check_number("threshold", options.threshold, {0, HUGE_VAL});
  const VolumeBlur blur(call, options.sigma, 0, options.window);
  const auto sharpen = [&](const auto& original) {
    return Epilogue::sharpen(original, options.amount, options.threshold);
  };
  const SeparableCorrelation job = with(blur.job, sharpen, call.src_under_dst());
  run_on_whole_windows(job.stencil, call, [&] { run(job, call); });
}

}  // namespace tamis::volume
