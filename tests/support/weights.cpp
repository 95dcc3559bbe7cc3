#include "support/weights.hpp"

#include <cmath>
#include <numeric>

#include "support/draw.hpp"

namespace tamis::test {
namespace {

using reference::Plane;
using reference::Real;

double total(const Plane& plane) {
  return static_cast<double>(std::accumulate(plane.values.begin(), plane.values.end(), Real{}));
}

Plane whole_weights(Size size) {
  const auto [low, high] = weighted<std::pair<double, double>>({{8, {1, 15}},
                                                                {4, {-8, 8}},
                                                                {1, {1, 1}},
                                                                {2, {-128, 127}},
                                                                {2, {0, 255}},
                                                                {2, {-32768, 32767}},
                                                                {1, {-1e6, 1e6}},
                                                                {1, {INT32_MIN, INT32_MAX}}});
  Plane plane{Type::i32, size};
  Noise noise;
  for (Real& weight : plane.values) weight = noise.whole(low, high);
  return plane;
}

Plane real_weights(Size size) {
  Plane plane{chance(75) ? Type::f32 : Type::f64, size};
  const double low = one_of({0.0, 0.0, -0.5});
  const double zeros = one_of({0.0, 0.0, 0.3});
  Noise noise;
  for (Real& weight : plane.values) weight = noise.real() < zeros ? 0 : low + noise.real();
  const double scale = low == 0 && total(plane) > 0 ? 1 / total(plane) : one_of({1.0 / size.area(), 1.0, 300.0, 1e-5});
  for (Real& weight : plane.values) weight = static_cast<double>(reference::to_sample(plane.type, weight * scale));
  return plane;
}

}  // namespace

Plane draw_weights(Size size, bool whole) {
  Plane plane = whole ? whole_weights(size) : real_weights(size);
  if (!chance(size.area() < 49 ? 10 : 30)) return plane;
  Noise noise;
  for (std::int64_t j = 1; j < size.height; ++j) {
    const double factor = whole ? noise.whole(0, 3) : std::exp2(noise.whole(-2, 0));
    for (std::int64_t i = 0; i < size.width; ++i) {
      plane(i, j) = static_cast<double>(reference::to_sample(plane.type, plane(i, 0) * factor));
    }
  }
  if (chance(20)) plane(between(0, size.width - 1), between(0, size.height - 1)) = 1;  // Or nearly.
  return plane;
}

std::int32_t draw_divisor(const Plane& weights) {
  if (weights.type != Type::i32) return chance(90) ? 1 : one_of({3, -2});
  const auto sum = static_cast<std::int64_t>(reference::to_sample(Type::i32, total(weights)));
  const auto divisor = weighted<std::int64_t>({{10, sum},
                                               {3, 1},
                                               {2, 1 << between(1, 12)},
                                               {2, between(-300, 300)},
                                               {1, between(INT32_MIN, INT32_MAX)},
                                               {1, one_of({INT32_MIN, INT32_MAX, -1})}});
  return divisor == 0 ? 1 : divisor;
}

Plane draw_heights(Size size, Type image) {
  Plane heights{is_float(image) ? one_of({Type::i32, Type::f32, Type::f64}) : Type::i32, size};
  const double reach = is_float(image) ? 100 : one_of<double>({5, 100, 70'000, INT32_MAX});
  Noise noise;
  for (reference::Real& height : heights.values)
    height = noise.whole(-reach - 1, reach) / (is_float(heights.type) ? 4 : 1);
  if (is_float(heights.type) && chance(30)) {
    const double odd = one_of<double>({0.1F, 1e30F, INFINITY, -INFINITY, NAN, -0.0});
    for (reference::Real& height : heights.values) {
      if (noise.real() < 0.1) height = odd;
    }
  }
  const std::int64_t mirrored_rows = chance(40) ? size.height / 2 : 0;  // As a ball's are.
  for (std::int64_t y = 0; y < mirrored_rows; ++y)
    std::copy_n(&heights(0, y), size.width, &heights(0, size.height - 1 - y));
  return heights;
}

}  // namespace tamis::test
