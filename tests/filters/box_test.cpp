#include "tamis/box.hpp"

#include "support/property.hpp"

namespace tamis::test {
namespace {

using Box = PropertyTest;

TEST_P(Box, MatchesTheReference) {
  holds_for([] {
    const Size window = draw_window();
    Scene scene = draw_scene(window, affordable(window.width + window.height));
    const bool mean = chance(75);
    scene.dst.type =
        !mean && chance(60) ? (is_float(scene.src.type) ? Type::f32 : Type::i32) : draw_output_type(scene.src.type);
    auto options = scene.options<BoxOptions>();
    options.window = window;

    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      (mean ? box : box_sum)(src, dst, options, execution);
    };
    const auto oracle = [=](const reference::Plane& src) -> Oracle {
      return [=, &src](const Output& output) {
        return reference::weighted_sum(src, output.point, scene.placed_window(), {.divisor = mean ? window.area() : 1},
                                       scene.dst.type, scene.rounding);
      };
    };
    return Case{scene, mean ? "box" : "box_sum", run, oracle};
  });
}

TAMIS_INSTANTIATE(Box, testing::ValuesIn(back_ends(Family::box)));

}  // namespace
}  // namespace tamis::test
