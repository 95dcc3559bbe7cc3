#include "volumes.hpp"

#include <algorithm>
#include <cmath>

namespace tamis::cli {
namespace {

using Dimensions = std::span<const io::Dimension>;

Dimensions::iterator find(Dimensions axes, char name) { return std::ranges::find(axes, name, &io::Dimension::name); }

double spacing_along(char name, Dimensions axes) {
  const io::Dimension& axis = *find(axes, name);
  const std::string& unit = find(axes, 'X')->unit;
  if (const std::optional<double> spacing = io::spacing_in(axis, unit)) return *spacing;
  const std::string problem = axis.spacing ? "is in '" + axis.unit + "' but along X in '" + unit + "'" : "is missing";
  throw Error(ErrorCode::bad_value, std::string("the file's spacing along ") + name + " " + problem +
                                        "; give --spacing for each axis, or --spacing 1 to count pixels");
}

}  // namespace

volume::Cuboid selected_cuboid(const Context& context, Size slice) {
  const Rect rect = context.region.value_or(Rect{0, 0, slice.width, slice.height});
  const Pages slices = context.slices.value_or(Pages{0, context.depth});
  return {rect.x, rect.y, slices.first, rect.width, rect.height, slices.count};
}

bool has_pixel_size(Dimensions axes) {
  const io::Dimension& x = *find(axes, 'X');
  if (!x.spacing || (x.unit != "inch" && x.unit != "cm")) return x.spacing.has_value();
  const double per_inch = 1 / *io::spacing_in(x, "inch");
  return std::abs(per_inch - 72) > 0.05 && std::abs(per_inch - 96) > 0.05;
}

std::optional<volume::Spacing> pixel_spacing(const Context& context) {
  if (!has_pixel_size(context.axes)) return {};
  return volume::Spacing{spacing_along('X', context.axes), spacing_along('Y', context.axes)};
}

std::optional<volume::Spacing> voxel_spacing(std::optional<volume::PerAxis<double>> given, const Context& context) {
  if (given) return volume::Spacing{given->x, given->y, given->z};
  const Dimensions axes = context.axes;
  // The resolution of mere pages is a printer's.
  if (find(axes, 'Z') == axes.end()) return {};
  if (!find(axes, 'X')->spacing && !find(axes, 'Y')->spacing && !find(axes, 'Z')->spacing) return {};
  return volume::Spacing{spacing_along('X', axes), spacing_along('Y', axes), spacing_along('Z', axes)};
}

}  // namespace tamis::cli
