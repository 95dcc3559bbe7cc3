#include "reference/pyramid.hpp"

#include "support/examples.hpp"
#include "support/property.hpp"

namespace tamis::test {
namespace {

using reference::Expected;
using reference::Plane;
using enum Type;

/// A scene with none of the options that pyramids lack.
Scene draw_plain_scene(double max_samples) {
  Scene scene = draw_scene({5, 5}, max_samples);
  scene.region = {};
  scene.overlap = {};
  scene.skip_alpha = false;
  scene.dst.type = draw_output_type(scene.src.type);
  return scene;
}

template <class Definition>
auto oracle_for(const Scene& scene, Definition definition) {
  return [=](const Plane& src) -> Oracle {
    return [=, &src](const Output& output) {
      return Expected::around(definition(src, output.point), scene.dst.type, scene.rounding);
    };
  };
}

using Pyramids = PropertyTest;

TEST_P(Pyramids, DownMatchesTheReference) {
  if (GetParam().method == "columns") GTEST_SKIP() << "this method only goes up";
  holds_for([] {
    Scene scene = draw_plain_scene(affordable(150));
    scene.dst.size = {(scene.src.size.width + 1) / 2, (scene.src.size.height + 1) / 2};
    const PyramidDownOptions options{scene.border, scene.border_value, scene.rounding};
    return Case{scene, "pyramid_down",
                [=](ConstView src, View dst, const Execution& how) { pyramid_down(src, dst, options, how); },
                oracle_for(scene, [=](const Plane& src, Point p) {
                  return reference::binomial_blur(src, {2 * p.x, 2 * p.y}, options.border, options.border_value);
                })};
  });
}

TEST_P(Pyramids, UpMatchesTheReference) {
  if (GetParam().method == "strips" || GetParam().method == "tiled") GTEST_SKIP() << "this method only goes down";
  holds_for([] {
    Scene scene = draw_plain_scene(affordable(600));
    const auto doubled = [](std::int64_t side) { return side == 0 ? 0 : 2 * side + one_of({-1, 0, 0, 1}); };
    scene.dst.size = {doubled(scene.src.size.width), doubled(scene.src.size.height)};
    return Case{scene, "pyramid_up",
                [=](ConstView src, View dst, const Execution& how) { pyramid_up(src, dst, {scene.rounding}, how); },
                oracle_for(scene, reference::pyramid_up)};
  });
}

TAMIS_INSTANTIATE(Pyramids, testing::ValuesIn(back_ends(Family::pyramid)));

using PyramidExamples = BackEndTest;

TEST_P(PyramidExamples, BorderAndPhase) {
  const Canvas ramp(device(), Plane{u8, {5, 1}, {0, 16, 32, 48, 64}});
  const Canvas half(device(), Shape{u8, {3, 1}});
  pyramid_down(ramp, half);
  EXPECT_EQ(half.samples(), (Values{12, 32, 52}));
  pyramid_down(ramp, half, {.border = Border::replicate});
  EXPECT_EQ(half.samples(), (Values{6, 32, 58}));

  for (const std::int64_t side : {5, 6, 7}) {
    const Canvas dst(device(), Shape{u8, {side, side}});
    pyramid_up(Canvas(device(), flat(u8, {3, 3}, 8)), dst);
    EXPECT_EQ(dst.samples(), Values(side * side, 8));
  }
}

TEST_P(PyramidExamples, AStepMayOverwriteItsSource) {
  const Canvas image(device(), random_plane(u8, {300, 200}));
  const Canvas apart(device(), Shape{u8, {150, 100}});
  const View corner = image.view().crop({150, 100, 150, 100});
  pyramid_down(image, apart);
  pyramid_down(image, corner);
  const Image expected = apart.read(apart);
  EXPECT_TRUE(std::equal(expected.view().row(0), expected.view().row(100), image.read(corner).view().row(0)));
}

TEST_P(PyramidExamples, OtherSizesAreRefused) {
  const Canvas small(device(), Shape{u8, {4, 4}});
  const Canvas large(device(), Shape{u8, {9, 10}});
  using enum ErrorCode;
  EXPECT_TRUE(is_refused([&] { pyramid_down(large, small); }, bad_size, "dst is 4x4 but half of src is 5x5"));
  EXPECT_TRUE(is_refused([&] { pyramid_up(small, large); }, bad_size, "dst is 9x10 but twice src"));
  EXPECT_TRUE(small.untouched() && large.untouched());
}

TAMIS_INSTANTIATE(PyramidExamples, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
