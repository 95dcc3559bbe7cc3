#include "core/volume/chain.hpp"
#include "filters/kernels.hpp"
#include "filters/missing/sums.hpp"
#include "filters/volume/derivative.hpp"
#include "ops/magnitude/op.hpp"
#include "tamis/volume/linear.hpp"

namespace tamis::volume {

using namespace detail;

void gradient(ConstView src, const GradientOutputs& outputs, const GradientOptions& options,
              const Execution& execution) {
  const char* function = "gradient";
  constexpr std::array names{"x", "y", "z", "magnitude"};
  std::array views{outputs.x, outputs.y, outputs.z, outputs.magnitude};
  std::size_t first = 0;
  while (first < views.size() && !views[first]) ++first;
  if (first == views.size()) refuse(ErrorCode::bad_value, function, "no output is given; give x, y, z or magnitude");

  const Type source = src.front.type;
  const Type result = first < 3 && !options.spacing ? signed_type(source) : real_type(source);
  VolumeStencilCall call(function, src, *views[first], options, {.result = result, .output_name = names[first]},
                         execution);
  for (std::size_t i = first + 1; i < views.size(); ++i) {
    if (views[i]) call.check_output(names[i], *views[i], src.front.channels, result);
  }
  check_derivative(call, options.kernel, options.norm);
  const Spacing given = options.spacing.value_or(Spacing{});
  const std::array spacing{given.x, given.y, given.z};
  for (const double step : spacing) call.check_number("the magnitude of a spacing", std::abs(step), {1e-30, 1e30});

  const DerivativeFactors<double> factors(options.kernel);
  const DerivativeFactors<std::int32_t> whole_factors(options.kernel);
  const VolumeStencil stencil = call.stencil(factors.window());
  if (!has_work(stencil, call)) return;
  const auto into = [&](const View& output) {
    VolumeStencil own = stencil;
    own.dst = output;
    own.result = output.front.type;
    return own;
  };
  const auto derive = [&](std::size_t axis, const VolumeStencil& own) {
    SeparableCorrelation job = factors.job(own, static_cast<Axis>(axis));
    job.stencil.result = job.unrounded_type();
    if (options.spacing) job.stencil.epilogue = Epilogue::scale(1 / (factors.gain() * spacing[axis]), 0);
    run(job, call);
  };
  const auto measure = [&](const VolumeStencil& own) {
    const Type type = unrounded_sum_type(source, own.result);
    for_each_band(call, own, Intermediates(3, {type}), [&](const VolumeBand& band, auto parts) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        VolumeStencil part = band.of(own);
        part.write_to(parts[axis]);
        derive(axis, part);
      }
      run_magnitude(parts, options.norm, band.of(own), call);
    });
  };
  const auto each_output = [&] {
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (!views[i]) continue;
      if (i == 3)
        measure(into(*views[i]));
      else if (options.spacing)
        derive(i, into(*views[i]));
      else
        run(whole_factors.job(into(*views[i]), static_cast<Axis>(i)), call);
    }
  };
  std::array<View, 4> wanted;
  std::ranges::transform(views, wanted.begin(), [](const auto& view) { return view.value_or(View{}); });
  run_on_whole_windows(stencil, wanted, 0, options.missing, call, [&] {
    call.rehearse(each_output);
    each_output();
  });
}

}  // namespace tamis::volume
