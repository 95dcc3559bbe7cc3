// Narrow images, which the CPU folds into the channels of one.
#include <cstring>

#include "support/every_filter.hpp"
#include "support/examples.hpp"

namespace tamis::test {
namespace {

using enum Type;

/// Floats have fractions, so that their sums depend on the order.
Image noise(Type type, Size size, int channels, std::int64_t batch) {
  Image image(type, size, channels, Host{}, batch);
  Noise random(size.area());
  for (std::int64_t i = 0; i < size.area() * channels * batch; ++i)
    reference::store(type, image.view().row(0) + i * size_of(type), reference::to_sample(type, 255 * random.real()));
  return image;
}

/// The method that the filter's operation would run if it could not fold.
std::string_view unfolded_method(const Filter& filter, Type type) {
  const Image wide = noise(type, {600, 2}, 1, 1);
  Image dst = Image::like(wide);
  filter.run(wide, dst, {});
  return last_method();
}

using Folding = BackEndTest;

TEST_P(Folding, ChangesNoBit) {
  struct Images {
    Size size;
    int channels;
    std::int64_t batch;
  };
  for (const Type type : {u8, u16, f32, f64}) {
    for (const auto& [size, channels, batch] : {Images{{8, 8}, 1, 300},
                                                {{28, 28}, 1, 37},
                                                {{5, 3}, 3, 40},
                                                {{11, 9}, 3, 70},
                                                {{2, 3001}, 1, 1},
                                                {{3, 1500}, 2, 2}}) {
      const Image src = noise(type, size, channels, batch);
      for (const Filter& filter : every_filter(7)) {
        if (std::string_view(filter.name) == "distance_transform") break;
        SCOPED_TRACE(testing::Message() << filter.name << ' ' << name(type) << ' ' << size.width << 'x' << size.height);
        Image folded = Image::like(src);
        Image plain = Image::like(src);
        filter.run(src, folded, {});
        EXPECT_EQ(last_method(), "folded");
        const ForceMethod forced(unfolded_method(filter, type));
        filter.run(src, plain, {});
        EXPECT_NE(last_method(), "folded");
        EXPECT_EQ(std::memcmp(folded.view().data, plain.view().data, size.area() * channels * batch * size_of(type)),
                  0);
      }
    }
  }
}

// The heights end the last band at each place near the bottom.
TEST_P(Folding, ChangesNoBitOfATallPyramid) {
  const auto expect_same = [](const Image& src, Size size, const auto& step) {
    const ConstView from = src.view();
    Image folded(from.type, size, from.channels, Host{}, from.batch);
    Image plain = Image::like(folded);
    step(from, folded.view());
    EXPECT_EQ(last_method(), "folded");
    const ForceMethod forced("rows");
    step(from, plain.view());
    EXPECT_EQ(std::memcmp(folded.view().data, plain.view().data, size.area() * from.batch * from.pixel_bytes()), 0)
        << name(from.type) << ' ' << size.width << 'x' << size.height;
  };
  for (const Type type : {u8, f32}) {
    for (std::int64_t height = 3200; height < 3370; ++height) {
      const std::int64_t width = 2 + height % 5;
      const Image src = noise(type, {width, height}, height % 7 == 0 ? 3 : 1, height % 11 == 0 ? 2 : 1);
      const PyramidDownOptions options{height % 3 == 0 ? Border::wrap : Border::constant, 9};
      expect_same(src, {(width + 1) / 2, (height + 1) / 2}, [&](ConstView a, View b) { pyramid_down(a, b, options); });
      for (const int spare : {-1, 0, 1})
        expect_same(src, {2 * width + spare, 2 * height + spare}, [](ConstView a, View b) { pyramid_up(a, b); });
    }
  }
}

TEST_P(Folding, ChangesNoBitOfAVolume) {
  const volume::Borders borders{Border::wrap, Border::mirror, Border::constant};
  const std::pair<const char*, std::function<void(volume::ConstView, volume::View)>> filters[] = {
      {"network", [&](auto src, auto dst) { volume::median(src, dst, {.border = borders, .border_value = 9}); }},
      {"sliding", [](auto src, auto dst) { volume::top_hat(src, dst, {.window = volume::Mask::ball(2)}); }},
      {"pairs", [](auto src, auto dst) { volume::bilateral(src, dst, {.window = {3, 3, 5}, .sigma_range = 30}); }}};
  for (const Type type : {u8, u16, f32}) {
    const Size size{7, 40};
    constexpr std::int64_t depth = 500;
    const Image src = noise(type, size, 1, depth);
    for (const auto& [other_method, filter] : filters) {
      Image folded = Image::like(src);
      Image plain = Image::like(src);
      filter(volume::stack(src.view()), volume::stack(folded.view()));
      EXPECT_EQ(last_method(), "folded");
      const ForceMethod forced(other_method);
      filter(volume::stack(src.view()), volume::stack(plain.view()));
      EXPECT_EQ(last_method(), other_method);
      EXPECT_EQ(std::memcmp(folded.view().data, plain.view().data, size.area() * depth * size_of(type)), 0)
          << other_method << ' ' << name(type);
    }
  }
}

TEST_P(Folding, CountsTheResultsInItsWorkingMemory) {
  const Image src = noise(u8, {8, 15'000}, 1, 11);
  const auto method_for = [&](Type result) {
    Image dst = Image::like(src, result);
    volume::laplace(volume::stack(src.view()), volume::stack(dst.view()));
    return std::string(last_method());
  };
  EXPECT_EQ(method_for(i16), "folded");
  EXPECT_EQ(method_for(f64), "taps");
}

TAMIS_INSTANTIATE(Folding, testing::ValuesIn(automatic_on_each_target()));

}  // namespace
}  // namespace tamis::test
