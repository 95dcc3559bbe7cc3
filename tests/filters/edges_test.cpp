#include "reference/edges.hpp"

#include "reference/adaptive.hpp"
#include "support/estimates.hpp"
#include "support/examples.hpp"

namespace tamis::test {
namespace {

using reference::Expected;
using reference::Plane;
using reference::Real;
using enum Type;

/// Rings with some grain, in whole multiples of `step`: they have edges in all directions, and many ties.
Content draw_rings(Real step, Real levels) {
  const double period = one_of({3.0, 9.0, 40.0});
  const double grain = one_of({0.0, 0.05, 0.4});
  return {text("rings of period ", period, " and grain ", grain), [=](Plane& plane, Noise& noise) {
            const Point middle{static_cast<std::int64_t>(noise.whole(0, 99)),
                               static_cast<std::int64_t>(noise.whole(0, 99))};
            for (std::int64_t y = 0; y < plane.size.height; ++y) {
              for (std::int64_t x = 0; x < plane.size.width; ++x) {
                const double wave = std::sin(std::hypot(x - middle.x, y - middle.y) / period) * std::cos(x / 23.0);
                const double level = (1 - grain) * (0.5 + std::clamp(3 * wave, -0.5, 0.5)) + grain * noise.real();
                plane(x, y) = step * std::round(levels * level);
              }
            }
          }};
}

using CannyEdges = PropertyTest;

TEST_P(CannyEdges, MatchTheReference) {
  holds_for([] {
    Scene scene = draw_scene({3, 3}, affordable(1500));
    const Type type = scene.src.type;
    const auto kernel = static_cast<Derivative>(between(0, 3));
    // Floats hold the squares of these gradients exactly.
    const Real levels = type == boolean ? 1 : type == i8 ? 127 : is_float(type) ? 30 : 255;
    const Real step = is_float(type) ? 0.25 : size_of(type) == 1 ? 1 : one_of({1, 127});
    scene.content = draw_rings(step, levels);
    scene.border_value = static_cast<double>(step * between(0, 1));
    auto options = scene.options<CannyOptions>();
    options.kernel = kernel;
    options.norm = one_of({Norm::l2, Norm::l1});
    options.rules = chance(30) ? CannyRules::npp : CannyRules::opencv;
    options.edge_value = one_of({1, 255});
    const Real contrast = step * levels * std::array{4, 16, 3, 48}[static_cast<int>(kernel)];
    const auto low = static_cast<double>(std::floor(4 * contrast * one_of({0.0, 0.02, 0.1, 0.3})) / 4);
    const auto high = low + static_cast<double>(std::floor(contrast * one_of({0.0, 0.2, 0.6})));
    scene.dst.type = draw_output_type(one_of({boolean, u8}));
    scene.dst.channels = 1;
    scene.skip_alpha = false;

    const auto oracle = [=](const Plane&) -> Oracle {
      return [=, edges = std::optional<Plane>()](const Output& output) mutable {
        const Rect region = scene.region.value_or(Rect{0, 0, scene.src.size.width, scene.src.size.height});
        const auto compared = output.planes.first(output.planes.size() - (options.skip_alpha ? 1 : 0));
        if (!edges) edges = reference::Canny(compared, region, options).edges(low, high);
        const Real edge = (*edges)(output.point.x - region.x, output.point.y - region.y);
        return Expected::exactly(reference::to_sample(scene.dst.type, edge * options.edge_value));
      };
    };
    return Case{scene,
                text("canny ", low, ' ', high, ' ', name(kernel), ' ', name(options.norm), ' ', name(options.rules),
                     options.skip_alpha ? " without alpha" : ""),
                [=](ConstView src, View dst, const Execution& how) { canny(src, dst, low, high, options, how); },
                oracle};
  });
}

TAMIS_INSTANTIATE(CannyEdges, testing::ValuesIn(back_ends(Family::ridges)));

using Corners = PropertyTest;

TEST_P(Corners, MatchTheReference) {
  holds_for([] {
    const Size window = chance(70) ? one_of<Size>({{2, 2}, {3, 3}, {4, 4}, {5, 5}, {6, 6}, {7, 7}})
                                   : Size{between(1, 20), between(1, 20)};
    Scene scene = draw_scene(window, affordable(200));
    auto options = scene.options<HarrisOptions>();
    options.window = window;
    options.kernel = static_cast<Derivative>(between(0, 3));
    options.k = one_of({0.04, 0.0, 0.2});
    options.scale = one_of({1.0, 1e-9, -1e-12});
    scene.dst.type = draw_output_type(f32);
    scene.window = {12 * window.width, 12 * window.height};  // What the reference spends.
    const Real unit = reference::unit_for(scene.src.type, scene.dst.type);
    return Case{scene, text("harris ", window, ' ', name(options.kernel), " k ", options.k, " scale ", options.scale),
                [=](ConstView src, View dst, const Execution& how) { harris(src, dst, options, how); },
                [=](const Plane& src) -> Oracle {
                  return [=, &src](const Output& output) {
                    return allowed_by(reference::harris(src, output.point, options, unit), output, scene);
                  };
                }};
  });
}

TAMIS_INSTANTIATE(Corners, testing::ValuesIn(back_ends(Family::moments)));

using EdgeExamples = BackEndTest;

TEST_P(EdgeExamples, AnEdgeRunsToTheBorder) {
  Plane step{u8, {7, 6}};
  Values wanted;
  for (std::int64_t i = 0; i < step.size.area(); ++i) {
    step.values[i] = std::array{0, 0, 0, 100, 200, 200, 200}[i % 7];
    wanted.push_back(i % 7 == 3 ? 1 : 0);
  }
  const Canvas dst(device(), Shape{boolean, step.size});
  canny(Canvas(device(), step), dst, 100, 500);
  EXPECT_EQ(dst.samples(), wanted);
}

TEST_P(EdgeExamples, ANanReachesAHarrisWindowOfOneSlope) {
  for (const Type type : {f32, f64}) {
    for (const auto [side, window] : {std::array<std::int64_t, 2>{5, 2}, {1, 3}}) {
      Plane image = random_plane(type, {side, side});
      image(0, 0) = NAN;
      const Canvas dst(device(), Shape{type, image.size});
      harris(Canvas(device(), image), dst, {.window = {window, window}, .border = Border::constant});
      EXPECT_TRUE(std::isnan(dst.samples()[0])) << name(type) << ", window " << window;
    }
  }
}

// The first stage then takes slopes at places beyond the image.
TEST_P(EdgeExamples, HarrisWrapsAroundARegionAtTheEdge) {
  constexpr Size size{40, 30};
  const Canvas src(device(), random_plane(u8, size));
  const Canvas whole(device(), Shape{f32, size});
  HarrisOptions options{.window = {4, 3}, .border = Border::wrap};
  harris(src, whole, options);
  for (const Rect region : {Rect{0, 0, 1, 9}, Rect{0, 5, 13, 25}, Rect{35, 0, 5, 30}, Rect{39, 20, 1, 10}}) {
    const Canvas part(device(), Shape{f32, region.size()});
    options.region = region;
    harris(src, part, options);
    const Image expected = whole.read(whole.view().crop(region));
    const auto* first = expected.view().row<float>(0);
    EXPECT_EQ(part.samples(), Values(first, first + region.size().area())) << region.x << ", " << region.y;
  }
}

TEST_P(EdgeExamples, OneStrongPixelKeepsALongWeakEdge) {
  Plane step{u8, {3000, 6}};
  std::fill(step.values.begin() + 9000, step.values.end(), 20);
  const Canvas dst(device(), Shape{boolean, step.size});
  const auto edge_pixels = [&] {
    canny(Canvas(device(), step), dst, 50, 85);
    return std::ranges::count(dst.samples(), 1);
  };
  EXPECT_EQ(edge_pixels(), 0);
  for (std::int64_t y = 3; y < 6; ++y) step(2999, y) = 23;
  EXPECT_EQ(edge_pixels(), 3000);
}

TEST_P(EdgeExamples, ASigmaIsABlurThatIsNotRounded) {
  const Canvas src(device(), random_plane(u8, {300, 200}));
  const Canvas blurred(device(), Shape{f32, {300, 200}});
  for (const Border border : {Border::replicate, Border::mirror, Border::wrap, Border::constant}) {
    for (const Rect region : {Rect{0, 0, 300, 200}, Rect{0, 150, 120, 50}, Rect{40, 30, 200, 100}}) {
      const Canvas apart(device(), Shape{u8, region.size()});
      const Canvas together(device(), Shape{u8, region.size()});
      gaussian(src, blurred, {.sigma = 1.5, .border = border});
      canny(blurred, apart, 10, 25, {.border = border, .region = region});
      canny(src, together, 10, 25, {.sigma = 1.5, .border = border, .region = region});
      EXPECT_TRUE(together.samples() == apart.samples()) << text(border, ' ', region);
      EXPECT_GT(std::ranges::count(together.samples(), 1), region.size().area() / 20);
    }
  }
}

TEST_P(EdgeExamples, BadArgumentsAreRefused) {
  const Canvas src(device(), Shape{u8, {9, 9}, 3});
  const Canvas dst(device(), Shape{u8, {9, 9}});
  using enum ErrorCode;
  EXPECT_TRUE(is_refused([&] { canny(src, dst, 9, 8); }, bad_value, "high is 8; it must be at least low, which is 9"));
  EXPECT_TRUE(is_refused([&] { canny(src, dst, -1, 8); }, bad_value, "low is -1"));
  EXPECT_TRUE(is_refused([&] { canny(src, dst, 1, 8, {.sigma = -1}); }, bad_value, "sigma is -1"));
  EXPECT_TRUE(is_refused([&] { canny(src, dst, 1, 8, {.rules = CannyRules{2}}); }, bad_value, "opencv or npp"));
  EXPECT_TRUE(is_refused([&] { canny(src, src, 1, 8); }, bad_size, "dst has 3 channels; it must have 1"));
  EXPECT_TRUE(is_refused([&] { harris(dst, dst, {.k = -1}); }, bad_value, "k is -1"));
  EXPECT_TRUE(dst.untouched());
  EXPECT_FALSE(describe(canny, src, 1, 8, CannyOptions{}).reach);
}

TAMIS_INSTANTIATE(EdgeExamples, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
