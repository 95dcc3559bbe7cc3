// Which of the GPU's methods grades ridges.
#include "ops/ridges/cuda/methods.hpp"

#include "cuda/processor.cuh"
#include "ops/ridges/line.hpp"
#include "ops/ridges/steps.hpp"

namespace tamis::detail {

template <>
Methods<Ridges> cuda_methods() {
  static constexpr Method<Ridges> methods[] = {{"line", fit_column, ridges_as_row},
                                               {"row", gpu::fit_row, gpu::ridges_along_row},
                                               {"tiled", nullptr, gpu::ridges_in_tiles},
                                               in_steps<Ridges, gpu::Processor, grade_each_pixel>};
  return methods;
}

}  // namespace tamis::detail
