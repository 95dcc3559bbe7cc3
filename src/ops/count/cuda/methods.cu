// The GPU's one method of counting: warps count stretches of rows, and add their counts up in scratch.
#include "cuda/lanes.cuh"
#include "cuda/samples.cuh"
#include "cuda/warp.cuh"
#include "ops/count/op.hpp"

namespace tamis::detail::gpu {
namespace {

using Count = unsigned long long;

/// The pixels that a warp counts before it adds to the total.
constexpr std::int64_t stretch = 4096;

template <class T>
__global__ void count_stretches(ConstView src, InRange<T> in_range, Count* totals) {
  const std::int64_t columns = min(src.size.width, stretch);
  const std::int64_t rows = stretch / columns;
  const std::int64_t across = ceil_div(src.size.width, columns);
  const std::int64_t parts = across * ceil_div(src.size.height, rows);
  for (std::int64_t i = first_index() / 32; i < parts * src.channels * src.batch; i += index_step() / 32) {
    const std::int64_t channel = i % src.channels;
    const std::int64_t part = i / src.channels % parts;
    const std::int64_t item = i / src.channels / parts;
    const std::int64_t left = part % across * columns;
    const std::int64_t top = part / across * rows;
    const int width = static_cast<int>(min(columns, src.size.width - left));
    unsigned count = 0;
    for (std::int64_t y = top; y < min(top + rows, src.size.height); ++y) {
      const T* row = row_of<const T>(src, y, item) + left * src.channels + channel;
#pragma unroll 8
      for (int x = static_cast<int>(threadIdx.x % 32); x < width; x += 32) {
        count += in_range(row[std::int64_t{x} * src.channels]) ? 1 : 0;
      }
    }
    count = sum_in_warp(count);
    if (threadIdx.x % 32 == 0) atomicAdd(totals + item * src.channels + channel, Count{count});
  }
}

__global__ void write_counts(View counts, const Count* totals) {
  for (std::int64_t i = first_index(); i < counts.channels * counts.batch; i += index_step()) {
    const Place place{0, 0, i / counts.channels, static_cast<int>(i % counts.channels)};
    store_quotient(counts.type, address_of(counts, place), totals[i], 1, Rounding::toward_zero);
  }
}

bool run_count(const RangeCount& job, Call& call) {
  const std::int64_t outputs = job.counts.channels * job.counts.batch;
  auto* totals = call.scratch<Count>(outputs);
  if (call.is_query()) return true;
  check(call.function(), cudaMemsetAsync(totals, 0, outputs * sizeof(Count), call.execution().stream));
  if (!job.src.empty()) {
    const Grid grid = grid_over(call, outputs * ceil_div(job.src.size.area(), stretch) * 32, 64);
    dispatch(job.src.type,
             [&]<class T>() { launch(call, count_stretches<T>, grid, job.src, InRange<T>(job.range), totals); });
  }
  launch(call, write_counts, grid_over(call, outputs), job.counts, totals);
  return true;
}

}  // namespace
}  // namespace tamis::detail::gpu

template <>
tamis::detail::Methods<tamis::detail::RangeCount> tamis::detail::cuda_methods() {
  static const Method<RangeCount> methods[] = {{"general", nullptr, gpu::run_count}};
  return methods;
}
