#include "tamis/gradient.hpp"

#include "core/result_types.hpp"
#include "core/stencil_call.hpp"
#include "filters/kernels.hpp"
#include "filters/missing/sums.hpp"
#include "ops/gradient/op.hpp"

namespace tamis {

using namespace detail;

void gradient(ConstView src, const GradientOutputs& outputs, const GradientOptions& options,
              const Execution& execution) {
  const char* function = "gradient";
  constexpr std::array names{"x", "y", "magnitude", "angle"};
  const std::array views{outputs.x, outputs.y, outputs.magnitude, outputs.angle};
  std::size_t first = 0;
  while (first < views.size() && !views[first]) ++first;
  if (first == views.size())
    refuse(ErrorCode::bad_value, function, "no output is given; give x, y, magnitude or angle");

  const bool whole = (outputs.x || outputs.y) && !options.spacing;
  StencilCall call(function, src, *views[first], options,
                   {.result = whole ? signed_type(src.type) : real_type(src.type),
                    .one_channel = options.steepest_channel,
                    .output_name = names[first]},
                   execution);
  Gradient job{.norm = options.norm};
  for (std::size_t i = first + 1; i < views.size(); ++i) {
    if (views[i]) job.outputs[i] = call.check_another_output(names[i], *views[i]);
  }
  check_derivative(call, options.kernel, options.norm);
  job.weights = weights_of(options.kernel);
  if (const auto& spacing = options.spacing) {
    call.check_number("the magnitude of spacing.x", std::abs(spacing->x), {1e-30, 1e30});
    call.check_number("the magnitude of spacing.y", std::abs(spacing->y), {1e-30, 1e30});
    job.scale = {1 / (job.weights.gain() * spacing->x), 1 / (job.weights.gain() * spacing->y)};
  }
  if (options.steepest_channel) job.compared_channels = src.channels - (options.skip_alpha ? 1 : 0);
  job.stencil = call.stencil({job.weights.side, job.weights.side});
  job.outputs[first] = job.stencil.dst;
  run_on_whole_windows(job.stencil, job.outputs, job.compared_channels, options.missing, call, [&] { run(job, call); });
}

}  // namespace tamis
