#include "core/chain.hpp"
#include "core/long_divider.hpp"
#include "cuda/epilogue.cuh"
#include "cuda/halves.hpp"
#include "cuda/lane_types.hpp"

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

}  // namespace

void sum_by_halves(Call& call, const Stencil& stencil, double magnitude, std::int64_t divisor,
                   const std::function<void(const Stencil&)>& sum) {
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
