#include "core/volume/views.hpp"

#include <cstdlib>

namespace tamis::detail {
namespace {

Extent extent_of(const volume::ConstView& view) {
  if (view.empty() || view.front.data == nullptr) return {};
  const Extent front = detail::extent_of(view.front);
  const std::ptrdiff_t slices = (view.depth - 1) * view.slice_stride;
  return {front.begin + std::min<std::ptrdiff_t>(slices, 0), front.end + std::max<std::ptrdiff_t>(slices, 0)};
}

/// Whether `test` passes any of a few batches of images that make up the view.
template <class Test>
bool any_batch(const volume::ConstView& view, Test test) {
  const bool by_volume = view.front.batch <= view.depth;
  for (std::int64_t i = 0; i < std::min(view.front.batch, view.depth); ++i) {
    if (test(by_volume ? view.slices(i) : view.slice(i))) return true;
  }
  return false;
}

}  // namespace

volume::View packed_like(const volume::ConstView& model, void* data) {
  const View front = packed_like(model.front, data);
  return {front.batched(front.batch, front.batch_stride * model.depth), model.depth, front.batch_stride};
}

bool overlap(const volume::ConstView& a, const volume::ConstView& b) {
  const Extent first = extent_of(a);
  const Extent second = extent_of(b);
  return first.begin < second.end && second.begin < first.end;
}

bool share_samples(const volume::ConstView& a, const volume::ConstView& b) {
  return overlap(a, b) && any_batch(a, [&](const ConstView& of_a) {
           return any_batch(b, [&](const ConstView& of_b) { return share_samples(of_a, of_b); });
         });
}

void check_layout(const char* function, const char* argument, const volume::ConstView& view) {
  const ConstView& front = view.front;
  if (view.depth < 0 || view.depth > max_image_side) {
    refuse(ErrorCode::bad_size, function, argument, " is ", view.size(), "; each side must be 0 to ", max_image_side);
  }
  view.depth == 0 ? check_shape(function, argument, front) : check_layout(function, argument, front);
  if (view.empty() || view.depth == 1) return;
  if (spans_too_much(view.depth, static_cast<std::ptrdiff_t>(sample_bytes(front)))) {
    refuse(ErrorCode::bad_size, function, argument, " is ", view.size(), " with ", front.channels,
           " channels and a batch of ", front.batch, ", which no memory can hold");
  }
  const auto refuse_stride = [&](auto... reason) {
    refuse(ErrorCode::bad_stride, function, argument, "'s slice stride is ", view.slice_stride, " bytes", reason...);
  };
  if (view.slice_stride % size_of(front.type) != 0)
    refuse_stride("; for ", front.type, " it must be a multiple of ", size_of(front.type));
  if (spans_too_much(view.depth - 1, view.slice_stride)) refuse_stride(", which reaches beyond any memory");
  if (std::abs(view.slice_stride) < front.row_bytes()) refuse_stride(" but a row is ", front.row_bytes());
}

void check_distinct_slices(const char* function, const char* argument, const volume::ConstView& view) {
  if (view.empty()) return;
  if (items_overlap(view.slices())) {
    refuse(ErrorCode::bad_stride, function, argument, "'s slice stride is ", view.slice_stride,
           " bytes and its row stride ", view.front.row_stride, ", so its slices overlap each other");
  }
  for (std::int64_t item = 1; item < view.front.batch && overlap(view.item(0), view.item(item)); ++item) {
    if (share_samples(view.slices(0), view.slices(item))) {
      refuse(ErrorCode::bad_stride, function, argument, "'s batch stride is ", view.front.batch_stride,
             " bytes, so its volumes overlap each other");
    }
  }
}

void check_inside(const char* function, const char* argument, volume::Cuboid part, volume::Size whole) {
  if (!lies_within(part.x, part.width, whole.width) || !lies_within(part.y, part.height, whole.height) ||
      !lies_within(part.z, part.depth, whole.depth)) {
    refuse(ErrorCode::bad_size, function, argument, " is ", part, "; it must lie inside the volume's ", whole);
  }
}

void check_sides(const char* function, const char* argument, volume::Size window) {
  const auto [shortest, longest] = std::minmax({window.width, window.height, window.depth});
  if (shortest < 1 || longest > max_window_side) {
    refuse(ErrorCode::bad_window, function, argument, " is ", window, "; each side must be 1 to ", max_window_side);
  }
}

void check_window(const char* function, const char* argument, volume::Size window) {
  check_sides(function, argument, window);
  if (window.count() > max_window_area) {
    refuse(ErrorCode::bad_window, function, argument, " is ", window, "; it must have at most ", max_window_area,
           " cells");
  }
}

void check_volume_crop(volume::Cuboid part, volume::Size whole) { check_inside("crop", "the part", part, whole); }

void check_slice(std::int64_t z, std::int64_t depth) {
  if (z < 0 || z >= depth) refuse(ErrorCode::bad_size, "slice", "z is ", z, " but the depth is ", depth);
}

}  // namespace tamis::detail
