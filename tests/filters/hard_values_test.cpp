// Small inputs that other libraries are known to get wrong. Each stands for its whole kind.
#include <cmath>

#include "support/examples.hpp"
#include "tamis/methods.hpp"

namespace tamis::test {
namespace {

using reference::Plane;
using enum Type;

Plane row(Type type, const Values& values) { return {type, {std::ssize(values), 1}, values}; }

/// So that NaNs compare equal.
constexpr double nan_mark = -12345;

class HardValues : public BackEndTest {
 protected:
  /// dst's samples after `filter(src, dst, arguments...)`.
  template <class Filter, class... Arguments>
  static Values apply_to(Type output, Filter filter, const Plane& input, const Arguments&... arguments) {
    const Canvas src(device(), input);
    const Canvas dst(device(), Shape{output, input.size}, {.at_end = true});
    filter(src, dst, arguments..., {});
    Values values = dst.samples();
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, nan_mark);
    return values;
  }

  template <class Filter, class... Arguments>
  static Values apply(Filter filter, const Plane& input, const Arguments&... arguments) {
    return apply_to(input.type, filter, input, arguments...);
  }
};

TEST_P(HardValues, AToleranceHoldsForDoublesBeyondAFloatsRange) {
  constexpr Size size{500, 300};
  const std::vector<double> weights(21 * 21, 1.0);
  const Kernel kernel(host_view(weights.data(), {21, 21}));
  const ForceMethod forced("fft");
  for (const double level : {0.0, 1e-300, 1e-50, 1e-20, 1.0, 1e50, 1e300}) {
    for (const std::int64_t rows : {std::int64_t{30}, size.height}) {
      Plane image{f64, size};
      std::fill_n(image.values.begin(), rows * size.width, level);
      const Values sums = apply(correlate, image, kernel, ConvolveOptions{.tolerance = 1e-5});
      EXPECT_NEAR(sums[10 * size.width + 250], 441 * level, 441e-5 * level) << level << " in " << rows << " rows";
      EXPECT_NEAR(sums.back(), rows == size.height ? 441 * level : 0, 441e-5 * level) << level;
    }
  }
}

TEST_P(HardValues, NoLossyIntermediateType) {
  EXPECT_EQ(apply(minimum, row(i32, {0x1p24 + 1, 0x1p24 + 3, 0x1p31 - 1, 0x1p31 - 2}), MorphologyOptions{{3, 1}}),
            (Values{0x1p24 + 1, 0x1p24 + 1, 0x1p24 + 3, 0x1p31 - 2}));
}

TEST_P(HardValues, WindowLargerThanTheImage) {
  const std::pair<Border, Values> answers[] = {{Border::replicate, {618, 717, 816}},
                                               {Border::wrap, {555, 555, 555}},
                                               {Border::reflect, {456, 555, 654}},
                                               {Border::mirror, {483, 474, 384}},
                                               {Border::constant, {111, 111, 111}}};
  for (const auto& [border, answer] : answers) {
    EXPECT_EQ(apply(convolve, row(i32, {1, 10, 100}), ones({15, 1}), ConvolveOptions{.border = border}), answer);
    EXPECT_EQ(apply(box_sum, row(i32, {1, 10, 100}), BoxOptions{.window = {15, 1}, .border = border}), answer);
  }
}

TEST_P(HardValues, AxisOfLengthOne) {
  for (const Size size : {Size{4, 1}, Size{1, 4}}) {
    EXPECT_EQ(apply(convolve, {i32, size, {3, 6, 12, 24}}, ones({3, 3}), ConvolveOptions{.border = Border::mirror}),
              (Values{45, 63, 126, 144}));
  }
}

TEST_P(HardValues, TinyImages) {
  const RankOptions options{.window = {5, 1}, .border = Border::reflect};
  EXPECT_EQ(apply(median, row(f32, {7}), options), Values{7});
  EXPECT_EQ(apply(median, row(f32, {4, 9}), options), (Values{9, 4}));
}

TEST_P(HardValues, OpeningKeepsWhatAnEvenMaskFits) {
  Plane image{u8, {6, 6}};
  image(2, 2) = image(3, 2) = image(2, 3) = image(3, 3) = 50;
  for (const Point anchor : {Point{0, 0}, Point{0, 1}, Point{1, 0}, Point{1, 1}}) {
    EXPECT_EQ(apply(open, image, MorphologyOptions{{2, 2}, anchor}), image.values);
  }
}

TEST_P(HardValues, OpeningKeepsWhatAnAsymmetricMaskFits) {
  Plane image{u8, {7, 7}};
  image(3, 3) = image(4, 3) = image(3, 4) = 9;
  EXPECT_EQ(apply(open, image, MorphologyOptions{Mask::from_rows({{1, 1}, {1, 0}})}), image.values);
}

TEST_P(HardValues, IdentityDoesNotLeak) {
  const MorphologyOptions options{Mask::from_rows({{1, 0, 1}}), {}, Border::constant, -HUGE_VAL};
  EXPECT_EQ(apply(dilate, row(f32, {-5, 60000, -7}), options), (Values{60000, -5, 60000}));
}

TEST_P(HardValues, NanStaysInItsWindows) {
  Plane image = flat(f32, {12, 1}, 1);
  image(3, 0) = NAN;
  EXPECT_EQ(apply(box, image, BoxOptions{{3, 1}}), (Values{1, 1, nan_mark, nan_mark, nan_mark, 1, 1, 1, 1, 1, 1, 1}));
}

TEST_P(HardValues, MeanOfHugeValuesIsFinite) {
  for (const std::string_view method : methods(Family::box, device())) {
    const ForceMethod forced(method);
    for (const auto& [type, huge] : {std::pair{f32, -0x1p127}, std::pair{f64, 0x1p1023}}) {
      for (const Size window : {Size{2, 2}, Size{32, 16}}) {
        EXPECT_EQ(apply(box, flat(type, {40, 20}, huge), BoxOptions{window}), Values(800, huge)) << method;
      }
    }
  }
}

TEST_P(HardValues, FactoringDoesNotOverflow) {
  constexpr double huge = -0x1p127;
  for (const Type type : {i32, f32}) {
    const Canvas weights(device(), flat(type, {16, 16}, 1));
    for (const Kernel& kernel : {ones({16, 16}), Kernel(weights.view())}) {
      for (const std::string_view method : methods(Family::convolve, device())) {
        const ForceMethod forced(method);
        EXPECT_EQ(apply(convolve, flat(f32, {40, 20}, huge), kernel.divided_by(256), ConvolveOptions{}),
                  Values(800, huge))
            << method;
      }
    }
  }
}

TEST_P(HardValues, NanWinsFromEitherSide) {
  const MorphologyOptions options{{3, 1}};
  EXPECT_EQ(apply(minimum, row(f32, {5, NAN, 1, 4, 2}), options), (Values{nan_mark, nan_mark, nan_mark, 1, 2}));
  EXPECT_EQ(apply(minimum, row(f32, {2, 4, 1, NAN, 5}), options), (Values{2, 1, nan_mark, nan_mark, nan_mark}));
}

TEST_P(HardValues, SumsSaturate) {
  const Plane image = row(u8, {0, 0, 200, 0, 0});
  EXPECT_EQ(apply(convolve, image, Kernel{{-1, 3, -1}}, ConvolveOptions{}), (Values{0, 0, 255, 0, 0}));
  EXPECT_EQ(apply_to(i16, convolve, image, Kernel{{-1, 3, -1}}, ConvolveOptions{}), (Values{0, -200, 600, -200, 0}));
}

TEST_P(HardValues, OnlyConvolveFlips) {
  const Plane image = row(u8, {0, 0, 1, 0, 0});
  EXPECT_EQ(apply(convolve, image, Kernel{{1, 2, 3}}, ConvolveOptions{}), (Values{0, 1, 2, 3, 0}));
  EXPECT_EQ(apply(correlate, image, Kernel{{1, 2, 3}}, ConvolveOptions{}), (Values{0, 3, 2, 1, 0}));
}

TEST_P(HardValues, MedianWithAMask) {
  EXPECT_EQ(apply(median, {u8, {3, 3}, {9, 1, 9, 2, 3, 4, 9, 5, 9}}, RankOptions{Mask::cross({3, 3})})[4], 3);
}

TEST_P(HardValues, OneWideMedian) {
  const Plane image{u8, {2, 5}, {9, 9, 1, 1, 7, 7, 3, 3, 5, 5}};
  EXPECT_EQ(apply(median, image, RankOptions{{1, 5}, Point{0, 0}})[1], 5);
}

// A GPU finds out for itself whether doubles hold the sums of the samples' halves.
TEST_P(HardValues, WeightsOfAnySizeOn64Bits) {
  constexpr reference::Real full = 0xffff'ffff;
  const Canvas src(device(), row(i64, {full, full - 2, -full}));
  const Canvas dst(device(), Shape{i64, {3, 1}});
  for (const reference::Real weight : {3, (1 << 20) - 3, (1 << 20) - 1, (1 << 30) - 1}) {
    const Canvas weights(device(), row(i32, {2, weight}));
    correlate(src, dst, Kernel(weights.view()));
    EXPECT_EQ(dst.samples(),
              (Values{(2 + weight) * full, 2 * full + weight * (full - 2), 2 * (full - 2) - weight * full}));
  }
}

TEST_P(HardValues, NegativeStride) {
  const Canvas rows(device(), Plane{u8, {1, 4}, {1, 2, 3, 4}});
  View upward = rows;
  upward.data = upward.row(3);
  upward.row_stride = -upward.row_stride;
  const Canvas dst(device(), Shape{u8, {1, 4}});
  convolve(upward, dst, ones({1, 3}), {.border = Border::constant});
  EXPECT_EQ(dst.samples(), (Values{7, 9, 6, 3}));
}

TAMIS_INSTANTIATE(HardValues, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
