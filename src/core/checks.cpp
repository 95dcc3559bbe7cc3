#include "core/checks.hpp"

#include <algorithm>
#include <cstdlib>

namespace tamis::detail {
namespace {

/// The usual single image, in a third of the instructions that it takes to say what is wrong with another.
bool is_plainly_valid(const ConstView& view) {
  const auto below = [](std::int64_t value, int bits) { return static_cast<std::uint64_t>(value) >> bits == 0; };
  const std::uintptr_t places = reinterpret_cast<std::uintptr_t>(view.data) | view.row_stride;
  return view.batch == 1 && view.type <= last_type && below(view.size.width | view.size.height | view.row_stride, 28) &&
         view.channels > 0 && below(view.channels, 28) && view.row_stride >= view.row_bytes() &&
         (places & (size_of(view.type) - 1)) == 0;
}

/// Whether any of `count` stretches of `length` bytes, `step` apart from `first` on, meets `bytes` and passes `test`.
template <class Test>
bool any_stretch_meets(Extent bytes, std::uintptr_t first, std::int64_t count, std::ptrdiff_t step,
                       std::ptrdiff_t length, Test test) {
  if (count == 1 || step == 0) count = 1, step = length;
  const auto from = static_cast<std::ptrdiff_t>(bytes.begin - first);
  const auto to = static_cast<std::ptrdiff_t>(bytes.end - first);
  for (std::int64_t i = from < length ? 0 : (from - length) / step + 1; i < count && i * step < to; ++i) {
    if (test(first + i * step)) return true;
  }
  return false;
}

bool meets_a_row(Extent bytes, const ConstView& view) {
  const std::ptrdiff_t pitch = view.size.height > 1 ? std::abs(view.row_stride) : 0;
  const std::ptrdiff_t span = (view.size.height - 1) * pitch + view.row_bytes();
  const std::ptrdiff_t step = view.batch > 1 ? std::abs(view.batch_stride) : 0;
  return any_stretch_meets(bytes, extent_of(view).begin, view.batch, step, span, [&](std::uintptr_t image) {
    return any_stretch_meets(bytes, image, view.size.height, pitch, view.row_bytes(), [](auto) { return true; });
  });
}

}  // namespace

bool share_samples(const ConstView& a, const ConstView& b) {
  if (!overlap(a, b)) return false;
  for (std::int64_t item = 0; item < a.batch; ++item) {
    for (std::int64_t y = 0; y < a.size.height; ++y) {
      const auto row = reinterpret_cast<std::uintptr_t>(a.row(y, item));
      if (meets_a_row({row, row + a.row_bytes()}, b)) return true;
    }
  }
  return false;
}

View packed_like(const ConstView& model, void* data) {
  const std::ptrdiff_t row = model.row_bytes();
  return {data, model.type, model.size, model.channels, row, model.batch, row * model.size.height, model.device};
}

void check_shape(const char* function, const char* argument, const ConstView& view) {
  if (view.type > last_type) {
    refuse(ErrorCode::bad_type, function, argument, "'s type is ", static_cast<int>(view.type), ", which is no Type");
  }
  const auto [width, height] = view.size;
  if (width < 0 || height < 0 || width > max_image_side || height > max_image_side) {
    refuse(ErrorCode::bad_size, function, argument, " is ", view.size, "; each side must be 0 to ", max_image_side);
  }
  if (view.channels < 1) {
    refuse(ErrorCode::bad_size, function, argument, " has ", view.channels, " channels; it needs at least 1");
  }
  if (view.batch < 0) {
    refuse(ErrorCode::bad_size, function, argument, " has a batch of ", view.batch, "; it must not be negative");
  }
  if (spans_too_much(width, view.pixel_bytes()) || spans_too_much(height, view.row_bytes()) ||
      spans_too_much(view.batch, height * view.row_bytes())) {
    refuse(ErrorCode::bad_size, function, argument, " is ", view.size, " with ", view.channels,
           " channels and a batch of ", view.batch, ", which no memory can hold");
  }
}

void check_layout(const char* function, const char* argument, const ConstView& view) {
  if (is_plainly_valid(view)) return;

  check_shape(function, argument, view);
  if (view.empty()) return;
  const int sample = size_of(view.type);
  const auto check_stride = [&](const char* kind, std::int64_t count, std::ptrdiff_t stride) {
    if (count > 1 && (stride & (sample - 1)) != 0) {
      refuse(ErrorCode::bad_stride, function, argument, "'s ", kind, " stride is ", stride, " bytes; for ", view.type,
             " it must be a multiple of ", sample);
    }
    if (spans_too_much(count - 1, stride)) {
      refuse(ErrorCode::bad_stride, function, argument, "'s ", kind, " stride is ", stride,
             " bytes, which reaches beyond any memory");
    }
  };
  check_stride("row", view.size.height, view.row_stride);
  check_stride("batch", view.batch, view.batch_stride);
  if (view.size.height > 1 && std::abs(view.row_stride) < view.row_bytes()) {
    const bool in_samples = std::abs(view.row_stride) >= view.size.width;
    refuse(ErrorCode::bad_stride, function, argument, "'s row stride is ", view.row_stride, " bytes but a row is ",
           view.row_bytes(), in_samples ? " (a stride in pixels or samples?)" : "");
  }
  if ((reinterpret_cast<std::uintptr_t>(view.data) & (sample - 1)) != 0) {
    refuse(ErrorCode::bad_stride, function, argument, "'s pointer is ", view.data, "; for ", view.type,
           " it must be aligned to ", sample, " bytes");
  }
}

bool items_overlap(const ConstView& view) {
  if (view.empty() || view.batch == 1) return false;
  // Images may be interleaved, so compare the first with each other one that begins within its span.
  const std::ptrdiff_t step = std::abs(view.batch_stride);
  const std::ptrdiff_t pitch = view.size.height > 1 ? std::abs(view.row_stride) : view.row_bytes();
  const std::ptrdiff_t span = (view.size.height - 1) * pitch + view.row_bytes();
  for (std::int64_t item = 1; item < view.batch && item * step < span; ++item) {
    const std::ptrdiff_t column = item * step % pitch;
    if (column < view.row_bytes() || column > pitch - view.row_bytes()) return true;
  }
  return false;
}

void check_distinct_items(const char* function, const char* argument, const ConstView& view) {
  if (!items_overlap(view)) return;
  const auto [begin, end] = extent_of(view.item(0));
  refuse(ErrorCode::bad_stride, function, argument, "'s batch stride is ", view.batch_stride,
         " bytes, so its images overlap each other; one image spans ", end - begin);
}

void check_matches(const char* function, const char* argument, const ConstView& view, const char* model_name,
                   Size model, std::int64_t batch) {
  if (view.size != model) {
    const bool swapped = (view.size.width > view.size.height && model.width < model.height) ||
                         (view.size.width < view.size.height && model.width > model.height);
    refuse(ErrorCode::bad_size, function, argument, " is ", view.size, " but ", model_name, " is ", model,
           swapped ? " (width and height swapped?)" : "");
  }
  if (view.batch != batch) {
    refuse(ErrorCode::bad_size, function, argument, " has a batch of ", view.batch, " but src has ", batch);
  }
}

void check_inside(const char* function, const char* argument, Rect part, Size whole) {
  if (!lies_within(part.x, part.width, whole.width) || !lies_within(part.y, part.height, whole.height)) {
    refuse(ErrorCode::bad_size, function, argument, " is ", part, "; it must lie inside the image's ", whole);
  }
}

void check_sides(const char* function, const char* argument, Size window) {
  if (std::min(window.width, window.height) < 1 || std::max(window.width, window.height) > max_window_side) {
    refuse(ErrorCode::bad_window, function, argument, " is ", window, "; each side must be 1 to ", max_window_side);
  }
}

void check_window(const char* function, const char* argument, Size window) {
  check_sides(function, argument, window);
  if (window.area() > max_window_area) {
    refuse(ErrorCode::bad_window, function, argument, " is ", window, "; its area must be at most ", max_window_area);
  }
}

void check_rounding(const char* function, Rounding rounding) {
  if (rounding > Rounding::toward_zero) {
    refuse(ErrorCode::bad_value, function, "rounding is ", static_cast<int>(rounding), ", which is no Rounding");
  }
}

void check_crop(Rect part, Size whole) { check_inside("crop", "the part", part, whole); }

void check_item(std::int64_t index, std::int64_t batch) {
  if (index < 0 || index >= batch) refuse(ErrorCode::bad_size, "item", "index is ", index, " but the batch is ", batch);
}

}  // namespace tamis::detail
