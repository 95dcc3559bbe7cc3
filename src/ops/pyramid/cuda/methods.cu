// Which of the GPU's methods takes a step of a pyramid.
#include "ops/pyramid/cuda/methods.hpp"

#include "cuda/processor.cuh"
#include "ops/pyramid/steps.hpp"

namespace tamis::detail {

template <>
Methods<PyramidStep> cuda_methods() {
  static constexpr Method<PyramidStep> methods[] = {
      {"tiled", gpu::fit_tiled, gpu::go_down_in_tiles},
      {"strips", gpu::fit_strips, gpu::go_down_in_strips},
      {"columns", gpu::fit_columns, gpu::go_up_in_columns},
      in_steps<PyramidStep, gpu::Processor, resample_each_sample>,
  };
  return methods;
}

}  // namespace tamis::detail
