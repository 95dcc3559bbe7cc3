#include "core/chain.hpp"
#include "core/long_divider.hpp"
#include "cuda/epilogue.cuh"
#include "cuda/halves.hpp"
#include "cuda/tile.cuh"

namespace tamis::detail::gpu {
namespace {

#if __CUDA_ARCH__ >= 800
constexpr int join_blocks = 6;
#else
constexpr int join_blocks = 4;  // A multiprocessor of sm_75 holds 1,024 threads.
#endif

/// Writes one channel of dst. The sums of its low halves are the upper rows of `sums`.
__global__ __launch_bounds__(256, join_blocks) void join_halves(const __grid_constant__ Stencil stencil,
                                                                const __grid_constant__ View sums, int channel,
                                                                LongDivider divider) {
  const auto [width, height] = stencil.dst.size;
  const std::int64_t x = first_index();
  if (x >= width) return;
  for (std::int64_t item = blockIdx.z; item < stencil.dst.batch; item += gridDim.z) {
    const auto halves_at = [&](std::int64_t y) {
      return longlong2{row_of<std::int64_t>(sums, y, item)[x], row_of<std::int64_t>(sums, y + height, item)[x]};
    };
    const auto whole = [&](std::int64_t bits) {
      return Int128{sums.type == Type::f64 ? __double2ll_rn(bits_as<double>(bits)) : bits};
    };
    longlong2 next = halves_at(blockIdx.y);
    for (std::int64_t y = blockIdx.y; y < height; y += gridDim.y) {
      const Int128 sum = whole(next.x) + whole(next.y) * (std::int64_t{1} << 32);
      if (y + gridDim.y < height) next = halves_at(y + gridDim.y);
      write_output(stencil, {x, y, item, channel},
                   [&](void* out) { divider.store(stencil.result, out, sum, stencil.rounding); });
    }
  }
}

/// The weights of a small window, for halves that are signed: each has lost 2^31, unless it is the high half of an i64.
struct HalfWeights {
  static constexpr int most = 25;

  int cells[most];
  std::uint32_t high_flip;
  Int128 bias;  ///< Makes up for that.
};

constexpr int tile_threads = 256;

__global__ __launch_bounds__(tile_threads, 4) void sum_both_halves(const __grid_constant__ Tiling tiling,
                                                                   const __grid_constant__ Stencil stencil,
                                                                   const __grid_constant__ HalfWeights weights,
                                                                   LongDivider divider) {
  const Tile tile(tiling);
  tile.load<8>();
  const Patch patch = tile.outputs();
  const int channel = patch.channel + static_cast<int>(threadIdx.y);
  for_each_task(patch.columns, channel < stencil.channels ? patch.rows : 0, [&](int x, int y) {
    const std::byte* row = my_plane(tiling.in) + y * tiling.in.pitch + x * sizeof(uint2);
    const int* weight = weights.cells;
    std::int64_t low = 0;
    std::int64_t high = 0;
#pragma unroll 1
    for (int j = 0; j < tiling.window_height; ++j, row += tiling.in.pitch) {
#pragma unroll 1
      for (int i = 0; i < tiling.window_width; ++i, ++weight) {
        const uint2 halves = reinterpret_cast<const uint2*>(row)[i];
        low += std::int64_t{*weight} * static_cast<int>(halves.x ^ top_bit<int>);
        high += std::int64_t{*weight} * static_cast<int>(halves.y ^ weights.high_flip);
      }
    }
    const Int128 sum = weights.bias + low + Int128{high} * (std::int64_t{1} << 32);
    write_output(stencil, {patch.x + x, patch.y + y, patch.item, channel},
                 [&](void* out) { divider.store(stencil.result, out, sum, stencil.rounding); });
  });
}

/// Reads one half of one channel, as the first of twice as many channels.
Stencil half_of(Stencil stencil, int channel, bool high) {
  const bool is_signed = stencil.src.type == Type::i64;
  const std::uint64_t outside =
      is_signed ? to_sample<std::int64_t>(stencil.border_value) : to_sample<std::uint64_t>(stencil.border_value);
  const auto outside_half = static_cast<std::uint32_t>(high ? outside >> 32 : outside);
  stencil.border_value = high && is_signed ? 1.0 * static_cast<std::int32_t>(outside_half) : 1.0 * outside_half;
  stencil.src.type = high && is_signed ? Type::i32 : Type::u32;
  stencil.src.data = advanced(static_cast<const std::uint32_t*>(stencil.src.data), 2 * channel + (high ? 1 : 0));
  stencil.src.channels *= 2;
  return stencil;
}

/// False, with nothing done, unless the window is small and its weights are known.
bool sum_halves_at_once(const Call& call, const Stencil& stencil, const WeightAt& weight_at, std::int64_t divisor) {
  if (!weight_at || stencil.window.area() > HalfWeights::most) return false;
  HalfWeights weights{.high_flip = stencil.src.type == Type::u64 ? top_bit<int> : 0};
  for (int i = 0, width = static_cast<int>(stencil.window.width); i < stencil.window.area(); ++i) {
    weights.cells[i] = static_cast<int>(weight_at(i % width, i / width));
    weights.bias += weights.cells[i] * (Int128{weights.high_flip} << 32 | top_bit<int>);
  }
  Stencil loaded = stencil;  // Threads store for themselves.
  loaded.write_to(stencil.dst);
  loaded.channels = stencil.channels;
  const auto tiling =
      plan_tiles(loaded, Lanes::as_stored(loaded), call.card(), {{64, 32, tile_threads}, 32, 1, tile_threads},
                 [](Tiling& t) { t.in = t.take((t.width + t.window_width - 1) * 8, t.height + t.window_height - 1); });
  if (tiling) launch_tiles(call, sum_both_halves, *tiling, stencil, weights, LongDivider(divisor));
  return tiling.has_value();
}

}  // namespace

void sum_by_halves(Call& call, const Stencil& stencil, const WeightAt& weight_at, double magnitude,
                   std::int64_t divisor, const std::function<void(const Stencil&)>& sum) {
  if (sum_halves_at_once(call, stencil, weight_at, divisor)) return;
  const Type type = magnitude * 0x1p32 < wide_sum_limit ? Type::f64 : Type::i64;  // Tiles store doubles as they are.
  const auto layout_for = [&](Size band) {
    return packed_like({nullptr, type, {band.width, 2 * band.height}, 1, 0, 1, 0, stencil.dst.device}, nullptr);
  };
  for_each_band(call, stencil, 0.5, layout_for, [&](const Band& band, const View& sums) {
    Stencil one_channel = band.of(stencil);
    one_channel.channels = 1;
    const auto [width, height] = band.part.size();
    for (int channel = 0; channel < stencil.channels; ++channel) {
      for (const bool high : {false, true}) {
        Stencil half = half_of(one_channel, channel, high);
        half.write_to(sums.crop({0, high ? height : 0, width, height}));
        sum(half);
      }
      const auto blocks_for = [](std::int64_t count) { return std::min<std::int64_t>(count, 65'535); };
      const std::int64_t threads = std::min<std::int64_t>(round_up(width, 32), 256);
      const dim3 blocks(ceil_div(width, threads), blocks_for(ceil_div(height, 8)), blocks_for(band.items));
      launch(call, join_halves, {blocks, dim3(threads)}, one_channel, sums, channel, LongDivider(divisor));
    }
  });
}

}  // namespace tamis::detail::gpu
