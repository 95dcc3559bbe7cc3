#include "core/volume/stencil.hpp"

#include "core/depth.hpp"

namespace tamis::detail {
namespace {

/// Makes each slice one long row, if the window is a single column along z and no view has padding between its rows.
void join_rows(VolumeStencil& stencil) {
  ConstView& src = stencil.src.front;
  View& dst = stencil.dst.front;
  ConstView& other = stencil.epilogue.other;
  const auto is_dense = [](const ConstView& view) { return view.empty() || view.row_stride == view.row_bytes(); };
  if (stencil.window.width == 1 && stencil.origin.x == 0 && src.size == dst.size && src.size.area() <= max_image_side &&
      is_dense(src) && is_dense(dst) && is_dense(other)) {
    src.size = dst.size = {src.size.area(), 1};
    if (!other.empty()) other.size = src.size;
  }
}

}  // namespace

VolumeStencil flat_if_possible(VolumeStencil stencil) {
  const bool stays_in_rows =
      stencil.window.height == 1 && lies_within(stencil.origin.y, stencil.dst.size().height, stencil.src.size().height);
  if (stencil.empty() || stencil.stays_in_slices() || !stays_in_rows) return stencil;
  join_rows(stencil);
  if (!stencil.epilogue.other.empty()) {
    const volume::ConstView other = with_y_and_z_swapped(stencil.other());
    stencil.epilogue.other = other.front;
    stencil.other_slice_stride = other.slice_stride;
  }
  stencil.src = with_y_and_z_swapped(stencil.src);
  stencil.dst = with_y_and_z_swapped(stencil.dst);
  std::swap(stencil.window.height, stencil.window.depth);
  std::swap(stencil.origin.y, stencil.origin.z);
  std::swap(stencil.border.y, stencil.border.z);
  return stencil;
}

std::optional<Border> VolumeStencil::border_in_slices() const {
  const Size size = dst.front.size;
  if (lies_within(origin.x, size.width + window.width - 1, src.front.size.width)) return border.y;
  if (lies_within(origin.y, size.height + window.height - 1, src.front.size.height)) return border.x;
  return border.x == border.y ? std::optional(border.x) : std::nullopt;
}

Reach VolumeStencil::reach() const {
  Reach reach = Stencil{.window = window.slice(), .origin = {origin.x, origin.y}}.reach();
  reach.front = std::max<std::int64_t>(-origin.z, 0);
  reach.back = std::max<std::int64_t>(origin.z + window.depth - 1, 0);
  return reach;
}

VolumeStencil as_volume(const Stencil& stencil) {
  return {.src = {stencil.src, 1},
          .dst = {stencil.dst, 1},
          .window = {stencil.window.width, stencil.window.height, 1},
          .origin = {stencil.origin.x, stencil.origin.y, 0},
          .border = stencil.border,
          .border_value = stencil.border_value,
          .channels = stencil.channels,
          .rounding = stencil.rounding,
          .result = stencil.result,
          .epilogue = stencil.epilogue};
}

bool has_work(const VolumeStencil& stencil, const Call& call) {
  if (call.is_describing()) call.reaches(stencil.reach());
  return !stencil.empty();
}

void for_each_batch(const VolumeStencil& stencil, Call& call, const std::function<void(const Stencil&)>& work) {
  const volume::View& dst = stencil.dst;
  const volume::ConstView other = stencil.other();
  const std::optional<Border> one_border = stencil.stays_in_slices() ? stencil.border_in_slices() : std::nullopt;
  const bool flat = one_border.has_value();
  const volume::ConstView src =
      flat ? volume::ConstView{stencil.src.slice(stencil.origin.z), dst.depth, stencil.src.slice_stride} : stencil.src;
  const Depth depth{.window = static_cast<int>(stencil.window.depth),
                    .border_y = stencil.border.y,
                    .border_z = stencil.border.z,
                    .origin = stencil.origin.z,
                    .src_slices = src.depth,
                    .dst_slices = dst.depth,
                    .src_slice_stride = src.slice_stride};

  // `images_of(view)` picks the batch from a volume that has dst's shape. A flat stencil's src is one of those; one
  // with a depth reads on from the `first_slices` of its volumes.
  const auto run = [&](auto images_of, const ConstView& first_slices) {
    Stencil batch{.src = flat ? images_of(src) : first_slices,
                  .dst = images_of(dst),
                  .window = {stencil.window.width, stencil.window.height * stencil.window.depth},
                  .origin = {stencil.origin.x, stencil.origin.y},
                  .border_value = stencil.border_value,
                  .channels = stencil.channels,
                  .border = one_border.value_or(stencil.border.x),
                  .rounding = stencil.rounding,
                  .result = stencil.result,
                  .epilogue = stencil.epilogue,
                  .depth = flat ? nullptr : &depth};
    if (!other.empty()) batch.epilogue.other = images_of(other);
    work(batch);
  };
  if (is_one_stack(dst) && is_one_stack(other) && (!flat || is_one_stack(src)))
    return run([](const auto& view) { return all_slices(view); }, src.front);

  const bool by_slice = flat && dst.depth < dst.front.batch;
  const auto each_batch = [&] {
    for (std::int64_t i = 0; i < (by_slice ? dst.depth : dst.front.batch); ++i)
      run([&](const auto& view) { return by_slice ? view.slice(i) : view.slices(i); }, src.front.item(i));
  };
  call.rehearse(each_batch);
  each_batch();
}

}  // namespace tamis::detail
