// Windows, weights and images too large for the property tests. Each stays off the general method, keeps the scratch
// bound, and gives what the CPU gives.
#include <cstring>

#include "support/examples.hpp"
#include "support/text.hpp"

namespace tamis::test {
namespace {

using enum Type;
using How = const Execution&;

/// Samples whose lowest `bits` are random.
Image noise(Type type, Size size, int channels = 1, int bits = 64) {
  Image image(type, size, channels);
  Noise random(3);
  const View view = image.view();
  for (std::int64_t i = 0; i < size.area() * channels; ++i) {
    const auto word = [&] { return static_cast<std::uint64_t>(random.whole(0, UINT32_MAX)); };
    const std::uint64_t sample = (word() << 32 | word()) >> (64 - bits);
    std::memcpy(view.row(0) + i * size_of(type), &sample, size_of(type));
  }
  return image;
}

/// Weights, heights or a mask, on both devices.
struct Twins {
  explicit Twins(Image cells) : on_host(std::move(cells)), on_gpu(Image::from(on_host, Cuda{})) {}

  View beside(View src) { return src.device.is_cuda() ? on_gpu : on_host; }

  Image on_host;
  Image on_gpu;
};

volume::View sliced(View image, std::int64_t rows) {
  return volume::stack(
      image.crop({0, 0, image.size.width, rows}).batched(image.size.height / rows, rows * image.row_stride));
}

class LargeWindows : public BackEndTest {
 protected:
  using Run = std::function<void(View src, View dst, How)>;

  static void expect_method(std::string_view method, Image src, const Run& run, bool in_place = false) {
    SCOPED_TRACE(text(method, " on ", src.type(), ' ', src.size()));
    Image expected = Image::like(src);
    run(src, expected, {});
    Image on_gpu = Image::from(src, device());
    Image other = Image::like(on_gpu);
    Image& dst = in_place ? on_gpu : other;
    std::size_t bytes = 0;
    run(on_gpu, dst, {.scratch_query = &bytes});
    const auto image_bytes = static_cast<std::size_t>(src.view().row_bytes() * src.size().height);
    EXPECT_LE(bytes, 4 * image_bytes + (17 << 20));
    Image scratch(u8, {static_cast<std::int64_t>(bytes) + 1, 1}, 1, device());
    run(on_gpu, dst, {.scratch = {scratch.view().row(0) + 1, bytes}});
    EXPECT_EQ(last_method(), method);
    EXPECT_EQ(std::memcmp(Image::from(dst, Host{}).view().data, expected.view().data, image_bytes), 0);
  }
};

TEST_P(LargeWindows, FullKernels) {
  const Image weights = noise(i32, {301, 223}, 1, 3);
  expect_method("pieces", noise(u16, {330, 90}), [&](View src, View dst, How how) {
    correlate(src, dst, Kernel(weights).divided_by(240'001), {}, how);
  });
  Twins cube(noise(i32, {21, 441}, 1, 3));
  for (const auto& [method, type] : {std::pair{"pieces", i32}, {"long", i64}}) {
    expect_method(method, noise(type, {70, 900}), [&](View src, View dst, How how) {
      const volume::Kernel kernel(sliced(cube.beside(src), 21));
      volume::correlate(sliced(src, 30), sliced(dst, 30), kernel.divided_by(32'001), {}, how);
    });
  }
}

TEST_P(LargeWindows, ExactSumsThatDoublesMayNotHold) {
  Twins factor(noise(i32, {501, 1}, 1, 3));
  for (const auto& [method, type] : {std::pair{"two_pass", u16}, {"halves", i32}, {"halves", u64}}) {
    for (const bool on_gpu : {false, true}) {
      expect_method(method, noise(type, {600, 200}), [&](View src, View dst, How how) {
        const Kernel kernel = Kernel(on_gpu ? factor.beside(src) : factor.on_host.view()).divided_by(1'750);
        correlate_separable(src, dst, kernel, kernel, {}, how);
      });
    }
  }
  for (const Type type : {u32, i64}) {
    expect_method("halves", noise(type, {1600, 1500}),
                  [](View src, View dst, How how) { box(src, dst, {.window = {1599, 1499}}, how); });
  }
}

TEST_P(LargeWindows, FixedPointWeightsOnTheGpu) {
  Twins weights(noise(i32, {3, 3}, 1, 14));
  expect_method("wide_vectors", noise(u16, {4096, 2000}), [&](View src, View dst, How how) {
    correlate(src, dst, Kernel(weights.beside(src)).divided_by(1 << 16), {}, how);
  });
}

// In the hat, only the spike itself is too large for a double: the opening has lost it.
TEST_P(LargeWindows, GreyMasksOn64Bits) {
  const Image heights = noise(i32, {9, 9}, 1, 6);
  for (const std::int64_t spike : {std::int64_t{0}, (std::int64_t{1} << 60) + 1}) {
    Image src = noise(i64, {300, 200}, 1, 51);
    src.view().row<std::int64_t>(100)[150] = spike;
    expect_method("grey", std::move(src), [&](View src, View dst, How how) {
      top_hat(src, dst, {.window = Mask::disk(4).with_heights(heights)}, how);
    });
  }
}

TEST_P(LargeWindows, MasksOnVolumes) {
  for (const Type type : {u8, u32, i64}) {
    expect_method("bit_sliced", noise(type, {70, 480}), [&](View src, View dst, How how) {
      volume::median(sliced(src, 40), sliced(dst, 40), {.window = volume::Mask(7, 7, type == u8 ? 31 : 7)}, how);
    });
  }
  Twins cells(noise(u8, {25, 625}, 1, 1));
  expect_method("layers", noise(u16, {70, 480}), [&](View src, View dst, How how) {
    volume::erode(sliced(src, 40), sliced(dst, 40), {.window = volume::Mask(sliced(cells.beside(src), 25))}, how);
  });
}

// Sums of bytes are exact on both back ends.
TEST_P(LargeWindows, MomentsAndMissingSamples) {
  for (const Size window : {Size{301, 301}, {1023, 3}, {1, 700}, {129, 65}, {2047, 1500}}) {
    expect_method("two_pass", noise(u8, {3000, 1501}), [&](View src, View dst, How how) {
      local_threshold(src, dst, {.window = window, .level = LocalLevel::sauvola, .k = 0}, how);
    });
  }
  expect_method("two_pass", noise(u8, {8, 8}), [](View src, View dst, How how) {  // Of more cells than an int holds.
    local_threshold(src, dst, {.window = {65'535, 32'771}, .level = LocalLevel::sauvola, .k = 0}, how);
  });
  expect_method("two_pass", noise(u8, {3840, 2160}),
                [](View src, View dst, How how) { box(src, dst, {.window = {1501, 1501}, .missing = {0}}, how); });
}

// In place, the planes of all the channels do not fit the scratch bound at once.
TEST_P(LargeWindows, RecipesOnManyChannels) {
  for (const bool in_place : {false, true}) {
    expect_method(
        "planar", noise(u16, {480, 270}, 100),
        [](View src, View dst, How how) { top_hat(src, dst, {.window = Mask::disk(3)}, how); }, in_place);
  }
}

TAMIS_INSTANTIATE(LargeWindows, testing::Values(on_cuda));

}  // namespace
}  // namespace tamis::test
