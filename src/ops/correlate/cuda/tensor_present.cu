// Exact means of the integers present, on the integer tensor cores. A tile is first split into planes of bytes: its
// presence, and each byte of its samples, which are 0 where they are missing. Limited as tensor.cu is.
#include "cuda/present.cuh"
#include "ops/correlate/cuda/tensor.cuh"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

struct Split {
  Planes planes;
  int plane_bytes;
  std::uint32_t sentinel;
  bool is_signed;  ///< The high byte is then that of the key.
};

template <int Bytes>
__device__ void split_tile(const Tiling& tiling, const Patch& inputs, const Split& split) {
  for_each_task(ceil_div(inputs.columns, 16), inputs.rows, [&](int group, int y) {
    std::uint32_t words[4 * Bytes];
    load_words<4 * Bytes>(words, my_plane(tiling.in) + y * tiling.in.pitch + 16 * Bytes * group);
    std::uint32_t planes[1 + Bytes][4];
#pragma unroll
    for (int w = 0; w < 4; ++w) {
      std::uint32_t differences = 0;
#pragma unroll
      for (int byte = 0; byte < Bytes; ++byte) {
        planes[1 + byte][w] =
            Bytes == 1 ? words[w] : __byte_perm(words[Bytes * w], words[Bytes * w + Bytes - 1], 0x6420 + 0x1111 * byte);
        differences |= planes[1 + byte][w] ^ __byte_perm(split.sentinel, 0, 0x1111 * byte);
      }
      planes[0][w] = __vsetne4(differences, 0);
      if (Bytes == 2 && split.is_signed) planes[Bytes][w] ^= 0x8080'8080;
#pragma unroll
      for (int byte = 0; byte < Bytes; ++byte) planes[1 + byte][w] &= planes[0][w] * 0xff;
    }
#pragma unroll
    for (int i = 0; i <= Bytes; ++i)
      store_words<4>(my_plane(split.planes) + i * split.plane_bytes + y * split.planes.pitch + 16 * group, planes[i]);
  });
}

template <int Bytes>
__global__ __launch_bounds__(max_tile_threads) void mean_on_tensor_cores(const __grid_constant__ Tiling tiling,
                                                                         DigitMatrices matrices, Split split,
                                                                         const __grid_constant__ PresentMeans means) {
  if (is_closed(tiling.gate)) return;
  const int digits = matrices.start_loading(tiling);
  const Tile tile(tiling);
  tile.load<Bytes>();
  split_tile<Bytes>(tiling, tile.inputs(), split);
  __pipeline_wait_prior(0);
  __syncthreads();

  for_each_task(ceil_div(tile.width(), warp_width) * 32, ceil_div(tile.height(), warp_height), [&](int task, int row) {
    const int x = task / 32 * warp_width;
    const std::byte* in = my_plane(split.planes) + row * warp_height * split.planes.pitch + x;
    int sums[4 * warp_height] = {};
    int weights[4 * warp_height];
#pragma unroll 1
    for (int plane = 0; plane < 2; ++plane) {
#pragma unroll
      for (int i = 0; i < 4 * warp_height; ++i) weights[i] = std::exchange(sums[i], 0);
      matrices.multiply<std::uint8_t>(
          sums, tiling, digits,
          {in + plane * split.plane_bytes, split.planes.pitch, plane == 0 ? 1 : Bytes, split.plane_bytes});
    }
    if (Bytes == 2 && split.is_signed) {
#pragma unroll
      for (int i = 0; i < 4 * warp_height; ++i) sums[i] = static_cast<int>(sums[i] - 0x8000U * weights[i]);
    }
    means.store(sums, weights, banded_outputs(tiling, x, row * warp_height));
  });
  Tile(tiling).store();
}

}  // namespace

bool correlate_present_on_tensor_cores(const OfPresent<Correlation>& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Lanes lanes = sum_lanes(stencil, true, [] { return false; });
  const int bytes = size_of(stencil.src.type);
  DigitMatrices matrices(job, call);
  if (matrices.most_digits == 0 || !PresentMeans::takes(job.absence, job.gain, lanes)) return false;

  Split split{.sentinel = static_cast<std::uint32_t>(job.absence.is_missing.low), .is_signed = lanes.in == Type::i16};
  const TileSize size = look_up(for_card(correlate_tunings, call.card()).present_tensor_tile, stencil.window.height);
  auto tiling = plan_tiles(stencil, lanes, call.card(), {size, warp_width, warp_height}, [&](Tiling& t) {
    const int columns = t.width + 32 * spans_of(t.window_width) - 16;
    const int rows = t.height + t.window_height - 1;
    t.in = t.take(columns * bytes, rows);
    t.out = t.take_out(t.in.offset);
    split.planes = t.take(columns, (1 + bytes) * rows);
    split.plane_bytes = split.planes.pitch * rows;
    t.spare_at(split.planes.offset);
    matrices.take_room(t);
  });
  if (!tiling) return false;
  tiling->gate = matrices.prepare(job, call, {});
  launch_tiles(call, bytes == 1 ? mean_on_tensor_cores<1> : mean_on_tensor_cores<2>, *tiling, matrices, split,
               {job.absence, job.gain, lanes.out, stencil.rounding});
  return true;
}

}  // namespace tamis::detail::gpu
