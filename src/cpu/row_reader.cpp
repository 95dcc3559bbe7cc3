#include "cpu/row_reader.hpp"

#include <algorithm>

#include "core/rounding.hpp"
#include "cpu/copy.hpp"
#include "cpu/epilogue.hpp"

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
      item_(tile.item),
      corner_{tile.x + stencil.origin.x, tile.y + stencil.origin.y},
      width_(tile.width + stencil.window.width - 1),
      height_(tile.height + stencil.window.height - 1),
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
  if (stencil.border == Border::constant || stencil.border == Border::ignore) {
    constant_.resize(pixel_);
    for (std::ptrdiff_t at = 0; at < pixel_; at += size_of(src.type)) {
      store_number(src.type, &constant_[at], stencil.border_value, Rounding::nearest_even);
    }
  }
}

void RowReader::copy(const Run& run, const std::byte* pixels, std::byte* out) const {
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

void RowReader::read(std::int64_t row, std::byte* out) const {
  const std::int64_t y = border_index(corner_.y + row, stencil_.src.size.height, stencil_.border);
  if (y < 0) return repeat(constant_.data(), pixel_, width_, out);
  const std::byte* pixels = stencil_.src.row(y, item_);
  for (const Run& run : runs_) {
    copy(run, pixels, out);
    out += run.count * pixel_;
  }
  prefetch(y + 1);
}

void RowReader::read(std::int64_t row, Type type, std::byte* out) const {
  const ConstView& src = stencil_.src;
  if (type == src.type) return read(row, out);
  const std::int64_t y = border_index(corner_.y + row, src.size.height, stencil_.border);
  // A long row repays a conversion for each run, which spares the long ones a copy.
  const bool by_runs = y >= 0 && bytes() >= 1024 * std::ssize(runs_);
  if (!by_runs) return convert_row(src.type, this->row(row), type, out, samples());
  const std::byte* pixels = src.row(y, item_);
  for (const Run& run : runs_) {
    if (run.step != 1) copy(run, pixels, staged_[0]);
    convert_row(src.type, run.step == 1 ? pixels + run.first * pixel_ : staged_[0], type, out,
                run.count * src.channels);
    out += run.count * src.channels * size_of(type);
  }
  prefetch(y + 1);
}

// The processor's own prefetcher needs a run of misses to notice each row, and this gives it a start.
void RowReader::prefetch(std::int64_t y) const {
  const ConstView& src = stencil_.src;
  if (y >= src.size.height) return;
  const std::int64_t begin = std::max<std::int64_t>(corner_.x, 0) * pixel_;
  const std::int64_t end = std::min(std::min(corner_.x + width_, src.size.width) * pixel_, begin + 1024);
  if (begin >= end) return;
  const std::byte* row = src.row(y, item_);
  for (std::int64_t at = begin; at < end; at += cache_line) __builtin_prefetch(row + at, 0, 2);
  __builtin_prefetch(row + end - 1, 0, 2);
}

const std::byte* RowReader::row(std::int64_t row) const {
  read(row, staged_[0]);
  return staged_[0];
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
