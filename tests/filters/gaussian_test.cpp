// The recipes that are made from Gaussians. convolve_test.cpp has the plain one.
#include "reference/gaussian.hpp"

#include "support/examples.hpp"
#include "support/property.hpp"

namespace tamis::test {
namespace {

using reference::Bell;
using reference::Estimate;
using reference::Gaussian;
using reference::Plane;

class GaussianRecipes : public PropertyTest {
 protected:
  /// What all of these draw alike.
  struct Drawn {
    double sigma_x = one_of({0.3, 0.55, 1.05, between(3, 40) / 7.9, between(3, 120) / 7.9});
    double sigma_y = chance(70) ? sigma_x : between(3, 40) / 7.9;
    std::optional<Size> window;
    Bell x{sigma_x};
    Bell y{sigma_y};
    Scene scene;

    explicit Drawn(bool may_have_a_window = true) {
      if (may_have_a_window && chance(40)) {
        window = {x.taps = between(1, x.taps), y.taps = chance(50) ? std::min(x.taps, y.taps) : between(1, y.taps)};
      }
      const Size reach = may_have_a_window ? Size{x.taps, y.taps} : Size{2 * x.taps, 2 * y.taps};
      scene = draw_scene(reach, affordable(reach.area() / 2.0));
      scene.dst.type = draw_output_type(scene.src.type);
      scene.anchor = {};
    }

    template <class Options>
    [[nodiscard]] Options options() const {
      auto options = scene.options<Options>();
      options.sigma = sigma_x;
      options.sigma_y = sigma_y;
      options.window = window;
      return options;
    }

    [[nodiscard]] Gaussian gaussian(int order_x = 0, int order_y = 0) const {
      return {{sigma_x, order_x, x.taps}, {sigma_y, order_y, y.taps}, scene.placed_window()};
    }

    /// `estimate(src, p)` is the definition. `slack` is what a method in fixed point may add to an integer result.
    template <class Filter, class Options, class Definition>
    Case as_case(const std::string& call, Filter filter, const Options& options, const Definition& estimate,
                 double slack = 0) const {
      return {scene, text(call, " sigma ", sigma_x, ' ', sigma_y, text_if("window", window)),
              [=](ConstView src, View dst, const Execution& execution) { filter(src, dst, options, execution); },
              [=, type = scene.dst.type, rounding = scene.rounding](const Plane& src) -> Oracle {
                return [=, &src](const Output& output) {
                  const Estimate result = estimate(src, output.point);
                  return reference::Expected::around(result.value, result.error + (is_float(type) ? 0 : slack), type,
                                                     rounding);
                };
              }};
    }
  };

  static Case derivative() {
    const Drawn drawn;
    auto options = drawn.options<GaussianOptions>();
    options.order_x = one_of({0, 1, 1, 2, 3, 5});
    options.order_y = one_of({0, 0, 1, 2, 4});
    return drawn.as_case(text("gaussian of order ", options.order_x, ' ', options.order_y), gaussian, options,
                         drawn.gaussian(options.order_x, options.order_y), 1.0 / 32);
  }

  /// The tensor cores take these in kernels of their own.
  static Case wide_blur_of_bytes() {
    for (;;) {
      const Drawn drawn;
      const auto [least, most] = std::minmax(drawn.x.taps, drawn.y.taps);
      if (size_of(drawn.scene.src.type) != 1 || least < 2 || most <= 33 || most > 129) continue;
      return drawn.as_case("gaussian", gaussian, drawn.options<GaussianOptions>(), drawn.gaussian(), 1.0 / 32);
    }
  }

  static Case laplacian() {
    const Drawn drawn;
    return drawn.as_case("gaussian_laplace", gaussian_laplace, drawn.options<GaussianLaplaceOptions>(),
                         std::bind_front(reference::gaussian_laplace, drawn.gaussian(2, 0), drawn.gaussian(0, 2)));
  }

  static Case difference() {
    const Drawn drawn(false);
    auto options = drawn.scene.options<DifferenceOfGaussiansOptions>();
    options.low_sigma = drawn.sigma_x;
    options.low_sigma_y = drawn.sigma_y;
    if (chance(50)) options.high_sigma = std::max(drawn.sigma_x, drawn.sigma_y) + between(0, 3) / 2.1;
    const Gaussian high({options.high_sigma.value_or(1.6 * drawn.sigma_x)},
                        {options.high_sigma.value_or(1.6 * drawn.sigma_y)}, drawn.scene.placed_window());
    return drawn.as_case(text("difference_of_gaussians", text_if("high", options.high_sigma)), difference_of_gaussians,
                         options, std::bind_front(reference::difference_of_gaussians, drawn.gaussian(), high));
  }

  static Case sharpening() {
    const Drawn drawn;
    auto options = drawn.options<UnsharpOptions>();
    options.amount = one_of({1.0, 0.3, 2.5, -0.5});
    options.threshold = one_of({0.0, 0.0, 1.0, 40.0});
    return drawn.as_case(text("unsharp by ", options.amount, " from ", options.threshold), unsharp, options,
                         std::bind_front(reference::unsharp, drawn.gaussian(), options.amount, options.threshold),
                         1.0 / 32);
  }
};

TEST_P(GaussianRecipes, MatchesTheReference) {
  holds_for([] { return one_of<Case (*)()>({derivative, laplacian, difference, sharpening, wide_blur_of_bytes})(); });
}

TAMIS_INSTANTIATE(GaussianRecipes, testing::Values(on_cpu, on_cuda, BackEnd{"cuda_toeplitz", Cuda{}, 0, "toeplitz"}));

using GaussianExamples = BackEndTest;

TEST_P(GaussianExamples, SigmaOfZeroLeavesAnAxisAsItIs) {
  const Values row{0, INFINITY, 8, 0, 0};
  const Canvas src(device(), Plane{Type::f32, {5, 1}, row});
  const Canvas dst(device(), Shape{Type::f32, {5, 1}});
  for (const std::int64_t taps : {1, 2, 3, 4}) {
    gaussian(src, dst, {.sigma = 0, .window = Size{taps, 2}});
    EXPECT_EQ(dst.samples(), row) << taps;
  }
  const Canvas bytes(device(), Plane{Type::u8, {5, 1}, {0, 0, 8, 0, 0}});
  correlate(bytes, dst, Kernel::gaussian(0, 4));
  EXPECT_EQ(dst.samples(), bytes.samples());
}

TEST_P(GaussianExamples, SeparableWindowsHaveNoLimitOnArea) {
  const Canvas src(device(), flat(Type::u8, {3, 2}, 200));
  const Canvas dst(device(), Shape{Type::u8, {3, 2}});
  const Size window{4801, 4801};
  const std::function<void()> calls[] = {
      [&] { gaussian(src, dst, {.sigma = 600}); },
      [&] { correlate_separable(src, dst, ones({4801, 1}).divided_by(4801), ones({4801, 1}).divided_by(4801)); },
      [&] { box(src, dst, {.window = window}); }, [&] { minimum(src, dst, {.window = window}); }};
  for (const auto& call : calls) {
    scale(dst, dst, {.factor = 0});
    call();
    EXPECT_EQ(dst.samples(), src.samples());
  }
}

TEST_P(GaussianExamples, AnImageWithinOneStaysSo) {
  for (const Type type : {Type::f32, Type::f64}) {
    for (const Size size : {Size{20, 3}, Size{40, 20}}) {
      const Canvas ones(device(), flat(type, size, 1));
      const Canvas dst(device(), Shape{type, size});
      for (int quarters = 1; quarters < 100; ++quarters) {
        gaussian(ones, dst, {.sigma = quarters / 4.0, .sigma_y = quarters % 3 == 0 ? 0.5 : quarters / 4.0});
        const auto [least, greatest] = std::ranges::minmax(dst.samples());
        EXPECT_LE(greatest, 1) << quarters;
        EXPECT_GT(least, 1 - (4 * quarters + 4) * (type == Type::f32 ? 0x1p-24 : 0x1p-53)) << quarters;
      }
    }
  }
}

// The intermediate image does not fit the scratch bound, so the chain runs in bands.
TEST_P(GaussianExamples, BandsJoinWithoutASeam) {
  const Plane plane = random_plane(Type::u8, {3000, 6000});
  const Canvas image(device(), plane);
  const DifferenceOfGaussiansOptions options{.low_sigma = 0.3, .high_sigma = 0.6, .border = Border::wrap};
  difference_of_gaussians(image, image, options);
  const Image result = Image::from(image, Host{});
  const reference::Window placement{.border = Border::wrap};
  const Gaussian low({0.3}, {0.3}, placement);
  const Gaussian high({0.6}, {0.6}, placement);
  for (std::int64_t y = 0; y < plane.size.height; ++y) {
    const Point p{y * 7 % plane.size.width, y};
    const auto expected = reference::Expected::around(reference::difference_of_gaussians(low, high, plane, p), Type::u8,
                                                      Rounding::nearest_even);
    ASSERT_TRUE(expected.accepts(result.view().row<std::uint8_t>(y)[p.x])) << y;
  }
}

TAMIS_INSTANTIATE(GaussianExamples, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
