// Numbers the runs. A small image's time is its launches, so there one block does the work of three.
#include <cub/block/block_scan.cuh>

#include "ops/components/cuda/stages.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 1024;
constexpr int words_each = 4;

__global__ __launch_bounds__(threads) void number_in_one_block(const __grid_constant__ Runs runs,
                                                               const __grid_constant__ Places words, bool by_value) {
  using Scan = cub::BlockScan<std::uint32_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  const std::int64_t first = threadIdx.x * words_each;
  std::uint32_t counts[words_each];
#pragma unroll
  for (int k = 0; k < words_each; ++k)
    counts[k] = first + k < words.count() ? runs.find_starts(words.voxel(first + k), first + k, by_value) : 0;
  std::uint32_t total = 0;
  Scan(storage).ExclusiveSum(counts, counts, total);
#pragma unroll
  for (int k = 0; k < words_each; ++k) {
    if (first + k < words.count()) runs.before[first + k] = counts[k];
  }
  if (first == 0) runs.before[words.count()] = total;
}

}  // namespace

void number(Processor& processor, const Runs& runs, bool by_value) {
  if (runs.words.count() > threads * words_each) return number_runs(processor, runs, by_value);
  launch(processor.call, number_in_one_block, {1, threads}, runs, Places(runs.words), by_value);
}

}  // namespace tamis::detail::gpu
