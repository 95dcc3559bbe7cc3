// The CPU's methods for distances agree bit for bit, in their choice among equally near sites too.
#include <cstring>

#include "support/examples.hpp"
#include "support/text.hpp"

namespace tamis::test {
namespace {

using enum Type;

Image sites_by_chance(Size size, double share, std::int64_t batch = 1) {
  Image image(u8, size, 1, Host{}, batch);
  Noise noise(size.area());
  std::generate_n(image.view().row<std::uint8_t>(0), size.area() * batch, [&] { return noise.real() < share ? 0 : 1; });
  return image;
}

bool same_bits(ConstView a, ConstView b) {
  return std::memcmp(a.data, b.data, a.size.area() * a.batch * a.pixel_bytes()) == 0;
}

void expect_as_general(ConstView src, const DistanceOptions& options, std::string_view method) {
  const Size size = options.region ? options.region->size() : src.size;
  const auto outputs = [&] {
    return std::array{Image(f32, size, 1, Host{}, src.batch), Image(f32, size, 1, Host{}, src.batch),
                      Image(f64, size, 1, Host{}, src.batch), Image(i32, size, 2, Host{}, src.batch)};
  };
  auto fast = outputs();
  distance_transform(src, fast[0], options);
  distance_transform(src, {fast[1], fast[2], fast[3]}, options);
  EXPECT_EQ(last_method(), method);
  auto general = outputs();
  const ForceMethod forced("general");
  distance_transform(src, {general[1], general[2], general[3]}, options);
  EXPECT_TRUE(same_bits(fast[0], general[1]));
  for (int i = 1; i < 4; ++i) EXPECT_TRUE(same_bits(fast[i], general[i])) << "output " << i;
}

using DistanceMethods = BackEndTest;

TEST_P(DistanceMethods, GiveTheGeneralOnesBits) {
  struct Images {
    Size size;
    std::int64_t batch;
    std::string_view method;
  };
  // Wide ones go in pieces. The widest have squares beyond 32 bits, and envelopes of more than one chunk.
  for (const auto& [size, batch, method] : {Images{{301, 90}, 1, "search"},
                                            {{9, 7}, 300, "narrow"},
                                            {{64, 75}, 2, "narrow"},
                                            {{3, 50'001}, 1, "narrow"},
                                            {{65, 7}, 30, "search"},
                                            {{33'000, 3}, 1, "search"},
                                            {{140'001, 2}, 1, "search"},
                                            {{70'001, 1}, 1, "line"},
                                            {{1, 7000}, 2, "line"}}) {
    int number = 0;
    for (const double share : {0.0, 0.0001, 0.002, 0.3, 0.9995}) {
      const Image src = sites_by_chance(size, share, batch);
      for (const Spacing spacing : {Spacing{1, 1}, {0.3, 0.3}, {0.7, 1.3}}) {
        if (method == "narrow" && spacing.x != spacing.y) continue;  // It would leave near ties to another.
        DistanceOptions options{.spacing = spacing, .signed_distance = ++number % 2 == 0};
        if (number % 5 == 0) options.max_distance = 12.5;
        if (number % 4 == 3)
          options.region = Rect{size.width / 3, size.height / 3, (size.width + 1) / 2, (size.height + 1) / 2};
        if (options.region && method == "narrow") options.region->x = 0, options.region->width = size.width;
        SCOPED_TRACE(text(size, " share ", share, " case ", number));
        expect_as_general(src, options, method);
      }
    }
  }
}

// The search and the envelope take turns along these rows, so the envelope must pass over pieces and go on.
TEST_P(DistanceMethods, ChangeTheirWayAlongAWideRow) {
  const Size size{600'000, 2};
  Image src = sites_by_chance(size, 0.2);
  for (const auto& [x, length] : {std::pair{16'000, 900}, {330'000, 70'000}, {599'000, 1000}}) {
    for (std::int64_t y = 0; y < size.height; ++y) std::fill_n(src.view().row<std::uint8_t>(y) + x, length, 1);
  }
  expect_as_general(src, {}, "search");
  expect_as_general(src, {.spacing = {0.7, 1.3}, .signed_distance = true}, "search");
}

// Each width crosses the vectors in its own way: in pieces of a tall image, and in several images to a piece.
TEST_P(DistanceMethods, TakeEveryNarrowWidth) {
  for (std::int64_t width = 2; width <= 64; ++width) {
    SCOPED_TRACE(width);
    const DistanceOptions options{.signed_distance = width % 3 == 0};
    expect_as_general(sites_by_chance({width, 4500 / width}, 0.002), options, "narrow");
    expect_as_general(sites_by_chance({width, 5}, 0.02, 20), options, "narrow");
  }
}

// One site in a corner gives many different squares: beyond those that a float holds, and up to the largest i32.
TEST_P(DistanceMethods, RoundRootsAsDoublesDo) {
  for (const Size size : {Size{300, 300}, {4200, 20}, {32'700, 6}, {46'340, 1}}) {
    Image src = sites_by_chance(size, 0);
    *src.view().row<std::uint8_t>(0) = 0;
    const auto expect_same = [&](Type type, const DistanceOptions& options) {
      Image fast(type, size);
      Image general(type, size);
      distance_transform(src, fast, options);
      const ForceMethod forced("general");
      distance_transform(src, {.distance = general}, options);
      EXPECT_TRUE(same_bits(fast, general)) << text(size, ' ', name(type), ' ', options.spacing.x);
    };
    for (const double spacing : {1.0, 0.1, 1.0 / 3, 2.0, 1 + 0x1p-24, 0.65e-6, 3e14, 1e-30})
      expect_same(f32, {.spacing = {spacing, spacing}});
    for (const Type type : {u8, u16, i32}) {
      for (const Rounding rounding : {Rounding::nearest_even, Rounding::toward_zero})
        expect_same(type, {.rounding = rounding});
    }
  }
}

TAMIS_INSTANTIATE(DistanceMethods, testing::ValuesIn(automatic_on_each_target()));

}  // namespace
}  // namespace tamis::test
