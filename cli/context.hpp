// What passes between a step and whatever runs it, beside pictures.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "tamis/tamis.hpp"
#include "tuning.hpp"

namespace tamis::cli {

/// What a step's result depends on. The defaults are right for any step, and keep its files from being read in parts.
struct Needs {
  bool other_pages = true;
  /// Empty for the whole page. A step that reaches at all must heed `Context::region`.
  std::optional<Reach> reach = {};
  bool wraps = false;                       ///< It reaches round the page's edges.
  double nanoseconds = tuning::per_sample;  ///< For a sample, on one core.

  static Needs same_pixel() { return {.other_pages = false, .reach = Reach{}}; }
};

using Warnings = std::set<std::string>;

struct Context {
  Execution execution;
  std::optional<Rect> region = {};  ///< The part of the inputs to filter: what --region said, or a part of that.
  std::optional<double> nodata_out = {};

  // The step fills these in.
  Needs needs = {};
  Warnings warnings = {};
};

}  // namespace tamis::cli
