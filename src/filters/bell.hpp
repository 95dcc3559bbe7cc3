// Gaussian weights, for the recipes that blur.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/stencil_call.hpp"
#include "ops/correlate/op.hpp"

namespace tamis::detail {

/// A Gaussian along one axis, or its derivative.
struct Bell {
  double sigma;
  int order = 0;

  bool operator==(const Bell&) const = default;
};

/// Checks two bells and works out their weights, which `job` applies from the call's src to its dst.
class Blur {
 public:
  /// Without a `window`, each bell reaches 4 sigma to either side. Messages call a sigma `argument`.
  Blur(StencilCall& call, Bell along_x, Bell along_y, const std::optional<Size>& window = {},
       const char* argument = "sigma");
  Blur(const Blur&) = delete;
  Blur& operator=(const Blur&) = delete;

  Correlation job;

 private:
  std::array<double, 64> few_weights_;  // These spare a small call the heap.
  std::vector<double> many_weights_;
};

}  // namespace tamis::detail
