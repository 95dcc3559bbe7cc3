// Checks of a view's own fields, which need neither its memory nor a GPU.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/message.hpp"
#include "core/portable.hpp"

namespace tamis::detail {

inline constexpr Type last_type = Type::boolean;

/// Whether `count` strides are more than any address space. Sums of a few spans that pass cannot overflow.
inline bool spans_too_much(std::int64_t count, std::ptrdiff_t stride) {
  constexpr std::int64_t max_span = std::int64_t{1} << 58;
  const Int128 span = Int128{count} * stride;
  return span > max_span || span < -max_span;
}

/// Whether `length` places from `start` lie within `size`.
inline bool lies_within(std::int64_t start, std::int64_t length, std::int64_t size) {
  return start >= 0 && length >= 0 && start <= size && length <= size - start;
}

/// The addresses from a view's first byte to just past its last.
struct Extent {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

/// For a view that passed `check_layout`.
template <class Void>
Extent extent_of(const BasicView<Void>& view) {
  if (view.empty()) return {};
  const std::ptrdiff_t rows = (view.size.height - 1) * view.row_stride;
  const std::ptrdiff_t items = (view.batch - 1) * view.batch_stride;
  const auto origin = reinterpret_cast<std::uintptr_t>(view.data);
  return {origin + std::min<std::ptrdiff_t>(rows, 0) + std::min<std::ptrdiff_t>(items, 0),
          origin + std::max<std::ptrdiff_t>(rows, 0) + std::max<std::ptrdiff_t>(items, 0) + view.row_bytes()};
}

/// Whether the ranges of addresses meet.
template <class A, class B>
bool overlap(const BasicView<A>& a, const BasicView<B>& b) {
  if (a.data == nullptr || b.data == nullptr) return false;
  const Extent first = extent_of(a);
  const Extent second = extent_of(b);
  return first.begin < second.end && second.begin < first.end;
}

/// Whether a sample of one is a sample of the other. One view may lie in the other's padding without that.
bool share_samples(const ConstView& a, const ConstView& b);

/// Whether any two images of a batch share a sample.
bool items_overlap(const ConstView& view);

/// The bytes of a view's samples, without padding.
inline std::size_t sample_bytes(const ConstView& view) { return view.row_bytes() * view.size.height * view.batch; }

/// `model`'s shape, with no padding, at `data`.
View packed_like(const ConstView& model, void* data);

/// Type, size, channels and batch.
void check_shape(const char* function, const char* argument, const ConstView& view);
/// The shape, the strides and the pointer's alignment.
void check_layout(const char* function, const char* argument, const ConstView& view);
/// That the images of a batch which is to be written do not lie on top of each other.
void check_distinct_items(const char* function, const char* argument, const ConstView& view);
/// That `view` has the size of `model`, which the message calls `model_name`, and `batch` images.
void check_matches(const char* function, const char* argument, const ConstView& view, const char* model_name,
                   Size model, std::int64_t batch);
void check_inside(const char* function, const char* argument, Rect part, Size whole);
/// That each side is allowed, which is all that a separable window needs.
void check_sides(const char* function, const char* argument, Size window);
/// The sides and the area.
void check_window(const char* function, const char* argument, Size window);
void check_rounding(const char* function, Rounding rounding);

/// The size of a kernel or mask written out as rows, which must be equally long.
template <class T>
Size size_of_rows(const char* function, std::initializer_list<std::initializer_list<T>> rows) {
  const std::size_t width = rows.size() == 0 ? 0 : rows.begin()->size();
  for (const auto& row : rows) {
    if (row.size() != width) {
      refuse(ErrorCode::bad_window, function, "row ", &row - rows.begin(), " has ", row.size(), " cells but row 0 has ",
             width);
    }
  }
  return {static_cast<std::int64_t>(width), static_cast<std::int64_t>(rows.size())};
}

}  // namespace tamis::detail
