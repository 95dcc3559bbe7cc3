// Sizes, strides and batches that other libraries are known to get wrong.
#include <cmath>

#include "support/every_filter.hpp"
#include "support/examples.hpp"
#include "support/text.hpp"

namespace tamis::test {
namespace {

using reference::Plane;
using enum Type;

using HardShapes = BackEndTest;

TEST_P(HardShapes, EmptyImagesAreLeftAlone) {
  const Canvas src(device(), Shape{u8, {10, 10}});
  const Canvas dst(device(), Shape{u8, {10, 10}});
  for (const Filter& filter : every_filter()) {
    for (const Rect part : {Rect{0, 0, 10, 0}, Rect{0, 0, 0, 10}, Rect{}}) {
      filter.run(src.view().crop(part), dst.view().crop(part), {});
    }
    EXPECT_TRUE(dst.untouched()) << filter.name;
  }
}

TEST_P(HardShapes, TheFarthestAnchorsOnTinyImages) {
  constexpr std::int64_t batch = 300;
  Plane columns{f32, {2, 2 * batch}};
  for (std::int64_t y = 0; y < columns.size.height; ++y) columns(1, y) = 1;
  const Canvas src(device(), columns);
  const Canvas dst(device(), Shape{f32, {2, 2}, 1, batch});
  for (const std::int64_t anchor : {-(std::int64_t{1} << 31), 3 - (std::int64_t{1} << 31), std::int64_t{1} << 31}) {
    box(src.view().crop({0, 0, 2, 2}).batched(batch, 2 * src.view().row_stride), dst,
        {.window = {8, 8}, .anchor = Point{anchor, 0}});
    const Image result = dst.read(dst);
    EXPECT_EQ(result.view().row<float>(1, batch - 1)[1], anchor < 0 ? 1 : 0) << anchor;
  }
}

TEST_P(HardShapes, OffsetsPast32Bits) {
  constexpr Size size{16, 4200};
  constexpr std::ptrdiff_t stride = 1 << 20;
  const GuardedMemory memory(device(), size.height * stride);
  const View src{memory.begin(), u8, size, 1, stride, 1, 0, device()};
  View dst = src;
  dst.data = memory.begin() + 64;
  Plane image{u8, size};
  for (std::int64_t i = 0; i < size.area(); ++i) image.values[i] = std::floor(i / 16.0 / 20);
  const Canvas packed(device(), image);
  copy(packed, src);

  // Once into the far rows and once out of them, since in one call src and dst would count as overlapping.
  for (const Filter& filter : every_filter(3)) {
    const Canvas expected(device(), Shape{u8, size});
    const Canvas result(device(), Shape{u8, size});
    filter.run(packed, expected, {});
    filter.run(src, result, {});
    EXPECT_TRUE(result.samples() == expected.samples()) << filter.name << " from far rows";
    filter.run(packed, dst, {});
    copy(dst, result);
    EXPECT_TRUE(result.samples() == expected.samples()) << filter.name << " to far rows";
    if (filter.name == std::string_view("median")) {
      EXPECT_TRUE(result.samples() == image.values);
    }
  }
}

TEST_P(HardShapes, BatchBeyondAGridDimension) {
#ifdef __SANITIZE_ADDRESS__
  const std::int64_t batch = device().is_cuda() ? 70'000 : 700;  // Each image costs a few slow allocations.
#else
  const std::int64_t batch = 70'000;
#endif
  const Canvas src(device(), random_plane(u8, {8, 8 * batch}));
  const Canvas dst(device(), Shape{u8, {8, 8}, 1, batch});
  const View images = src.view().crop({0, 0, 8, 8}).batched(batch, 64);
  for (const Filter& filter : every_filter(3)) {
    filter.run(images, dst, {});
    const Image together = dst.read(dst);
    for (const std::int64_t index : {0, 1, 699, 65'534, 65'535, 65'536, 69'999}) {
      if (index >= batch) break;
      const Canvas alone(device(), Shape{u8, {8, 8}});
      filter.run(images.item(index), alone, {});
      EXPECT_TRUE(
          std::equal(together.view().row(0, index), together.view().row(8, index), alone.read(alone).view().row(0)))
          << filter.name << ", image " << index;
    }
  }
}

// A GPU gives each of so many small images or slices fewer threads.
TEST_P(HardShapes, ManySmallImagesAgreeWithAFew) {
  constexpr std::int64_t many = 2'000;
  constexpr std::int64_t few = 40;
  std::vector<Filter> filters = every_volume_filter();
  std::erase_if(filters, [](const Filter& filter) { return filter.name == std::string_view("distance_transform"); });
  const auto as_batch = [](auto image) {
    return image.crop({0, 0, image.size.width, 8}).batched(image.size.height / 8, 8 * image.row_stride);
  };
  filters.push_back({"canny", [=](ConstView src, View dst, const Execution& how) {
                       canny(as_batch(src), as_batch(dst), 100, 200, {}, how);
                     }});
  filters.push_back({"harris", [=](ConstView src, View dst, const Execution& how) {
                       harris(as_batch(src), as_batch(dst), {.scale = 1e-8}, how);
                     }});
  filters.push_back({"median by a ball", [=](ConstView src, View dst, const Execution& how) {
                       volume::median(volume::stack(as_batch(src)), volume::stack(as_batch(dst)),
                                      {volume::Mask::ball(1)}, how);
                     }});
  for (const Type type : {u8, u16, i32}) {
    for (const std::int64_t width : {5, 28, 70}) {
      const Canvas src(device(), random_plane(type, {width, 8 * many}));
      const Canvas dst(device(), Shape{type, {width, 8 * many}});
      const Canvas alone(device(), Shape{type, {width, 8 * few}});
      const Rect compared{0, 0, width, 4 * few};  // Out of reach of the last slice.
      for (const Filter& filter : filters) {
        filter.run(src, dst, {});
        filter.run(src.view().crop({0, 0, width, 8 * few}), alone, {});
        const Image result = dst.read(dst.view().crop(compared));
        const Image expected = alone.read(alone.view().crop(compared));
        EXPECT_TRUE(std::equal(result.view().row(0), result.view().row(compared.height), expected.view().row(0)))
            << filter.name << ", " << name(type) << ", width " << width;
      }
    }
  }
}

TEST_P(HardShapes, LongThinImages) {
  // On a GPU, more rows or columns of tiles than a grid's second dimension can count.
  const std::int64_t length = device().is_cuda() ? 9'000'000 : 70'000;
  for (const Size size : {Size{1, length}, Size{length, 1}}) {
    const Canvas src(device(), random_plane(u8, size));
    const Canvas dst(device(), Shape{u8, size});
    const Rect end{std::max<std::int64_t>(size.width - 300, 0), std::max<std::int64_t>(size.height - 300, 0),
                   std::min<std::int64_t>(size.width, 300), std::min<std::int64_t>(size.height, 300)};
    const Canvas alone(device(), Shape{u8, end.size()});
    for (const Filter& filter : every_filter(3)) {
      filter.run(src, dst, {});
      filter.run(src.view().crop(end), alone, {});
      // Past the first 200 samples, the crop's own edge is out of every filter's reach.
      const Image expected = alone.read(alone);
      const Image result = dst.read(dst.view().crop(end));
      EXPECT_TRUE(std::equal(expected.view().row(0) + 200, expected.view().row(0) + 300, result.view().row(0) + 200))
          << filter.name << ", " << text(size);
    }
  }
}

// A CPU writes an output of this size past its caches, by whole lines.
TEST_P(HardShapes, LargeOutputsAgreeWithSmallOnes) {
  constexpr Size size{5003, 430};
  const Canvas src(device(), random_plane(f32, size));
  const Canvas dst(device(), Shape{f32, size}, {.row_padding = 2, .at_end = true});
  const Canvas alone(device(), Shape{f32, {size.width, 130}});
  for (const Filter& filter : every_filter(3)) {
    filter.run(src, dst, {});
    filter.run(src.view().crop({0, 0, size.width, 130}), alone, {});
    const Image expected = alone.read(alone);
    const Image result = dst.read(dst.view().crop({0, 0, size.width, 30}));  // Out of reach of the crop's edge.
    const auto* first = result.view().row<float>(0);
    EXPECT_TRUE(std::equal(first, first + result.size().area(), expected.view().row<float>(0), [](float a, float b) {
      return a == b || std::abs(a - b) < 1e-3;
    })) << filter.name;
    EXPECT_FALSE(dst.stray_write(dst, 1)) << filter.name;
  }
}

TEST_P(HardShapes, HugeMedianOfAFlatImage) {
  const Size size = device().is_cuda() ? Size{1024, 1024} : Size{200, 100};
  const Canvas src(device(), flat(f32, size, 3));
  const Canvas dst(device(), Shape{f32, size});
  median(src, dst, {.window = {151, 151}});
  EXPECT_TRUE(dst.samples() == flat(f32, size, 3).values);
}

// On a GPU, a column this long goes in pieces. Small whole numbers keep the float sums exact.
TEST_P(HardShapes, VeryLongSeparableKernels) {
  constexpr Size size{70, 90};
  const Plane weights = random_plane(u8, {1301, 1}, 2);
  const std::vector<double> along_y(weights.values.begin(), weights.values.end());
  for (const Type type : {f16, f32, f64}) {
    const Plane image = random_plane(type, size);
    const Canvas src(device(), image);
    const Canvas dst(device(), Shape{type == f64 ? f64 : f32, size});
    correlate_separable(src, dst, {{0.5, 1}}, {weights.size, along_y}, {.anchor = Point{0, 0}, .border = Border::wrap});
    Plane expected{f64, size};
    for (std::int64_t y = 0; y < size.height; ++y) {
      for (std::int64_t j = 0; j < weights.size.width; ++j) {
        for (std::int64_t x = 0, row = (y + j) % size.height; x < size.width; ++x)
          expected(x, y) += weights(j, 0) * (image(x, row) / 2 + image((x + 1) % size.width, row));
      }
    }
    EXPECT_TRUE(dst.samples() == expected.values) << name(type);
  }
}

TEST_P(HardShapes, UnalignedViews) {
  for (const int channels : {1, 3}) {
    const Shape shape{u8, {37 / channels, 9}, channels};
    const Picture picture(channels, random_plane(u8, shape.size));
    Canvas packed(device(), shape);
    packed.write(packed, picture);
    for (int offset = 1; offset < 16; ++offset) {
      const Layout layout{.row_alignment = 67, .offset = offset};
      Canvas src(device(), shape, layout);
      src.write(src, picture);
      const Canvas expected(device(), shape);
      const Canvas dst(device(), shape, layout);
      for (const Filter& filter : every_filter()) {
        if (channels > 1 && filter.name == std::string_view("distance_transform")) continue;
        filter.run(packed, expected, {});
        filter.run(src, dst, {});
        ASSERT_TRUE(dst.samples() == expected.samples() && !dst.stray_write(dst, channels))
            << filter.name << ", " << channels << " channels at offset " << offset;
      }
    }
  }
}

TEST_P(HardShapes, RegionsAgreeWithTheWholeImage) {
  const Canvas src(device(), random_plane(u8, {128, 128}));
  const Canvas whole(device(), Shape{u8, {128, 128}});
  const Canvas parts(device(), Shape{u8, {128, 128}});
  for (std::int64_t side = 3; side <= 33; side += side < 9 ? 1 : 4) {
    const Size window{side, side};
    const Canvas weights(Host{}, random_plane(i32, window));
    const Kernel kernel = Kernel(weights.view()).divided_by(50 * window.area());
    const std::function<void(View, std::optional<Rect>)> filters[] = {
        [&](View dst, auto region) { convolve(src, dst, kernel, {.region = region}); },
        [&](View dst, auto region) { box(src, dst, {.window = window, .region = region}); },
        [&](View dst, auto region) { close(src, dst, {.window = window, .region = region}); },
        [&](View dst, auto region) { median(src, dst, {.window = window, .region = region}); }};
    for (const auto& filter : filters) {
      filter(whole, {});
      for (const Rect part : {Rect{0, 0, 70, 9}, Rect{70, 0, 58, 9}, Rect{0, 9, 3, 119}, Rect{3, 9, 125, 119}}) {
        filter(parts.view().crop(part), part);
      }
      EXPECT_TRUE(parts.samples() == whole.samples()) << "filter " << &filter - filters << ", side " << side;
    }
  }
}

TEST_P(HardShapes, NoSiteAtAnySizeOrSpacing) {
  for (const Size size : {Size{1, 1}, Size{30, 67}, Size{86, 1}, Size{70, 70}, Size{40'000, 2}, Size{33, 33'000}}) {
    for (const Spacing spacing : {Spacing{1, 1}, Spacing{2, 2}, Spacing{1, 3}}) {
      const Canvas src(device(), flat(u8, size, 1));
      const Canvas dst(device(), Shape{f32, size});
      distance_transform(src, dst.view(), {.spacing = spacing});
      EXPECT_TRUE(dst.samples() == Values(size.area(), HUGE_VAL))
          << text(size, ", spacing ", spacing.x, ", ", spacing.y);
    }
  }
}

TEST_P(HardShapes, DistanceAcrossBands) {
  for (const Size size : {Size{1023, 1200}, Size{1024, 1025}, Size{1025, 1023}, Size{1200, 1024}}) {
    Plane image = flat(u8, size, 1);
    Noise noise(size.width);
    std::vector<Point> sites(20);
    for (Point& site : sites) {
      site = {static_cast<std::int64_t>(noise.whole(0, size.width - 1)),
              static_cast<std::int64_t>(noise.whole(0, size.height - 1))};
      image(site.x, site.y) = 0;
    }
    const Canvas src(device(), image);
    const Canvas dst(device(), Shape{f32, size});
    distance_transform(src, dst.view());
    const Image result = dst.read(dst);
    std::int64_t wrong = 0;
    for (std::int64_t y = 0; y < size.height; ++y) {
      for (std::int64_t x = 0; x < size.width; ++x) {
        std::int64_t least = INT64_MAX;
        for (const Point site : sites)
          least = std::min(least, (x - site.x) * (x - site.x) + (y - site.y) * (y - site.y));
        wrong += result.view().row<float>(y)[x] != std::sqrt(static_cast<float>(least)) ? 1 : 0;
      }
    }
    EXPECT_EQ(wrong, 0) << text(size);
  }
}

TAMIS_INSTANTIATE(HardShapes, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
