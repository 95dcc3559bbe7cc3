#include "tamis/convolve.hpp"

#include <cmath>
#include <numeric>

#include "reference/gaussian.hpp"
#include "support/property.hpp"
#include "support/weights.hpp"

namespace tamis::test {
namespace {

using reference::Plane;
using reference::Real;

Scene draw_linear_scene(Size window, double max_samples) {
  Scene scene = draw_scene(window, max_samples);
  scene.dst.type = draw_output_type(scene.src.type);
  return scene;
}

auto oracle_for(const Scene& scene, reference::Weights weights, bool flipped) {
  return [=, shared = std::make_shared<reference::Weights>(std::move(weights))](const Plane& src) -> Oracle {
    return [=, &src](const Output& output) {
      return reference::weighted_sum(src, output.point, scene.placed_window(flipped), *shared, scene.dst.type,
                                     scene.rounding);
    };
  };
}

Real largest_finite(const Scene& scene, std::span<const Plane> planes) {
  Real largest =
      scene.border == Border::constant && std::isfinite(scene.border_value) ? std::abs(scene.border_value) : 0;
  for (const Plane& plane : planes) {
    for (const Real sample : plane.values)
      largest = std::isfinite(sample) ? std::max(largest, std::abs(sample)) : largest;
  }
  return largest;
}

/// For a full kernel.
auto tolerant_oracle_for(const Scene& scene, const reference::Weights& exact, bool flipped, double tolerance) {
  Real gain = 0;
  for (const Real weight : exact.cells) gain += std::abs(weight / exact.divisor);
  return [=](const Plane& src) -> Oracle {
    return [=, &src, weights = exact, measured = false](const Output& output) mutable {
      if (!std::exchange(measured, true)) weights.allowance = tolerance * gain * largest_finite(scene, output.planes);
      return reference::weighted_sum(src, output.point, scene.placed_window(flipped), weights, scene.dst.type,
                                     scene.rounding);
    };
  };
}

class Convolve : public PropertyTest {
 protected:
  static Case full() {
    const Size window = draw_window();
    const Scene scene = draw_linear_scene(window, affordable(window.area() / 2.0));
    return full_with(scene, {draw_weights(window, chance(is_float(scene.src.type) ? 20 : 60)), device()});
  }

  /// From these sizes on, sums in fixed point have too few bits for some float weights.
  static Case large_on_bytes() {
    const Size window{between(44, 95), between(44, 95)};
    const Scene scene = draw_scene(window, affordable(window.area() / 2.0), {}, Type::u8);
    return full_with(scene, {draw_weights(window, false), device()});
  }

  static Case full_with(const Scene& scene, const Operand& weights) {
    const std::int32_t divisor = draw_divisor(weights.plane());
    const bool flipped = chance(50);
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      const Kernel kernel = Kernel(weights.beside(src)).divided_by(divisor);
      (flipped ? convolve : correlate)(src, dst, kernel, scene.options<ConvolveOptions>(), execution);
    };
    const bool whole = weights.plane().type == Type::i32;
    return {scene, text(flipped ? "convolve " : "correlate ", weights, " / ", divisor), run,
            oracle_for(scene, {.cells = weights.plane().values, .divisor = divisor, .whole = whole}, flipped)};
  }

  /// The only cases that the method `fft` takes.
  static Case tolerant() {
    const Size window = chance(50) ? draw_window() : Size{between(15, 70), between(15, 70)};
    const Scene scene = draw_linear_scene(window, affordable(window.area() / 8.0));
    const Operand weights(draw_weights(window, chance(30)), device());
    const std::int32_t divisor = draw_divisor(weights.plane());
    const bool flipped = chance(50);
    auto options = scene.options<ConvolveOptions>();
    options.tolerance = one_of({1e-5, 1e-5, 1e-5, 1e-4, 1e-7, 1e-13});
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      (flipped ? convolve : correlate)(src, dst, Kernel(weights.beside(src)).divided_by(divisor), options, execution);
    };
    const bool whole = weights.plane().type == Type::i32;
    return {scene, text(flipped ? "convolve " : "correlate ", weights, " / ", divisor, " within ", options.tolerance),
            run,
            tolerant_oracle_for(scene, {.cells = weights.plane().values, .divisor = divisor, .whole = whole}, flipped,
                                options.tolerance)};
  }

  static Case separable() {
    const Size window = draw_window();
    const Scene scene = draw_linear_scene(window, affordable(window.area() / 2.0));
    const auto factor = [](std::int64_t taps, bool whole) {
      return Operand(draw_weights(one_of<Size>({{taps, 1}, {1, taps}}), whole), device());
    };
    const bool whole_x = chance(is_float(scene.src.type) ? 20 : 50);
    const bool whole_y = chance(90) ? whole_x : !whole_x;
    const Operand x = factor(window.width, whole_x);
    const Operand y = factor(window.height, whole_y);
    const std::int32_t divisor_x = draw_divisor(x.plane());
    const std::int32_t divisor_y = draw_divisor(y.plane());
    const bool flipped = chance(50);
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      (flipped ? convolve_separable : correlate_separable)(src, dst, Kernel(x.beside(src)).divided_by(divisor_x),
                                                           Kernel(y.beside(src)).divided_by(divisor_y),
                                                           scene.options<ConvolveOptions>(), execution);
    };
    return {
        scene,
        text(flipped ? "convolve" : "correlate", "_separable ", x, " / ", divisor_x, " by ", y, " / ", divisor_y), run,
        oracle_for(scene,
                   {{}, x.plane().values, y.plane().values, std::int64_t{divisor_x} * divisor_y, whole_x && whole_y},
                   flipped)};
  }

  static Case blur() {
    const double sigma_x = between(3, 40) / 8.0;
    const double sigma_y = chance(70) ? sigma_x : between(3, 40) / 8.0;
    const std::int64_t reach = one_of({2, 2, 16});
    const Size window{2 * between(1, reach) + 1, 2 * between(1, reach) + 1};
    Scene scene = draw_linear_scene(window, affordable(window.area() / 2.0));
    scene.anchor = {};
    auto options = scene.options<GaussianOptions>();
    options.sigma = sigma_x;
    options.sigma_y = sigma_y;
    options.window = window;
    // Far out on a narrow bell a weight is 0 in f32, and which that is decides between NaN and Inf.
    if (window.width > 16 * sigma_x || window.height > 16 * sigma_y) return blur();
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      gaussian(src, dst, options, execution);
    };
    return {scene, text("gaussian ", sigma_x, ' ', sigma_y), run,
            oracle_for(scene,
                       {{},
                        reference::Bell{sigma_x, 0, window.width}.weights(),
                        reference::Bell{sigma_y, 0, window.height}.weights(),
                        1,
                        false},
                       false)};
  }

  static Case derivative() {
    const Scene scene = draw_linear_scene({3, 3}, affordable(9));
    const auto options = scene.options<ConvolveOptions>();
    const auto kind = between(0, 3);
    const Axis axis = one_of({Axis::x, Axis::y});
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      if (kind == 3) return laplace(src, dst, options, execution);
      std::array{sobel, scharr, prewitt}[kind](src, dst, axis, options, execution);
    };
    if (kind == 3) return {scene, "laplace", run, oracle_for(scene, {.cells = {0, 1, 0, 1, -4, 1, 0, 1, 0}}, false)};
    reference::Weights weights{
        {}, {-1, 0, 1}, std::array<std::vector<Real>, 3>{{{1, 2, 1}, {3, 10, 3}, {1, 1, 1}}}[kind]};
    if (axis == Axis::y) std::swap(weights.along_x, weights.along_y);
    return {scene, text(std::array{"sobel", "scharr", "prewitt"}[kind], axis == Axis::x ? " x" : " y"), run,
            oracle_for(scene, weights, false)};
  }
};

TEST_P(Convolve, MatchesTheReference) {
  if (GetParam().method == "fft") return holds_for(tolerant);
  holds_for([] {
    return weighted<Case (*)()>(
        {{12, full}, {4, separable}, {3, blur}, {1, derivative}, {2, tolerant}, {1, large_on_bytes}})();
  });
}

TAMIS_INSTANTIATE(Convolve, testing::ValuesIn(back_ends(Family::convolve)));

}  // namespace
}  // namespace tamis::test
