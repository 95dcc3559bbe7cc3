// The GPU's one method for floods. All the rounds are one cooperative kernel, so the host never asks whether it is
// done.
#include <cooperative_groups.h>

#include "cuda/processor.cuh"
#include "ops/flooding/steps.hpp"

namespace tamis::detail {
namespace gpu {

constexpr int team_size = 256;

struct BlockTeam {
  template <class Step>
  TAMIS_HD bool any([[maybe_unused]] int count, [[maybe_unused]] Step step) const {
    bool passed = false;
#ifdef __CUDA_ARCH__
    for (int i = threadIdx.x; i < count; i += team_size) passed |= step(i);
    passed = __syncthreads_or(passed) != 0;
#endif
    return passed;
  }
};

template <class Work>
__global__ void __launch_bounds__(team_size, 3) settle_in_rounds(const __grid_constant__ Work work) {
  __shared__ typename Work::Tile tile;
  for (std::uint32_t round = 0, length = 0; (length = work.length(round)) > 0; ++round) {
    for (std::uint32_t place = blockIdx.x; place < length; place += gridDim.x)
      work.settle(BlockTeam{}, tile, round, place);
    cooperative_groups::this_grid().sync();
  }
}

struct Rounds {
  template <class Work>
  static void run(Processor& processor, Work work) {
    const Call& call = processor.call;
    if (call.is_query()) return;
    const auto* kernel = reinterpret_cast<const void*>(settle_in_rounds<Work>);
    int resident = 0;
    check(call.function(), cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, team_size, 0));
    const auto blocks = std::min<std::uint32_t>(resident * call.card().multiprocessors, work.length(0));
    void* arguments[] = {&work};
    check(call.function(),
          cudaLaunchCooperativeKernel(kernel, blocks, team_size, arguments, 0, call.execution().stream));
  }
};

}  // namespace gpu

template <>
Methods<Flooding> cuda_methods() {
  return only_steps<Flooding, gpu::Processor, flood_in_rounds<gpu::Rounds>>();
}

}  // namespace tamis::detail
