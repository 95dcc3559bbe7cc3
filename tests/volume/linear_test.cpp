// Weighted sums over volumes.
#include <algorithm>

#include "reference/gaussian.hpp"
#include "support/weights.hpp"
#include "volume/scene.hpp"

namespace tamis::test {
namespace {

using reference::Estimate;
using reference::Expected;
using reference::Plane;
using reference::Real;
using Row = std::vector<Real>;
using volume::PerAxis;

class VolumeSums : public PropertyTest {
 protected:
  static VolumeScene draw_linear_scene(volume::Size window) {
    VolumeScene scene = draw_volume_scene(window, affordable(2.0 * window.count()));
    scene.images.dst.type = draw_output_type(scene.images.src.type);
    return scene;
  }

  static Case sum_case(const VolumeScene& scene, const std::string& call, const VolumeScene::Run& run,
                       const reference::Weights& weights, bool flipped = false) {
    return scene.as_case(call, run, [=](const Plane& src) -> Oracle {
      return [=, &src, placed = scene.placed_window(flipped)](const Output& output) {
        return reference::weighted_sum(src, scene.pixel(output), placed, weights, scene.images.dst.type,
                                       scene.images.rounding);
      };
    });
  }

  /// `estimate(src, p)` is the definition. `slack` is what a method in fixed point may add to an integer result.
  template <class Definition>
  static Case estimated_case(const VolumeScene& scene, const std::string& call, const VolumeScene::Run& run,
                             const Definition& estimate, double slack = 0) {
    return scene.as_case(call, run, [=, type = scene.images.dst.type](const Plane& src) -> Oracle {
      return [=, &src](const Output& output) {
        const Estimate result = estimate(src, scene.pixel(output));
        return Expected::around(result.value, result.error + (is_float(type) ? 0 : slack), type, scene.images.rounding);
      };
    });
  }

  static Case full() {
    const VolumeScene scene = draw_linear_scene(draw_volume_window());
    const Operand weights(draw_weights(scene.window.tall(), chance(50)), device());
    const std::int32_t divisor = draw_divisor(weights.plane());
    const bool flipped = chance(50);
    const auto run = [=](volume::ConstView src, volume::View dst, const Execution& execution) {
      const auto kernel = volume::Kernel(scene.window.of(weights.beside(src.front))).divided_by(divisor);
      (flipped ? volume::convolve : volume::correlate)(src, dst, kernel, scene.options<volume::ConvolveOptions>(),
                                                       execution);
    };
    return sum_case(scene, text(flipped ? "convolve " : "correlate ", weights, " over ", divisor), run,
                    {weights.plane().values, {}, {}, divisor, weights.plane().type == Type::i32}, flipped);
  }

  static Case separable() {
    const VolumeScene scene = draw_linear_scene(draw_volume_window());
    const bool whole = chance(50);
    // Factors on the GPU are refused beside a constant other than 0, and where exact sums could outgrow 64 bits.
    const bool any_side = scene.images.border_value == 0 && (!whole || is_float(scene.images.src.type));
    const auto factor = [&](std::int64_t length) {
      Plane plane = draw_weights(chance(50) ? Size{length, 1} : Size{1, length}, whole);
      if (whole)
        std::ranges::transform(plane.values, plane.values.begin(), [](Real w) { return std::fmod(w, 40'000); });
      return Operand(plane, any_side ? device() : Host{});
    };
    const Operand x = factor(scene.window.size.width);
    const Operand y = factor(scene.window.size.height);
    const Operand z = factor(scene.window.size.depth);
    const PerAxis<std::int32_t> over{draw_divisor(x.plane()), one_of({1, 1, -3, 16}),
                                     draw_divisor(z.plane()) % 1000 | 1};
    const bool flipped = chance(50);
    const auto run = [=](volume::ConstView src, volume::View dst, const Execution& execution) {
      const auto kernel = [&](const Operand& weights, int divisor) {
        return Kernel(weights.beside(src.front)).divided_by(divisor);
      };
      (flipped ? volume::convolve_separable : volume::correlate_separable)(
          src, dst, kernel(x, over.x), kernel(y, over.y), kernel(z, over.z), scene.options<volume::ConvolveOptions>(),
          execution);
    };
    const Row down = reference::down_all_slices(y.plane().values, z.plane().values);
    return sum_case(scene, text(flipped ? "convolve" : "correlate", "_separable ", x, ", ", y, ", ", z, " over ", over),
                    run, {{}, x.plane().values, down, std::int64_t{over.x} * over.y * over.z, whole}, flipped);
  }

  static Case box() {
    const VolumeScene scene = draw_linear_scene(draw_volume_window());
    const bool mean = chance(70);
    const auto run = [=](volume::ConstView src, volume::View dst, const Execution& execution) {
      auto options = scene.options<volume::BoxOptions>();
      options.window = scene.window.size;
      (mean ? volume::box : volume::box_sum)(src, dst, options, execution);
    };
    return sum_case(scene, mean ? "box" : "box_sum", run, {.divisor = mean ? scene.window.size.count() : 1});
  }

  static reference::Weights derivative_weights(const Row& along, const Row& across, std::int64_t axis) {
    return {{},
            axis == 0 ? along : across,
            reference::down_all_slices(axis == 1 ? along : across, axis == 2 ? along : across)};
  }

  static Case fixed() {
    const VolumeScene scene = draw_linear_scene({3, 3, 3});
    const auto options = scene.options<volume::ConvolveOptions>();
    const auto kind = between(0, 3);
    const auto axis = between(0, 2);
    const auto run = [=](volume::ConstView src, volume::View dst, const Execution& execution) {
      if (kind == 3) return volume::laplace(src, dst, options, execution);
      std::array{volume::sobel, volume::scharr, volume::prewitt}[kind](src, dst, static_cast<volume::Axis>(axis),
                                                                       options, execution);
    };
    reference::Weights weights{Row(27)};
    for (const int cell : {4, 10, 12, 13, 14, 16, 22}) weights.cells[cell] = cell == 13 ? -6 : 1;
    if (kind < 3)
      weights = derivative_weights({-1, 0, 1}, std::array{Row{1, 2, 1}, Row{3, 10, 3}, Row{1, 1, 1}}[kind], axis);
    return sum_case(scene, text(std::array{"sobel", "scharr", "prewitt", "laplace"}[kind], " along ", axis), run,
                    weights);
  }

  /// One output is checked: x, y, z or, as the fourth, the magnitude. Another may be asked for too.
  static Case gradient() {
    const bool five = chance(30);
    VolumeScene scene = draw_linear_scene(five ? volume::Size{5, 5, 5} : volume::Size{3, 3, 3});
    scene.anchor.reset();
    auto options = scene.options<volume::GradientOptions>();
    options.kernel = five ? Derivative::sobel5 : Derivative::scharr;
    options.norm = one_of({Norm::l1, Norm::l2});
    if (chance(50)) options.spacing = {0.5, -2, 3};
    const auto checked = one_of({0, 1, 2, 3, 3, 3});
    const auto other = between(0, 3);
    const auto run = [=](volume::ConstView src, volume::View dst, const Execution& execution) {
      const Canvas spare(dst.front.device, {Type::f32, scene.dst.tall(), dst.front.channels, dst.front.batch});
      volume::GradientOutputs outputs;
      const std::array slots{&outputs.x, &outputs.y, &outputs.z, &outputs.magnitude};
      *slots[other] = scene.dst.of(spare.view());
      *slots[checked] = dst;
      volume::gradient(src, outputs, options, execution);
    };
    const auto slope = [=, placed = scene.placed_window()](const Plane& src, Point p, int axis) {
      const auto weights = five ? derivative_weights({-1, -2, 0, 2, 1}, {1, 4, 6, 4, 1}, axis)
                                : derivative_weights({-1, 0, 1}, {3, 10, 3}, axis);
      const Real scale = options.spacing ? 1 / ((five ? 2048 : 512) * std::array{0.5, -2.0, 3.0}[axis]) : 1;
      return reference::combined({}, scale, reference::float_sum(src, p, placed, weights), src.type);
    };
    const auto estimate = [=](const Plane& src, Point p) {
      if (checked < 3) return slope(src, p, checked);
      Estimate length;
      for (const Estimate part : {slope(src, p, 0), slope(src, p, 1), slope(src, p, 2)}) {
        length.value += options.norm == Norm::l1 ? std::abs(part.value) : part.value * part.value;
        length.error += 2 * part.error;
      }
      return Estimate{options.norm == Norm::l1 ? length.value : std::sqrt(length.value), length.error};
    };
    return estimated_case(
        scene, text("gradient ", checked, " and ", other, ' ', name(options.norm), options.spacing ? " as slopes" : ""),
        run, estimate);
  }

  static Case gaussians() {
    const auto kind = one_of({0, 0, 0, 1, 2, 3});
    const auto any_sigma = [&] { return kind != 1 && chance(15) ? 0 : between(3, 11) / 7.9; };
    const PerAxis<double> sigma{any_sigma(), any_sigma(), any_sigma()};
    const auto any_order = [&](double width) { return kind == 0 && width > 0 ? one_of({0, 0, 0, 1, 2, 3}) : 0; };
    const PerAxis<int> order{any_order(sigma.x), any_order(sigma.y), any_order(sigma.z)};
    std::optional<volume::Size> window;
    if (kind != 2 && chance(30)) window = {between(1, 9), between(1, 9), between(1, 9)};
    VolumeScene scene = draw_linear_scene(kind == 2 ? volume::Size{15, 15, 15} : volume::Size{9, 9, 9});
    scene.anchor.reset();

    const auto blur = [&](PerAxis<int> orders, double times = 1) {
      PerAxis<reference::Bell> bells{
          {times * sigma.x, orders.x}, {times * sigma.y, orders.y}, {times * sigma.z, orders.z}};
      if (window) bells.x.taps = window->width, bells.y.taps = window->height, bells.z.taps = window->depth;
      return reference::Gaussian(bells.x, bells.y, bells.z, scene.placed_window());
    };
    const auto running =
        [&]<class Options>(void (*filter)(volume::ConstView, volume::View, const Options&, const Execution&)) {
          auto options = scene.options<Options>();
          if constexpr (requires { options.sigma; }) options.sigma = sigma, options.window = window;
          if constexpr (requires { options.order; }) options.order = order;
          if constexpr (requires { options.low_sigma; }) options.low_sigma = sigma;
          if constexpr (requires { options.amount; }) options.amount = 1.5, options.threshold = 2;
          return VolumeScene::Run([=](volume::ConstView src, volume::View dst, const Execution& execution) {
            filter(src, dst, options, execution);
          });
        };
    const std::string call =
        text(std::array{"gaussian", "gaussian_laplace", "difference_of_gaussians", "unsharp"}[kind], " sigma ", sigma,
             " order ", order, text_if("taps", window));
    const auto laplacian = [xx = blur({2, 0, 0}), yy = blur({0, 2, 0}), zz = blur({0, 0, 2})](const Plane& src,
                                                                                              Point p) {
      return reference::combined(reference::gaussian_laplace(yy, zz, src, p), 1, xx(src, p), src.type);
    };
    switch (kind) {
      case 0: return estimated_case(scene, call, running(volume::gaussian), blur(order), 1.0 / 32);
      case 1: return estimated_case(scene, call, running(volume::gaussian_laplace), laplacian);
      case 2:
        return estimated_case(scene, call, running(volume::difference_of_gaussians),
                              std::bind_front(reference::difference_of_gaussians, blur(0), blur(0, 1.6)));
      default:
        return estimated_case(scene, call, running(volume::unsharp),
                              std::bind_front(reference::unsharp, blur(0), 1.5, 2));
    }
  }
};

using VolumeKernel = VolumeSums;

TEST_P(VolumeKernel, MatchesTheReference) { holds_for(full); }

TAMIS_INSTANTIATE(VolumeKernel,
                  testing::ValuesIn(volume_back_ends(Family::convolve, {"folded", "taps", "ring", "pieces", "long"})));

TEST_P(VolumeSums, SeparableKernelsMatchTheReference) { holds_for(separable); }
TEST_P(VolumeSums, BoxesMatchTheReference) { holds_for(box); }
TEST_P(VolumeSums, FixedKernelsMatchTheReference) { holds_for(fixed); }
TEST_P(VolumeSums, GradientsMatchTheReference) { holds_for(gradient); }
TEST_P(VolumeSums, GaussiansMatchTheReference) { holds_for(gaussians); }

TAMIS_INSTANTIATE(VolumeSums, testing::Values(on_cpu, on_cuda, BackEnd{"cuda_all_axes", Cuda{}, 0, "all_axes"}));

}  // namespace
}  // namespace tamis::test
