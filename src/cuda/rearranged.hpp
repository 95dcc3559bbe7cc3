// What `planar` and `mosaic` share: a job's way into scratch, and back.
#pragma once

#include "cuda/shapes.hpp"

namespace tamis::detail::gpu {

/// A `Layout` describes a part of the job's images in their new shape:
///
///     View twin_of(const ConstView& image, bool is_src)   its shape in scratch, with no data
///     void gather(const ConstView& image, const View& twin, bool is_src)
///     void scatter(const View& twin, const View& image)
///     void adapt(Stencil& stencil)                        whatever else changes
template <class Layout>
void run_rearranged(const Layout& layout, const JobImages& images, Call& call, const ImageWork& work) {
  const Call::ScratchScope scope(call);
  const auto twin_of = [&](const ConstView& image, bool is_src) {
    View twin = layout.twin_of(image, is_src);
    twin.data = call.scratch(twin.batch * twin.batch_stride);
    return twin;
  };
  const auto gather = [&](ConstView& image, bool is_src) {
    const View twin = twin_of(image, is_src);
    layout.gather(image, twin, is_src);
    image = twin;
  };
  JobImages moved = images;
  gather(moved.stencil.src, true);
  if (moved.stencil.epilogue.reads_other()) gather(moved.stencil.epilogue.other, false);
  for (View& output : moved.outputs) {
    if (!output.empty()) output = twin_of(output, false);
  }
  layout.adapt(moved.stencil);
  work(moved);
  for (std::size_t i = 0; i < moved.outputs.size(); ++i) {
    if (!moved.outputs[i].empty()) layout.scatter(moved.outputs[i], images.outputs[i]);
  }
}

/// The scratch that `run_rearranged` takes.
template <class Layout>
std::int64_t bytes_for(const Layout& layout, const JobImages& images) {
  const auto bytes_of = [&](const ConstView& image, bool is_src = false) -> std::int64_t {
    if (image.empty()) return 0;
    const View twin = layout.twin_of(image, is_src);
    return twin.batch * twin.batch_stride;
  };
  std::int64_t bytes = bytes_of(images.stencil.src, true) + bytes_of(images.stencil.epilogue.other);
  for (const View& output : images.outputs) bytes += bytes_of(output);
  return bytes;
}

/// Runs the job in as few equal parts of `count` units as have room in the scratch bound.
/// `layout_for(first, count)` is the layout of a part. False if not even one unit has room.
template <class LayoutFor>
bool run_in_parts(std::int64_t count, LayoutFor layout_for, const JobImages& images, Call& call,
                  const ImageWork& work) {
  const auto room = static_cast<std::int64_t>(call.scratch_left() / 4 * 3);  // The job itself may want the rest.
  const std::int64_t unit_bytes = bytes_for(layout_for(0, 1), images);
  if (unit_bytes > room) return false;
  const std::int64_t parts = ceil_div(count, room / unit_bytes);
  const std::int64_t each = ceil_div(count, parts);
  const auto each_part = [&] {
    for (std::int64_t first = 0; first < count; first += each)
      run_rearranged(layout_for(first, std::min(each, count - first)), images, call, work);
  };
  if (parts > 1) call.rehearse(each_part);
  each_part();
  return true;
}

}  // namespace tamis::detail::gpu
