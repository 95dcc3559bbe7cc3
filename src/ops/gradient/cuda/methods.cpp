// Which of the GPU's methods takes a gradient.
#include "ops/gradient/cuda/methods.hpp"

#include "cuda/strip.hpp"
#include "ops/gradient/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

Fit fit_strips(const Gradient& job, const Call& /*call*/) {
  return fit_if(job.sums_in_floats() && Strips::can_read(job.stencil, gradient_rows(job.weights.side)));
}

}  // namespace
}  // namespace gpu

template <>
Methods<Gradient> cuda_methods() {
  using namespace gpu;
  static constexpr Method<Gradient> methods[] = {
      {"strips", fit_strips, gradient_in_strips},
      {"general", nullptr, gradient_general},
  };
  return methods;
}

}  // namespace tamis::detail
