// A kernel's weights as banded matrices of base-256 digits, and their products with a tile of integers.
#pragma once

#include <cuda_pipeline.h>

#include "ops/correlate/cuda/banded.cuh"
#include "ops/correlate/cuda/fixed_point.hpp"
#include "ops/correlate/cuda/methods.hpp"

namespace tamis::detail::gpu {

/// The matrices that cover a kernel row.
constexpr int spans_of(int window_width) { return ceil_div(window_width + 15, 32); }

/// A matrix's rows are shifts of each other, so it is kept as the 4 digits that start at each offset into the kernel
/// row, zero-padded, two offsets to a pair. A lane's part of a matrix is then two pairs.
constexpr int pairs_before = 7;
constexpr int pairs_per_row(int window_width) { return 16 * spans_of(window_width) + 8; }

/// One pass: byte `byte` of the samples from `in` on, times one matrix for each of `height` kernel rows.
template <class T>
__device__ void add_pass(int (&sums)[4 * warp_height], const std::byte* in, int pitch, int byte, const uint2* pairs,
                         int row_pairs, int height) {
  const auto four_at = [&](int column) {
    std::uint32_t words[sizeof(T)];
    load_words<sizeof(T)>(words, in + column * sizeof(T));
    if constexpr (sizeof(T) == 1)
      return words[0];
    else
      return __byte_perm(words[0], words[1], 0x6420 + 0x1111 * byte) ^ (std::is_signed_v<T> ? 0x8080'8080 * byte : 0);
  };
  const auto next_row = [&] {
    const uint2 samples{four_at(0), four_at(16)};
    in += pitch;
    return samples;
  };
  add_banded_rows(sums, height, next_row, [&] {
    const uint2* own = std::exchange(pairs, pairs + row_pairs);
    return uint4{own[0].x, own[0].y, own[8].x, own[8].y};
  });
}

/// A warp's samples in shared memory, from its first output's first cell on.
struct DigitSamples {
  const std::byte* corner;
  int pitch;
  int bytes;          ///< Of a sample: 1 or 2.
  int byte_step = 0;  ///< From one to the next, if each has a plane of its own.
  int first_byte = 0;
};

/// A kernel parameter.
struct DigitMatrices {
  DigitMatrices(const Correlation& job, const Call& call, bool by_bytes = false);

  /// For a block's copy.
  void take_room(Tiling& tiling) { shared = tiling.take_bytes(bytes); }
  /// Queues the kernel that writes them. Returns a gate that is open if they have room enough.
  Gate prepare(const Correlation& job, Call& call, Gate gate);

  /// Asks for the block's copy through the pipeline, and returns how many digits it has.
  [[nodiscard]] __device__ int start_loading(const Tiling& tiling) const {
    const int digits = format->digits;
    const int threads = static_cast<int>(blockDim.x * blockDim.y);
    const int vectors = digits * tiling.window_height * pairs_per_row(tiling.window_width) / 2;
    for (int i = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); i < vectors; i += threads)
      __pipeline_memcpy_async(shared_at<uint4>(shared) + i, reinterpret_cast<const uint4*>(pairs) + i, sizeof(uint4));
    __pipeline_commit();
    return __shfl_sync(whole_warp, digits, 0);  // So that it is known to be uniform.
  }

  /// Horner's rule over the products of bytes and digits, from sums of 0. It may wrap on the way, if the result fits.
  template <class T>
  __device__ void multiply(int (&sums)[4 * warp_height], const Tiling& tiling, int digits, DigitSamples samples) const {
    const int lane = static_cast<int>(threadIdx.x % 32);
    const int row_pairs = pairs_per_row(tiling.window_width);
    int in = static_cast<int>(samples.corner - shared_memory()) + 4 * lane * static_cast<int>(sizeof(T));
    int matrix = shared + (pairs_before + lane % 4 * 2 - lane / 4) * static_cast<int>(sizeof(uint2));
    asm("" : "+r"(in), "+r"(matrix));  // Or else they are worked out again for each pass.
    const int last_byte = samples.bytes - 1;
#pragma unroll 1
    for (int step = (digits << last_byte) - 1;; --step) {
      const int byte = step & last_byte;
      const uint2* pairs = shared_at<uint2>(matrix) + (step >> last_byte) * tiling.window_height * row_pairs;
#pragma unroll 1
      for (int x = 0; x < tiling.window_width + 15; x += 32) {
        add_pass<T>(sums, shared_memory() + in + byte * samples.byte_step + x * sizeof(T), samples.pitch,
                    samples.first_byte + byte, pairs + x / 2, row_pairs, tiling.window_height);
      }
      if (step == 0) break;
      if (byte != last_byte) continue;  // A digit's low byte has the power of the next one's high byte.
#pragma unroll
      for (int& sum : sums) sum <<= 8;
    }
  }

  bool by_bytes;  ///< See `FixedPoint`.
  /// Those that there is room for: what host weights need, or nearly all others do. 0 if sums would overflow.
  int most_digits = 0;
  int proven_bits = 0;  ///< See `FixedPoint`.
  int bytes;
  int shared = 0;  ///< The offset in shared memory at which a block keeps its copy.
  FixedPoint* format = nullptr;
  uint2* pairs = nullptr;  ///< By digit, kernel row and offset.

 private:
  /// For weights on the host.
  void choose_digits(const Correlation& job);
};

}  // namespace tamis::detail::gpu
