#include "core/chain.hpp"
#include "cuda/epilogue.cuh"
#include "cuda/halves.hpp"

namespace tamis::detail::gpu {
namespace {

/// Writes one channel of dst. The sums of its low halves are the upper rows of `sums`.
__global__ void join_halves(const __grid_constant__ Stencil stencil, const __grid_constant__ View sums, int channel,
                            std::int64_t divisor) {
  for_each_output(stencil, [&](const Place& place) {
    const auto sum_at = [&](std::int64_t y) { return Int128{row_of<std::int64_t>(sums, y, place.item)[place.x]}; };
    const Int128 sum = sum_at(place.y) + sum_at(place.y + stencil.dst.size.height) * (std::int64_t{1} << 32);
    write_output(stencil, {place.x, place.y, place.item, channel},
                 [&](void* out) { store_quotient(stencil.result, out, sum, divisor, stencil.rounding); });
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

}  // namespace

void sum_by_halves(Call& call, const Stencil& stencil, std::int64_t divisor,
                   const std::function<void(const Stencil&)>& sum) {
  const auto layout_for = [&](Size band) {
    return packed_like({nullptr, Type::i64, {band.width, 2 * band.height}, 1, 0, 1, 0, stencil.dst.device}, nullptr);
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
      launch(call, join_halves, grid_over(call, output_count(one_channel)), one_channel, sums, channel, divisor);
    }
  });
}

}  // namespace tamis::detail::gpu
