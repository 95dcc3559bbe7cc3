// Which of the GPU's methods computes moments.
#include "ops/moments/cuda/methods.hpp"

#include "cuda/shapes.hpp"
#include "ops/moments/line.hpp"
#include "ops/moments/tuning.hpp"

namespace tamis::detail {
namespace {

gpu::Effort effort_for(const Moments& job) {
  return {job.computes_in_floats() ? 100 : 200, gpu::moment_columns * 3 / 4};
}

}  // namespace

template <>
Methods<Moments> cuda_methods() {
  using namespace gpu;
  static constexpr Method<Moments> methods[] = {
      line_method<moments_on_line, Moments>,         planar_method<Moments>,
      {"whole", fit_whole, moments_of_whole_images}, mosaic_method<effort_for, Moments>,
      {"strips", fit_strips, moments_in_strips},     {"vectors", fit_vectors, threshold_in_vectors},
      {"fused", fit_fused, moments_fused},           {"general", nullptr, moments_general},
  };
  return methods;
}

}  // namespace tamis::detail
