// Sums of a few neighbouring windows, for the methods `fused` and `whole`.
#pragma once

#include <cstddef>

namespace tamis::detail::gpu {

template <class Terms>
__device__ const Terms& add(Terms& to, const Terms& terms) {
#pragma unroll
  for (std::size_t k = 0; k < to.size(); ++k) to[k] += terms[k];
  return to;
}

/// The sums of `Run` neighbouring windows of `length` along a line, whose cells' terms `next()` gives in turn. Each is
/// its own end of the first cells, the cells that they all share, and its own start of the last, so nothing is
/// subtracted.
template <int Run, class Terms, class Next>
__device__ void sum_run(int length, Next next, Terms* sums) {
  if (length < Run - 1) {
#pragma unroll
    for (int n = 0; n < Run; ++n) sums[n] = {};
#pragma unroll 1
    for (int i = 0; i < length; ++i) {
      add(sums[0], next());
      Next ahead = next;
#pragma unroll
      for (int n = 1; n < Run; ++n) add(sums[n], ahead());
    }
    return;
  }
#pragma unroll
  for (int n = 0; n < Run - 1; ++n) sums[n] = next();
  Terms so_far{};
#pragma unroll(Run / 2)
  for (int i = Run - 1; i < length; ++i) add(so_far, next());
  sums[Run - 1] = so_far;
#pragma unroll
  for (int n = Run - 2; n >= 0; --n) sums[n] = add(so_far, sums[n]);
#pragma unroll
  for (int n = 1; n < Run; ++n) add(sums[n], n == 1 ? so_far = next() : add(so_far, next()));
}

}  // namespace tamis::detail::gpu
