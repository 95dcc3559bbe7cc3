// The functions of tamis/watershed.hpp.
#include "regions/stage.hpp"

namespace tamis::test {
namespace {

Numbers turned(Numbers values, bool upside_down) {
  for (Real& value : values) value = upside_down ? -value : value;
  return values;
}

/// An image, and perhaps a mask.
struct Land {
  explicit Land(Stage& stage)
      : src(stage.input(any_type(), weighted<Look>({{4, Look::terrain}, {1, Look::mask}}))),
        mask(chance(40) ? &stage.input(any_type(), Look::mask) : nullptr) {}

  template <class Options>
  [[nodiscard]] Options with_mask(Options options) const {
    if (mask != nullptr) options.mask.emplace(mask->operator typename decltype(options.mask)::value_type());
    return options;
  }

  [[nodiscard]] Numbers heights(std::int64_t item) const {
    Numbers values = src.values(item);
    for (std::size_t i = 0; mask != nullptr && i < values.size(); ++i) {
      if (mask->values(item)[i] == 0) values[i] = NAN;
    }
    return values;
  }

  const Prop& src;
  const Prop* mask;
};

using Floods = RegionTest;

TEST_P(Floods, Reconstruct) {
  on_random_stages([](Stage& stage) {
    const Prop& mask = stage.input(chance(20) ? Type::boolean : any_type(), one_of({Look::terrain, Look::mask}));
    const Prop& marker = stage.input(mask.type(), one_of({Look::terrain, Look::specks, Look::mask}));
    const Prop& dst = chance(20) ? marker : stage.output(mask.type());
    const bool dilates = chance(60);
    TAMIS_ON(stage, reconstruct, marker, mask, dst, {stage.grid.connectivity, !dilates});
    dst.expect([&](std::int64_t i) {
      return turned(
          reconstruct_by_erosion(stage.grid, turned(marker.values(i), dilates), turned(mask.values(i), dilates)),
          dilates);
    });
  });
}

TEST_P(Floods, LocalMaxima) {
  on_random_stages([](Stage& stage) {
    const Land land(stage);
    const Prop& dst = stage.output(any_type());
    const int connectivity = stage.grid.connectivity;
    const double prominence = one_of({0.0, 0.0, 0.5, 2.0, 20.0, 3e4, 1e25});
    const double distance = one_of({0.0, 0.0, 2.0, 5.0, 70.0});
    const auto spacing = one_of<volume::Spacing>({{}, {0.5, 2, 3}});
    stage.is_flat()
        ? local_maxima(land.src, dst,
                       land.with_mask(LocalMaximaOptions{connectivity, prominence, distance, {spacing.x, spacing.y}}))
        : volume::local_maxima(land.src, dst,
                               land.with_mask(volume::LocalMaximaOptions{connectivity, prominence, distance, spacing}));
    dst.expect(
        [&](std::int64_t i) { return local_maxima(stage.grid, land.heights(i), prominence, distance, spacing); });
  });
}

TEST_P(Floods, Watershed) {
  on_random_stages([](Stage& stage) {
    const Land land(stage);
    const Prop& markers = stage.input(any_integer_type(), Look::specks);
    const bool unnumbered = markers.type() == Type::boolean;
    const Prop& dst = stage.output(unnumbered ? Type::u32 : markers.type());
    const int connectivity = stage.grid.connectivity;
    const bool invert = chance(40);
    stage.is_flat()
        ? watershed(land.src, markers, dst, land.with_mask(WatershedOptions{connectivity, invert}))
        : volume::watershed(land.src, markers, dst, land.with_mask(volume::WatershedOptions{connectivity, invert}));
    dst.expect([&](std::int64_t i) {
      return watershed(stage.grid, turned(land.heights(i), invert),
                       unnumbered ? label(stage.grid, markers.values(i)) : markers.values(i));
    });
  });
}

TAMIS_INSTANTIATE(Floods, testing::ValuesIn(region_back_ends()));

}  // namespace
}  // namespace tamis::test
