#include "cpu/planes.hpp"

#include "cpu/epilogue.hpp"
#include "cpu/processor.hpp"

namespace tamis::detail::cpu {
namespace {

/// From pixels to planes if it `Splits`, and else back. A function, since a store of bytes might change what a lambda
/// has captured.
template <bool Splits, class Word, class Channels>
void move_samples(const Word* in, Word* out, Channels channels, std::int64_t count, std::int64_t plane_stride) {
#pragma GCC ivdep
  for (std::int64_t x = 0; x < count; ++x) {
    for (int channel = 0; channel < channels; ++channel) {
      const std::int64_t in_pixels = x * channels + channel;
      const std::int64_t in_planes = x + channel * plane_stride;
      out[Splits ? in_planes : in_pixels] = in[Splits ? in_pixels : in_planes];
    }
  }
}

/// The usual numbers of channels are constants, which lets the loop vectorise. `plane_bytes` lie between two planes.
template <bool Splits>
void rearrange(Type type, const std::byte* in, std::byte* out, int channels, std::int64_t count,
               std::ptrdiff_t plane_bytes) {
  dispatch_size(type, [&]<class Word>() {
    const auto move = [&](auto number) {
      at_full_speed([&] {
        move_samples<Splits>(reinterpret_cast<const Word*>(in), reinterpret_cast<Word*>(out), number, count,
                             plane_bytes / std::ptrdiff_t{sizeof(Word)});
      });
    };
    if (channels == 3) return move(std::integral_constant<int, 3>{});
    if (channels == 4) return move(std::integral_constant<int, 4>{});
    move(channels);
  });
}

}  // namespace

PlaneRing::PlaneRing(const Stencil& stencil, const ThreadTile& tile, Type lanes, bool splits, std::int64_t aligned)
    : reader_(stencil, tile),
      lanes_(lanes),
      planes_(splits ? stencil.src.channels : 1),
      height_(stencil.window.height),
      samples_(reader_.samples() / planes_),
      lead_(round_up(aligned * size_of(lanes), cache_line) - aligned * size_of(lanes)),
      rows_(height_ * planes_, lead_ + samples_ * size_of(lanes)),
      staged_(planes_ > 1 ? planes_ : 0, samples_ * size_of(reader_.type())) {}

void PlaneRing::read_up_to(std::int64_t end) {
  for (; read_ < end; ++read_) {
    const std::int64_t slot = read_ % height_ * planes_;
    if (planes_ == 1) {
      reader_.read(read_, lanes_, rows_[slot] + lead_);
      continue;
    }
    rearrange<true>(reader_.type(), reader_.row(read_), staged_[0], planes_, samples_, staged_[1] - staged_[0]);
    for (int plane = 0; plane < planes_; ++plane)
      convert_row(reader_.type(), staged_[plane], lanes_, rows_[slot + plane] + lead_, samples_);
  }
}

void interleave(Type type, const Rows& planes, int channels, std::int64_t count, std::byte* pixels) {
  rearrange<false>(type, planes[0], pixels, channels, count, planes[1] - planes[0]);
}

}  // namespace tamis::detail::cpu
