// What `planar` and `mosaic` share: a job's way into scratch, and back.
#pragma once

#include "cuda/shapes.hpp"

namespace tamis::detail::gpu {

/// A `Layout` describes a part of the job's images in their new shape:
///
///     View twin_of(const ConstView& image, bool is_src)   its shape in scratch, with no data
///     void gather(const ConstView& image, const View& twin, std::optional<double> border_value)   a source has one
///     void scatter(const View& twin, const View& image)
///     void adapt(Stencil& stencil)                        whatever else changes
///     bool keeps_places                                   whether an input that is src can share its twin
template <class Layout>
void run_rearranged(const Layout& layout, const JobImages& images, Call& call, const ImageWork& work) {
  const Call::ScratchScope scope(call);
  const auto twin_of = [&](const ConstView& image, bool is_src) {
    View twin = layout.twin_of(image, is_src);
    twin.data = call.scratch(twin.batch * twin.batch_stride);
    return twin;
  };
  const auto gather = [&](ConstView& image, std::optional<double> border_value) {
    const View twin = twin_of(image, border_value.has_value());
    layout.gather(image, twin, border_value);
    image = twin;
  };
  JobImages moved = images;
  moved.for_each_source(gather);
  moved.for_each_input([&](ConstView& image) {
    if (!Layout::keeps_places || !is_same_view(image, images.stencil.src)) return gather(image, {});
    twin_of(image, false);  // A query may have no pointers to tell by, and must find the same scratch.
    image = moved.stencil.src;
  });
  moved.for_each_output([&](View& output) { output = twin_of(output, false); });
  layout.adapt(moved.stencil);
  work(moved);
  for (std::size_t i = 0; i < moved.outputs.size(); ++i) {
    if (!moved.outputs[i].empty()) layout.scatter(moved.outputs[i], images.outputs[i]);
  }
}

/// The most scratch that `run_rearranged` takes.
template <class Layout>
std::int64_t bytes_for(const Layout& layout, JobImages images) {
  std::int64_t bytes = 0;
  const auto add = [&](const View& twin) { bytes += twin.batch * twin.batch_stride; };
  images.for_each_source([&](const ConstView& image, double /*border_value*/) { add(layout.twin_of(image, true)); });
  images.for_each_like_dst([&](const ConstView& image) { add(layout.twin_of(image, false)); });
  return bytes;
}

/// Runs the job in as few equal parts of `count` units as have room in `share` of the scratch left.
/// `layout_for(first, count)` is the layout of a part. False if not even one unit has room.
template <class LayoutFor>
bool run_in_parts(std::int64_t count, LayoutFor layout_for, const JobImages& images, Call& call, double share,
                  const ImageWork& work) {
  const auto room = static_cast<std::int64_t>(share * static_cast<double>(call.scratch_left()));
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
