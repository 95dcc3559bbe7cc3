// Regions whose answers are written out, and refusals.
#include <cfloat>
#include <numeric>

#include "regions/stage.hpp"
#include "support/every_filter.hpp"

namespace tamis::test {
namespace {

using enum ErrorCode;
using enum Type;

class RegionExamples : public BackEndTest {
 protected:
  static Canvas row(Type type, const Values& values) {
    return {device(), Plane{type, {std::ssize(values), 1}, values}};
  }
  static Canvas blank(Type type, Size size, int channels = 1) { return {device(), Shape{type, size, channels}}; }

  /// A mask, without the reference's 16 bytes a sample.
  static Image drawn(Size size, const std::function<bool(std::int64_t, std::int64_t)>& is_set) {
    Image image(u8, size);
    for (std::int64_t y = 0; y < size.height; ++y) {
      for (std::int64_t x = 0; x < size.width; ++x) image.view().row<std::uint8_t>(y)[x] = is_set(x, y) ? 1 : 0;
    }
    return Image::from(image, device());
  }
};

/// NaN, which equals nothing, becomes -99.
Values visible(const Canvas& canvas) {
  Values values = canvas.samples();
  std::ranges::replace_if(values, [](Real value) { return std::isnan(value); }, -99);
  return values;
}

TEST_P(RegionExamples, RelabelsEachImageOfALargeBatch) {
  const Size size{100, 3};
  const std::int64_t batch = 15'000;
  const auto count_in = [](std::int64_t item) { return 1 + item % 99; };
  for (const Type type : {i32, i64}) {
    Image src(type, size, 1, Host{}, batch);
    Image wide(i64, size, 1, Host{}, batch);
    for (std::int64_t item = 0; item < batch; ++item) {
      for (std::int64_t i = 0; i < size.area(); ++i)
        wide.view().row<std::int64_t>(i / 100, item)[i % 100] = i % (count_in(item) + 1) * (item + 1);
    }
    scale(wide, src);
    Image labels(u8, size, 1, device(), batch);
    Image counts(i64, {1, 1}, 1, device(), batch);
    relabel(Image::from(src, device()), {labels, counts.view()});
    labels = Image::from(labels, Host{});
    counts = Image::from(counts, Host{});
    for (std::int64_t item = 0; item < batch; ++item) {
      ASSERT_EQ(*counts.view().row<std::int64_t>(0, item), count_in(item));
      for (std::int64_t i = 0; i < size.area(); ++i)
        ASSERT_EQ(labels.view().row<std::uint8_t>(i / 100, item)[i % 100], i % (count_in(item) + 1)) << item;
    }
  }
}

TEST_P(RegionExamples, TooManyLabels) {
  const Canvas count = blank(i64, {1, 1});
  Image labels(u16, {512, 512}, 1, device());
  for (const int missing : {0, 1}) {
    const Image dots = drawn({512, 512}, [&](auto x, auto y) { return x % 2 == 0 && y % 2 == 0 && x + y >= missing; });
    const auto call = [&] { label(dots, {labels, count}); };
    if (missing == 0 && !device().is_cuda()) {
      EXPECT_TRUE(is_refused(call, bad_type, "65536 labels, but u16 holds only 65535"));
      continue;
    }
    call();
    EXPECT_EQ(count.samples(), Values{Real(65'536 - missing)});
  }
}

TEST_P(RegionExamples, ARefusedRelabellingWritesNoCount) {
  if (device().is_cuda()) GTEST_SKIP() << "a GPU saturates the labels";
  Image values(i32, {256, 1});
  std::iota(values.view().row<std::int32_t>(0), values.view().row<std::int32_t>(0) + 256, 1);
  Image labels(u8, {256, 1});
  const Canvas count = blank(i64, {1, 1});
  const Values before = count.samples();
  EXPECT_TRUE(is_refused([&] { relabel(values, {labels, count}); }, bad_type, "256 labels, but u8 holds only 255"));
  EXPECT_EQ(count.samples(), before);
}

TEST_P(RegionExamples, ASnakeIsOneAreaAndOneBasin) {
  constexpr Size size{1025, 1025};
  const Image snake = drawn(size, [](auto x, auto y) { return y % 2 == 0 || x == (y % 4 == 1 ? 1024 : 0); });
  Image labels(u8, size, 1, device());
  const Canvas areas = blank(i32, {2, 1});
  label(snake, {labels});
  measure(labels, {.area = areas});
  EXPECT_EQ(areas.samples(), (Values{526'337, 0}));

  watershed(snake, drawn(size, [](auto x, auto y) { return x + y == 0; }), labels, {.mask = snake});
  measure(labels, {.area = areas});
  EXPECT_EQ(areas.samples(), (Values{526'337, 0}));
}

TEST_P(RegionExamples, AnAreaBeyondAFloat) {
  const Canvas area = blank(i64, {1, 1});
  const Canvas centroid = blank(f64, {1, 1}, 2);
  measure(drawn({4099, 4099}, [](auto, auto) { return true; }), {.area = area, .centroid = centroid});
  EXPECT_EQ(area.samples(), Values{16'801'801});
  EXPECT_EQ(centroid.samples(), (Values{2049, 2049}));
}

TEST_P(RegionExamples, Measurements) {
  const Canvas area = blank(i32, {3, 1});
  const Canvas mean = blank(f64, {3, 1});
  measure(row(u8, {1, 1, 3}), {.area = area, .mean = mean}, {.image = row(u8, {4, 8, 6})});
  EXPECT_EQ(area.samples(), (Values{2, 0, 1}));
  EXPECT_EQ(visible(mean), (Values{6, -99, 6}));

  const Canvas sum = blank(f64, {1, 1});
  const Canvas variance = blank(f64, {1, 1});
  const Canvas centre = blank(f64, {1, 1}, 2);
  const auto of = [&](Type type, const Values& samples) {
    measure(row(u8, Values(samples.size(), 1)), {.sum = sum, .variance = variance, .weighted_centroid = centre},
            {.image = row(type, samples), .spacing = {2, 1}});
    return Values{visible(sum)[0], visible(variance)[0], visible(centre)[0]};
  };
  EXPECT_EQ(of(f32, {0.5, 1.5}), (Values{2, 0.25, 1.5}));
  EXPECT_EQ(of(f64, {1e15 + 1, 1e15 - 1})[1], 1);
  EXPECT_EQ(of(f64, {0x1p60, 1, -0x1p60})[0], 1);
  EXPECT_EQ(of(f64, {0x1p-1074, 0x3p-1074}), (Values{0x4p-1074, 0, 1.5}));
  EXPECT_EQ(of(f32, {1, INFINITY}), (Values{INFINITY, -99, -99}));
  EXPECT_EQ(of(i64, {0x1p63L - 1, -0x1p63L}), (Values{-1, 0x1p126, 0x1p64}));
  EXPECT_EQ(of(u64, {0x1p64L - 1, 0x1p64L - 3}), (Values{0x1p65, 1, 1}));
}

TEST_P(RegionExamples, Floods) {
  const Canvas filled = blank(u8, {4, 1});
  flood(row(u8, {250, 255, 3, 250}), filled, {0, 0}, {.tolerance = 10});
  EXPECT_EQ(filled.samples(), (Values{1, 1, 0, 0}));

  const Canvas rebuilt = blank(f32, {5, 1});
  reconstruct(row(f32, {5, 0, NAN, 0, 2}), row(f32, {5, 3, NAN, 4, 9}), rebuilt);
  EXPECT_EQ(visible(rebuilt), (Values{5, 3, -99, 2, 2}));
  const Canvas lakes = blank(u8, {5, 1});
  reconstruct(row(u8, {200, 255, 255, 255, 90}), row(u8, {200, 10, 255, 0, 90}), lakes, {.by_erosion = true});
  EXPECT_EQ(lakes.samples(), (Values{200, 200, 255, 90, 90}));

  const auto basins = [](const Values& heights) {
    Values ends(heights.size());
    ends.front() = 1, ends.back() = 2;
    const Canvas markers = row(i32, ends);
    watershed(row(u8, heights), markers, markers);
    return markers.samples();
  };
  EXPECT_EQ(basins({0, 5, 5, 5, 5, 5, 5, 0}), (Values{1, 1, 1, 1, 2, 2, 2, 2}));
  EXPECT_EQ(basins({0, 1, 2, 3, 4, 9}), (Values{1, 1, 1, 1, 1, 2}));
}

TEST_P(RegionExamples, AProminenceBeyondTheTypeLeavesOneMaximum) {
  const Canvas peaks = blank(u8, {3, 1});
  local_maxima(row(i64, {0x1p63L - 1, -0x1p63L, 0x1p63L - 1}), peaks, {.prominence = 1e25});
  EXPECT_EQ(peaks.samples(), (Values{1, 0, 0}));
}

TEST_P(RegionExamples, BinsOverTheWidestRange) {
  const Canvas counts = blank(i32, {4, 1});
  histogram(row(f64, {-DBL_MAX, -1, 0, DBL_MAX, NAN, INFINITY}), {counts});
  EXPECT_EQ(counts.samples(), (Values{1, 1, 1, 1}));
}

TEST_P(RegionExamples, AnEmptyImageHasNoLabelsAndNoLevel) {
  for (const Size size : {Size{5, 0}, Size{0, 100}}) {
    Image none(u8, size, 1, device());
    const Canvas level = blank(f64, {1, 1});
    for (const auto& call : std::initializer_list<std::function<void(View)>>{
             [&](View count) { label(none, {none, count}); }, [&](View count) { relabel(none, {none, count}); },
             [&](View area) { measure(none, {.area = area}); }, [&](View counts) { histogram(none, {counts}); }}) {
      const Canvas count = blank(i64, {1, 1});
      call(count);
      EXPECT_EQ(count.samples(), Values{0});
    }
    otsu(none, level);
    EXPECT_EQ(visible(level), Values{-99});
    fill_holes(none, none);
    local_maxima(none, none, {.prominence = 2});
    watershed(none, none, none);
    threshold(none, none);
  }
}

TEST_P(RegionExamples, Refusals) {
  const Canvas src(device(), random_plane(u8, {6, 4}));
  const Canvas dst = blank(u8, {6, 4});
  const Canvas floats = blank(f32, {6, 4});
  const Canvas line = blank(f64, {6, 1});
  const std::tuple<std::function<void()>, ErrorCode, const char*> mistakes[] = {
      {[&] { label(src, {floats}); }, bad_type, "labels is f32; it must have an integer type"},
      {[&] { label(src, {blank(u8, {4, 6})}); }, bad_size, "labels is 4x6 but src is 6x4"},
      {[&] { label(src, {dst, blank(u8, {1, 1})}); }, bad_type, "count is u8"},
      {[&] { label(src, {dst}, {.connectivity = 4}); }, bad_value, "connectivity is 4; it must be 1 to 2"},
      {[&] { label(blank(u8, {6, 4}, 3), {dst}); }, bad_size, "src has 3 channels"},
      {[&] { label(src, {dst}, {.range = Range{NAN, 1}}); }, bad_value, "NaN"},
      {[&] { relabel(floats, {dst}); }, bad_type, "src is f32"},
      {[&] { remove_small(src, dst, -1); }, bad_value, "min_area is -1"},
      {[&] { clear_border(floats, dst); }, bad_type, "dst is u8 but src is f32"},
      {[&] { flood(src, dst, {6, 0}); }, bad_value, "inside src's 6x4"},
      {[&] { flood(src, dst, {}, {1, 2, Range{0, 1}}); }, bad_value, "not both"},
      {[&] { flood(src, dst, {}, {.channel_ranges = {{0, 1}, {0, 1}}}); }, bad_value, "has 2 ranges and src has 1"},
      {[&] { flood(src, dst, {}, {.range = Range{1, 2}, .relative = true}); }, bad_value, "it must hold 0"},
      {[&] { flood_fill(src, dst, {}, {256}); }, bad_value, "colour is 256, which u8 cannot hold"},
      {[&] { flood_fill(src, dst, {}, {}); }, bad_value, "colour has 0 numbers"},
      {[&] { reconstruct(src, floats, dst); }, bad_type, "mask is f32 but marker is u8"},
      {[&] { local_maxima(src, dst, {.prominence = -1}); }, bad_value, "prominence is -1"},
      {[&] { watershed(src, floats, dst); }, bad_type, "markers is f32"},
      {[&] { watershed(src, src, dst, {.mask = line}); }, bad_size, "mask is 6x1 but src is 6x4"},
      {[&] { measure(src, {}); }, bad_value, "no column"},
      {[&] { measure(src, {.mean = line}); }, bad_value, "mean needs an image"},
      {[&] { measure(src, {.centroid = line}); }, bad_size, "centroid has 1 channels; it must have 2"},
      {[&] { measure(src, {.area = line, .sum = line}, {.image = src}); }, bad_value, "sum lies in area's"},
      {[&] { histogram(src, {blank(i32, {4, 2})}); }, bad_size, "one row"},
      {[&] { histogram(src, {blank(i32, {4, 1})}, {Range{3, 2}}); }, bad_value, "high end is 2"},
      {[&] { threshold(src, dst, {.level = NAN}); }, bad_value, "level is nan"},
      {[&] { threshold(src, dst, {.level = line}); }, bad_size, "level is 6x1"},
  };
  for (const auto& [call, code, words] : mistakes) EXPECT_TRUE(is_refused(call, code, words));
  EXPECT_TRUE(dst.untouched() && floats.untouched() && line.untouched());
}

TEST(RegionDescriptions, OnlyAGivenThresholdIsLocal) {
  const ConstView src{.type = u16};
  EXPECT_EQ(describe(threshold, src, ThresholdOptions{.level = 3.0}).reach, Reach{});
  EXPECT_EQ(describe(fill_holes, src, FillHolesOptions{}).type, boolean);
  for (const Filter& filter : every_region_filter()) {
    Description description;
    filter.run(src, {}, {.description = &description});
    EXPECT_FALSE(description.reach) << filter.name;
  }
}

TAMIS_INSTANTIATE(RegionExamples, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
