// What a filter says of itself is true, and costs no image.
#include "support/every_filter.hpp"
#include "support/examples.hpp"

namespace tamis::test {
namespace {

using enum Type;

Description described(const std::function<void(const Execution&)>& call) {
  Description description;
  call({.description = &description});
  return description;
}

TEST(Descriptions, GiveTheDefaultResultType) {
  const auto of = [](Type type) { return ConstView{.type = type}; };
  EXPECT_EQ(describe(median, of(f16), RankOptions{}).type, f16);
  EXPECT_EQ(describe(gaussian, of(u8), GaussianOptions{}).type, u8);
  EXPECT_EQ(describe(gaussian, of(u8), GaussianOptions{.order_y = 1}).type, f32);
  EXPECT_EQ(describe(gaussian_laplace, of(i32), GaussianLaplaceOptions{}).type, f64);
  EXPECT_EQ(describe(sobel, of(u8), Axis::x, ConvolveOptions{}).type, i16);
  EXPECT_EQ(describe(laplace, of(u16), ConvolveOptions{}).type, i32);
  EXPECT_EQ(describe(box_sum, of(u16), BoxOptions{.window = {181, 181}}).type, i32);
  EXPECT_EQ(describe(box_sum, of(u16), BoxOptions{.window = {201, 201}}).type, i64);
  EXPECT_EQ(describe(box_sum, of(u8), BoxOptions{.window = {3000, 3000}}).type, i64);
  EXPECT_EQ(describe(box_sum, of(f16), BoxOptions{}).type, f32);
  EXPECT_EQ(describe(box_sum, of(u64), BoxOptions{}).type, u64);
  EXPECT_EQ(describe(box, of(boolean), BoxOptions{}).type, f32);
  EXPECT_EQ(describe(erode, of(boolean), MorphologyOptions{}).type, boolean);
  EXPECT_EQ(describe(laplace, of(u32), ConvolveOptions{}).type, i64);
  EXPECT_EQ(describe(count_in_range, of(u8), Range{}).type, i64);
  EXPECT_EQ(described([&](auto& how) { subtract(of(u8), of(i8), {}, {}, how); }).type, i16);
  EXPECT_EQ(described([&](auto& how) { where(of(f32), 255, 0, {}, {}, how); }).type, u8);
  EXPECT_EQ(described([&](auto& how) { where(of(u8), of(u16), NAN, {}, {}, how); }).type, f32);
  EXPECT_EQ(described([&](auto& how) { where(of(u8), of(u8), -1, {}, {}, how); }).type, i16);
  EXPECT_EQ(described([&](auto& how) { where(of(u8), 16'777'217, 0.5, {}, {}, how); }).type, f64);
  EXPECT_EQ(described([&](auto& how) { where(of(u8), 1e300, 0, {}, {}, how); }).type, f64);
  EXPECT_EQ(described([&](auto& how) { where(of(u8), of(f16), 1e6, {}, {}, how); }).type, f32);
  EXPECT_EQ(described([&](auto& how) { gradient(of(u8), {.y = View{}}, {}, how); }).type, i16);
  EXPECT_EQ(described([&](auto& how) { gradient(of(u8), {.angle = View{}}, {}, how); }).type, f32);

  const Description nearest = described([&](auto& how) { distance_transform(of(u8), {.nearest = View{}}, {}, how); });
  EXPECT_EQ(nearest.type, i32);
  EXPECT_EQ(nearest.channels, 2);
  EXPECT_FALSE(nearest.reach);
}

TEST(Descriptions, GiveTheReachOnEachSide) {
  const ConstView src{};
  EXPECT_EQ(describe(box, src, BoxOptions{.window = {4, 3}}).reach, (Reach{2, 1, 1, 1}));
  EXPECT_EQ(describe(convolve, src, ones({4, 1}), ConvolveOptions{.anchor = Point{0, 2}}).reach, (Reach{3, 0, 0, 2}));
  EXPECT_EQ(describe(top_hat, src, MorphologyOptions{.window = {4, 3}}).reach, (Reach{3, 2, 3, 2}));
  // The second pass looks to the left, so at the left edge a mirror makes it look to the right.
  const MorphologyOptions lopsided{.window = {4, 1}, .anchor = Point{0, 0}, .border = Border::mirror};
  EXPECT_EQ(describe(tamis::open, src, lopsided).reach, (Reach{3, 0, 6, 0}));
  EXPECT_EQ(describe(difference_of_gaussians, src, DifferenceOfGaussiansOptions{.high_sigma = 3}).reach,
            (Reach{12, 12, 12, 12}));
  EXPECT_EQ(describe(scale, src, ScaleOptions{}).reach, Reach{});
}

TEST(Descriptions, StillCheckTheOptions) {
  EXPECT_TRUE(is_refused([] { describe(unsharp, {}, UnsharpOptions{.sigma = -1}); }, ErrorCode::bad_value, "sigma"));
}

// This is what filtering in chunks relies on.
TEST(Descriptions, APartWithItsReachGivesTheWholeImagesResult) {
  const Canvas src(Host{}, random_plane(u16, {260, 250}));
  const Rect part{110, 108, 30, 20};
  for (const Filter& filter : every_filter(6)) {
    const Reach reach = *described([&](auto& how) { filter.run(src, {}, how); }).reach;
    const ConstView chunk =
        src.view().crop({part.x - reach.left, part.y - reach.top, reach.left + part.width + reach.right,
                         reach.top + part.height + reach.bottom});
    Image whole = Image::like(src);
    Image piece = Image::like(chunk);
    filter.run(src, whole, {});
    filter.run(chunk, piece, {});
    for (std::int64_t y = 0; y < part.height; ++y) {
      const auto* wanted = whole.view().row<std::uint16_t>(part.y + y) + part.x;
      ASSERT_TRUE(std::equal(wanted, wanted + part.width, piece.view().row<std::uint16_t>(reach.top + y) + reach.left))
          << filter.name;
    }
  }
}

}  // namespace
}  // namespace tamis::test
