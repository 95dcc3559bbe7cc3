// The ways in which programs describe an image in TIFF's tags. Each has a file, which adjusts such a description to a
// `Change` and reads the image's axes from it. What an adjustment has to leave out is named in `omissions`.
#pragma once

#include <array>
#include <charconv>
#include <cmath>

#include "io/metadata/annotations.hpp"

namespace tamis::io {

/// How an image that is being written differs from the file that it comes from.
struct Change {
  RawLayout from;
  RawLayout to;
  Point origin = {};
  std::optional<std::int64_t> page = {};  ///< The image is this page alone, of several.
  std::vector<int> channels = {};         ///< As in `Provenance`.
  bool same_quantity = true;
  bool was_planar = false;
  bool is_planar = false;
  std::string old_name = {};
  bool renamed = true;

  /// Whether the pages are neither the file's nor one of them.
  [[nodiscard]] bool restacked() const { return !page && from.batch != to.batch; }
  [[nodiscard]] bool moved() const { return origin != Point{}; }
};

/// What a description says of the axes. A spacing that it does not give is empty.
struct Calibration {
  std::vector<Dimension> pages = {};  ///< Slowest first.
  Dimension y = {'Y'};
  Dimension x = {'X'};
};

/// Empty unless `unit` is a length, as OME or ImageJ spells it.
std::optional<double> in_metres(std::string_view unit);

// geo.cpp: GeoTIFF, and GDAL's metadata.
bool is_georeferencing(int code);
void adjust_geo(Tags& tags, const Change& change);
void calibrate_geo(const Tags& tags, Calibration& calibration);

// imagej.cpp: lines of key=value, and two tags of colours and labels.
constexpr int imagej_sizes_tag = 50838;
constexpr int imagej_data_tag = 50839;
inline bool is_imagej(std::string_view description) { return description.starts_with("ImageJ="); }
std::int64_t imagej_images(std::string_view description);
void adjust_imagej(std::string& description, Tags& tags, const Change& change, Subjects& omissions);
void calibrate_imagej(std::string_view description, const Tags& tags, Calibration& calibration);

// ome.cpp: OME-XML. If that cannot describe the new image, it becomes empty.
bool is_ome(std::string_view description);
std::string adjust_ome(std::string_view xml, const Change& change, Subjects& omissions);
void calibrate_ome(std::string_view xml, std::int64_t pages, Calibration& calibration);

// shaped.cpp: tifffile's JSON, which gives an array's shape.
bool is_shaped(std::string_view description);
bool says_more_than_shape(std::string_view json);
/// The samples that lie behind the one directory, if the array is stored so; otherwise 0.
std::int64_t truncated_samples(std::string_view json);
std::string adjust_shaped(std::string_view json, const Change& change);
void calibrate_shaped(std::string_view json, const RawLayout& layout, bool planar, Calibration& calibration);

/// The number that `text` starts with, after any spaces.
inline std::optional<double> number_in(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return {};
  return value;
}

/// Text that reads back as `value`, with no exponent unless it is very large or small.
inline std::string text_for(double value) {
  std::array<char, 32> text{};
  const auto form =
      std::abs(value) >= 1e-4 && std::abs(value) < 1e20 ? std::chars_format::fixed : std::chars_format::general;
  return {text.data(), std::to_chars(text.begin(), text.end(), value, form).ptr};
}

}  // namespace tamis::io
