// The CPU's lanes: that every sample type reaches them, and the edges that random cases seldom meet.
#include <cmath>
#include <cstring>
#include <random>

#include "reference/pointwise.hpp"
#include "reference/regions.hpp"
#include "reference/samples.hpp"
#include "support/back_end.hpp"
#include "tamis/tamis.hpp"

namespace tamis::test {
namespace {

using enum Type;
using reference::Real;

constexpr Type types[] = {u8, i8, boolean, u16, i16, f16, bf16, u32, i32, f32, u64, i64, f64};

Image image_of(Type type, Size size, const std::function<Real(std::int64_t)>& value) {
  Image image(type, size);
  for (std::int64_t i = 0; i < size.area(); ++i)
    reference::store(type, image.view().row(0) + i * size_of(type), reference::to_sample(type, value(i)));
  return image;
}

Real at(ConstView image, std::int64_t i) { return reference::load(image.type, image.row(0) + i * size_of(image.type)); }

/// Integers cover their whole range.
Image noise(Type type, Size size) {
  const Real low = is_float(type) ? -100 : reference::lowest(type);
  const Real high = is_float(type) ? 100 : reference::highest(type);
  std::mt19937_64 random(1);
  return image_of(type, size, [&](std::int64_t) { return low + (high - low) * (random() * 0x1p-64L); });
}

/// Checks that the automatic method is not the general one, and gives the same bits.
void expect_fast_and_equal(Type output, Size size, const std::function<void(View)>& filter) {
  Image fast(output, size);
  Image general(output, size);
  filter(fast);
  EXPECT_NE(last_method(), "general");
  const ForceMethod forced("general");
  filter(general);
  EXPECT_EQ(std::memcmp(fast.view().data, general.view().data, size.area() * size_of(output)), 0) << name(output);
}

/// Every f16 or bf16 that is a number, in order of its bits.
std::vector<Real> every_number(Type type) {
  std::vector<Real> numbers;
  for (int i = 0; i <= UINT16_MAX; ++i) {
    const auto bits = static_cast<std::uint16_t>(i);
    const Real number = reference::load(type, reinterpret_cast<const std::byte*>(&bits));
    if (!std::isnan(number)) numbers.push_back(number);
  }
  return numbers;
}

void expect_converted(Type from, const std::vector<Real>& values, Type to, Rounding rounding = Rounding::nearest_even) {
  const Image src = image_of(from, {std::ssize(values), 1}, [&](std::int64_t i) { return values[i]; });
  Image dst = Image::like(src, to);
  scale(src, dst, {.rounding = rounding});
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const auto expected = reference::Expected::exactly(reference::to_sample(to, at(src, i), rounding));
    ASSERT_TRUE(expected.accepts(at(dst, i)))
        << name(from) << ' ' << at(src, i) << ' ' << name(to) << ' ' << at(dst, i);
  }
}

using Lanes = BackEndTest;

TEST_P(Lanes, ShortFloatsRoundOnce) {
  for (const Type type : {f16, bf16}) {
    const std::vector<Real> numbers = every_number(type);
    std::vector<Real> near_ties{NAN, 65519.999, 65520, 0x1.feffffffp127, 0x1.ffp127, 1e300, 1e-300};
    for (std::size_t i = 1; i < numbers.size(); i += 3) {
      for (const Real nudge : {-0x1p-50, -0x1p-23, 0.0, 0x1p-23, 0x1p-50})
        near_ties.push_back((numbers[i - 1] + numbers[i]) / 2 * (1 + nudge));
    }
    for (const Type wide : {f32, f64}) {
      expect_converted(type, numbers, wide);
      expect_converted(wide, near_ties, type);
    }
  }
}

TEST_P(Lanes, WideIntegersRoundOnceAndSaturate) {
  std::vector<Real> values{NAN, INFINITY, -INFINITY};
  for (int exponent = 0; exponent <= 65; ++exponent) {
    for (const Real factor : {1.0L, 1 + 0x1p-24L, 1 + 0x3p-24L, 1 + 0x1p-53L, 1 - 0x1p-53L}) {
      for (const Real nudge : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
        values.push_back(std::ldexp(factor, exponent) + nudge);
        values.push_back(-values.back());
      }
    }
  }
  for (const Type integer : {i32, u32, i64, u64}) {
    for (const Type real : {f32, f64}) {
      expect_converted(integer, values, real);
      expect_converted(real, values, integer);
      expect_converted(real, values, integer, Rounding::toward_zero);
    }
  }
}

TEST_P(Lanes, ExactSumsHoldInAnyNumberOfDigits) {
  constexpr Size size{300, 4};
  for (const Type type : types) {
    if (is_float(type)) continue;
    const Image src = noise(type, size);
    for (const std::int32_t weight : {1, (1 << 18) - 1, 1 << 18, 1 << 21, INT32_MAX}) {
      const std::int32_t weights[] = {weight, -weight, 1};
      for (const std::int32_t divisor : {1, 2, -6, weight}) {
        SCOPED_TRACE(testing::Message() << name(type) << ' ' << weight << " / " << divisor);
        const Kernel kernel = Kernel(host_view(weights, {3, 1})).divided_by(divisor);
        for (const Type output : types) {
          for (const Rounding rounding : {Rounding::nearest_even, Rounding::toward_zero})
            expect_fast_and_equal(output, size, [&](View dst) { correlate(src, dst, kernel, {.rounding = rounding}); });
        }
      }
    }
  }
}

TEST_P(Lanes, SmallWindowsAreExactOverTheWholeRange) {
  constexpr Size size{700, 9};
  for (const Type type : types) {
    if (is_float(type)) continue;
    const Real ends[] = {reference::lowest(type), reference::highest(type)};
    const Image extremes = image_of(type, size, [&](std::int64_t i) { return ends[i % 700 / 9 % 2]; });
    const Image near_zero = image_of(type, size, [](std::int64_t i) { return i * i % 1009 % 7 - 3; });
    for (const Image& src : {noise(type, size), Image::from(extremes, Host{}), Image::from(near_zero, Host{})}) {
      SCOPED_TRACE(name(type));
      for (const Size window : {Size{3, 3}, {5, 5}, {4, 4}, {2, 9}}) {
        for (const Rounding rounding : {Rounding::nearest_even, Rounding::toward_zero}) {
          for (const Type output : {type, i16, u32, i64})
            expect_fast_and_equal(output, size,
                                  [&](View dst) { box(src, dst, {.window = window, .rounding = rounding}); });
        }
      }
      for (const auto filter : {minimum, maximum})
        expect_fast_and_equal(type, size, [&](View dst) { filter(src, dst, {}, {}); });
      for (const auto filter : {sobel, scharr, prewitt}) {
        for (const Axis axis : {Axis::x, Axis::y})
          expect_fast_and_equal(i16, size, [&](View dst) { filter(src, dst, axis, {}, {}); });
      }
    }
  }
}

// The whole image's rows are too long to keep for such a window, and those of a narrow region are not.
TEST_P(Lanes, ATallWindowGivesTheSameBitsWhenItLoadsRowsAgain) {
  constexpr Size size{1400, 2300};
  constexpr Rect region{0, 0, 40, size.height};
  for (const Type type : {u16, i32, f32, f64}) {
    const Image src = noise(type, size);
    const auto expect_the_same = [&](auto filter, auto options) {
      Image whole = Image::like(src);
      Image part(type, region.size());
      filter(src, whole, options, {});
      EXPECT_NE(last_method(), "general");
      options.region = region;
      filter(src, part, options, {});
      const Image cut = Image::from(whole.view().crop(region), Host{});
      EXPECT_EQ(std::memcmp(cut.view().data, part.view().data, region.size().area() * size_of(type)), 0) << name(type);
    };
    for (const std::int64_t height : {1'024, 1'500}) {
      expect_the_same(box, BoxOptions{.window = {3, height}});
      expect_the_same(maximum, MorphologyOptions{.window = {3, height}});
    }
  }
}

TEST_P(Lanes, WindowsLargerThanTheImageStayWithinTheScratchBound) {
  constexpr Size size{1500, 1500};
  const Image src = noise(u8, size);
  Image dst = Image::like(src);
  box(src, dst, {.window = {2999, 2999}});
  EXPECT_EQ(last_method(), "blocks");
  gaussian(src.view().crop({0, 0, size.width, 4}), dst.view().crop({0, 0, size.width, 4}), {.sigma = 500});
  EXPECT_EQ(last_method(), "taps");
}

TEST_P(Lanes, TheImagesBetweenAChainsJobsLeaveThemRoom) {
  const Image src = noise(u8, {2400, 1400});
  Image dst = Image::like(src);
  box(src, dst, {.window = {2047, 2047}, .border = Border::ignore});
  EXPECT_EQ(last_method(), "blocks");
  const Rect column{0, 0, 4, 1400};
  guided(src, src, dst.view().crop(column), {.window = {1023, 1023}, .epsilon = 9, .region = column});
  EXPECT_EQ(last_method(), "blocks");
}

TEST_P(Lanes, ARowWithMissingSamplesIsCutOnlyIntoPiecesLongerThanItsWindow) {
  const Image src = noise(u16, {100'001, 1});
  Image dst = Image::like(src);
  median(src, dst, {.window = {5, 1}, .missing = {0}});
  EXPECT_EQ(last_method(), "line");
  median(src, dst, {.window = {10'001, 1}, .missing = {0}});
  EXPECT_EQ(last_method(), "sorted_tile");
}

TEST_P(Lanes, EveryTypeHasFastOrderFilters) {
  constexpr Size size{70, 9};
  for (const Type type : types) {
    const Image src = noise(type, size);
    expect_fast_and_equal(type, size, [&](View dst) { dilate(src, dst, {.window = Mask::disk(3)}); });
    for (std::int64_t side = 2; side <= 10; ++side)
      expect_fast_and_equal(type, size, [&](View dst) { median(src, dst, {.window = {side, side}}); });
  }
}

TEST_P(Lanes, TransformsAndSparseMediansMayExceedTheScratchBound) {
  const Image src = noise(u8, {300, 40});
  Image dst = Image::like(src);
  median(src, dst, {.window = Mask::cross({1401, 1401})});
  EXPECT_EQ(last_method(), "bit_sliced");
  const Image weights = noise(f32, {901, 901});
  correlate(src, dst, Kernel(weights), {.tolerance = 1e-4});
  EXPECT_EQ(last_method(), "fft");
}

TEST_P(Lanes, AMedianWhoseTileBreaksTheScratchBoundIsStillSorted) {
  const Image src = noise(u16, {70, 50});
  const RankOptions options{.window = {1401, 1401}, .border = Border::wrap};
  Image dst = Image::like(src);
  median(src, dst, options);
  EXPECT_EQ(last_method(), "sorted_tile");
  RankOptions corner = options;
  corner.region = Rect{68, 49, 2, 1};
  Image expected(u16, corner.region->size());
  const ForceMethod general("general");
  median(src, expected, corner);
  EXPECT_TRUE(std::ranges::equal(std::span(expected.view().row<std::uint16_t>(0), 2),
                                 std::span(dst.view().row<std::uint16_t>(49) + 68, 2)));
}

TEST_P(Lanes, AMaskWhoseTablesWouldBreakTheScratchBoundStillSlides) {
  for (const auto& [size, radius] : {std::pair{Size{30, 6}, 200}, std::pair{Size{40, 150}, 60}}) {
    const Image src = image_of(u16, size, [](std::int64_t i) { return i; });
    const MorphologyOptions options{.window = Mask::disk(radius), .anchor = Point{3 * radius / 2, 7 * radius / 4}};
    expect_fast_and_equal(u16, size, [&](View dst) { maximum(src, dst, options); });
  }
}

TEST_P(Lanes, SumsOfBytesReachTheLimitsOfI16) {
  const Size size{333, 7};
  for (const Type type : {u8, i8, boolean}) {
    const Image src = image_of(type, size, [](std::int64_t i) { return i / 5 % 2 == 0 ? 255 : -128; });
    for (const double weight : {-257, -256, -255, -128, -127, 63, 64, 127, 128, 255, 256}) {
      expect_fast_and_equal(i16, size, [&](View dst) { correlate(src, dst, Kernel{{weight, 1}}); });
      expect_fast_and_equal(i16, size,
                            [&](View dst) { correlate_separable(src, dst, Kernel{{weight}}, Kernel{{1, 1}}); });
    }
  }
}

TEST_P(Lanes, GreyMasksKeepTheSignOfZeroAndSaturate) {
  constexpr Size size{300, 9};
  const std::int32_t heights[] = {0, 1, 0, INT32_MIN, 0, 70'000, 0, -255, 0};
  const Mask mask = Mask::from_rows({{1, 1, 1}, {0, 1, 0}, {1, 0, 1}});
  for (const Type type : types) {
    const Image zeros = image_of(type, size, [](std::int64_t i) { return i % 700 < 9 ? -0.0 : i % 5 == 4 ? 1 : 0; });
    for (const Image& src : {Image::from(zeros, Host{}), noise(type, size)}) {
      for (const Mask& cells : {mask, Mask(3, 3)}) {
        const MorphologyOptions options{.window = cells.with_heights(host_view(heights, {3, 3}))};
        for (const auto filter : {minimum, maximum, erode, dilate})
          expect_fast_and_equal(type, size, [&](View dst) { filter(src, dst, options, {}); });
      }
    }
  }
}

TEST_P(Lanes, GreyMasksOnLongIntegersStayExactWhereDoublesWouldNot) {
  constexpr Size size{90, 40};
  const std::int32_t heights[] = {1, INT32_MAX, -1, 3, 0, 7, INT32_MIN, 5, 2};
  const MorphologyOptions options{.window = Mask(3, 3).with_heights(host_view(heights, {3, 3}))};
  for (const Type type : {i64, u64}) {
    for (const Real base : {0x1p52L - 2'000, 0x1p53L - 2'000, -0x1p52L - 2'000, -0x1p53L - 2'000}) {
      const Image src = image_of(type, size, [&](std::int64_t i) { return base + i; });
      for (const auto filter : {erode, dilate})
        expect_fast_and_equal(type, size, [&](View dst) { filter(src, dst, options, {}); });
    }
  }
}

TEST_P(Lanes, AnInfiniteHeightThatLosesMeetsOnlyItsOpposite) {
  constexpr Size size{90, 20};
  const double heights[] = {-HUGE_VAL, -0.5, -HUGE_VAL, -0.5, 0, -0.25, -HUGE_VAL, -1, -HUGE_VAL};
  const MorphologyOptions options{.window = Mask(3, 3).with_heights(host_view(heights, {3, 3}))};
  for (const Type type : {f16, f32, f64}) {
    const Image src = image_of(type, size, [](std::int64_t i) {
      return i == 500 ? HUGE_VAL : i == 1300 ? -HUGE_VAL : i % 37;
    });
    for (const auto filter : {erode, dilate}) {
      Image fast = Image::like(src);
      Image general = Image::like(src);
      filter(src, fast, options, {});
      EXPECT_EQ(last_method(), "grey");
      const ForceMethod forced("general");
      filter(src, general, options, {});
      int nans = 0;
      for (std::int64_t i = 0; i < size.area(); ++i) {
        ASSERT_TRUE(reference::Expected::exactly(at(general, i)).accepts(at(fast, i))) << name(type) << ' ' << i;
        nans += std::isnan(at(fast, i)) ? 1 : 0;
      }
      EXPECT_EQ(nans, 4);
    }
  }
}

// The hardest case for a transform: the largest samples throughout, and one weight that carries all the gain.
TEST_P(Lanes, AnFftKeepsTheLeastToleranceThatItTakes) {
  const ForceMethod forced("fft");
  for (const auto& [type, tolerance] : {std::pair{f32, 1e-5}, {f64, 1e-13}}) {
    for (const Size window : {Size{40, 40}, {100, 7}, {1500, 1}}) {
      std::mt19937_64 random(1);
      const Image src = image_of(type, {2500, 90},
                                 [&](std::int64_t i) { return (i % 2500 < 900 ? random() : i / 3) % 2 == 0 ? -1 : 1; });
      std::vector<double> weights(window.area());
      weights[0] = 1e-30;  // So that it does not factor.
      weights[window.height / 2 * window.width + window.width / 2] = 1;
      Image dst = Image::like(src);
      correlate(src, dst, Kernel(window, weights), {.tolerance = tolerance});
      ASSERT_EQ(last_method(), "fft");
      Real worst = 0;
      for (std::int64_t i = 0; i < src.view().size.area(); ++i)
        worst = std::max(worst, std::abs(at(dst, i) - at(src, i)));
      EXPECT_LT(worst, tolerance / 2) << name(type) << ' ' << window.width;
    }
  }
}

TEST_P(Lanes, ScalingRoundsAsDoublesDo) {
  // Every integer of 16 bits; and floats on and beside the ties of a product with 255.
  const auto value = [](Type type, std::int64_t i) -> Real {
    constexpr Real odd[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, -0.0, -0x1.8p23, 0x1p31, -1e-45};
    if (type != f32) return reference::lowest(type) + i;
    if (i < std::ssize(odd)) return odd[i];
    const std::int64_t below = i / 3 - 100;
    const auto tie = static_cast<float>((below + 0.5L) / 255);
    return i % 3 == 0 ? tie : std::nextafter(tie, i % 3 == 1 ? 1e9F : -1e9F);
  };
  constexpr ScaleOptions cases[] = {{255},
                                    {0.5},
                                    {-1},
                                    {0},
                                    {1 / 257.0},
                                    {1, 0.5},
                                    {0.1, -7},
                                    {16'000},
                                    {0x1p40},
                                    {255, 3},
                                    {255 + 0x1p-20, -16'000},
                                    {255 - 0x1p-18}};
  for (const Type from : {u8, u16, i16, f32}) {
    const Size size{from == u8 ? 256 : 65'536, 1};
    const Image src = image_of(from, size, [&](std::int64_t i) { return value(from, i); });
    for (const Type to : {u8, u16, i16, f32}) {
      for (const ScaleOptions& options : cases) {
        Image dst(to, size);
        scale(src, dst, options);
        for (std::int64_t i = 0; i < size.width; ++i) {
          const Real wanted = reference::to_sample(to, reference::scale(at(src, i), options.factor, options.offset));
          ASSERT_TRUE(at(dst, i) == wanted || (std::isnan(wanted) && std::isnan(at(dst, i))))
              << name(from) << ' ' << at(src, i) << " by " << options.factor << " to " << name(to);
        }
      }
    }
  }
}

TEST_P(Lanes, SamplesBesideAnEdgeFindTheirBins) {
  constexpr std::int64_t bins = 100;
  for (const Type type : {f32, f64}) {
    for (const Range range : {Range{0, 1}, Range{-2.5, 0.1}, Range{1e6, 1e6 + 7}}) {
      const Image src = image_of(type, {5 * (bins + 3), 1}, [&](std::int64_t i) {
        const std::int64_t bin = i / 5 - 1;
        const double edge = range.low + static_cast<double>(bin) * ((range.high - range.low) / bins);
        return edge * (1 + (i % 5 - 2) * (type == f32 ? 0x1p-24L : 0x1p-53L));
      });
      reference::Numbers samples;
      for (std::int64_t i = 0; i < src.view().size.width; ++i) samples.push_back(at(src, i));
      Image counts(i32, {bins, 1});
      histogram(src, {counts.view()}, {.range = range});
      const reference::Numbers wanted = reference::histogram(samples, range, bins);
      for (std::int64_t bin = 0; bin < bins; ++bin) EXPECT_EQ(at(counts, bin), wanted[bin]) << name(type) << ' ' << bin;
    }
  }
}

TAMIS_INSTANTIATE(Lanes, testing::ValuesIn(automatic_on_each_target()));

}  // namespace
}  // namespace tamis::test
