// A picture's axes are those that a TIFF of it would state.
#include <cmath>

#include "io/metadata/carry.hpp"
#include "io/metadata/dialects.hpp"
#include "io/samples.hpp"

namespace tamis::io {

std::optional<double> in_metres(std::string_view unit) {
  static constexpr std::pair<std::string_view, double> lengths[] = {
      {"pm", 1e-12},    {"\u00c5", 1e-10}, {"nm", 1e-9}, {"\u00b5m", 1e-6}, {"\u03bcm", 1e-6}, {"um", 1e-6},
      {"micron", 1e-6}, {"microns", 1e-6}, {"mm", 1e-3}, {"cm", 1e-2},      {"inch", 0.0254},  {"m", 1}};
  for (const auto& [name, length] : lengths) {
    if (unit == name) return length;
  }
  return {};
}

std::optional<double> spacing_in(const Dimension& axis, std::string_view unit) {
  if (!axis.spacing || axis.unit == unit) return axis.spacing;
  const std::optional<double> from = in_metres(axis.unit);
  const std::optional<double> to = in_metres(unit);
  if (!from || !to) return {};
  return *axis.spacing * (*from / *to);
}

std::vector<Dimension> dimensions(const RawLayout& layout, const Metadata& metadata) {
  checked_bytes(layout);
  const Tags tags = std::move(carry(metadata, layout, Format::tiff, {}).pages[0]);
  Calibration calibration;
  if (const auto& resolution = metadata.resolution; resolution && resolution->absolute && resolution_in(tags)) {
    const char* unit = number_of(tags, TIFFTAG_RESOLUTIONUNIT, 0) == RESUNIT_CENTIMETER ? "cm" : "inch";
    calibration.x = {'X', 1, 1 / number_of(tags, TIFFTAG_XRESOLUTION, 1), unit};
    calibration.y = {'Y', 1, 1 / number_of(tags, TIFFTAG_YRESOLUTION, 1), unit};
  }
  calibrate_geo(tags, calibration);
  const bool planar = number_of(tags, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  for (auto tag = tags.rbegin(); tag != tags.rend(); ++tag) {  // The first description has the last word.
    if (tag->code != TIFFTAG_IMAGEDESCRIPTION) continue;
    const std::string_view text = text_of(*tag);
    if (is_imagej(text)) calibrate_imagej(text, tags, calibration);
    if (is_ome(text)) calibrate_ome(text, layout.batch, calibration);
    if (is_shaped(text)) calibrate_shaped(text, layout, planar, calibration);
  }

  std::vector<Dimension> axes = std::move(calibration.pages);
  std::erase_if(axes, [](const Dimension& axis) { return axis.size <= 1; });
  double pages = 1;
  for (const Dimension& axis : axes) pages *= static_cast<double>(axis.size);
  if (pages != static_cast<double>(layout.batch)) axes.assign(layout.batch > 1 ? 1 : 0, {'I', layout.batch});
  calibration.y.size = layout.size.height;
  calibration.x.size = layout.size.width;
  axes.insert(axes.end(), {calibration.y, calibration.x});
  if (layout.channels > 1) axes.push_back({'S', layout.channels});
  for (Dimension& axis : axes) {
    if (!(axis.spacing > 0 && std::isfinite(*axis.spacing))) axis = {axis.name, axis.size};
  }
  return axes;
}

}  // namespace tamis::io
