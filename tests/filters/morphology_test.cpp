#include "tamis/morphology.hpp"

#include <algorithm>

#include "support/examples.hpp"
#include "support/property.hpp"
#include "support/weights.hpp"

namespace tamis::test {
namespace {

using reference::Plane;

struct Operation {
  const char* name;
  decltype(&minimum) function;
  reference::Morphology definition;
  bool two_passes = false;
};

Operation draw_operation() {
  using M = reference::Morphology;
  return weighted<Operation>({{5, {"minimum", minimum, M::minimum}},
                              {5, {"maximum", maximum, M::maximum}},
                              {2, {"erode", erode, M::erode}},
                              {3, {"dilate", dilate, M::dilate}},
                              {1, {"open", open, M::open, true}},
                              {1, {"close", close, M::close, true}},
                              {1, {"top_hat", top_hat, M::top_hat, true}},
                              {1, {"black_hat", black_hat, M::black_hat, true}},
                              {1, {"morphological_gradient", morphological_gradient, M::gradient}}});
}

using Morphology = PropertyTest;

TEST_P(Morphology, MatchesTheReference) {
  holds_for([method = GetParam().method] {
    const Operation operation = draw_operation();
    const bool has_many_tiers = method == "tiers" && chance(15);
    const Size window = has_many_tiers ? Size{2 * between(40, 200) + 1, 2 * between(40, 200) + 1} : draw_window();
    const std::optional<Operand> cells = draw_cells(window, device(), 60);
    const bool grey = chance(10);
    double max_samples = affordable(cells || grey ? window.area() / 2 + 1 : window.width + window.height);
    if (operation.two_passes) max_samples = std::min(max_samples, 2e6 / (window.area() + 20));  // For the reference.
    Scene scene = draw_scene(window, max_samples);
    if (chance(30)) scene.border = Border::ignore;
    const auto heights = grey ? std::optional(Operand(draw_heights(window, scene.src.type), device())) : std::nullopt;
    const bool reflect = chance(80);

    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      auto options = scene.options<MorphologyOptions>();
      options.window = cells ? Mask(cells->beside(src)) : Mask(window);
      if (heights) options.window = options.window.with_heights(heights->beside(src));
      options.reflect_dilation = reflect;
      operation.function(src, dst, options, execution);
    };
    const auto mask = std::make_shared<reference::Cells>();
    if (cells) mask->cells = cells->plane().values;
    if (heights) mask->heights = heights->plane().values;
    const auto oracle = [=](const Plane& src) -> Oracle {
      return [at = reference::MorphologyOf(src, operation.definition, scene.placed_window(reflect), *mask)](
                 const Output& output) { return at(output.point); };
    };
    return Case{
        scene,
        text(operation.name, text_if("cells", cells), text_if("heights", heights), reflect ? "" : " unreflected"), run,
        oracle};
  });
}

// The GPU lets an infinity stand for NaN, but only where no sum could be taken for it.
TEST_P(Morphology, NanIsToldFromAnInfiniteSum) {
  using reference::Real;
  constexpr Real huge = std::numeric_limits<double>::max();
  // The taller mask goes in pieces.
  for (const auto& [rows, is_nan_first] : {std::pair<std::int64_t, bool>{3, true}, {99, true}, {99, false}}) {
    for (const auto& [sample, height] :
         {std::pair<Real, Real>{1, 2}, {-INFINITY, 2}, {-huge, -0x1p1000}, {-0x1p1000, -huge}, {1, -INFINITY}}) {
      Plane image{Type::f64, {8, rows + 9}};
      image(1, is_nan_first ? 1 : rows) = NAN;
      image(6, is_nan_first ? rows + 7 : 0) = sample;
      Plane heights{Type::f64, {3, rows}};
      heights(0, is_nan_first ? rows - 1 : 0) = height;
      const Canvas src(device(), image);
      const Canvas dst(device(), Shape{Type::f64, image.size});
      const Canvas cells(Host{}, heights);
      minimum(src, dst, {.window = Mask(3, rows).with_heights(cells)});
      const reference::Window window{heights.size, {1, rows / 2}, Border::ignore};
      const reference::Cells mask{.heights = heights.values};
      const reference::MorphologyOf expected(image, reference::Morphology::minimum, window, mask);
      const Values results = dst.samples();
      for (std::int64_t i = 0; i < image.size.area(); ++i)
        ASSERT_TRUE(expected({i % 8, i / 8}).accepts(results[i])) << rows << ' ' << sample << ' ' << height << ' ' << i;
    }
  }
}

TEST_P(Morphology, HeightsAreNotAddedToAnIgnoredBorder) {
  const Canvas heights(Host{}, Plane{Type::i32, {3, 1}, {50, 0, 50}});
  using enum Type;
  for (const Type type : {u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64}) {
    const reference::Real least = is_float(type) ? -100 : std::max<reference::Real>(reference::lowest(type), -0x1p31);
    const Canvas src(device(), Plane{type, {1, 1}, {least}});
    const Canvas dst(device(), Shape{type, {1, 1}});
    maximum(src, dst, {.window = Mask(3, 1).with_heights(heights)});
    EXPECT_EQ(dst.samples(), std::vector{least}) << type;
  }
}

TEST_P(Morphology, ALineThatMeetsNoCellGetsTheIdentity) {
  const Canvas cells(Host{}, Plane{Type::u8, {3, 3}, {1, 1, 1, 0, 0, 0, 1, 1, 1}});
  for (const std::int64_t length : {182, 300'000}) {
    const Canvas src(device(), Plane{Type::u16, {length, 1}, std::vector<reference::Real>(length, 500)});
    const Canvas dst(device(), Shape{Type::u16, {length, 1}});
    erode(src, dst, {.window = Mask(cells)});
    EXPECT_EQ(std::ranges::count(dst.samples(), 65'535), length);
    dilate(src, dst, {.window = Mask(cells)});
    EXPECT_EQ(std::ranges::count(dst.samples(), 0), length);
  }
}

TAMIS_INSTANTIATE(Morphology, testing::ValuesIn(back_ends(Family::morphology)));

}  // namespace
}  // namespace tamis::test
