// Gaussian weights, for the recipes that blur.
#pragma once

#include <array>
#include <optional>
#include <span>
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

/// Checks a bell, and returns the `wanted` number of taps, or for 0 as many as reach 4 sigma to either side. Messages
/// call its sigma `argument`.
std::int64_t taps_for(const char* function, const char* argument, Bell bell, std::int64_t wanted);

/// Fills `weights` for a filter from the type `src` to `dst`.
Cells weigh(std::span<double> weights, Bell bell, Type src, Type dst);

/// The ratio of two sigmas at which the difference of their blurs is close to a Laplacian of Gaussian (Marr and
/// Hildreth).
inline constexpr double usual_sigma_ratio = 1.6;

/// Checks the two sigmas that a difference of Gaussians has along one axis.
void check_sigma_order(const Call& call, double low, double high);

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
