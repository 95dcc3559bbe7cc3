// One line of the benchmark: a filter, a sample type, channels and a window.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reference/filters.hpp"
#include "tamis/tamis.hpp"

namespace bench {

struct Row;

/// A filter of the benchmark. filters.cpp lists them.
struct Filter {
  std::string name;
  void (*run)(const Row&, tamis::ConstView src, tamis::View dst, const tamis::Execution&);
  /// The right results at `p`. Distances have none here, since they need more of the image than a plane around `p`.
  tamis::reference::Expected (*expected)(const Row&, const tamis::reference::Plane& src, tamis::Point p,
                                         tamis::Rounding);
  std::vector<std::string> images = {};  ///< With `windows`, its standard rows.
  std::vector<std::string> windows = {};
  bool prefers_picture = false;  ///< If there is a picture, it is not timed on noise too.
  int step = 1;                  ///< It has results for the multiples of this, which it packs into the top left of dst.
};

const std::vector<Filter>& filters();
/// Those in edges.cpp.
std::vector<Filter> edge_filters();
/// Those in missing.cpp, which have the same names as the plain ones.
const std::vector<Filter>& missing_filters();

struct Row {
  /// From "op/type/channels/window", such as "median/u16/1/9x3". A type such as "u8>f32" names the output's too, and
  /// channels such as "3of4" skip alpha. A window such as "5@30" has 30% of its samples missing as NaN, and "5@30=0" as
  /// 0.
  explicit Row(const std::string& text);

  /// Runs the filter in Tamis.
  void run(tamis::ConstView src, tamis::View dst, const tamis::Execution& execution) const {
    filter->run(*this, src, dst, execution);
  }

  [[nodiscard]] bool is_distance() const { return op.starts_with("distance"); }
  [[nodiscard]] bool has_float_weights() const { return op == "convolve_float" || op == "gaussian" || is_float(type); }
  /// As in NPP's fixed Gaussian filters.
  [[nodiscard]] double sigma() const { return 0.4 + 0.2 * static_cast<double>(window.width); }
  /// For a convolution.
  [[nodiscard]] tamis::Kernel kernel() const;

  std::string op;
  const Filter* filter = nullptr;
  std::string type_name;
  tamis::Type type = {};
  tamis::Type output_type = {};
  int channels = 0;
  bool skip_alpha = false;
  std::string window_name;  ///< For distance, the sites: a percentage, one, none, diagonal, circle or picture.
  tamis::Size window = {};
  std::vector<std::int32_t> whole_weights;  ///< 1 to 15, at random; a row times a column; or thousands.
  std::int32_t divisor = 0;                 ///< Their sum.
  std::vector<float> float_weights;         ///< Those over the divisor; for gaussian, one row of taps.
  tamis::Mask mask = {1, 1};
  std::shared_ptr<const tamis::Image> heights;  ///< For a rolling ball.
  tamis::DistanceOptions distance;
  tamis::Missing missing;
  int percent_missing = 0;
  mutable std::optional<tamis::Image> nearest;      ///< A second output, made on first use.
  mutable std::optional<tamis::Image> gpu_weights;  ///< Likewise, for an op that ends with "_gpu".
};

// A row's arguments, as the reference takes them.
tamis::reference::Window window_of(const Row& row, bool reflected = false);
tamis::reference::Cells cells_of(const Row& row);
tamis::reference::Weights weights_of(const Row& row);

/// The rows that docs/performance.md lists.
std::vector<std::string> standard_rows();

}  // namespace bench
