// The GPU's one method for each job. Limited by memory.
#include <cub/block/block_reduce.cuh>

#include "cuda/cells.hpp"
#include "cuda/processor.cuh"
#include "cuda/shares.cuh"
#include "ops/absence/op.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

constexpr int quads = 4;
constexpr int block_samples = 4 * quads;
using Where = BlockPlace<quads, 4>;

Shares<quads> shares_of(const ConstView& shape, int channels, bool channels_alike) {
  const View dst{nullptr, shape.type, shape.size, shape.channels, 0, shape.batch};
  return {{.dst = dst, .channels = channels}, channels_alike};
}

/// Writes `bits` to the samples of the block whose bit is set in `chosen`.
__device__ void mark_block(const SampleBlock<quads, 4>& block, unsigned chosen, std::uint64_t bits) {
  const auto as = [&]<class Word>(Word word) {
#pragma unroll
    for (int i = 0; i < block_samples; ++i) {
      if (chosen >> i & 1 && i / 4 < block.rows && i % 4 < block.columns)
        *reinterpret_cast<Word*>(block.first + i / 4 * block.row_step + i % 4 * block.column_step) = word;
    }
  };
  if (chosen == 0) return;
  switch (bytes_of(block.type)) {
    case 1: return as(static_cast<std::uint8_t>(bits));
    case 2: return as(static_cast<std::uint16_t>(bits));
    case 4: return as(static_cast<std::uint32_t>(bits));
    default: return as(bits);
  }
}

template <int Bytes>
__global__ __launch_bounds__(256) void fill_blocks(const __grid_constant__ Filling job,
                                                   const __grid_constant__ Shares<quads> shares) {
  shares.for_each([&](const Where& place, std::int64_t) {
    Unsigned<std::max(Bytes, 4)> bits[block_samples];
    std::uint32_t presence[block_samples];
    place.in(job.src).template load_bits<Bytes>(bits);
#pragma unroll
    for (int i = 0; i < block_samples; ++i) {
      presence[i] = job.is_missing.of_bits(bits[i]) ? 0 : 1;
      if (presence[i] == 0) bits[i] = job.fill;
    }
    if (job.values.data != nullptr) place.in(job.values).template store_bits<Bytes>(bits);
    if (job.presence.data != nullptr) place.in(job.presence).template store_bits<1>(presence);
  });
}

template <int Bytes>
__global__ __launch_bounds__(256) void mark_blocks(const __grid_constant__ Marking job,
                                                   const __grid_constant__ Shares<quads> shares) {
  if (job.unless_rescaled != nullptr && job.unless_rescaled->rescales) return;
  shares.for_each([&](const Where& place, std::int64_t) {
    Where of_flags = place;
    if (const int gap = job.flags.channels; gap != job.dst.channels)
      of_flags.sample *= gap, of_flags.gap = gap, of_flags.step.x *= gap;
    Unsigned<std::max(Bytes, 4)> bits[block_samples];
    of_flags.in(job.flags).template load_bits<Bytes>(bits);
    unsigned missing = 0;
#pragma unroll
    for (int i = 0; i < block_samples; ++i) missing |= (job.is_missing.of_bits(bits[i]) ? 1U : 0U) << i;
    mark_block(place.in(job.dst), missing, job.bits);
  });
}

template <class Number>
__global__ __launch_bounds__(256) void rescale_blocks(const __grid_constant__ Rescaling job,
                                                      const __grid_constant__ Shares<quads> shares) {
  const Gain gain = job.gain_on_gpu != nullptr ? *job.gain_on_gpu : job.gain;
  shares.for_each([&](const Where& place, std::int64_t) {
    Number sums[block_samples];
    Number weights[block_samples];
    place.in(job.sums).load(sums);
    place.in(job.weights).load(weights);
    unsigned missing = 0;
#pragma unroll
    for (int i = 0; i < block_samples; ++i) {
      missing |= (gain.rescales && weights[i] == 0 ? 1U : 0U) << i;
      sums[i] = gain.result(sums[i], weights[i]);
    }
    place.in(job.dst).store(sums, job.rounding);
    mark_block(place.in(job.dst), missing, job.out_bits);
  });
}

constexpr int weighing_threads = 256;

__global__ __launch_bounds__(weighing_threads) void weigh_factors(const __grid_constant__ Weighing job) {
  using Reduce = cub::BlockReduce<double, weighing_threads>;
  __shared__ Reduce::TempStorage storage;
  double total = 1;
  bool one_sign = true;
  for (const Cells& factor : job.factors) {
    if (!factor) continue;
    double sum = 0;
    bool positive = false;
    bool negative = false;
    for (int i = static_cast<int>(threadIdx.x); i < factor.count(); i += weighing_threads) {
      const double weight = factor.number(i % factor.width, i / factor.width);
      sum += weight, positive |= weight > 0, negative |= weight < 0;
    }
    total *= Reduce(storage).Sum(sum);
    const bool any_positive = __syncthreads_or(positive);
    const bool any_negative = __syncthreads_or(negative);
    one_sign &= !any_positive || !any_negative;
  }
  if (threadIdx.x == 0) *job.gain = Gain::of(total, one_sign, static_cast<double>(job.divisor), job.exact);
}

bool fill(const Filling& job, Call& call) {
  const Shares shares = shares_of(job.src, job.src.channels, true);
  const auto kernel = dispatch_size(job.src.type, [&]<class Word>() { return fill_blocks<sizeof(Word)>; });
  launch(call, kernel, grid_over(call, shares.total), job, shares);
  return true;
}

bool mark(const Marking& job, Call& call) {
  const Shares shares = shares_of(job.dst, job.channels, job.channels == job.dst.channels);
  const auto kernel = dispatch_size(job.flags.type, [&]<class Word>() { return mark_blocks<sizeof(Word)>; });
  launch(call, kernel, grid_over(call, shares.total), job, shares);
  return true;
}

bool rescale(const Rescaling& job, Call& call) {
  const Shares shares = shares_of(job.dst, job.channels, job.channels == job.dst.channels);
  launch(call, job.floats_will_do() ? rescale_blocks<float> : rescale_blocks<double>, grid_over(call, shares.total),
         job, shares);
  return true;
}

bool weigh(const Weighing& given, Call& call) {
  Weighing job = given;
  for (Cells& factor : job.factors) factor = upload(call, factor);
  launch(call, weigh_factors, {1, weighing_threads}, job);
  return true;
}

struct CountRank {
  RankCounting job;

  __device__ void operator()(std::int64_t i) const {
    std::int32_t& count = static_cast<std::int32_t*>(job.counts.data)[i];
    count = job.count_for(count);
  }
};

bool count_ranks(const RankCounting& job, Call& call) {
  Processor(call).each(static_cast<std::int64_t>(sample_bytes(job.counts) / 4), CountRank{job});
  return true;
}

}  // namespace
}  // namespace gpu

template <>
Methods<Filling> cuda_methods() {
  return only_method<Filling, gpu::fill>();
}

template <>
Methods<Marking> cuda_methods() {
  return only_method<Marking, gpu::mark>();
}

template <>
Methods<Rescaling> cuda_methods() {
  return only_method<Rescaling, gpu::rescale>();
}

template <>
Methods<Weighing> cuda_methods() {
  return only_method<Weighing, gpu::weigh>();
}

template <>
Methods<RankCounting> cuda_methods() {
  return only_method<RankCounting, gpu::count_ranks>();
}

}  // namespace tamis::detail
