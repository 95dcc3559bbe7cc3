// The GPU's one method for measurements. A thread walks down a stretch of one column. Threads that hand in the same
// label at once merge their parts first, since atomic additions to one large label's totals would queue.
#include "cuda/lanes.cuh"
#include "cuda/processor.cuh"
#include "ops/measure/steps.hpp"

namespace tamis::detail {
namespace gpu {

constexpr int patch_height = 64;

template <class Part>
__device__ Part from_lane(unsigned lanes, const Part& mine, int lane) {
  auto words = bits_as<std::array<std::uint32_t, sizeof(Part) / 4>>(mine);
#pragma unroll
  for (std::uint32_t& word : words) word = __shfl_sync(lanes, word, lane);
  return bits_as<Part>(words);
}

/// All of `lanes` call this. Among those with one line, every second merges the next one's part, until one is left.
template <class Pass>
__device__ void hand_in(unsigned lanes, const Pass& pass, std::int64_t line, typename Pass::Part& part) {
  const unsigned lane = threadIdx.x % 32;
  const unsigned peers = __match_any_sync(lanes, line);
  const int rank = __popc(peers & ((1U << lane) - 1));
  unsigned later = peers & (~1U << lane);
#pragma unroll 1
  for (int round = 1; __any_sync(lanes, later != 0); round *= 2) {
    const auto other = from_lane(lanes, part, later != 0 ? __ffs(static_cast<int>(later)) - 1 : static_cast<int>(lane));
    if (later != 0) pass.merge(part, other);
    later &= ~__ballot_sync(lanes, (rank & round) != 0);
  }
  if (rank == 0) pass.end(line, part);
}

template <class Pass>
__global__ void tally_patches(const __grid_constant__ Places patches, const __grid_constant__ Lattice pixels,
                              const __grid_constant__ OrdinalView labels, std::int64_t lines,
                              const __grid_constant__ Pass pass) {
  for (std::int64_t i = first_index(); i < round_up(patches.count(), 32); i += index_step()) {
    Voxel p = patches.voxel(min(i, patches.count() - 1));
    p.y *= patch_height;
    const int rows = i < patches.count() ? static_cast<int>(min(pixels.height - p.y, std::int64_t{patch_height})) : 0;
    std::uint64_t bits = rows > 0 ? bits_at(labels.view, p) : 0;
    std::int64_t line = -1;
    typename Pass::Part part{};
#pragma unroll 1
    for (int row = 0; __any_sync(whole_warp, row < rows || line >= 0); ++row, ++p.y) {
      const std::int64_t found = row < rows ? line_of(labels, lines, p.item, bits) : -1;
      if (row + 1 < rows) bits = bits_at(labels.view, p.moved(0, 1));
      const bool ends = line >= 0 && found != line && (found >= 0 || row >= rows);
      if (const unsigned lanes = __ballot_sync(whole_warp, ends); ends)
        hand_in(lanes, pass, std::exchange(line, -1), part);
      if (found < 0) continue;
      if (line < 0) part = pass.begin(line = found);
      pass.add(part, Run{p, 1});
    }
  }
}

template <class Pass>
void tally(Processor& processor, const Measurement& job, const Pass& pass) {
  const Places patches(job.pixels.blocks(1, patch_height));
  launch(processor.call, tally_patches<Pass>, grid_over(processor.call, patches.count(), 128), patches, job.pixels,
         job.labels, job.lines, pass);
}

}  // namespace gpu

template <>
Methods<Measurement> cuda_methods() {
  return only_steps<Measurement, gpu::Processor, measure_in_passes>();
}

}  // namespace tamis::detail
