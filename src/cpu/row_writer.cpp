#include "cpu/row_writer.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

#include "cpu/epilogue.hpp"
#include "cpu/simd.hpp"
#include "cpu/tuning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_writer.cpp"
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

/// Writes whole cache lines without reading them first.
void stream_lines(const std::byte* in, std::byte* out, std::int64_t bytes) {
  TAMIS_DISPATCH(stream_lines)(in, out, bytes);
}

/// The first three samples of every four.
template <int Size>
void copy_colours(const std::byte* in, std::byte* out, std::int64_t bytes) {
#pragma GCC unroll 4
  for (std::int64_t at = 0; at < bytes; at += 4 * Size) std::memcpy(out + at, in + at, 3 * Size);
}

}  // namespace

RowWriter::RowWriter(const View& dst, int channels, const ThreadTile& tile)
    : dst_(dst),
      channels_(channels),
      tile_(tile),
      result_(dst.type),
      streams_(sample_bytes(dst) >= tuning::least_bytes_to_stream && bytes() >= 4 * cache_line && has_simd()) {}

RowWriter::RowWriter(const Stencil& stencil, const ThreadTile& tile) : RowWriter(stencil.dst, stencil.channels, tile) {
  if (stencil.has_plain_store()) return;
  stencil_ = &stencil;
  result_ = stencil.result;
}

RowWriter::~RowWriter() {
  if (streams_) hwy::FlushStream();
}

void RowWriter::write(std::int64_t row, const std::byte* results) const {
  if (stencil_ == nullptr) return copy(row, results);
  const Epilogue& epilogue = stencil_->epilogue;
  finish_row(*stencil_, results, epilogue.reads_other() ? address(epilogue.other, row) : nullptr, staged(1), samples());
  copy(row, staged(1));
}

std::byte* RowWriter::staged(int row) const {
  if (!staged_) staged_.emplace(2, samples() * std::max(size_of(result_), size_of(dst_.type)));
  return (*staged_)[row];
}

void RowWriter::copy(std::int64_t row, const std::byte* samples) const {
  std::byte* out = address(dst_, row);
  const std::int64_t bytes = tile_.width * dst_.pixel_bytes();
  if (channels_ < dst_.channels) {
    dispatch_size(dst_.type, [&]<class Word>() {
      constexpr int size = sizeof(Word);
      if (channels_ == 3 && dst_.channels == 4) return copy_colours<size>(samples, out, bytes);
      for_each_index([=](std::int64_t i) { std::memcpy(out + i * size, samples + i * size, size); });
    });
  } else if (streams_) {
    const auto head = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) % cache_line);
    const std::int64_t tail = head + (bytes - head) / cache_line * cache_line;
    std::memcpy(out, samples, head);
    stream_lines(samples + head, out + head, tail - head);
    std::memcpy(out + tail, samples + tail, bytes - tail);
    // The partial lines at either end do have to be read, and would hold up the stores behind them.
    const std::byte* later = address(dst_, std::min(row + 2, tile_.height - 1));
    if (head > 0) __builtin_prefetch(later, 1);
    if (tail < bytes) __builtin_prefetch(later + bytes - 1, 1);
  } else {
    std::memcpy(out, samples, bytes);
  }
}

}  // namespace tamis::detail::cpu
#endif
