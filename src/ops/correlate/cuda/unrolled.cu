// 3x3 and 5x5 kernels, unrolled. A thread keeps all the weights in registers and walks down a strip 4 outputs wide, so
// it reads and converts each row once. Floats are limited by memory, bytes by the multiply-adds.
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/tile_weights.cuh"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int strip_width = 4;
constexpr int strip_height = 8;

template <class T, class Sum, int Side>
__device__ void add_strip(Sum (&sums)[strip_height * strip_width], const std::byte* in, int pitch, const Sum* weights) {
#pragma unroll
  for (int y = 0; y < strip_height + Side - 1; ++y, in += pitch) {
    constexpr int strip_words = strip_width * sizeof(T) / 4;
    std::uint32_t words[2 * strip_words];
    load_words<strip_words>(words, in);
    load_words<strip_words>(words + strip_words, in + strip_width * sizeof(T));
#pragma unroll
    for (int x = 0; x < strip_width + Side - 1; ++x) {
      const Sum sample = sample_at<Sum, T>(words, x);
#pragma unroll
      for (int cell = 0; cell < Side * Side; ++cell) {
        const int i = cell % Side;
        const int j = cell / Side;
        if (x < i || x - i >= strip_width || y < j || y - j >= strip_height) continue;
        sums[(y - j) * strip_width + x - i] += weights[j * round_up(Side, 4) + i] * sample;
      }
    }
  }
}

/// Bytes times weights that fit a signed byte, four to an instruction. Odd outputs shift the weights, and outputs 2
/// and 3 the samples.
template <int Side>
__device__ void add_byte_strip(int (&sums)[strip_height * strip_width], const std::byte* in, int pitch,
                               const int* weights) {
  std::uint64_t rows[Side] = {};
#pragma unroll
  for (int cell = 0; cell < Side * Side; ++cell) {
    rows[cell / Side] |= static_cast<std::uint64_t>(weights[cell / Side * round_up(Side, 4) + cell % Side] & 0xff)
                         << 8 * (cell % Side);
  }
#pragma unroll
  for (int y = 0; y < strip_height + Side - 1; ++y, in += pitch) {
    const auto* words = reinterpret_cast<const std::uint32_t*>(in);
    const std::uint64_t line = words[0] | std::uint64_t{words[1]} << 32;
#pragma unroll
    for (int j = 0; j < Side; ++j) {
      if (y < j || y - j >= strip_height) continue;
#pragma unroll
      for (int part = 0; part < strip_width * ceil_div(Side + 1, 4); ++part) {
        const int x = part % strip_width;
        const int high = part / strip_width * 32;
        asm("dp4a.u32.s32 %0, %1, %2, %0;"
            : "+r"(sums[(y - j) * strip_width + x])
            : "r"(static_cast<std::uint32_t>(line >> (x / 2 * 16 + high))),
              "r"(static_cast<std::uint32_t>(rows[j] << x % 2 * 8 >> high)));
      }
    }
  }
}

/// Fills the planes `out`.
template <class T, class Sum, int Side>
__device__ void add_squares(const Tile& tile, const Tiling& tiling, const TileWeights& weights) {
  constexpr bool on_bytes = sizeof(T) == 1 && std::is_same_v<Sum, int>;
  const int cell = min(static_cast<int>(threadIdx.x % 32), Side * Side - 1);
  const Sum weight = weights.rows<Sum>()[cell / Side * round_up(Side, 4) + cell % Side];
  const bool byte_weights = on_bytes && __all_sync(whole_warp, weight >= INT8_MIN && weight <= INT8_MAX);

  for_each_task(ceil_div(tile.width(), strip_width), ceil_div(tile.height(), strip_height), [&](int column, int row) {
    const std::byte* in = my_plane(tiling.in) + row * strip_height * tiling.in.pitch + column * strip_width * sizeof(T);
    Sum sums[strip_height * strip_width] = {};
    if constexpr (on_bytes) {
      if (byte_weights) add_byte_strip<Side>(sums, in, tiling.in.pitch, weights.rows<Sum>());
    }
    if (!byte_weights) add_strip<T, Sum, Side>(sums, in, tiling.in.pitch, weights.rows<Sum>());
    std::byte* out = my_plane(tiling.out) + row * strip_height * tiling.out.pitch;
    weights.store(sums, runs_at<strip_width>([&](int y) { return out + y * tiling.out.pitch; },
                                             [&](int) { return column * strip_width; }));
  });
}

template <class T, class Sum>
__global__ __launch_bounds__(roomy_threads, 2) void correlate_square(const __grid_constant__ Tiling tiling,
                                                                     const __grid_constant__ TileWeights weights) {
  const Tile tile(tiling);
  if (!weights.load<T, Sum>(tile, tiling)) return;
  tiling.window_width == 3 ? add_squares<T, Sum, 3>(tile, tiling, weights)
                           : add_squares<T, Sum, 5>(tile, tiling, weights);
  tile.store<AnyNarrowLane, Finish::sixteen>();
}

}  // namespace

bool correlate_unrolled(const Correlation& job, Call& call) {
  const std::optional<Lanes> lanes = lanes_for(job);
  if (!lanes || lanes->are_wide()) return false;
  const TileSize size = for_card(correlate_tunings, call.card()).unrolled_tile[size_of(lanes->in)];
  const auto tiling =
      plan_tiles(job.stencil, *lanes, call.card(), {size, 16, strip_height, roomy_threads}, [&](Tiling& t) {
        t.take_in_and_out(2);
        t.take_bytes(TileWeights::bytes(job, *lanes));
      });
  if (!tiling) return false;
  const TileWeights weights(call, job, *tiling);
  dispatch_narrow_sums(job, lanes->in,
                       [&]<class T, class Sum>() { launch_tiles(call, correlate_square<T, Sum>, *tiling, weights); });
  return true;
}

}  // namespace tamis::detail::gpu
