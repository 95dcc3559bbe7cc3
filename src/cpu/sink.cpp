#include "cpu/sink.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sink.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void stream_lines(const std::byte* in, std::byte* out, std::int64_t bytes) {
  const hn::ScalableTag<uint32_t> d;
  for (std::int64_t i = 0; i < bytes / 4; i += hn::Lanes(d)) {
    const auto vector =
        hn::LoadU(hn::Repartition<uint8_t, decltype(d)>(), reinterpret_cast<const uint8_t*>(in) + 4 * i);
    hn::Stream(hn::BitCast(d, vector), d, reinterpret_cast<uint32_t*>(out) + i);
  }
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

namespace {

/// An output this large will have left the cache before anyone reads it.
constexpr std::size_t least_to_stream = 8 << 20;

/// Writes whole cache lines without reading them first.
void stream_lines(const std::byte* in, std::byte* out, std::int64_t bytes) {
  TAMIS_DISPATCH(stream_lines)(in, out, bytes);
}

}  // namespace

Sink::Sink(const View& dst, int channels, const Tile& tile)
    : dst_(dst),
      channels_(channels),
      tile_(tile),
      streams_(sample_bytes(dst) >= least_to_stream && bytes() >= 4 * cache_line && has_simd()) {}

Sink::~Sink() {
  if (streams_) hwy::FlushStream();
}

void Sink::write(std::int64_t row, const std::byte* samples) const {
  std::byte* out = address(row);
  if (channels_ < dst_.channels) {
    dispatch(dst_.type == Type::i64 ? Type::f64 : dst_.type, [&]<class T>() {
      for_each_sample(row, [&](std::int64_t i, void* to) { std::memcpy(to, samples + i * sizeof(T), sizeof(T)); });
    });
  } else if (streams_) {
    const auto head = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) % cache_line);
    const std::int64_t tail = head + (bytes() - head) / cache_line * cache_line;
    std::memcpy(out, samples, head);
    stream_lines(samples + head, out + head, tail - head);
    std::memcpy(out + tail, samples + tail, bytes() - tail);
    // The partial lines at either end do have to be read, and would hold up the stores behind them.
    const std::byte* later = address(std::min(row + 2, tile_.height - 1));
    if (head > 0) __builtin_prefetch(later, 1);
    if (tail < bytes()) __builtin_prefetch(later + bytes() - 1, 1);
  } else {
    std::memcpy(out, samples, bytes());
  }
}

}  // namespace tamis::detail::cpu
#endif
