// One line of a correlation with any number of taps, out of registers.
#pragma once

#include "core/sample.hpp"
#include "cuda/lanes.cuh"

namespace tamis::detail::gpu {

/// The outputs that a thread computes at once.
inline constexpr int fir_outputs = 16;

/// sums[i] += weights[k] x line[i + k] for every k below `taps`, where `read(at, four)` fetches line[at, at + 4).
///
/// The samples in use live in a ring of registers, which comes full circle in the five steps that are unrolled. It
/// reads up to 4 samples too many, but never multiplies by a padding weight: 0 x NaN would spread the NaN.
template <class Sum, class Read>
__device__ void fir(Sum (&sums)[fir_outputs], const Sum* weights, int taps, Read read) {
  constexpr int ring_size = fir_outputs + 4;
  Sum ring[ring_size];
#pragma unroll
  for (int i = 0; i < fir_outputs; i += 4) read(i, ring + i);

#pragma unroll 1
  for (int lap = 0;; lap += ring_size) {
#pragma unroll
    for (int step = 0; step < ring_size; step += 4) {
      read(lap + step + fir_outputs, ring + (step + fir_outputs) % ring_size);
      std::uint32_t four[4];
      load_words<4>(four, weights + lap + step);
      const auto add_tap = [&](int k) {
#pragma unroll
        for (int i = 0; i < fir_outputs; ++i) sums[i] += bits_as<Sum>(four[k]) * ring[(step + k + i) % ring_size];
      };
      const int left = taps - lap - step;
      add_tap(0);
      if (left == 1) return;
      add_tap(1);
      if (left == 2) return;
      add_tap(2);
      if (left == 3) return;
      add_tap(3);
      if (left == 4) return;
    }
  }
}

/// Reads along a row of `T`s, from a multiple of 4 samples into it.
template <class Sum, class T>
__device__ auto along_row(const std::byte* row) {
  return [row](int at, Sum* four) {
    std::uint32_t words[sizeof(T)];
    load_words<sizeof(T)>(words, row + at * sizeof(T));
#pragma unroll
    for (int i = 0; i < 4; ++i) four[i] = sample_at<Sum, T>(words, i);
  };
}

template <class Sum, class T>
__device__ auto down_column(const std::byte* top, int pitch) {
  return [top, pitch](int at, Sum* four) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const std::uint32_t word = *reinterpret_cast<const Unsigned<sizeof(T)>*>(top + (at + i) * pitch);
      four[i] = sample_at<Sum, T>(&word, 0);
    }
  };
}

}  // namespace tamis::detail::gpu
