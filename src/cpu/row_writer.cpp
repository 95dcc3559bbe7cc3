#include "cpu/row_writer.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <utility>

#include "cpu/copy.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/simd.hpp"
#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

/// The offsets between which a row of at least a cache line has whole ones.
std::pair<std::int64_t, std::int64_t> whole_lines(const std::byte* row, std::int64_t bytes) {
  const auto head = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(row) % cache_line);
  return {head, head + (bytes - head) / cache_line * cache_line};
}

}  // namespace

RowWriter::RowWriter(const View& dst, int channels, const ThreadTile& tile)
    : dst_(dst), channels_(channels), tile_(tile), result_(dst.type), streams_(streams(dst, tile.width)) {}

RowWriter::RowWriter(const Stencil& stencil, const ThreadTile& tile) : RowWriter(stencil.dst, stencil.channels, tile) {
  if (stencil.has_plain_store()) return;
  stencil_ = &stencil;
  result_ = stencil.result;
}

RowWriter::~RowWriter() {
  if (streams_) hwy::FlushStream();
}

bool RowWriter::streams(const View& dst, std::int64_t width) {
  return sample_bytes(dst) >= tuning::least_bytes_to_stream && width * dst.pixel_bytes() >= 4 * cache_line &&
         has_simd();
}

void RowWriter::write(Row row, const std::byte* results) const {
  if (stencil_ == nullptr) return copy(row, results);
  const Epilogue& epilogue = stencil_->epilogue;
  const std::byte* others = epilogue.reads_other() ? address(epilogue.other, row) : nullptr;
  const auto finish = [&](std::int64_t first, std::int64_t count, std::byte* out) {
    finish_row(*stencil_, results + first * size_of(result_), advanced(others, first * size_of(epilogue.other.type)),
               out, count);
  };
  write_pieces(row, std::cref(finish));
}

void RowWriter::write_pieces(Row row, const MakePiece& make) const {
  std::byte* out = address(dst_, row);
  if (is_direct()) return make(0, samples(), out);
  if (channels_ < dst_.channels) {
    make(0, samples(), staged(1));
    return copy(row, staged(1));
  }
  const int size = size_of(dst_.type);
  const std::int64_t bytes = samples() * size;
  const auto [head, tail] = whole_lines(out, bytes);
  if (head > 0) make(0, head / size, out);
  for (std::int64_t at = head; at < tail; at += tuning::streamed_piece_bytes) {
    alignas(cache_line) std::byte piece[tuning::streamed_piece_bytes];
    const std::int64_t length = std::min(tuning::streamed_piece_bytes, tail - at);
    make(at / size, length / size, piece);
    stream_lines(piece, out + at, length);
  }
  if (tail < bytes) make(tail / size, (bytes - tail) / size, out + tail);
  if (head > 0 || tail < bytes) prefetch_ends({std::min(row.y + 2, tile_.height - 1), row.image});
}

void RowWriter::write_short(std::int64_t first, std::span<std::byte* const> results, Staging staging) const {
  const bool is_plain = stencil_ == nullptr && is_direct();
  for (const std::byte* row : results) {
    row += staging.offset;
    if (is_plain) {
      copy_each(row, staging.step, address(dst_, first), dst_.batch_stride, staging.images, bytes());
    } else {
      for (std::int64_t i = 0; i < staging.images; ++i) write({first, i}, row + i * staging.step);
    }
    ++first;
  }
}

std::optional<LineStore> RowWriter::line_store(std::int64_t row) const {
  if (stencil_ != nullptr) return std::nullopt;
  const auto start = reinterpret_cast<std::uintptr_t>(address(dst_, row));
  const bool crowds = dst_.row_stride % tuning::crowded_stride == 0 && best_target() != HWY_AVX3;
  if (channels_ == dst_.channels) return LineStore{streams_ && !crowds && (start | dst_.row_stride) % cache_line == 0};
  const std::int64_t pixel = dst_.pixel_bytes();
  if (best_target() != HWY_AVX3 || cache_line % pixel != 0) return std::nullopt;
  std::uint64_t kept = (std::uint64_t{1} << channels_ * size_of(dst_.type)) - 1;
  for (std::int64_t done = pixel; done < cache_line; done *= 2) kept |= kept << done;
  return LineStore{.kept = kept};
}

std::byte* RowWriter::staged(int row) const {
  if (!staged_) staged_.emplace(2, samples() * std::max(size_of(result_), size_of(dst_.type)));
  return (*staged_)[row];
}

void RowWriter::copy(Row row, const std::byte* samples) const {
  std::byte* out = address(dst_, row);
  const std::int64_t bytes = tile_.width * dst_.pixel_bytes();
  if (channels_ < dst_.channels) {
    copy_leading(samples, out, tile_.width, dst_.pixel_bytes(), channels_ * size_of(dst_.type));
  } else if (streams_) {
    const auto [head, tail] = whole_lines(out, bytes);
    std::memcpy(out, samples, head);
    stream_lines(samples + head, out + head, tail - head);
    std::memcpy(out + tail, samples + tail, bytes - tail);
    // The partial lines at either end do have to be read, and would hold up the stores behind them.
    if (head > 0 || tail < bytes) prefetch_ends({std::min(row.y + 2, tile_.height - 1), row.image});
  } else {
    copy_bytes(samples, out, bytes);
  }
}

}  // namespace tamis::detail::cpu
