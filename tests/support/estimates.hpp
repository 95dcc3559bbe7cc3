// For filters that promise less of a window with a NaN or an infinity than the very sample.
#pragma once

#include <cmath>

#include "support/property.hpp"

namespace tamis::test {

/// `Expected::around`, except that any sample will do for an infinite error, and for an estimate that is not finite,
/// any that is not finite either, or any integer.
inline reference::Expected allowed_by(reference::Estimate estimate, const Output& output, const Scene& scene) {
  const Type type = scene.dst.type;
  const reference::Real written = reference::load(type, output.pixel + output.channel * size_of(type));
  const bool is_finite = std::isfinite(estimate.value);
  const bool will_do = is_finite ? std::isinf(estimate.error) : !is_float(type) || !std::isfinite(written);
  if (will_do) return reference::Expected::exactly(written);
  return reference::Expected::around(estimate, type, scene.rounding);
}

}  // namespace tamis::test
