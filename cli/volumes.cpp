#include "volumes.hpp"

#include <algorithm>

namespace tamis::cli {

volume::Cuboid selected_cuboid(const Context& context, Size slice) {
  const Rect rect = context.region.value_or(Rect{0, 0, slice.width, slice.height});
  const Pages slices = context.slices.value_or(Pages{0, context.depth});
  return {rect.x, rect.y, slices.first, rect.width, rect.height, slices.count};
}

std::optional<volume::Spacing> voxel_spacing(std::optional<volume::PerAxis<double>> given, const Context& context) {
  if (given) return volume::Spacing{given->x, given->y, given->z};
  const auto find = [&](char name) { return std::ranges::find(context.axes, name, &io::Dimension::name); };
  // The resolution of mere pages is a printer's.
  if (find('Z') == context.axes.end()) return {};
  const io::Dimension& x = *find('X');
  const io::Dimension& y = *find('Y');
  const io::Dimension& z = *find('Z');
  if (!x.spacing && !y.spacing && !z.spacing) return {};

  const auto along = [&](const io::Dimension& axis) {
    if (const std::optional<double> spacing = io::spacing_in(axis, x.unit)) return *spacing;
    const std::string problem =
        axis.spacing ? "is in '" + axis.unit + "' but along X in '" + x.unit + "'" : "is missing";
    throw Error(ErrorCode::bad_value, std::string("the file's spacing along ") + axis.name + " " + problem +
                                          "; give --spacing XxYxZ, or --spacing 1 to count voxels");
  };
  return volume::Spacing{along(x), along(y), along(z)};
}

}  // namespace tamis::cli
