// Going down, a block takes a tile of src, and each thread writes two rows of four outputs at a time. Limited by
// memory.
#include "cuda/float_tile.cuh"
#include "ops/pyramid/cuda/methods.hpp"
#include "ops/pyramid/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

using Weights = Binomial<float>;
constexpr int max_threads = 256;

/// The four results along the row of a window that starts at `from`.
__device__ void weigh_row(const float* from, float* results) {
  float s[12];
  load_row<12>(s, from);
#pragma unroll
  for (int i = 0; i < 4; ++i)
    results[i] = Weights::down(s[2 * i], s[2 * i + 1], s[2 * i + 2], s[2 * i + 3], s[2 * i + 4]);
}

/// The same for bytes, but 16 times as much. The bits of `flips` are inverted first.
__device__ void weigh_row(const std::uint8_t* from, int* results, std::uint32_t flips) {
  std::uint32_t words[3];
  load_words<2>(words, from);
  load_words<1>(words + 2, from + 8);
#pragma unroll
  for (std::uint32_t& word : words) word ^= flips;
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    results[2 * i] = static_cast<int>(__dp4a(words[i], 0x0406'0401U, words[i + 1] & 0xff));
    results[2 * i + 1] = static_cast<int>(__dp4a(words[i], 0x0401'0000U, __dp4a(words[i + 1], 0x0001'0406U, 0U)));
  }
}

template <class Lane>
__global__ __launch_bounds__(max_threads, 4) void down_of_tile(const __grid_constant__ Tiling tiling,
                                                               const __grid_constant__ View dst) {
  constexpr bool is_whole = std::is_integral_v<Lane>;
  using Sum = std::conditional_t<is_whole, int, float>;
  const Tile tile(tiling);
  if constexpr (is_whole)
    tile.load<1>();
  else
    load_floats(tiling, tile);
  const Patch centres = tile.outputs();
  const Patch outputs{centres.x / 2, centres.y / 2, centres.item, ceil_div(centres.columns, 2),
                      ceil_div(centres.rows, 2)};
  const int plane = static_cast<int>(threadIdx.y);
  const int bias = tiling.src.type == Type::i8 ? 0x80 : 0;  // Signed bytes are summed as their keys.
  for_each_task(ceil_div(outputs.columns, 4), ceil_div(outputs.rows, 2), [&](int across, int down) {
    Sum rows[7][4];
#pragma unroll
    for (int j = 0; j < 7; ++j) {
      const Lane* from = cell_of<Lane>(tiling.in, 8 * across, 4 * down + j, plane);
      if constexpr (is_whole)
        weigh_row(from, rows[j], bias * 0x0101'0101U);
      else
        weigh_row(from, rows[j]);
    }
    float results[8];
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      const auto at = [&](int j) { return rows[n / 4 * 2 + j][n % 4]; };
      const Sum sum = Binomial<Sum>::down(at(0), at(1), at(2), at(3), at(4));
      results[n] = is_whole ? fmaf(sum, 1.0F / 256, -bias) : sum;
    }
    store_block<2>(results, dst, tiling.rounding, outputs, 4 * across, 2 * down, centres.channel + plane);
  });
}

}  // namespace

Fit fit_tiled(const PyramidStep& job, const Call& /*call*/) {
  const ConstView& src = job.stencil.src;
  const bool fills_tiles =
      src.size.area() >= least_area_for_tiles && std::min(src.size.width, src.size.height) >= least_side_for_tiles;
  return fit_if(job.computes_in_floats() && !job.goes_up, fills_tiles && src.channels <= 4 && src.channels != 2);
}

bool go_down_in_tiles(const PyramidStep& job, Call& call) {
  Stencil stencil = job.stencil;
  stencil.dst.size = stencil.src.size;  // The tiles cover src. Only the kernel knows dst.
  const bool in_bytes = size_of(stencil.src.type) == 1;
  const Type lane = in_bytes ? Type::u8 : Type::f32;
  const TileShape shape{in_bytes ? down_tile_of_bytes : down_tile, 16, 4, max_threads};
  const auto tiling = plan_tiles(stencil, Lanes{lane, Type::f32}, call.card(), shape, [&](Tiling& t) {
    t.in = t.take((t.width + 4) * size_of(lane), t.height + t.window_height - 1);
  });
  const auto kernel = in_bytes ? down_of_tile<std::uint8_t> : down_of_tile<float>;
  if (tiling) launch_tiles(call, kernel, *tiling, job.stencil.dst);
  return tiling.has_value();
}

}  // namespace tamis::detail::gpu
