// Random kernels and heights.
#pragma once

#include "reference/plane.hpp"

namespace tamis::test {

/// Sometimes the product of a row and a column.
reference::Plane draw_weights(Size size, bool whole);
std::int32_t draw_divisor(const reference::Plane& weights);

/// For a float image, mostly quarters, which every float type holds.
reference::Plane draw_heights(Size size, Type image);

}  // namespace tamis::test
