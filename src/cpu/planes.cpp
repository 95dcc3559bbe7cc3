#include "cpu/planes.hpp"

#include "cpu/processor.hpp"

namespace tamis::detail::cpu {
namespace {

/// Calls `move(index among pixels, index among planes)` for each sample. The usual numbers of channels are constants,
/// which lets the loop vectorise.
template <class Move>
void for_each_sample(int channels, std::int64_t count, std::int64_t plane_stride, Move move) {
  const auto loop = [=](auto number) {
    at_full_speed([=] {
#pragma GCC ivdep
      for (std::int64_t x = 0; x < count; ++x) {
        for (int channel = 0; channel < number; ++channel) move(x * number + channel, x + channel * plane_stride);
      }
    });
  };
  if (channels == 3) return loop(std::integral_constant<int, 3>{});
  if (channels == 4) return loop(std::integral_constant<int, 4>{});
  loop(channels);
}

}  // namespace

PlaneRing::PlaneRing(const Stencil& stencil, const ThreadTile& tile, Type lanes, bool splits)
    : reader_(stencil, tile),
      lanes_(lanes),
      planes_(splits ? stencil.src.channels : 1),
      height_(stencil.window.height),
      plane_bytes_(reader_.samples() / planes_ * size_of(lanes)),
      rows_(height_ * planes_, plane_bytes_),
      staged_(planes_ > 1 ? 1 : 0, planes_ * plane_bytes_) {}

void PlaneRing::read_up_to(std::int64_t end) {
  for (; read_ < end; ++read_) {
    const std::int64_t slot = read_ % height_ * planes_;
    reader_.read(read_, lanes_, planes_ == 1 ? rows_[slot] : staged_[0]);
    if (planes_ == 1) continue;
    dispatch_among<float, double>(lanes_, [&]<class Value>() {
      for_each_sample(
          planes_, reader_.samples() / planes_, plane_stride(),
          [in = staged_.as<Value>(), out = rows_.as<Value>(slot)](auto from, auto to) { out[to] = in[from]; });
    });
  }
}

void interleave(Type lanes, const Rows& planes, int channels, std::int64_t count, std::byte* pixels) {
  dispatch_among<float, double>(lanes, [&]<class Value>() {
    const Value* in = planes.as<Value>(0);
    for_each_sample(channels, count, planes.as<Value>(1) - in,
                    [in, out = reinterpret_cast<Value*>(pixels)](auto to, auto from) { out[to] = in[from]; });
  });
}

}  // namespace tamis::detail::cpu
