// Views of volumes: their checks, and the ways to see them as batches of images.
#pragma once

#include <utility>

#include "core/checks.hpp"
#include "tamis/volume/view.hpp"

namespace tamis::detail {

/// The same voxels, with the roles of y and z exchanged.
template <class Void>
volume::BasicView<Void> with_y_and_z_swapped(volume::BasicView<Void> view) {
  std::swap(view.front.size.height, view.depth);
  std::swap(view.front.row_stride, view.slice_stride);
  return view;
}

/// Whether the slices of all the volumes are evenly spaced, so that `all_slices` can show them.
inline bool is_one_stack(const volume::ConstView& view) {
  return view.empty() || view.front.batch == 1 || view.depth == 1 ||
         view.front.batch_stride == view.depth * view.slice_stride;
}

template <class Void>
BasicView<Void> all_slices(const volume::BasicView<Void>& view) {
  return view.depth == 1 ? view.front : view.front.batched(view.front.batch * view.depth, view.slice_stride);
}

inline std::size_t sample_bytes(const volume::ConstView& view) { return sample_bytes(view.front) * view.depth; }

/// `model`'s shape, with no padding, at `data`.
volume::View packed_like(const volume::ConstView& model, void* data);

/// Whether the ranges of addresses meet.
bool overlap(const volume::ConstView& a, const volume::ConstView& b);
/// Whether a sample of one is a sample of the other.
bool share_samples(const volume::ConstView& a, const volume::ConstView& b);

/// The shape, the strides and the pointer's alignment.
void check_layout(const char* function, const char* argument, const volume::ConstView& view);
/// That no two voxels of a view which is to be written lie on top of each other.
void check_distinct_slices(const char* function, const char* argument, const volume::ConstView& view);
void check_inside(const char* function, const char* argument, volume::Cuboid part, volume::Size whole);
/// That each side is allowed, which is all that a separable window needs.
void check_sides(const char* function, const char* argument, volume::Size window);
/// The sides and the number of cells.
void check_window(const char* function, const char* argument, volume::Size window);

}  // namespace tamis::detail
