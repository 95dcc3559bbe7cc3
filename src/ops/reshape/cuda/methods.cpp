// The shapes that the GPU can give to any work.
#include "cuda/present.hpp"
#include "cuda/shapes.hpp"
#include "ops/reshape/op.hpp"

namespace tamis::detail {
namespace {

std::int64_t steps_for(const Reshaping& job) { return job.steps; }

Fit fit_quads(const Reshaping& job, const Call& call) {
  return gpu::fit_present_quads(job.stencil, job.is_separable_sum, call);
}

}  // namespace

template <>
Methods<Reshaping> cuda_methods() {
  using namespace gpu;
  static constexpr Method<Reshaping> methods[] = {as_rows,
                                                  {"quads", fit_quads, as_it_is.run},
                                                  planar_method<Reshaping>,
                                                  mosaic_method<steps_for, Reshaping>,
                                                  as_it_is};
  return methods;
}

}  // namespace tamis::detail
