// Helpers for tests whose inputs and answers are written out.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "support/back_end.hpp"
#include "support/canvas.hpp"
#include "support/draw.hpp"
#include "tamis/tamis.hpp"

namespace tamis::test {

using Values = std::vector<reference::Real>;

inline reference::Plane flat(Type type, Size size, reference::Real value) {
  return {type, size, Values(size.area(), value)};
}

/// Whole numbers from 0 to 99.
inline reference::Plane random_plane(Type type, Size size, std::uint64_t seed = 1) {
  reference::Plane plane{type, size};
  Noise noise(seed);
  for (reference::Real& value : plane.values) value = noise.whole(0, 99);
  return plane;
}

inline Kernel ones(Size size) { return {size, std::vector<double>(size.area(), 1)}; }

/// Succeeds if `call` throws an `Error` with this code, whose message holds `words`.
testing::AssertionResult is_refused(const std::function<void()>& call, ErrorCode code, const std::string& words);

}  // namespace tamis::test
