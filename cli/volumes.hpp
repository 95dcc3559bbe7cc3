// What the library's filters of volumes take, from a step's pictures and its context.
#pragma once

#include "context.hpp"

namespace tamis::cli {

/// `pages` as one volume after another, each of `depth` slices.
template <class Void>
volume::BasicView<Void> as_volumes(const BasicView<Void>& pages, std::int64_t depth) {
  return {pages.batched(pages.batch / depth, pages.batch_stride * depth), depth, pages.batch_stride};
}

inline volume::ConstView source_volumes(ConstView pages, const Context& context) {
  return as_volumes(pages, context.depth);
}

inline volume::View result_volumes(View pages, const Context& context) {
  return as_volumes(pages, context.slices ? context.slices->count : context.depth);
}

/// The context's selection, in a volume whose slices have this size.
volume::Cuboid selected_cuboid(const Context& context, Size slice);

/// Whether X has a spacing other than 72 or 96 dots per inch, which programs write when they know none.
bool has_pixel_size(std::span<const io::Dimension> axes);

/// The file's pixel size, in the unit of its X. Empty if it has none.
std::optional<volume::Spacing> pixel_spacing(const Context& context);

/// What --spacing gave, or else the stack's calibration, in the unit of its X. Empty if it has none, and an error if it
/// has only a part of one.
std::optional<volume::Spacing> voxel_spacing(std::optional<volume::PerAxis<double>> given, const Context& context);

}  // namespace tamis::cli
