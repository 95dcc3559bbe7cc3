// One line of the benchmark: a filter, a sample type, channels and a window.
#pragma once

#include <string>
#include <vector>

#include "tamis/tamis.hpp"

namespace bench {

struct Row {
  /// From "op/type/channels/window", such as "median/u16/1/9x3".
  explicit Row(const std::string& text);

  /// Runs the filter in Tamis.
  void run(tamis::ConstView src, tamis::View dst, const tamis::Execution& execution) const;

  [[nodiscard]] bool is_distance() const { return op == "distance"; }
  [[nodiscard]] bool has_float_weights() const {
    return op == "convolve_float" || op == "gaussian" || type == tamis::Type::f32;
  }
  [[nodiscard]] tamis::Type output_type() const { return is_distance() ? tamis::Type::f32 : type; }
  /// As in NPP's fixed Gaussian filters.
  [[nodiscard]] double sigma() const { return 0.4 + 0.2 * static_cast<double>(window.width); }

  std::string op;
  std::string type_name;
  tamis::Type type;
  int channels;
  std::string window_name;  ///< For distance, the sites: a percentage, one, none, diagonal, circle or picture.
  tamis::Size window = {};
  std::vector<std::int32_t> whole_weights;  ///< 1 to 15, at random; for convolve_product, a row times a column.
  std::int32_t divisor = 0;                 ///< Their sum.
  std::vector<float> float_weights;         ///< Those over the divisor; for gaussian, one row of taps.
  tamis::Mask mask = {1, 1};
};

/// The rows that docs/performance.md lists.
std::vector<std::string> standard_rows();

}  // namespace bench
