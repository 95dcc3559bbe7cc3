// A kernel row, repeated down a diagonal, is a banded matrix that takes a stretch of neighbouring samples to 16
// outputs. One mma applies it to 8 such stretches of an image row: 128 outputs. A warp works on 8 output rows, so each
// image row that it reads serves 8 mma.
#pragma once

#include "cuda/quantiser.cuh"
#include "cuda/tile.cuh"

namespace tamis::detail::gpu {

inline constexpr int warp_width = 128;
inline constexpr int warp_height = 8;

/// Signed bytes times unsigned ones, 32 to a stretch; or f16, 16 to a stretch. Lane 4g + t holds rows g and g + 8 of
/// the matrix. Those are made to stand for outputs 2g and 2g + 1, so that a lane's results are neighbours.
template <class Sum>
__device__ void multiply_add([[maybe_unused]] Sum* sums, [[maybe_unused]] uint4 weights,
                             [[maybe_unused]] uint2 samples) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Sum, int>) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[2]), "+r"(sums[1]), "+r"(sums[3])
        : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(samples.x), "r"(samples.y));
  } else {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[2]), "+f"(sums[1]), "+f"(sums[3])
        : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(samples.x), "r"(samples.y));
  }
#endif
}

/// Adds `height` kernel rows. The two functions give the lane's part of each image row and each matrix in turn.
template <class Sum, class NextRow, class NextMatrix>
__device__ void add_banded_rows(Sum (&sums)[4 * warp_height], int height, NextRow next_row, NextMatrix next_matrix) {
  uint2 ring[warp_height];
#pragma unroll
  for (int y = 0; y < warp_height - 1; ++y) ring[y] = next_row();

  const auto steps = [&](auto count) {
#pragma unroll
    for (int step = 0; step < count(); ++step) {
      const uint4 weights = next_matrix();
      ring[(step + warp_height - 1) % warp_height] = next_row();
#pragma unroll
      for (int y = 0; y < warp_height; ++y) multiply_add(sums + 4 * y, weights, ring[(step + y) % warp_height]);
    }
  };
#pragma unroll 1
  for (; height >= warp_height; height -= warp_height) steps(std::integral_constant<int, warp_height>{});
  with_constant<0, warp_height - 1>(height, steps);
}

/// For a `Quantiser`: the lane's sums, for a warp's outputs from (x, y) of the tile on.
inline __device__ auto banded_outputs(const Tiling& tiling, int x, int y) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int pitch = tiling.out.pitch;
  std::byte* out = my_plane(tiling.out) + y * pitch;
  return runs_at<2>([=](int run) { return out + run / 2 * pitch; },
                    [=](int run) { return x + lane % 4 * 32 + run % 2 * 16 + lane / 4 * 2; });
}

}  // namespace tamis::detail::gpu
