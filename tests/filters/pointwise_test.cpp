#include "reference/pointwise.hpp"

#include "support/examples.hpp"
#include "support/property.hpp"

namespace tamis::test {
namespace {

using reference::Plane;
using reference::Real;

class Pointwise : public PropertyTest {
 protected:
  static Scene draw() {
    Scene scene = draw_scene({1, 1}, affordable(1));
    scene.region = {};
    scene.dst.size = scene.src.size;
    scene.dst.type = draw_output_type(scene.src.type);
    return scene;
  }

  /// Often of src's type, and sometimes one image for the whole batch.
  static SecondImage draw_beside(const Scene& scene) {
    return SecondImage({chance(50) ? scene.src.type : draw_input_type(), scene.dst.size, scene.dst.channels,
                        one_of<std::int64_t>({1, scene.dst.batch})});
  }

  /// `definition(sample, output)` gives the result for a sample of src.
  template <class Definition>
  static auto oracle_for(const Scene& scene, const Definition& definition) {
    return [=](const Plane& src) -> Oracle {
      return [=, &src](const Output& output) {
        const Real result = definition(src(output.point.x, output.point.y), output);
        return reference::Expected::exactly(reference::to_sample(scene.dst.type, result, scene.rounding));
      };
    };
  }

  static Case subtraction() {
    const Scene scene = draw();
    const SecondImage b = draw_beside(scene);
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      subtract(src, b.beside(src), dst, {scene.rounding, scene.skip_alpha}, execution);
    };
    return {scene, text("subtract ", b), run, oracle_for(scene, [=](Real a, const Output& at) {
              return reference::subtract(a, scene.src.type, b.at(at.point, at.channel, at.item), b.type());
            })};
  }

  static Case scaling() {
    const Scene scene = draw();
    const ScaleOptions options{one_of({1.0, 1.0, 0.5, 1 / 255.0, -3.7, 257.0, 1e12, -0x1p40, double{0.1F}}),
                               one_of({0.0, 0.0, 0.5, -128.0}), scene.rounding, scene.skip_alpha};
    const auto run = [=](ConstView src, View dst, const Execution& execution) { scale(src, dst, options, execution); };
    return {
        scene, text("scale by ", options.factor, " plus ", options.offset), run,
        oracle_for(scene, [=](Real a, const Output&) { return reference::scale(a, options.factor, options.offset); })};
  }

  static Case selection() {
    Scene scene = draw();
    if (chance(30)) scene.src.channels = 1;
    const bool needs_an_image = scene.src.channels != scene.dst.channels;
    const auto choice = [&](bool image) { return image ? std::optional(draw_beside(scene)) : std::nullopt; };
    const std::array images{choice(needs_an_image || chance(60)), choice(chance(50))};
    const std::array numbers{one_of({1.0, 255.0, 2.5}), one_of<double>({0, -1, 1e10, NAN})};
    WhereOptions options{.rounding = scene.rounding, .skip_alpha = scene.skip_alpha};
    if (chance(50)) options.range = one_of<Range>({{1, 2}, {100, INFINITY}, {-INFINITY, 0}, {0.5, 20000.5}});

    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      const auto given = [&](int i) { return images[i] ? ImageOrNumber(images[i]->beside(src)) : numbers[i]; };
      where(src, given(0), given(1), dst, options, execution);
    };
    const auto described = [&](int i) { return images[i] ? text(*images[i]) : text(numbers[i]); };
    return {scene,
            text("where ", options.range ? text("from ", options.range->low) : "set", ", ", described(0), " else ",
                 described(1)),
            run, oracle_for(scene, [=](Real condition, const Output& at) {
              const auto value = [&](int i) {
                return images[i] ? images[i]->at(at.point, at.channel, at.item) : Real{numbers[i]};
              };
              return reference::where(condition, options.range, value(0), value(1));
            })};
  }
};

TEST_P(Pointwise, MatchesTheReference) {
  for (const auto draw_case : {subtraction, scaling, selection}) holds_for(draw_case);
}

TEST_P(Pointwise, TheSecondImageMayBeDst) {
  const Canvas a(device(), Plane{Type::u8, {3, 1}, {5, 200, 9}});
  const Canvas b(device(), Plane{Type::u8, {3, 1}, {7, 100, 0}});
  subtract(a, b, b);
  EXPECT_EQ(b.samples(), (Values{0, 100, 9}));
  where(b, 1, b, b);
  EXPECT_EQ(b.samples(), (Values{0, 1, 1}));
}

TAMIS_INSTANTIATE(Pointwise, testing::ValuesIn(automatic_everywhere()));

}  // namespace
}  // namespace tamis::test
