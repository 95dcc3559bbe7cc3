// Which of the GPU's methods takes a gradient.
#include "ops/gradient/cuda/methods.hpp"

#include "cuda/shapes.hpp"
#include "cuda/strip.hpp"
#include "ops/gradient/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

std::int64_t steps_for(const Gradient& /*job*/) { return 40; }

/// In doubles, only `tiled` is quick, and it takes one channel.
Fit fit_planes(const Gradient& job, const Call& call) {
  return treats_channels_alike(job) ? fit_planar(job.stencil, call, !job.sums_in_floats()) : Fit::unable;
}

/// It does what a mosaic would, without the copies.
Fit fit_columns(const Gradient& job, const Call& call) {
  const bool preferred = fit_mosaic(job.stencil, call, {steps_for(job)}) == Fit::preferred;
  Stencil one_image = job.stencil;
  one_image.dst.batch = 1;
  return fit_if(
      worth_a_look(preferred) && job.sums_in_floats() && one_image.src.channels == 1 && Strips::can_read(one_image, 1),
      preferred);
}

Fit fit_tiled(const Gradient& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  return fit_if(stencil.src.channels == 1,
                !job.sums_in_floats() || !is_tuned(stencil.src.type) ||
                    !has_at_most(stencil, call, for_card(gradient_tunings, call.card()).most_for_strips));
}

Fit fit_strips(const Gradient& job, const Call& /*call*/) {
  return fit_if(job.sums_in_floats() && Strips::can_read(job.stencil, strips::rows));
}

}  // namespace
}  // namespace gpu

template <>
Methods<Gradient> cuda_methods() {
  using namespace gpu;
  static constexpr Method<Gradient> methods[] = {
      {"line", fit_line, gradient_on_line},          {"planar", fit_planes, run_planar<Gradient>},
      {"columns", fit_columns, gradient_in_columns}, mosaic_method<steps_for, Gradient>,
      {"bytes", fit_bytes, gradient_of_bytes},       {"tiled", fit_tiled, gradient_in_tiles},
      {"strips", fit_strips, gradient_in_strips},    {"general", nullptr, gradient_general},
  };
  return methods;
}

}  // namespace tamis::detail
