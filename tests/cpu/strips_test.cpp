// Strips on rows that are long enough to be read in place, which random cases seldom are. The methods that they are
// compared with meet the reference at every length.
#include <cstring>
#include <utility>

#include "support/examples.hpp"

namespace tamis::test {
namespace {

using enum Type;

struct Layout {
  Size size;
  int channels = 1;
  std::int64_t offset = 0;   ///< In samples, from a cache line.
  std::int64_t padding = 0;  ///< The samples between two rows.
  std::int64_t batch = 1;
};

/// An image among other bytes, all of which are compared.
class Buffer {
 public:
  Buffer(Type type, const Layout& layout) {
    const std::int64_t stride = (layout.size.width * layout.channels + layout.padding) * size_of(type);
    length_ = stride * layout.size.height * layout.batch + 2 * 64 * size_of(type);
    bytes_.assign(length_ + 64, std::byte{0x5a});
    start_ = bytes_.data() + -reinterpret_cast<std::uintptr_t>(bytes_.data()) % 64;
    view = {start_ + layout.offset * size_of(type), type, layout.size, layout.channels};
    view.row_stride = stride;
    view = view.batched(layout.batch, stride * layout.size.height);
  }

  bool operator==(const Buffer& other) const { return std::memcmp(start_, other.start_, length_) == 0; }

  View view;

 private:
  std::vector<std::byte> bytes_;
  std::int64_t length_;
  std::byte* start_;
};

/// Whole numbers, whose sums are exact in any order. The first few rows repeat.
void fill(View image) {
  image.size.height *= std::exchange(image.batch, 1);
  Noise random(1);
  for (std::int64_t y = 0; y < image.size.height; ++y) {
    if (y >= 23) std::memcpy(image.row(y), image.row(y - 23), image.row_bytes());
    for (std::int64_t at = 0; y < 23 && at < image.row_bytes(); at += size_of(image.type))
      reference::store(image.type, image.row(y) + at,
                       reference::to_sample(image.type, std::floor(160 * random.real()) - 40));
  }
}

struct Filter {
  const char* other_method;
  std::function<void(ConstView, View)> run;
};

std::vector<Filter> filters(Border border, bool skip_alpha) {
  static constexpr double weights[] = {1, -2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 0, 6};
  const auto kernel = Kernel(Size{5, 3}, weights).divided_by(64);
  const auto positive = Kernel{{1, 2, 3}, {4, 0, 6}, {7, 8, 1}}.divided_by(32);
  const Missing holes{.value = 1};
  return {
      {"taps",
       [=](ConstView src, View dst) {
         correlate(src, dst, kernel, {.anchor = Point{4, 0}, .border = border, .skip_alpha = skip_alpha});
       }},
      {"taps",
       [=](ConstView src, View dst) {
         gaussian(src, dst, {.sigma = 1, .window = Size{5, 5}, .border = border, .skip_alpha = skip_alpha});
       }},
      {"taps",
       [=](ConstView src, View dst) {
         unsharp(src, dst, {.sigma = 1, .window = Size{3, 3}, .border = border, .skip_alpha = skip_alpha});
       }},
      {"present",
       [=](ConstView src, View dst) {
         correlate(src, dst, positive, {.border = border, .skip_alpha = skip_alpha, .missing = holes});
       }},
      {"blocks",
       [=](ConstView src, View dst) { box(src, dst, {.window = {3, 5}, .border = border, .skip_alpha = skip_alpha}); }},
      {"sliding",
       [=](ConstView src, View dst) {
         maximum(src, dst, {.window = {4, 3}, .border = border, .skip_alpha = skip_alpha, .missing = holes});
       }},
      {"sliding",
       [=](ConstView src, View dst) {
         erode(src, dst, {.window = Mask::disk(2), .border = border, .skip_alpha = skip_alpha});
       }},
      {"taps",
       [=](ConstView src, View dst) { scharr(src, dst, Axis::x, {.border = border, .skip_alpha = skip_alpha}); }},
      {"sliding", [=](ConstView src,
                      View dst) { minimum(src, dst, {.border = border, .skip_alpha = skip_alpha, .missing = holes}); }},
      {"network", [=](ConstView src,
                      View dst) { median(src, dst, {.window = {3, 3}, .border = border, .skip_alpha = skip_alpha}); }},
      {"network", [=](ConstView src,
                      View dst) { median(src, dst, {.window = {5, 5}, .border = border, .skip_alpha = skip_alpha}); }},
  };
}

/// Returns how many of the filters ran in strips.
int expect_the_same_bits(Type from, Type to, const Layout& layout, const std::vector<Filter>& all) {
  const Buffer src(from, layout);
  fill(src.view);
  int in_strips = 0;
  for (const Filter& filter : all) {
    const Buffer fast(to, layout);
    const Buffer other(to, layout);
    const auto run = [&](const char* method, const View& dst) {
      const ForceMethod forced(method);
      filter.run(src.view, dst);
    };
    run(std::string_view(filter.other_method) == "present" ? "present_strips" : "strips", fast.view);
    in_strips += last_method().ends_with("strips") ? 1 : 0;
    run(filter.other_method, other.view);
    EXPECT_TRUE(fast == other) << "filter " << &filter - all.data() << ", " << name(from) << " to " << name(to) << ", "
                               << layout.size.width << 'x' << layout.size.height << 'x' << layout.channels << " at "
                               << layout.offset;
  }
  return in_strips;
}

using Strips = BackEndTest;

TEST_P(Strips, AgreeWithOtherMethodsAtEveryAlignment) {
  constexpr Border borders[] = {Border::replicate, Border::constant, Border::wrap, Border::mirror};
  Noise random(2);
  const auto below = [&](int end) { return static_cast<int>(end * random.real()); };
  for (const Type type : {u8, i8, boolean, u16, i16, f16, bf16, u32, i32, f32, u64, i64, f64}) {
    for (int turn = 0; turn < 8; ++turn) {
      const int channels = 1 + turn % 4;
      const Layout layout{{330 + below(300), 3 + below(12)}, channels, below(64), below(70)};
      EXPECT_GE(expect_the_same_bits(type, type, layout, filters(borders[below(4)], channels > 1 && turn >= 4)), 4);
    }
  }
}

TEST_P(Strips, AgreeOnSmallImagesSideBySide) {
  constexpr Border borders[] = {Border::replicate, Border::constant, Border::wrap, Border::mirror};
  Noise random(3);
  const auto below = [&](int end) { return static_cast<int>(end * random.real()); };
  for (const Type type : {u8, i8, u16, f16, i32, f32, f64}) {
    for (int turn = 0; turn < 8; ++turn) {
      const int channels = 1 + turn % 4;
      const Layout layout{{1 + below(40), 1 + below(14)}, channels, below(64), below(2) * below(9), 2 + below(40)};
      EXPECT_GE(expect_the_same_bits(type, type, layout, filters(borders[below(4)], channels > 1 && turn >= 4)), 4);
    }
  }
}

TEST_P(Strips, AgreeOnOtherOutputTypes) {
  const std::vector<Filter> all = filters(Border::reflect, false);
  for (const auto& [from, to] : {std::pair{u8, i16},
                                 {u8, u16},
                                 {u8, i8},
                                 {u8, i32},
                                 {u8, f32},
                                 {i16, u8},
                                 {i16, i32},
                                 {u16, f16},
                                 {u16, f64},
                                 {f32, u8},
                                 {f32, f64},
                                 {i32, u32}})
    EXPECT_GT(expect_the_same_bits(from, to, {{517, 9}, 1, 3}, {all[0], all[3], all[4]}), 0)
        << name(from) << " to " << name(to);
}

TEST_P(Strips, DivideSumsOfBothSignsWhenSamplesMayBeMissing) {
  const Kernel derivative = Kernel{{-0.5, 0, 0.5}, {-1, 0, 1}, {-0.5, 0, 0.5}}.divided_by(-8);
  for (const auto& [from, to] : {std::pair{f32, f32}, {f32, f64}, {f64, f64}, {i32, i32}, {u16, f64}}) {
    const Layout layout{{517, 9}};
    const Buffer src(from, layout);
    const Buffer plain(to, layout);
    const Buffer of_present(to, layout);
    fill(src.view);
    correlate(src.view, plain.view, derivative);
    correlate(src.view, of_present.view, derivative, {.missing = {.value = 999}});
    EXPECT_EQ(last_method(), "present_strips");
    EXPECT_TRUE(plain == of_present) << name(from) << " to " << name(to);
  }
}

TEST_P(Strips, AgreeWhenTheyStream) {
  const std::vector<Filter> all = filters(Border::replicate, false);
  const std::vector<Filter> some{all[0], all[4], all[5], all[9]};
  EXPECT_EQ(expect_the_same_bits(f32, f32, {{1300, 1450}, 1, 5, 12}, some), 4);
  EXPECT_EQ(expect_the_same_bits(u8, u8, {{1600, 1541}, 3, 1}, some), 4);
  EXPECT_EQ(expect_the_same_bits(f32, f32, {{75, 50}, 3, 1, 0, 170}, some), 4);
}

TAMIS_INSTANTIATE(Strips, testing::ValuesIn(automatic_on_each_target()));

}  // namespace
}  // namespace tamis::test
