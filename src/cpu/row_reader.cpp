#include "cpu/row_reader.hpp"

#include <algorithm>

#include "core/rounding.hpp"
#include "cpu/copy.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/lookahead.hpp"
#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

void repeat(const std::byte* pixel, std::ptrdiff_t size, std::int64_t count, std::byte* out) {
  if (size == 1) {
    std::fill_n(out, count, *pixel);
    return;
  }
  std::memcpy(out, pixel, size);
  for (std::ptrdiff_t done = size; done < count * size; done *= 2) {
    std::memcpy(out + done, out, std::min(done, count * size - done));
  }
}

}  // namespace

RowReader::RowReader(const Stencil& stencil, const ThreadTile& tile)
    : stencil_(stencil),
      depth_(Depth::of(stencil)),
      slices_(depth_, stencil, tile.item),
      only_slice_(step() == 1 ? slices_[0] : nullptr),
      corner_{tile.x + stencil.origin.x, tile.y + stencil.origin.y},
      width_(tile.width + stencil.window.width - 1),
      height_((tile.height - 1) * step() + stencil.window.height),
      pixel_(stencil.src.pixel_bytes()),
      staged_(1, bytes()) {
  const ConstView& src = stencil.src;
  for (std::int64_t x = corner_.x, end = x + width_; x < end;) {
    const std::int64_t index = border_index(x, src.size.width, stencil.border);
    if (x >= 0 && x < src.size.width) {
      x += runs_.emplace_back(Run{x, std::min(end, src.size.width) - x, 1}).count;
      continue;
    }
    Run* last = runs_.empty() ? nullptr : &runs_.back();
    if (last != nullptr && last->count == 1 && (last->first < 0) == (index < 0)) last->step = index - last->first;
    if (last != nullptr && (last->first < 0) == (index < 0) && index == last->first + last->count * last->step) {
      ++last->count;
    } else {
      runs_.push_back({index, 1, 0});
    }
    ++x;
  }
  if (depth_.has(Border::constant, stencil) || ignores_border()) {
    constant_.resize(pixel_);
    for (std::ptrdiff_t at = 0; at < pixel_; at += size_of(src.type)) {
      store_number(src.type, &constant_[at], stencil.border_value, Rounding::nearest_even);
    }
  }
}

[[gnu::always_inline]] inline RowReader::SourceRow RowReader::find(std::int64_t row) const {
  if (const std::int64_t y = corner_.y + row; only_slice_ != nullptr && y >= 0 && y < stencil_.src.size.height)
    return {only_slice_ + y * stencil_.src.row_stride, y};
  const std::int64_t line = step() == 1 ? row : row / step();
  const std::int64_t y = border_index(corner_.y + line, stencil_.src.size.height, depth_.border_y);
  const std::byte* slice = y < 0 ? nullptr : slices_[static_cast<int>(row - line * step())];
  return {advanced(slice, y * stencil_.src.row_stride), y};
}

std::pair<std::int64_t, std::int64_t> RowReader::counted(std::int64_t row) const {
  if (ignores_border() && find(row).pixels == nullptr) return {width_, width_};
  if (stencil_.border != Border::ignore) return {0, width_};
  const std::int64_t begin = std::clamp<std::int64_t>(-corner_.x, 0, width_);
  return {begin, std::clamp(stencil_.src.size.width - corner_.x, begin, width_)};
}

[[gnu::always_inline]] inline void RowReader::copy(const Run& run, const std::byte* pixels, std::byte* out) const {
  const auto [first, count, step] = run;
  const std::byte* from = first < 0 ? constant_.data() : pixels + first * pixel_;
  if (step == 1) {
    copy_bytes(from, out, count * pixel_);
  } else if (step == 0) {
    repeat(from, pixel_, count, out);
  } else {
    for (std::int64_t i = 0; i < count; ++i) std::memcpy(out + i * pixel_, from + i * step * pixel_, pixel_);
  }
}

[[gnu::always_inline]] inline void RowReader::copy(const SourceRow& source, std::byte* out) const {
  if (source.pixels == nullptr) return repeat(constant_.data(), pixel_, width_, out);
  for (const Run& run : runs_) {
    copy(run, source.pixels, out);
    out += run.count * pixel_;
  }
}

void RowReader::read(std::int64_t row, std::byte* out) const {
  const SourceRow source = find(row);
  copy(source, out);
  if (source.pixels != nullptr) prefetch_after(source);
}

void RowReader::read_short(std::int64_t first, std::span<std::byte* const> out, Staging staging) const {
  const ConstView& src = stencil_.src;
  const std::int64_t y = corner_.y + first;
  if (y < 0 || y + std::ssize(out) > src.size.height) {
    for (std::byte* const& row : out) {
      if (const std::byte* pixels = find(first++).pixels)
        copy_short(pixels, {&row, 1}, staging);
      else
        for (std::int64_t i = 0; i < staging.images; ++i) copy({}, row + staging.offset + i * staging.step);
    }
    return;
  }
  copy_short(only_slice_ + y * src.row_stride, out, staging);
}

// Run by run, so that what kind each is is asked once.
void RowReader::copy_short(const std::byte* top, std::span<std::byte* const> out, Staging staging) const {
  for (const Run& run : runs_) {
    const std::int64_t pieces = run.step == 1 ? 1 : run.count;
    const std::int64_t bytes = run.step == 1 ? run.count * pixel_ : pixel_;
    const std::ptrdiff_t down = run.first < 0 ? 0 : stencil_.src.row_stride;
    const std::ptrdiff_t next = run.first < 0 ? 0 : stencil_.src.batch_stride;
    with_common_size(bytes, [&](auto size) {
      for (std::int64_t i = 0; i < pieces; ++i, staging.offset += bytes) {
        const std::byte* from = run.first < 0 ? constant_.data() : top + (run.first + i * run.step) * pixel_;
        for (std::ptrdiff_t r = 0; r < std::ssize(out); ++r)
          copy_each(from + r * down, next, out[r] + staging.offset, staging.step, staging.images, size);
      }
    });
  }
}

void RowReader::read(std::int64_t row, Type type, std::byte* out) const {
  const ConstView& src = stencil_.src;
  if (type == src.type) return read(row, out);
  const SourceRow source = find(row);
  const std::byte* pixels = source.pixels;
  // A long row repays a conversion for each run, which spares the long ones a copy.
  const bool by_runs = pixels != nullptr && bytes() >= 1024 * std::ssize(runs_);
  if (!by_runs) return convert_row(src.type, this->row(row), type, out, samples());
  for (const Run& run : runs_) {
    if (run.step != 1) copy(run, pixels, staged_[0]);
    convert_row(src.type, run.step == 1 ? pixels + run.first * pixel_ : staged_[0], type, out,
                run.count * src.channels);
    out += run.count * src.channels * size_of(type);
  }
  prefetch_after(source);
}

// The processor's own prefetcher needs a run of misses to notice each row, and this gives it a start.
void RowReader::prefetch_after(const SourceRow& source) const {
  const ConstView& src = stencil_.src;
  if (source.y + 1 >= src.size.height) return;
  const std::int64_t begin = std::max<std::int64_t>(corner_.x, 0) * pixel_;
  const std::int64_t bytes = std::min(corner_.x + width_, src.size.width) * pixel_ - begin;
  if (bytes <= 0) return;
  const std::byte* row = source.pixels + src.row_stride + begin;
  const std::int64_t start = std::min(bytes, tuning::bytes_to_prefetch_at_once);
  for (std::int64_t at = 0; at < start; at += cache_line) prefetch_line(row + at);
  prefetch_line(row + start - 1);
  const auto rows =
      std::min<std::int64_t>(step() == 1 ? tuning::rows_to_look_ahead : 1, src.size.height - source.y - 1);
  if (bytes > start) Lookahead::aim(row, bytes, src.row_stride, static_cast<int>(rows));
}

const std::byte* RowReader::row(std::int64_t row) const {
  read(row, staged_[0]);
  return staged_[0];
}

void RowReader::find_in_place(std::int64_t first, std::span<const std::byte*> rows) const {
  for (const std::byte*& row : rows) {
    const std::byte* pixels = find(first).pixels;
    row = pixels != nullptr ? pixels + corner_.x * pixel_ : this->row(first);
    ++first;
  }
}

template <class Number>
void RowReader::read_numbers(std::int64_t row, Number* out) const {
  dispatch(stencil_.src.type, [&]<class T>() {
    const auto* in = reinterpret_cast<const T*>(this->row(row));
    std::transform(in, in + samples(), out, [](T sample) { return static_cast<Number>(value_of(sample)); });
  });
}

template void RowReader::read_numbers(std::int64_t, double*) const;
template void RowReader::read_numbers(std::int64_t, Int128*) const;

}  // namespace tamis::detail::cpu
