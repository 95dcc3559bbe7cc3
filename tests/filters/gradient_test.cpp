#include "reference/gradient.hpp"

#include <list>
#include <numbers>

#include "support/examples.hpp"
#include "support/property.hpp"

namespace tamis::test {
namespace {

using reference::Estimate;
using reference::Expected;
using reference::Plane;
using reference::Slopes;

enum Kind { x, y, magnitude, angle };

/// The channels that could be the steepest, given the errors. A NaN is steeper than nothing, and nothing than it.
std::vector<Slopes> steepest_of(const std::vector<Slopes>& channels) {
  std::vector<Slopes> candidates{channels.front()};
  for (const Slopes& next : std::span(channels).subspan(1)) {
    // With a `doubt` of 1 the errors are on its side, and with -1 against it.
    const auto wins = [&](const Slopes& best, int doubt) {
      const Estimate own = next.length();
      const Estimate other = best.length();
      if (std::isinf(own.value + other.value)) return own.value > other.value;
      if (next.x.error + next.y.error + best.x.error + best.y.error != 0)
        return own.value + doubt * (own.error + other.error) > other.value;
      return (next.x.value - best.x.value) * (next.x.value + best.x.value) >
             (best.y.value - next.y.value) * (best.y.value + next.y.value);
    };
    const bool may_win = std::ranges::any_of(candidates, [&](const Slopes& best) { return wins(best, 1); });
    std::erase_if(candidates, [&](const Slopes& best) { return wins(best, -1); });
    if (may_win) candidates.push_back(next);
  }
  return candidates;
}

Expected expected(const Output& output, const GradientOptions& options, Kind kind, Type type) {
  std::vector<Slopes> channels;
  const std::size_t compared = options.steepest_channel ? output.planes.size() - (options.skip_alpha ? 1 : 0) : 1;
  for (const Plane& plane : output.planes.subspan(output.channel, compared))
    channels.emplace_back(plane, output.point, options);

  const reference::Real written = reference::load(type, output.pixel + output.channel * size_of(type));
  Expected first{};
  for (const Slopes& slopes : steepest_of(channels)) {
    Estimate result = std::array{slopes.x, slopes.y, slopes.magnitude(), slopes.angle()}[kind];
    first = Expected::around(result, type, options.rounding);
    if (first.accepts(written)) break;
    if (kind != angle || !(std::abs(slopes.y.value) <= slopes.y.error) || slopes.y.error == 0) continue;
    result.value -= std::copysign(2 * std::numbers::pi_v<reference::Real>, result.value);
    if (Expected::around(result, type, options.rounding).accepts(written)) return Expected::exactly(written);
  }
  return first;
}

using Gradients = PropertyTest;

TEST_P(Gradients, MatchesTheReference) {
  holds_for([] {
    const auto kernel = static_cast<Derivative>(between(0, 3));
    const std::int64_t side = kernel == Derivative::sobel5 ? 5 : 3;
    Scene scene = draw_scene({side, side}, affordable(50));
    scene.anchor = {};
    auto options = scene.options<GradientOptions>();
    options.kernel = kernel;
    options.norm = one_of({Norm::l2, Norm::l1});
    if (chance(30)) options.spacing = one_of<Spacing>({{1, 1}, {30, -30}, {-0.125, 0.125}, {0.7, 2.5}});
    options.steepest_channel = scene.src.channels < 10 && chance(30);
    scene.window = {12, 12 * (options.steepest_channel ? scene.src.channels : 1)};  // What the reference spends.
    if (options.steepest_channel) scene.dst.channels = 1, scene.skip_alpha = false;
    scene.dst.type = draw_output_type(one_of({Type::f32, Type::i16, scene.src.type}));

    // One output is checked. The others may be asked for too.
    const auto kind = static_cast<Kind>(between(0, 3));
    const bool all = chance(25);
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      std::list<Canvas> spares;
      GradientOutputs outputs;
      const std::array places{&outputs.x, &outputs.y, &outputs.magnitude, &outputs.angle};
      for (int i = 0; i < 4 && all; ++i)
        *places[i] = spares.emplace_back(dst.device, Shape{Type::f32, dst.size, dst.channels, dst.batch}).view();
      *places[kind] = dst;
      gradient(src, outputs, options, execution);
    };
    return Case{
        scene,
        text("gradient ", std::array{"x", "y", "magnitude", "angle"}[kind], all ? " of all four " : " ", name(kernel),
             ' ', name(options.norm), options.spacing ? text(" spacing ", options.spacing->x) : "",
             options.steepest_channel ? " steepest" : ""),
        run, [=](const Plane&) -> Oracle {
          return [=](const Output& output) { return expected(output, options, kind, scene.dst.type); };
        }};
  });
}

TAMIS_INSTANTIATE(Gradients, testing::ValuesIn(back_ends(Family::gradient)));

using GradientExamples = BackEndTest;

TEST_P(GradientExamples, TheSteepestChannelWinsByLessThanADoubleShows) {
  // Both channels have the same vast y, and only the second has an x.
  constexpr std::uint32_t top = 4'000'000'000;
  const std::uint32_t samples[3][6] = {{}, {0, 0, 0, 0, 0, 1}, {top, top, top, top, top, top}};
  const Image src = Image::from(host_view(&samples[0][0], {3, 3}, 0, 2), device());
  const Canvas x(device(), Shape{Type::i32, {1, 1}});
  gradient(src, {.x = x.view()}, {.steepest_channel = true, .region = Rect{1, 1, 1, 1}});
  EXPECT_EQ(x.samples(), Values{2});
}

TEST_P(GradientExamples, ASpacingGivesTheSlopeOfAPlane) {
  Plane ramp{Type::f32, {9, 9}};
  for (int y = 0; y < 9; ++y) {
    for (int x = 0; x < 9; ++x) ramp(x, y) = 6 * x + 16 * y;
  }
  const Canvas src(device(), ramp);
  const Canvas all(device(), Shape{Type::f32, {4, 1}});
  const auto at = [&](std::int64_t i) { return all.view().crop({i, 0, 1, 1}); };
  for (int kernel = 0; kernel < 4; ++kernel) {
    gradient(src, {at(0), at(1), at(2), at(3)},
             {.kernel = static_cast<Derivative>(kernel), .spacing = Spacing{2, -4}, .region = Rect{4, 4, 1, 1}});
    const Values wanted{3, -4, 5, std::atan2(-4, 3)};
    for (int i = 0; i < 4; ++i) EXPECT_NEAR(all.samples()[i], wanted[i], 1e-6) << kernel;
  }
}

TEST_P(GradientExamples, HugeAndTinyMagnitudesKeepTheirSize) {
  for (const auto& [type, size] :
       {std::pair{Type::f32, 0x1p120}, {Type::f32, 0x1p-120}, {Type::f64, 0x1p1000}, {Type::f64, 0x1p-1000}}) {
    Plane step{type, {2, 8}};
    for (std::int64_t y = 0; y < 8; ++y) step(1, y) = size;
    const Canvas dst(device(), Shape{type, step.size});
    gradient(Canvas(device(), step), {.magnitude = dst});
    EXPECT_EQ(dst.samples(), Values(16, 4 * size));
  }
}

TAMIS_INSTANTIATE(GradientExamples, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
