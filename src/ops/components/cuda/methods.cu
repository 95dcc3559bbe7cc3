// The GPU's methods for connected areas.
#include "ops/components/cuda/stages.cuh"
#include "ops/components/line.hpp"
#include "ops/components/steps.hpp"

namespace tamis::detail {
namespace {

void find(const Components& job, gpu::Processor& processor) {
  find_components(job, processor,
                  {gpu::number, gpu::join_in_tiles, flatten, gpu::write_labels, gpu::look_up, gpu::paint});
}

}  // namespace

template <>
Methods<Components> cuda_methods() {
  static constexpr Method<Components> methods[] = {{"line", fit_column, find_in_row},
                                                   {"pixels", gpu::fit_pixels, gpu::join_pixels},
                                                   in_steps<Components, gpu::Processor, find>};
  return methods;
}

}  // namespace tamis::detail
