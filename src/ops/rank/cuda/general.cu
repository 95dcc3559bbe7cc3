// Any type, mask and rank: a thread for each sample finds its result's bits from the top, counting the window for each.
#include "cuda/cells.hpp"
#include "cuda/epilogue.cuh"
#include "ops/rank/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T>
__device__ T select_sample(const Ranking& job, const Depth& depth, const Place& place) {
  const auto for_each_key = [&](auto visit) {
    for_each_cell<T>(job.stencil, depth, place, [&](int i, int j, T sample) {
      if (job.mask.is_set(i, j)) visit(to_key(sample));
    });
  };
  int count = 0;
  Key<T> least = ~Key<T>{0};
  Key<T> greatest = 0;
  for_each_key([&](Key<T> key) {
    ++count;
    least = key < least ? key : least;
    greatest = key > greatest ? key : greatest;
  });
  if (count == 0) return T{};
  if (least == greatest || is_nan(from_key<T>(least))) return from_key<T>(least);
  if (is_nan(from_key<T>(greatest))) return from_key<T>(greatest);

  // The largest key that has no more than `ranks.low` keys below it.
  const Ranks ranks = job.statistic.ranks(count);
  Key<T> low = 0;
  for (Key<T> bit = top_bit<T>; bit != 0; bit >>= 1) {
    const Key<T> trial = low | bit;
    int below = trial > greatest ? count : 0;
    if (trial > least && trial <= greatest) for_each_key([&](Key<T> key) { below += key < trial ? 1 : 0; });
    if (below <= ranks.low) low = trial;
  }
  if (ranks.high == ranks.low) return from_key<T>(low);

  int not_above = 0;
  Key<T> next = greatest;
  for_each_key([&](Key<T> key) {
    if (key <= low)
      ++not_above;
    else if (key < next)
      next = key;
  });
  return mean_of(from_key<T>(low), from_key<T>(not_above > ranks.high ? low : next), job.stencil.rounding);
}

template <class T>
__global__ void select_samples(const __grid_constant__ Ranking job, const __grid_constant__ Depth depth) {
  for_each_output(job.stencil, [&](const Place& place) {
    write_output(job.stencil, place, [&](void* out) { *static_cast<T*>(out) = select_sample<T>(job, depth, place); });
  });
}

}  // namespace

bool rank_general(const Ranking& host_job, Call& call) {
  Ranking job = host_job;
  job.mask = upload(call, job.mask);
  const auto kernel = dispatch(job.stencil.src.type, [&]<class T>() { return select_samples<T>; });
  launch(call, kernel, grid_over(call, output_count(job.stencil), 128), job, Depth::of(job.stencil));
  return true;
}

}  // namespace tamis::detail::gpu
