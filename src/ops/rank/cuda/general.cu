// Any type, mask and rank: a thread for each sample bisects its window's keys, which it reads from global memory.
#include "cuda/cells.hpp"
#include "cuda/epilogue.cuh"
#include "ops/rank/cuda/bisection.cuh"
#include "ops/rank/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T>
__device__ T select_sample(const Ranking& job, const Depth& depth, const Place& place) {
  int count = 0;
  const auto for_each_key = [&](auto visit) {
    for_each_cell<T>(job.stencil, depth, place, [&](int i, int j, T sample) {
      if (job.mask.is_set(i, j)) visit(to_key(sample));
    });
  };
  const auto all = range_of<Key<T>>([&](auto visit) { for_each_key([&](Key<T> key) { ++count, visit(key); }); });
  if (count == 0) return T{};
  if (is_nan(from_key<T>(all.low))) return from_key<T>(all.low);
  if (is_nan(from_key<T>(all.high))) return from_key<T>(all.high);
  const auto [low, high] = bisect(all, job.ranks_at(place, count), for_each_key);
  return low == high ? from_key<T>(low) : mean_of(from_key<T>(low), from_key<T>(high), job.stencil.rounding);
}

__global__ void select_samples(const __grid_constant__ Ranking job, const __grid_constant__ Depth depth) {
  write_each_output(job.stencil, [&]<class T>(const Place& place, void* out) {
    *static_cast<T*>(out) = select_sample<T>(job, depth, place);
  });
}

}  // namespace

bool rank_general(const Ranking& host_job, Call& call) {
  Ranking job = host_job;
  job.mask = upload(call, job.mask);
  launch(call, select_samples, grid_over(call, output_count(job.stencil), 128), job, Depth::of(job.stencil));
  return true;
}

}  // namespace tamis::detail::gpu
