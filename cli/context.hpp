// What passes between a step and whatever runs it, beside pictures.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "pictures.hpp"
#include "table.hpp"
#include "tamis/tamis.hpp"
#include "tamis/volume.hpp"
#include "tuning.hpp"

namespace tamis::cli {

/// What a step's result depends on. The defaults are right for any step, and keep its files from being read in parts.
struct Needs {
  bool other_pages = true;
  /// Empty for the whole page, or the whole volume. A step that reaches at all must heed `Context::selection`.
  std::optional<Reach> reach = {};
  volume::PerAxis<bool> wraps = false;      ///< It reaches round the ends of that axis.
  double nanoseconds = tuning::per_sample;  ///< For a sample, on one core.

  static Needs same_pixel() { return {.other_pages = false, .reach = Reach{}}; }
};

using Warnings = std::set<std::string>;

struct Context {
  Execution execution;
  std::optional<Rect> region = {};  ///< The part of the inputs to filter: what --region said, or a part of that.
  std::optional<double> nodata_out = {};
  std::span<const io::Dimension> axes = {};  ///< As the files have them. See `Survey::axes`.

  // For a step in three dimensions.
  std::int64_t depth = 1;            ///< The inputs' pages are one volume after another, each of so many.
  std::optional<Pages> slices = {};  ///< Those to filter, if not all. There is then one volume.

  // The step fills these in.
  Needs needs = {};
  Warnings warnings = {};
  Table table = {};

  [[nodiscard]] Selection selection() const { return {region, slices}; }
};

}  // namespace tamis::cli
