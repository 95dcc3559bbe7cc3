#include <algorithm>
#include <cmath>

#include "io/metadata/dialects.hpp"
#include "io/metadata/xml.hpp"

namespace tamis::io {
namespace {

constexpr int pixel_scale_tag = 33550;
constexpr int geo_keys_tag = 34735;  // The next two hold the keys' numbers and texts.

/// Makes the file's pixel at `origin` the first, and leaves it where it is on the ground.
void move_origin(Tags& tags, Point origin) {
  const auto x = static_cast<double>(origin.x);
  const auto y = static_cast<double>(origin.y);
  const std::vector<double> scale = numbers_of(tags, pixel_scale_tag);
  // A tie point is a pixel's column, row and height, and then its place. Many readers expect a lone one at (0, 0).
  if (std::vector<double> ties = numbers_of(tags, TIFFTAG_MODELTIEPOINTTAG); !ties.empty()) {
    if (ties.size() == 6 && scale.size() >= 2) {
      ties[3] += x * scale[0];
      ties[4] -= y * std::abs(scale[1]);
    } else {
      for (std::size_t i = 0; i + 6 <= ties.size(); i += 6) {
        ties[i] -= x;
        ties[i + 1] -= y;
      }
    }
    put(tags, real_tag(TIFFTAG_MODELTIEPOINTTAG, ties));
  }
  if (std::vector<double> matrix = numbers_of(tags, TIFFTAG_MODELTRANSFORMATIONTAG); matrix.size() == 16) {
    for (int row = 0; row < 12; row += 4) matrix[row + 3] += x * matrix[row] + y * matrix[row + 1];
    put(tags, real_tag(TIFFTAG_MODELTRANSFORMATIONTAG, matrix));
  }
  if (std::vector<double> camera = numbers_of(tags, TIFFTAG_RPCCOEFFICIENT); camera.size() > 3) {
    camera[2] -= y;  // LINE_OFF
    camera[3] -= x;  // SAMP_OFF
    put(tags, real_tag(TIFFTAG_RPCCOEFFICIENT, camera));
  }
}

/// Renumbers an item that is about one band. Whether it still holds.
bool adjust_item(pugi::xml_node item, const Change& change) {
  if (std::string_view(item.attribute("name").value()).starts_with("STATISTICS_")) return false;
  const std::string_view role = item.attribute("role").value();
  if (!change.same_quantity && (role == "scale" || role == "offset" || role == "unittype")) return false;
  pugi::xml_attribute band = item.attribute("sample");
  if (!band || change.channels.empty()) return true;
  const auto kept = std::ranges::find(change.channels, band.as_int());
  if (kept == change.channels.end() || role == "colorinterp") return false;
  return band.set_value(kept - change.channels.begin());
}

void adjust_items(Tag& tag, const Change& change) {
  pugi::xml_document document;
  if (!parse_xml(text_of(tag), document)) return;
  pugi::xml_node root = document.document_element();
  for (const pugi::xml_node item : children_of(root, "Item")) {
    if (!adjust_item(item, change)) root.remove_child(item);
  }
  tag = text_tag(tag.code, print_xml(document));
}

std::string map_unit(const Tags& tags) {
  const std::vector<double> keys = numbers_of(tags, geo_keys_tag);
  const auto key = [&](int id) {
    for (std::size_t i = 4; i + 4 <= keys.size(); i += 4) {
      if (keys[i] == id) return keys[i + 3];
    }
    return 0.0;
  };
  constexpr int model_type = 1024;
  constexpr int geographic = 2;
  constexpr int angular_units = 2054;
  constexpr int linear_units = 3076;
  const double code = key(key(model_type) == geographic ? angular_units : linear_units);
  for (const auto& [epsg, unit] : {std::pair{9001, "m"}, {9002, "ft"}, {9003, "US ft"}, {9102, "degree"}}) {
    if (code == epsg) return unit;
  }
  return {};
}

}  // namespace

bool is_georeferencing(int code) {
  return code == pixel_scale_tag || code == TIFFTAG_MODELTIEPOINTTAG || code == TIFFTAG_MODELTRANSFORMATIONTAG ||
         code == TIFFTAG_RPCCOEFFICIENT || (code >= geo_keys_tag && code <= geo_keys_tag + 2);
}

void adjust_geo(Tags& tags, const Change& change) {
  if (change.moved()) move_origin(tags, change.origin);
  if (Tag* items = find_tag(tags, TIFFTAG_GDAL_METADATA)) adjust_items(*items, change);
}

void calibrate_geo(const Tags& tags, Calibration& calibration) {
  std::vector<double> scale = numbers_of(tags, pixel_scale_tag);
  if (const std::vector<double> matrix = numbers_of(tags, TIFFTAG_MODELTRANSFORMATIONTAG); matrix.size() == 16) {
    scale = {std::hypot(matrix[0], matrix[4]), std::hypot(matrix[1], matrix[5])};
  }
  if (scale.size() < 2) return;
  calibration.x.spacing = std::abs(scale[0]);
  calibration.y.spacing = std::abs(scale[1]);
  calibration.x.unit = calibration.y.unit = map_unit(tags);
}

}  // namespace tamis::io
