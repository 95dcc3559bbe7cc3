// The GPU's one method for histograms. A block counts the first bins of one plane in shared memory, and any others
// straight into the totals. CUB's histogram would need the limits on the host.
#include "cuda/processor.cuh"
#include "cuda/sort.hpp"
#include "ops/histogram/cuda/sorted.hpp"
#include "ops/histogram/steps.hpp"

namespace tamis::detail {
namespace gpu {

constexpr int shared_bins = 8192;

__global__ void count_in_bins(const __grid_constant__ Planes planes) {
  __shared__ std::uint32_t near[shared_bins];
  const Bins bins = planes.bins[blockIdx.y];
  std::uint32_t* totals = planes.counts + blockIdx.y * planes.room;
  const int used = static_cast<int>(std::min<std::int64_t>(bins.count(), +shared_bins));
  for (int bin = threadIdx.x; bin < used; bin += blockDim.x) near[bin] = 0;
  __syncthreads();
  Lattice plane = planes.pixels;
  plane.items = 1;
  for_each_stretch(plane, [&](Stretch<32> stretch) {
    stretch.first.item = blockIdx.y;
    planes.for_each_sample(stretch, [&](auto bits) {
      if (planes.is_missing.of_bits(bits)) return;
      const std::int64_t bin = bins(planes.src, bits);
      if (bin >= 0) bin < used ? atomicAdd(near + bin, 1) : atomicAdd(totals + bin, 1);
    });
  });
  __syncthreads();
  for (int bin = threadIdx.x; bin < used; bin += blockDim.x) {
    if (near[bin] != 0) atomicAdd(totals + bin, near[bin]);
  }
}

struct Tally {
  static bool are_few(std::int64_t samples, std::int64_t room) { return 2 * samples <= room; }

  static void count(Call& call, const Planes& planes) {
    const std::int64_t wanted = ceil_div(planes.pixels.blocks(stretch_length).per_item(), 8);
    const std::int64_t blocks = std::min(wanted, ceil_div(6 * call.card().multiprocessors, planes.pixels.items));
    launch(call, count_in_bins, {dim3(blocks, planes.pixels.items), 256}, planes);
  }

  static constexpr auto write = write_counts<Processor>;

  static const Split* split_few(Processor& processor, const Planes& planes) {
    Call& call = processor.call;
    SortedBins bins = list_bins(processor, planes);
    const std::int64_t count = bins.pixels.count();
    const int bits = SortedBins::bin_bits + std::bit_width<std::uint64_t>(bins.planes() - 1);
    bins.keys = sort(call, bins.keys, call.scratch<std::uint64_t>(count), count, bits);
    return find_splits(processor, bins);
  }
};

}  // namespace gpu

template <>
Methods<Binning> cuda_methods() {
  return only_steps<Binning, gpu::Processor, bin_samples<gpu::Processor, gpu::Tally>>();
}

template <>
Methods<Splitting> cuda_methods() {
  return only_steps<Splitting, gpu::Processor, write_splits>();
}

}  // namespace tamis::detail
