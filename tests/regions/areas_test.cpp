// The functions of tamis/regions.hpp.
#include "regions/stage.hpp"

namespace tamis::test {
namespace {

RegionOptions draw_options(const Stage& stage) {
  RegionOptions options{.connectivity = stage.grid.connectivity, .by_value = chance(35)};
  if (chance(30)) options.range = one_of<Range>({{0, 0}, {0.5, 2}, {-HUGE_VAL, 1}, {-1.5, 1e30}, {3, 2}});
  return options;
}

Prop& draw_src(Stage& stage) { return stage.input(any_type(), one_of({Look::mask, Look::labels})); }

Numbers labels_of(const Stage& stage, const Numbers& src, const RegionOptions& options) {
  return reference::label(stage.grid, reference::members(src, options.range), options.by_value ? &src : nullptr);
}

Numbers replaced(Numbers values, const Numbers& chosen, Real colour) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = chosen[i] != 0 ? colour : values[i];
  return values;
}

/// Runs `number(labels, count)`, with a type for the labels that may be too small.
void check_numbering(Stage& stage, Device device, const std::function<void(const Prop&, View)>& number,
                     const std::function<Numbers(std::int64_t)>& plain) {
  std::vector<Numbers> wanted;
  Numbers counts;
  for (std::int64_t i = 0; i < stage.batch; ++i) counts.push_back(std::ranges::max(wanted.emplace_back(plain(i))));
  const Prop& labels = stage.output(chance(50) ? Type::i32 : any_integer_type());
  const Prop& count = stage.table(one_of({Type::i32, Type::i64}), {1, 1});
  if (!device.is_cuda() && std::ranges::max(counts) > reference::highest(labels.type())) {
    EXPECT_TRUE(is_refused([&] { number(labels, count); }, ErrorCode::bad_type, "use a wider type"));
    return;
  }
  number(labels, count);
  labels.expect([&](std::int64_t i) { return wanted[i]; });
  count.expect([&](std::int64_t i) { return Numbers{counts[i]}; });
}

using Areas = RegionTest;

TEST_P(Areas, Label) {
  on_random_stages([](Stage& stage) {
    const Prop& src = draw_src(stage);
    const RegionOptions options = draw_options(stage);
    check_numbering(
        stage, device(), [&](const Prop& labels, View count) { TAMIS_ON(stage, label, src, {labels, count}, options); },
        [&](std::int64_t i) { return labels_of(stage, src.values(i), options); });
  });
}

TEST_P(Areas, FirstPixels) {
  on_random_stages([](Stage& stage) {
    const Prop& src = draw_src(stage);
    const Prop& dst = stage.output(chance(50) ? Type::u32 : any_integer_type());
    const RegionOptions options = draw_options(stage);
    const auto run = [&] { TAMIS_ON(stage, first_pixels, src, dst, options); };
    if (stage.grid.size.count() > reference::highest(dst.type())) {
      EXPECT_TRUE(is_refused(run, ErrorCode::bad_type, "use a wider type"));
      return;
    }
    run();
    dst.expect([&](std::int64_t item) {
      Numbers labels = labels_of(stage, src.values(item), options);
      Numbers firsts{reference::lowest(dst.type()) < 0 ? -1 : reference::highest(dst.type())};
      for (std::size_t i = 0; i < labels.size(); ++i) {
        const auto label = static_cast<std::size_t>(labels[i]);
        if (label == firsts.size()) firsts.push_back(i);
        labels[i] = firsts[label];
      }
      return labels;
    });
  });
}

TEST_P(Areas, Relabel) {
  on_random_stages([](Stage& stage) {
    const Prop& src = stage.input(any_integer_type(), one_of({Look::labels, Look::terrain}));
    check_numbering(
        stage, device(), [&](const Prop& labels, View count) { TAMIS_ON(stage, relabel, src, {labels, count}); },
        [&](std::int64_t i) { return reference::relabel(src.values(i)); });
  });
}

TEST_P(Areas, RemoveSmallAndClearBorder) {
  on_random_stages([](Stage& stage) {
    const Prop& src = draw_src(stage);
    const Prop& dst = chance(25) ? src : stage.output(src.type());
    const RegionOptions options = draw_options(stage);
    const auto min_area = chance(50) ? std::optional(one_of({0, 1, 2, 5, 70, 1000})) : std::nullopt;
    min_area ? TAMIS_ON(stage, remove_small, src, dst, *min_area, options)
             : TAMIS_ON(stage, clear_border, src, dst, options);
    dst.expect([&](std::int64_t i) {
      const Numbers labels = labels_of(stage, src.values(i), options);
      return replaced(
          src.values(i),
          min_area ? choose(stage.grid, labels, *min_area - 1, {}) : choose(stage.grid, labels, INT64_MAX, true), 0);
    });
  });
}

TEST_P(Areas, FillHoles) {
  on_random_stages([](Stage& stage) {
    const Prop& src = draw_src(stage);
    const Prop& dst = stage.output(any_type());
    FillHolesOptions options{stage.grid.connectivity, draw_options(stage).range};
    if (chance(30)) options.max_area = one_of({0, 1, 4, 100});
    TAMIS_ON(stage, fill_holes, src, dst, options);
    dst.expect([&](std::int64_t i) {
      const Numbers solid = reference::members(src.values(i), options.range);
      const Numbers gaps = labels_of(stage, solid, {.range = Range{0, 0}});
      return replaced(solid, choose(stage.grid, gaps, options.max_area.value_or(INT64_MAX), false), 1);
    });
  });
}

TEST_P(Areas, FloodAndFloodFill) {
  on_random_stages([](Stage& stage) {
    const int channels = one_of({1, 1, 3, 5});
    const Prop& src = stage.input(any_type(), one_of({Look::mask, Look::labels, Look::terrain}), channels);
    const std::int64_t seed = between(0, stage.grid.size.count() - 1);
    const auto [x, y, z] = stage.grid.point(seed);
    FloodOptions options{stage.grid.connectivity, 0, draw_options(stage).range};
    if (!options.range) options.tolerance = one_of({0.0, 1.5, 40.0, HUGE_VAL});
    if (channels <= 4 && chance(40)) {
      options = {.connectivity = options.connectivity, .relative = chance(50)};
      for (int channel = 0; channel < channels; ++channel)
        options.channel_ranges.push_back(one_of<Range>({{0, 0}, {-1.5, 0}, {-1, 40}, {0, HUGE_VAL}, {-HUGE_VAL, 2}}));
    }
    const auto area = [&](std::int64_t item) {
      Numbers inside(stage.grid.size.count(), 1);
      for (int channel = 0; channel < channels; ++channel) {
        const Numbers& values = src.values(item * channels + channel);
        const bool has_own = !options.channel_ranges.empty();
        const Range range = has_own ? options.channel_ranges[channel]
                                    : options.range.value_or(Range{-options.tolerance, options.tolerance});
        const bool relative = has_own ? options.relative : !options.range;
        const Numbers in_range = reference::members(values, range);
        for (std::size_t i = 0; i < values.size(); ++i) {
          const Real difference = values[i] - values[seed];
          const bool near = values[i] == values[seed] || (difference >= range.low && difference <= range.high) ||
                            (std::isnan(values[i]) && std::isnan(values[seed]));
          if (relative ? !near : in_range[i] == 0) inside[i] = 0;
        }
      }
      const Numbers labels = reference::label(stage.grid, inside);
      const double label = labels[seed];
      return reference::members(labels, Range{std::max(label, 1.0), label});
    };

    const Prop& mask = stage.output(any_type());
    stage.is_flat() ? flood(src, mask, {x, y}, options) : volume::flood(src, mask, {x, y, z}, options);
    mask.expect(area);
    const Prop& dst = chance(25) ? src : stage.output(src.type(), channels);
    const std::vector<double> colour = channels == 3 ? std::vector{1.0, 0.0, 1.0} : std::vector{1.0};
    stage.is_flat() ? flood_fill(src, dst, {x, y}, colour, options)
                    : volume::flood_fill(src, dst, {x, y, z}, colour, options);
    dst.expect([&](std::int64_t i) {
      return replaced(src.values(i), area(i / channels), colour[i % channels % colour.size()]);
    });
  });
}

TAMIS_INSTANTIATE(Areas, testing::ValuesIn(region_back_ends()));

}  // namespace
}  // namespace tamis::test
