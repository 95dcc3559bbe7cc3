// Every filter and option of the C++ library. `grey` is "9 2 7 4; 1 8 3 6; 5 0 12 10".
#include <cmath>
#include <limits>

#include "samples.hpp"

namespace compat {
namespace {

constexpr Rounding down = Rounding::toward_zero;

TEST(Filters, Convolutions) {
  const Kernel kernel{{1, 2, 0}, {0, -1, 3}};
  const Kernel along_x{{1, 2, 3}};
  const Kernel along_y{{1}, {-2}};
  Image dst = Image::like(grey, Type::i16);
  EXPECT_GIVES(convolve(grey, dst, kernel), "28 44 11 35; 12 7 55 33; 20 27 22 56");
  EXPECT_GIVES(correlate(grey, dst, kernel), "24 32 21 23; 50 14 31 27; -2 53 32 35");
  EXPECT_GIVES(correlate(grey, dst, kernel.divided_by(4)), "6 8 5 6; 12 4 8 7; 0 13 8 9");
  EXPECT_GIVES(correlate(grey, dst, kernel.divided_by(4), {.rounding = down}), "6 8 5 5; 12 3 7 6; 0 13 8 8");
  EXPECT_GIVES(convolve(grey, dst, kernel, {.anchor = Point{2, 0}}), "36 17 29 20; 44 11 35 26; 7 55 33 42");
  EXPECT_GIVES(convolve_separable(grey, dst, along_x, along_y), "-81 -54 -12 -39; -1 -17 -38 12; -25 -27 -34 -66");
  EXPECT_GIVES(correlate_separable(grey, dst, along_x, along_y), "-33 -34 -28 -27; -21 -18 -36 -39; -3 -56 -76 -91");
  EXPECT_GIVES(sobel(grey, dst, Axis::x), "-14 -4 4 -6; 2 9 8 1; -8 23 28 -3");
  EXPECT_GIVES(sobel(grey, dst, Axis::y), "-18 0 0 2; -14 -3 14 23; 4 -3 14 21");
  EXPECT_GIVES(scharr(grey, dst, Axis::x), "-70 -20 20 -30; 34 35 16 15; -44 97 124 -17");
  EXPECT_GIVES(prewitt(grey, dst, Axis::y), "-10 -6 4 0; -10 -1 9 17; 0 5 5 17");
  EXPECT_GIVES(laplace(grey, dst), "-15 18 -12 5; 19 -26 21 -1; -9 25 -23 -2");
  dst = Image::like(grey);
  EXPECT_GIVES(correlate(grey, dst, Kernel{{-40, 40}}), "0 0 200 0; 0 255 0 120; 0 0 255 0");
}

TEST(Filters, FloatSums) {
  Image dst(Type::f32, {4, 1});
  const Rect row{0, 1, 4, 1};
  correlate(grey, dst, Kernel{{0.1, 0.5}}, {.region = row});
  expect_near(dst, {0.6, 4.1, 2.3, 3.3});
  box(grey, dst, {.window = {3, 1}, .region = row});
  expect_near(dst, {3.3333, 4, 5.6667, 5});
  gaussian(grey, dst, {.region = row});
  expect_near(dst, {4.5428, 4.9552, 5.9267, 6.5143});
  gaussian(grey, dst, {.sigma = 2, .sigma_y = 0, .region = row});
  expect_near(dst, {2.9904, 3.8695, 4.6325, 5.1977});
  gaussian(grey, dst, {.window = Size{3, 1}, .border = Border::constant, .border_value = 20, .region = row});
  expect_near(dst, {8.1258, 4.7112, 5.1925, 9.0148});
}

TEST(Filters, Boxes) {
  Image dst = Image::like(grey);
  EXPECT_GIVES(box(grey, dst), "6 5 5 5; 4 5 6 7; 3 5 7 9");
  EXPECT_GIVES(box(grey, dst, {.window = {2, 1}}), "9 6 4 6; 1 4 6 4; 5 2 6 11");
  EXPECT_GIVES(box(grey, dst, {.window = {2, 1}, .rounding = down}), "9 5 4 5; 1 4 5 4; 5 2 6 11");
  EXPECT_GIVES(box_sum(grey, dst), "50 48 43 45; 40 47 52 62; 30 46 61 79");
  EXPECT_GIVES(box_sum(grey, dst, {.window = {2, 2}, .anchor = Point{0, 0}}), "20 20 20 20; 14 23 31 32; 10 24 44 40");
}

TEST(Filters, Borders) {
  const ConstView row = grey.crop({0, 0, 4, 1});
  Image dst = Image::like(row);
  const auto shift = [&](Border border) {
    box(row, dst, {{1, 1}, Point{3, 0}, border, border == Border::constant ? 50. : 0.});
  };
  EXPECT_GIVES(shift(Border::replicate), "9 9 9 9");
  EXPECT_GIVES(shift(Border::reflect), "7 2 9 9");
  EXPECT_GIVES(shift(Border::mirror), "4 7 2 9");
  EXPECT_GIVES(shift(Border::wrap), "2 7 4 9");
  EXPECT_GIVES(shift(Border::constant), "50 50 50 9");
  EXPECT_GIVES(minimum(row, dst, {{1, 1}, Point{3, 0}, Border::ignore}), "255 255 255 9");
}

TEST(Filters, Morphology) {
  const Mask corner = Mask::from_rows({{0, 0, 0}, {0, 1, 1}, {0, 1, 0}});
  const std::int32_t heights[] = {0, 1, 3};
  const Mask slope = Mask(3, 1).with_heights(host_view(heights, {3, 1}));
  Image dst = Image::like(grey);
  EXPECT_GIVES(minimum(grey, dst), "1 1 2 3; 0 0 0 3; 0 0 0 3");
  EXPECT_GIVES(maximum(grey, dst), "9 9 8 7; 9 12 12 12; 8 12 12 12");
  EXPECT_GIVES(maximum(grey, dst, {corner}), "9 8 7 6; 8 8 12 10; 5 12 12 10");
  EXPECT_GIVES(erode(grey, dst, {corner}), "1 2 3 4; 1 0 3 6; 0 0 10 10");
  EXPECT_GIVES(dilate(grey, dst, {corner}), "9 9 7 7; 9 8 8 6; 5 8 12 12");
  EXPECT_GIVES(dilate(grey, dst, {.window = corner, .reflect_dilation = false}), "9 8 7 6; 8 8 12 10; 5 12 12 10");
  EXPECT_GIVES(open(grey, dst, {corner}), "1 2 3 4; 1 2 3 6; 1 0 10 10");
  EXPECT_GIVES(close(grey, dst, {corner}), "9 7 7 6; 5 8 6 6; 5 8 12 12");
  EXPECT_GIVES(top_hat(grey, dst, {corner}), "8 0 4 0; 0 6 0 0; 4 0 2 0");
  EXPECT_GIVES(black_hat(grey, dst, {corner}), "0 5 0 2; 4 0 3 0; 0 8 0 2");
  EXPECT_GIVES(morphological_gradient(grey, dst, {corner}), "8 7 4 3; 8 8 5 0; 5 8 2 2");
  EXPECT_GIVES(minimum(grey, dst, {slope}), "5 3 2 5; 2 1 4 3; 3 1 0 11");
  EXPECT_GIVES(maximum(grey, dst, {slope}), "10 10 8 7; 11 9 9 7; 6 15 13 12");
  EXPECT_GIVES(erode(grey, dst, {slope}), "0 1 1 3; 0 0 2 3; 0 0 0 9");
  EXPECT_GIVES(dilate(grey, dst, {slope}), "10 12 8 10; 8 9 11 7; 6 12 13 15");
  EXPECT_GIVES(erode(grey, dst, {.border = Border::constant, .border_value = 1}), "1 1 1 1; 0 0 0 1; 0 0 0 1");
}

TEST(Filters, Ranks) {
  Image dst = Image::like(grey);
  EXPECT_GIVES(median(grey, dst), "8 7 4 4; 5 5 6 6; 5 5 8 10");
  EXPECT_GIVES(median(grey, dst, {Mask::disk(1)}), "9 7 4 4; 5 2 7 6; 5 5 10 10");
  EXPECT_GIVES(median(grey, dst, {.window = {2, 1}}), "9 6 4 6; 1 4 6 4; 5 2 6 11");
  EXPECT_GIVES(median(grey, dst, {.window = {2, 1}, .rounding = down}), "9 5 4 5; 1 4 5 4; 5 2 6 11");
  EXPECT_GIVES(median(grey, dst, {.anchor = Point{0, 0}, .border = Border::wrap}), "5 6 6 5; 5 6 6 5; 5 6 6 5");
  EXPECT_GIVES(rank(grey, dst, 2), "2 2 3 4; 1 2 3 4; 1 1 3 6");
  EXPECT_GIVES(percentile(grey, dst, 75), "9 8 7 6; 8 8 8 10; 5 8 10 10");
  EXPECT_GIVES(percentile(grey, dst, 100, {Mask::cross({3, 3})}), "9 9 7 7; 9 8 12 10; 5 12 12 12");
}

TEST(Filters, Distances) {
  Image dst = Image::like(grey);
  EXPECT_GIVES(distance_transform(grey, dst), "2 2 2 3; 1 1 1 2; 1 0 1 2");
  EXPECT_GIVES(distance_transform(grey, dst, {.rounding = down}), "2 2 2 2; 1 1 1 2; 1 0 1 2");
  EXPECT_GIVES(distance_transform(grey, dst, {.max_distance = 1.5}), "255 255 255 255; 1 1 1 255; 1 0 1 255");
  dst = Image::like(grey, Type::i64);
  EXPECT_GIVES(distance_transform(grey, {.squared = dst}, {.spacing = {1, 3}}), "37 36 37 40; 10 9 10 13; 1 0 1 4");
  EXPECT_GIVES(distance_transform(grey, {.squared = dst}, {{10, 12}, {}, {}, true}), "8 5 4 4; 5 2 1 1; 4 1 -1 -1");

  Image lengths(Type::f32, {4, 1});
  Image squares(Type::i32, {4, 1});
  Image sites(Type::i16, {4, 1}, 2);
  const DistanceOutputs all{.distance = lengths, .squared = squares, .nearest = sites};
  distance_transform(grey, all, {.region = Rect{0, 1, 4, 1}});
  expect_near(lengths, {1.4142, 1, 1.4142, 2.2361});
  EXPECT_EQ(text(squares), "2 1 2 5");
  EXPECT_EQ(text(sites), "1 2 1 2 1 2 1 2");
  distance_transform(grey.crop({0, 0, 4, 1}), all);
  EXPECT_EQ(text(lengths), "inf inf inf inf");
  EXPECT_EQ(text(sites), "-1 -1 -1 -1 -1 -1 -1 -1");

  dst = Image(Type::i32, {1, 1}, 2);
  EXPECT_GIVES(count_in_range(with_alpha, dst, {3, 9}), "4 3");
}

TEST(Filters, RegionsAndAlpha) {
  std::uint8_t out[] = {99, 99, 99, 99};
  const View dst = host_view(out, {2, 1}, 0, 2);
  const Rect row{0, 1, 2, 1};
  EXPECT_GIVES(box(with_alpha, dst, {.region = row, .skip_alpha = true}), "6 99 7 99");
  EXPECT_GIVES(laplace(with_alpha, dst, {.region = row, .skip_alpha = true}), "14 99 11 99");
  EXPECT_GIVES(gaussian(with_alpha, dst, {.sigma = 0, .region = row, .skip_alpha = true}), "1 99 3 99");
  EXPECT_GIVES(dilate(with_alpha, dst, {.region = row, .skip_alpha = true}), "12 99 12 99");
  EXPECT_GIVES(median(with_alpha, dst, {.region = row, .skip_alpha = true}), "5 99 7 99");
  EXPECT_GIVES(median(with_alpha, dst, {.region = row}), "5 4 7 6");
}

TEST(Filters, EveryType) {
  for (const Type type : {Type::u8, Type::i8, Type::u16, Type::i16, Type::i32, Type::f16, Type::f32, Type::f64}) {
    Image image = Image::like(grey, type);
    Image dst = Image::like(grey, Type::i64);
    box(grey, image, {.window = {1, 1}});
    median(image, image);
    EXPECT_GIVES(box_sum(image, dst, {.window = {2, 1}}), "16 15 11 8; 10 10 11 12; 10 10 13 18");
  }
}

TEST(Filters, NanStaysInItsWindows) {
  const float row[] = {1, 2, 3, 4, std::numeric_limits<float>::quiet_NaN()};
  float out[5] = {};
  median(host_view(row, {5, 1}), host_view(out, {5, 1}));
  EXPECT_TRUE(out[2] == 3 && std::isnan(out[3]) && std::isnan(out[4]));
}

TEST(Filters, BatchesAndExecution) {
  const ConstView batch = host_view(pixels, {4, 1}).batched(3, 4);
  Image dst = Image::like(batch);
  EXPECT_GIVES(maximum(batch, dst, {}, {.threads = 1}), "9 9 7 7 | 8 8 8 6 | 5 12 12 12");
  std::size_t bytes = SIZE_MAX;
  EXPECT_GIVES(minimum(batch, dst, {}, {.scratch_query = &bytes}), "9 9 7 7 | 8 8 8 6 | 5 12 12 12");
  EXPECT_NE(bytes, SIZE_MAX);
  EXPECT_NO_THROW(box(ConstView{}, View{}));
}

}  // namespace
}  // namespace compat
