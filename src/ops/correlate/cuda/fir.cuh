// Lines of a correlation with any number of taps, out of registers.
//
// A line is cut into stretches of at most 16 taps, which have unrolled code. Padding them to one length would waste
// work, and 0 x NaN would spread the NaN.
#pragma once

#include "core/sample.hpp"
#include "cuda/block.cuh"

namespace tamis::detail::gpu {

/// The outputs that a thread computes at once.
inline constexpr int fir_outputs = 16;

/// A stretch of more than `Most` - `Step` taps: `count`, but no more than `Most`.
template <int Most, int Step>
struct Taps {
  int count;
};

/// sums[i] += weights[k] x line[i + k] for each of the taps k, where `read(at, four)` fetches line[at, at + 4).
template <int Most, int Step, class Sum, class Read>
__device__ void add_taps(Sum (&sums)[fir_outputs], const Sum* weights, Taps<Most, Step> taps, Read read) {
  Sum line[round_up(fir_outputs + Most - 1, 4)];
  WordOf<Sum> four[4];
#pragma unroll
  for (int i = 0; i < fir_outputs; i += 4) read(i, line + i);
#pragma unroll
  for (int k = 0; k < Most; ++k) {
    if (k > Most - Step && k >= taps.count) break;
    if (k % 4 == 0) load_words<4>(four, weights + k);
    if (k % 4 == 1) read(fir_outputs + k - 1, line + fir_outputs + k - 1);
#pragma unroll
    for (int i = 0; i < fir_outputs; ++i) sums[i] += bits_as<Sum>(four[k % 4]) * line[k + i];
  }
}

/// Calls `stretch(first, taps)` with the `Taps` of each. So many lengths as `Step` share their code, and the shorter
/// ones leave it early. In a loop over a full kernel's rows, those tests would cost a twentieth of the time.
template <int Step, class Stretch>
__device__ void for_each_stretch(int taps, Stretch stretch) {
  constexpr int longest = 16;
#pragma unroll 1
  for (int first = 0; first < taps; first += longest) {
    with_constant<1, longest / Step>(ceil_div(taps - first, Step),
                                     [&](auto steps) { stretch(first, Taps<Step * steps(), Step>{taps - first}); });
  }
}

/// Reads along a row of `T`s, from a multiple of 4 samples into it. The last read may go 3 samples too far.
template <class Sum, class T>
__device__ auto along_row(const std::byte* row) {
  return [row](int at, Sum* four) {
    WordOf<T> words[words_of_four<T>];
    load_words<words_of_four<T>>(words, row + at * sizeof(T));
#pragma unroll
    for (int i = 0; i < 4; ++i) four[i] = sample_at<Sum, T>(words, i);
  };
}

/// `AsBits` takes those of each sample for a `Sum`'s.
template <class Sum, class T, bool AsBits = false>
__device__ auto down_column(const std::byte* top, int pitch) {
  return [top, pitch](int at, Sum* four) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const T sample = *reinterpret_cast<const T*>(top + (at + i) * pitch);
      if constexpr (AsBits)
        four[i] = bits_as<Sum>(std::uint32_t{sample});
      else
        four[i] = converted<Sum>(sample);
    }
  };
}

}  // namespace tamis::detail::gpu
