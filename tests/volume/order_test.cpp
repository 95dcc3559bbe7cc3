// Morphology and ranks of volumes.
#include <algorithm>

#include "support/weights.hpp"
#include "volume/scene.hpp"

namespace tamis::test {
namespace {

using reference::Plane;

volume::Mask mask_beside(volume::ConstView src, const Stacking& window, const std::optional<Operand>& cells) {
  return cells ? volume::Mask(window.of(cells->beside(src.front))) : volume::Mask(window.size);
}

struct Operation {
  const char* name;
  decltype(&volume::minimum) function;
  reference::Morphology definition;
};

using VolumeMorphology = PropertyTest;

TEST_P(VolumeMorphology, MatchesTheReference) {
  holds_for([] {
    using M = reference::Morphology;
    const auto operation = one_of<Operation>({{"minimum", volume::minimum, M::minimum},
                                              {"maximum", volume::maximum, M::maximum},
                                              {"erode", volume::erode, M::erode},
                                              {"dilate", volume::dilate, M::dilate},
                                              {"open", volume::open, M::open},
                                              {"close", volume::close, M::close},
                                              {"top_hat", volume::top_hat, M::top_hat},
                                              {"black_hat", volume::black_hat, M::black_hat},
                                              {"gradient", volume::morphological_gradient, M::gradient}});
    const volume::Size window = draw_volume_window();
    VolumeScene scene = draw_volume_scene(window, 1e6 / (window.count() + 20));
    if (chance(30)) {
      for (Border* border : {&scene.border.x, &scene.border.y, &scene.border.z}) {
        if (*border == Border::constant || chance(60)) *border = Border::ignore;
      }
    }
    const Size tall = scene.window.tall();
    const std::optional<Operand> cells = draw_cells(tall, device(), 50);
    const auto heights =
        chance(15) ? std::optional(Operand(draw_heights(tall, scene.images.src.type), device())) : std::nullopt;
    const bool reflect = chance(80);

    const auto run = [=](volume::ConstView src, volume::View dst, const Execution& execution) {
      auto options = scene.options<volume::MorphologyOptions>();
      options.window = mask_beside(src, scene.window, cells);
      if (heights) options.window = options.window.with_heights(scene.window.of(heights->beside(src.front)));
      options.reflect_dilation = reflect;
      operation.function(src, dst, options, execution);
    };
    const auto mask = std::make_shared<reference::Cells>();
    if (cells) mask->cells = cells->plane().values;
    if (heights) mask->heights = heights->plane().values;
    const auto oracle = [=](const Plane& src) -> Oracle {
      return [=, at = reference::MorphologyOf(src, operation.definition, scene.placed_window(reflect), *mask)](
                 const Output& output) { return at(scene.pixel(output)); };
    };
    return scene.as_case(
        text(operation.name, text_if("cells", cells), text_if("heights", heights), reflect ? "" : " unreflected"), run,
        oracle);
  });
}

TEST_P(VolumeMorphology, ABallGrowsFromAVoxel) {
  constexpr std::int64_t radius = 9;
  const Stacking stacking{{40, 23, 21}};
  Plane voxel{Type::u16, stacking.tall()};
  const Canvas src(device(), voxel);
  const Canvas dst(device(), Shape{voxel.type, voxel.size});
  const Canvas one(device(), Plane{voxel.type, {1, 1}, {7}});
  copy(one, stacking.of(src.view()).slice(10).crop({25, 11, 1, 1}));
  volume::dilate(stacking.of(src.view()), stacking.of(dst.view()), {.window = volume::Mask::ball(radius)});
  const Image result = dst.read(dst);
  std::int64_t wrong = 0;
  for (std::int64_t z = 0; z < 21; ++z) {
    for (std::int64_t i = 0; i < std::int64_t{40} * 23; ++i) {
      const std::int64_t x = i % 40;
      const std::int64_t y = i / 40;
      const bool inside = (x - 25) * (x - 25) + (y - 11) * (y - 11) + (z - 10) * (z - 10) <= radius * radius;
      wrong += stacking.of(result.view()).slice(z).row<std::uint16_t>(y)[x] == (inside ? 7 : 0) ? 0 : 1;
    }
  }
  EXPECT_EQ(wrong, 0);
}

TAMIS_INSTANTIATE(VolumeMorphology,
                  testing::ValuesIn(with_layers(volume_back_ends(Family::morphology, {"folded", "grey", "ring"}))));

using VolumeMedian = PropertyTest;

TEST_P(VolumeMedian, MatchesTheReference) {
  holds_for([] {
    const volume::Size window = draw_volume_window();
    const VolumeScene scene = draw_volume_scene(window, affordable(4.0 * window.count()));
    const std::optional<Operand> cells = draw_cells(scene.window.tall(), device(), 60);
    const auto mask = std::make_shared<reference::Cells>();
    if (cells) mask->cells = cells->plane().values;
    const std::int64_t count = window.count() - std::ranges::count(mask->cells, 0.0);
    const auto percent = chance(15) ? std::optional(one_of<double>({0, 12.5, 50, 100})) : std::nullopt;
    auto index = chance(15) ? std::optional(between(0, count - 1)) : std::nullopt;
    if (percent) index = static_cast<std::int64_t>(count * *percent / 100);

    const auto run = [=](volume::ConstView src, volume::View dst, const Execution& execution) {
      auto options = scene.options<volume::RankOptions>();
      options.window = mask_beside(src, scene.window, cells);
      if (percent) return volume::percentile(src, dst, *percent, options, execution);
      index ? volume::rank(src, dst, *index, options, execution) : volume::median(src, dst, options, execution);
    };
    const auto oracle = [=](const Plane& src) -> Oracle {
      return [=, &src, placed = scene.placed_window()](const Output& output) {
        return reference::order_statistic(src, scene.pixel(output), placed, *mask, index, scene.images.rounding);
      };
    };
    return scene.as_case(text("median", text_if("percent", percent), text_if("rank", index), text_if("cells", cells)),
                         run, oracle);
  });
}

TAMIS_INSTANTIATE(VolumeMedian, testing::ValuesIn(volume_back_ends(Family::median, {"folded", "network", "bit_sliced",
                                                                                    "cube", "sort", "bisection"})));

}  // namespace
}  // namespace tamis::test
