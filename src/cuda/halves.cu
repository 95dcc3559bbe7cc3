#include "core/chain.hpp"
#include "core/long_divider.hpp"
#include "core/steps/ordinals.hpp"
#include "cuda/epilogue.cuh"
#include "cuda/halves.hpp"

namespace tamis::detail::gpu {
namespace {

#if __CUDA_ARCH__ >= 800
constexpr int join_blocks = 6;
#else
constexpr int join_blocks = 4;  // A multiprocessor of sm_75 holds 1,024 threads.
#endif

/// Writes one channel of dst. `sums` has those of a sample's `Parts` one below the other, lowest first.
template <int Parts>
__global__ __launch_bounds__(256, join_blocks) void join_parts(const __grid_constant__ Stencil stencil,
                                                               const __grid_constant__ View sums, int channel,
                                                               LongDivider divider) {
  const auto [width, height] = stencil.dst.size;
  const std::int64_t x = first_index();
  if (x >= width) return;
  const std::int64_t radix = std::int64_t{1} << 8 * bytes_of(stencil.src.type) / Parts;
  for (std::int64_t item = blockIdx.z; item < stencil.dst.batch; item += gridDim.z) {
    double next[Parts];
    const auto fetch = [&](std::int64_t y) {
#pragma unroll
      for (int part = 0; part < Parts; ++part) next[part] = row_of<double>(sums, y + part * height, item)[x];
    };
    fetch(blockIdx.y);
    for (std::int64_t y = blockIdx.y; y < height; y += gridDim.y) {
      Int128 sum = 0;
#pragma unroll
      for (int part = Parts - 1; part >= 0; --part) sum = sum * radix + __double2ll_rn(next[part]);
      if (y + gridDim.y < height) fetch(y + gridDim.y);
      write_output(stencil, {x, y, item, channel},
                   [&](void* out) { divider.store(stencil.result, out, sum, stencil.rounding); });
    }
  }
}

/// Reads one of the `parts` of one channel, as the first of that many times the channels.
Stencil part_of(Stencil stencil, int channel, int part, int parts) {
  const Type whole = stencil.src.type;
  const int bytes = size_of(whole) / parts;
  const bool is_signed = limits_of(whole).low < 0 && part == parts - 1;
  const Type type = bytes == 4 ? (is_signed ? Type::i32 : Type::u32) : is_signed ? Type::i16 : Type::u16;
  stencil.border_value = number_of(type, bits_of(whole, stencil.border_value) >> 8 * bytes * part);
  stencil.src.type = type;
  stencil.src.data = advanced(static_cast<const std::byte*>(stencil.src.data), (parts * channel + part) * bytes);
  stencil.src.channels *= parts;
  return stencil;
}

}  // namespace

void sum_by_halves(Call& call, const Stencil& stencil, double magnitude, std::int64_t divisor,
                   const std::function<void(const Stencil&)>& sum) {
  const int parts = halves_are_words(stencil.src.type, magnitude) ? 2 : size_of(stencil.src.type) / 2;
  const auto layout_for = [&](Size band) {
    return packed_like({nullptr, Type::f64, {band.width, parts * band.height}, 1, 0, 1, 0, stencil.dst.device},
                       nullptr);
  };
  for_each_band(call, stencil, 0.5, layout_for, [&](const Band& band, const View& sums) {
    Stencil one_channel = band.of(stencil);
    one_channel.channels = 1;
    const auto [width, height] = band.part.size();
    for (int channel = 0; channel < stencil.channels; ++channel) {
      for (int part = 0; part < parts; ++part) {
        Stencil narrow = part_of(one_channel, channel, part, parts);
        narrow.write_to(sums.crop({0, part * height, width, height}));
        sum(narrow);
      }
      const auto blocks_for = [](std::int64_t count) { return std::min<std::int64_t>(count, 65'535); };
      const std::int64_t threads = std::min<std::int64_t>(round_up(width, 32), 256);
      const dim3 blocks(ceil_div(width, threads), blocks_for(ceil_div(height, 8)), blocks_for(band.items));
      launch(call, parts == 2 ? join_parts<2> : join_parts<4>, {blocks, dim3(threads)}, one_channel, sums, channel,
             LongDivider(divisor));
    }
  });
}

}  // namespace tamis::detail::gpu
