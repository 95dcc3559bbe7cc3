// Each filter's plain definition, one output at a time: the oracle for every back end.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "reference/plane.hpp"
#include "reference/samples.hpp"

namespace tamis::reference {

/// kernel(i, j) = cells(i, j) x along_x[i] x along_y[j] / divisor, where an empty factor is 1.
struct Weights {
  std::vector<Real> cells = {};
  std::vector<Real> along_x = {};
  std::vector<Real> along_y = {};
  std::int64_t divisor = 1;
  bool whole = true;   ///< Whether every factor is `i32`.
  Real allowance = 0;  ///< A further error that the caller tolerates.
};

/// The `along_y` of a separable kernel for a volume.
inline std::vector<Real> down_all_slices(const std::vector<Real>& along_y, const std::vector<Real>& along_z) {
  std::vector<Real> products;
  for (const Real of_slice : along_z) {
    for (const Real of_row : along_y) products.push_back(of_slice * of_row);
  }
  return products;
}

/// Correlation, convolution (a reflected window) and box filters (no factor).
Expected weighted_sum(const Plane& src, Point p, const Window& window, const Weights& weights, Type output,
                      Rounding rounding);

/// The same as a float sum, before it is rounded.
Estimate float_sum(const Plane& src, Point p, const Window& window, const Weights& weights);

/// A mask's cells, row by row. No `cells` means that all are set, and no `heights` that it is flat.
struct Cells {
  std::vector<Real> cells = {};
  std::vector<Real> heights = {};
};

/// The samples that are missing, if any.
struct Holes {
  std::optional<Real> value;

  [[nodiscard]] bool has(Real sample) const {
    return value && (std::isnan(*value) ? std::isnan(sample) : sample == *value);
  }
};

enum class Morphology { minimum, maximum, erode, dilate, open, close, top_hat, black_hat, gradient };

/// Dilation reflects the mask if `window.reflected` is set; the other passes never do.
class MorphologyOf {
 public:
  MorphologyOf(const Plane& src, Morphology operation, const Window& window, const Cells& mask, Holes holes = {});
  Expected operator()(Point p) const { return *of_present(p); }
  /// Nothing if the output is missing.
  [[nodiscard]] std::optional<Expected> of_present(Point p) const;

 private:
  [[nodiscard]] std::optional<Real> pass(const Plane& plane, Point p, Morphology operation) const;

  const Plane& src_;
  Morphology operation_;
  Window window_;
  const Cells& mask_;
  Holes holes_;
  Plane first_pass_;
};

/// The value at `index` in ascending order, or the median if there is no index.
Expected order_statistic(const Plane& src, Point p, const Window& window, const Cells& mask,
                         std::optional<std::int64_t> index, Rounding rounding);

/// The pixels of a plane whose samples are, or are not, from `low` to `high`.
class Sites {
 public:
  Sites(const Plane& src, double low, double high, bool inside, double spacing_x, double spacing_y);

  [[nodiscard]] bool contains(Point p) const;
  [[nodiscard]] std::optional<Point> nearest(Point p) const;
  [[nodiscard]] Real squared_distance(Point p, Point q) const;

 private:
  std::vector<std::vector<std::int64_t>> rows_;  // The x of each row's sites, ascending.
  Real spacing_x_;
  Real spacing_y_;
};

}  // namespace tamis::reference
