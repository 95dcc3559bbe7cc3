// The functions of tamis/measure.hpp and tamis/threshold.hpp.
#include "regions/stage.hpp"

namespace tamis::test {
namespace {

using reference::Measures;
using Statistics = RegionTest;

/// Often none; otherwise NaN, or a value that the image has.
std::optional<Real> draw_missing(const Prop& image) {
  if (chance(50) || image.picture.empty() || image.values(0).empty()) return {};
  return chance(25) ? NAN : image.values(0)[between(0, std::ssize(image.values(0)) - 1)];
}

/// With NaN for the missing samples, which no histogram counts and no threshold chooses.
Plane present_in(const Prop& image, std::int64_t plane, std::optional<Real> missing) {
  Plane present = image.picture[plane];
  std::ranges::replace(present.values, missing.value_or(NAN), NAN);
  return present;
}

TEST_P(Statistics, Measure) {
  on_random_stages([](Stage& stage) {
    const int channels = one_of({1, 1, 2});
    const int axes = stage.grid.axes;
    const Prop& labels = stage.input(any_integer_type(), one_of({Look::labels, Look::mask, Look::specks}));
    const Prop& image = stage.input(any_type(), Look::terrain, channels);
    const std::int64_t lines = one_of({1, 3, 6});
    const auto spacing = one_of<std::array<double, 3>>({{1, 1, 1}, {0.5, 3, axes == 3 ? 0.7 : 1}});
    const std::vector<double> percents{0, 50, 33.3, 100};
    const std::optional<Real> missing = draw_missing(image);
    std::vector<Measures> plain;
    plain.reserve(stage.batch * channels * lines);
    for (std::int64_t i = 0; i < stage.batch * channels * lines; ++i)
      plain.emplace_back(stage.grid, labels.values(i / lines / channels), i % lines + 1, image.values(i / lines),
                         missing);

    MeasureOutputs outputs;
    std::vector<std::function<void()>> checks;
    // `value(measures, k)` is channel k of a line. Errors are relative to it, or to `floor` if that is more.
    const auto column = [&](const char* name, std::optional<View>& output, int rows, int parts,
                            const std::function<Real(const Measures&, int)>& value, Real floor = 0,
                            Type type = Type::f64) {
      if (!checks.empty() && chance(30)) return;
      const Prop& prop = stage.table(type, {lines, rows}, parts);
      output = prop.view.front;
      checks.emplace_back([=, &prop, &plain] {
        SCOPED_TRACE(name);
        const auto wanted = [&](std::int64_t plane) {
          Numbers values;
          for (std::int64_t i = 0; i < rows * lines; ++i)
            values.push_back(value(plain[plane / parts * channels * lines + i], plane % parts));
          return values;
        };
        prop.expect(wanted, is_float(type) ? 1e-13 : 0, floor);
      });
    };
    const Real unit = is_float(image.type()) ? 60 : 1e-3;
    using M = const Measures&;
    column("area", outputs.area, 1, 1, [&](M m, int) { return m.area * spacing[0] * spacing[1] * spacing[2]; });
    column("box", outputs.box, 1, 2 * axes, [&](M m, int k) { return k < axes ? m.start[k] : m.extent[k - axes]; });
    column("centroid", outputs.centroid, 1, axes, [&](M m, int k) { return m.centroid[k] * spacing[k]; });
    column("count", outputs.count, channels, 1, [](M m, int) { return m.samples.size(); }, 0, Type::i64);
    column(
        "mean", outputs.mean, channels, 1, [](M m, int) { return m.mean; },
        size_of(image.type()) == 8 && !is_float(image.type()) ? 1e15 : unit);
    column("variance", outputs.variance, channels, 1, [](M m, int) { return m.variance; }, unit * unit);
    column("minimum", outputs.minimum, channels, 1, [](M m, int) { return m.minimum; }, 0, image.type());
    column("maximum", outputs.maximum, channels, 1, [](M m, int) { return m.maximum; }, 0, image.type());
    column("minimum_at", outputs.minimum_at, channels, axes, [](M m, int k) { return m.minimum_at[k]; }, 0, Type::i16);
    column("maximum_at", outputs.maximum_at, channels, axes, [](M m, int k) { return m.maximum_at[k]; });
    column(
        "percentiles", outputs.percentiles, channels, 4, [&](M m, int k) { return m.percentile(percents[k]); },
        size_of(image.type()) == 8 && !is_float(image.type()) ? 1e17 : unit * 1e3);
    // The reference's own sums round for the rest, and these may cancel.
    if (size_of(image.type()) < 8 && image.type() != Type::f32 && image.type() != Type::bf16) {
      column(
          "sum", outputs.sum, channels, 1, [](M m, int) { return m.sum; }, 0,
          is_float(image.type()) ? Type::f64 : Type::i64);
      column(
          "weighted_centroid", outputs.weighted_centroid, channels, axes,
          [&](M m, int k) { return m.weighted_centroid[k] * spacing[k]; }, 1);
    }

    const auto [x, y, z] = spacing;
    stage.is_flat() ? measure(labels, outputs, {image.view.front, {x, y}, percents, missing})
                    : volume::measure(labels, outputs, {image.view, {x, y, z}, percents, missing});
    for (const auto& check : checks) check();
  });
}

TEST_P(Statistics, Histogram) {
  on_random_stages([](Stage& stage) {
    const int channels = one_of({1, 1, 3});
    const Prop& src = stage.input(any_type(), Look::terrain, channels);
    const std::int64_t bins = one_of({1, 7, 100, 256, 9000});
    const Prop& counts = stage.table(one_of({Type::i32, Type::i64}), {bins, 1}, channels);
    const Prop& limits = stage.table(is_float(src.type()) ? Type::f64 : src.type(), {2, 1}, channels);
    HistogramOptions options{.missing = draw_missing(src)};
    const auto values = [&](std::int64_t i) { return present_in(src, i, options.missing).values; };
    if (chance(50)) options.range = one_of<Range>({{0, 100}, {-2.5, 0.1}, {1, 1}, {-1e5, 1e19}});
    const bool with_limits = chance(50);
    TAMIS_ON(stage, histogram, src, {counts.view.front, with_limits ? std::optional(limits.view.front) : std::nullopt},
             options);
    counts.expect([&](std::int64_t i) {
      const auto [low, high] = reference::limits(values(i));
      return reference::histogram(values(i), options.range.value_or(Range{double(low), double(high)}), bins);
    });
    if (with_limits)
      limits.expect([&](std::int64_t i) {
        return std::apply([](auto... ends) { return Numbers{ends...}; }, reference::limits(values(i)));
      });

    const Numbers all = counts.canvas.samples();
    const Prop& bin = stage.table(Type::i32, {1, 1}, channels);
    otsu_bin(counts, bin);
    bin.expect([&](std::int64_t i) {
      Numbers own;
      for (std::int64_t k = 0; k < bins; ++k) own.push_back(all[(i / channels * bins + k) * channels + i % channels]);
      return Numbers{Real(reference::otsu_bin(own))};
    });
  });
}

TEST_P(Statistics, OtsuAndThreshold) {
  on_random_stages([](Stage& stage) {
    const int channels = stage.grid.size.count() < 2000 && chance(15) ? 70 : one_of({1, 1, 3});
    const Prop& src = stage.input(any_type(), Look::terrain, channels);
    const Type exact = describe(otsu, {.type = src.type()}, OtsuOptions{}).type;
    const Prop& level = stage.table(chance(60) ? exact : any_type(), {1, 1}, channels);
    const std::optional<Real> missing = draw_missing(src);
    TAMIS_ON(stage, otsu, src, level, {missing});
    level.expect([&](std::int64_t i) { return Numbers{reference::otsu(present_in(src, i, missing))}; });

    ThresholdOptions options{.below = chance(30), .missing = missing};
    if (chance(70))
      options.level = chance(50) ? ImageOrNumber(level.view.front)
                                 : one_of({-HUGE_VAL, -0.5, 0.0, 50.0, 0x1p53 - 1, 0x1p63, HUGE_VAL});
    const Prop& dst = stage.output(chance(50) ? Type::boolean : any_type(), channels);
    TAMIS_ON(stage, threshold, src, dst, options);
    dst.expect([&](std::int64_t i) {
      const Plane present = present_in(src, i, missing);
      Real cut = reference::to_sample(options.level ? level.type() : exact, reference::otsu(present));
      if (options.level && !options.level->image) cut = options.level->number;
      Numbers chosen;
      for (const Real value : present.values) chosen.push_back(options.below ? value <= cut : value > cut);
      return chosen;
    });
  });
}

TEST_P(Statistics, OtsuOfMorePlanesThanItTakesAtOnce) {
  with_seed(0, [] {
    Stage stage(device());
    stage.grid.axes = 2;
    stage.grid.size = {3, 2, 1};
    stage.batch = 6000;
    const Prop& src = stage.input(Type::u8, Look::terrain, 3);
    const Prop& level = stage.table(Type::u8, {1, 1}, 3);
    otsu(src, level);
    level.expect([&](std::int64_t i) { return Numbers{reference::otsu(src.picture[i])}; });
  });
}

// On either side of the sizes at which a back end counts a plane in another way.
TEST_P(Statistics, OtsuOfPlanesOfManySizes) {
  with_seed(0, [] {
    for (const std::int64_t width : {1, 63, 64, 128, 129, 4096, 4097, 16'384, 32'769, 65'536, 65'537}) {
      for (const Type type : {Type::u8, Type::i16, Type::u64, Type::f32}) {
        Stage stage(device());
        stage.grid.axes = 2;
        stage.grid.size = {width, 1, 1};
        stage.batch = width < 5000 ? 5 : 2;
        const Prop& src = stage.input(type, Look::terrain);
        const Prop& level = stage.table(describe(otsu, {.type = type}, OtsuOptions{}).type, {1, 1});
        otsu(src, level);
        level.expect([&](std::int64_t i) { return Numbers{reference::otsu(src.picture[i])}; });
      }
    }
  });
}

TAMIS_INSTANTIATE(Statistics, testing::ValuesIn(automatic_everywhere()));

}  // namespace
}  // namespace tamis::test
