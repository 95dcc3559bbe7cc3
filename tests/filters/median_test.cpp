#include "tamis/median.hpp"

#include <algorithm>

#include "support/property.hpp"

namespace tamis::test {
namespace {

using Median = PropertyTest;

TEST_P(Median, MatchesTheReference) {
  holds_for([] {
    const Size window = draw_window();
    const Scene scene = draw_scene(window, affordable(window.area()));
    const std::optional<Operand> cells = draw_cells(window, device(), 80);
    const auto mask = std::make_shared<reference::Cells>();
    if (cells) mask->cells = cells->plane().values;
    const std::int64_t count = window.area() - std::ranges::count(mask->cells, 0.0);

    std::optional<std::int64_t> index;
    std::optional<double> percent;
    if (chance(15)) {
      // Beyond the last cell of a mask in host memory is refused, and a second opinion has its mask there.
      index = one_of<std::int64_t>({0, count - 1, between(0, count - 1), between(0, count - 1)});
    } else if (chance(10)) {
      percent = one_of<double>({0, 12.5, 25, 50, 75, 100});
      index = static_cast<std::int64_t>(count * *percent / 100);
    }

    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      auto options = scene.options<RankOptions>();
      options.window = cells ? Mask(cells->beside(src)) : Mask(window);
      if (percent) return percentile(src, dst, *percent, options, execution);
      index ? rank(src, dst, *index, options, execution) : median(src, dst, options, execution);
    };
    const auto oracle = [=](const reference::Plane& src) -> Oracle {
      return [=, &src](const Output& output) {
        return reference::order_statistic(src, output.point, scene.placed_window(), *mask, index, scene.rounding);
      };
    };
    const std::string function = percent ? text("percentile ", *percent) : (index ? text("rank ", *index) : "median");
    return Case{scene, function + text_if("cells", cells), run, oracle};
  });
}

TAMIS_INSTANTIATE(Median, testing::ValuesIn(back_ends(Family::median)));

}  // namespace
}  // namespace tamis::test
