#include "tamis/distance.hpp"

#include <algorithm>
#include <cmath>

#include "support/examples.hpp"
#include "support/property.hpp"

namespace tamis::test {
namespace {

using reference::Expected;
using reference::Plane;
using reference::Real;

enum Kind { distance, squared, nearest };

/// Says for each pixel of an image of `size` whether it is a site.
std::pair<std::string, std::function<bool(Point, Noise&)>> draw_sites(Size size) {
  const Point centre{between(0, std::max<std::int64_t>(size.width - 1, 0)),
                     between(0, std::max<std::int64_t>(size.height - 1, 0))};
  const double radius = between(1, 1 + std::max(size.width, size.height) / 2);
  const auto from_centre = [=](Point p) { return std::hypot(p.x - centre.x, p.y - centre.y); };
  switch (between(0, 11)) {
    case 0: return {text("one site at ", centre), [=](Point p, Noise&) { return p == centre; }};
    case 1: return {"a diagonal", [](Point p, Noise&) { return p.x == p.y; }};
    case 2: return {"a circle", [=](Point p, Noise&) { return std::abs(from_centre(p) - radius) < 0.5; }};
    case 3: return {"a round hole", [=](Point p, Noise&) { return from_centre(p) > radius; }};
    case 4:
      return {"blobs",
              [=](Point p, Noise&) { return std::sin(p.x * 6 / radius) + std::cos(p.y * 0.07 + p.x * 0.02) > 1; }};
    case 5: return {"one row", [=](Point p, Noise&) { return p.y == centre.y; }};
    case 6: {
      const double count = one_of({2, 20});
      return {text("about ", count, " sites"), [=](Point, Noise& noise) { return noise.real() * size.area() < count; }};
    }
    default: {
      const double share = one_of({0.0, 0.001, 0.01, 0.01, 0.1, 0.5, 0.99, 1.0});
      return {text("sites with chance ", share), [=](Point, Noise& noise) { return noise.real() < share; }};
    }
  }
}

Content draw_content(const Shape& shape, Range range) {
  auto [name, is_site] = draw_sites(shape.size);
  const double above = is_float(shape.type) ? NAN : 127;
  return {name, [=, is_site = is_site](Plane& plane, Noise& noise) {
            for (std::int64_t y = 0; y < plane.size.height; ++y) {
              for (std::int64_t x = 0; x < plane.size.width; ++x) {
                const double inside = noise.whole(std::ceil(range.low), std::floor(range.high));
                const double others[] = {std::floor(range.high) + 1, above,
                                         range.low > 0 ? std::ceil(range.low) - 1 : above};
                plane(x, y) = reference::to_sample(plane.type, is_site({x, y}, noise) ? inside : others[(x + y) % 3]);
              }
            }
          }};
}

Oracle oracle_for(const Plane& src, const DistanceOptions& options, Kind kind, Type type,
                  std::optional<Type> limit_type) {
  const auto pixels = [&](bool inside) {
    return reference::Sites(src, options.sites.low, options.sites.high, inside, options.spacing.x, options.spacing.y);
  };
  return [=, sites = pixels(true), others = pixels(false)](const Output& output) {
    const Point p = output.point;
    const bool negative = options.signed_distance && sites.contains(p);
    const reference::Sites& targets = negative ? others : sites;
    std::optional<Point> best = targets.nearest(p);
    const auto stored = [&](Real length) { return limit_type ? reference::to_sample(*limit_type, length) : length; };
    const Real limit = options.max_distance.value_or(INFINITY);
    if (best && stored(std::sqrt(targets.squared_distance(p, *best))) > stored(limit)) best.reset();
    const Real least = best ? targets.squared_distance(p, *best) : INFINITY;
    const bool whole = options.spacing.x == 1 && options.spacing.y == 1;
    const Real slack = whole ? 0 : 1e-13;

    if (kind == nearest) {
      const Point given{static_cast<std::int64_t>(reference::load(type, output.pixel)),
                        static_cast<std::int64_t>(reference::load(type, output.pixel + size_of(type)))};
      if (best && targets.contains(given) && targets.squared_distance(p, given) <= least * (1 + slack)) best = given;
      return Expected::exactly(best ? (output.channel == 0 ? best->x : best->y) : -1);
    }
    const Real value = kind == squared ? least : std::sqrt(least);
    // A root may be taken in the output's precision, of a square that was rounded to it.
    const Real root_error = kind == distance && is_float(type) ? (type == Type::f64 ? 0x1p-53 : 0x1p-25) : 0;
    return Expected::around(negative ? -value : value, value * (slack + root_error), type, options.rounding);
  };
}

using Distance = PropertyTest;

TEST_P(Distance, MatchesTheReference) {
  holds_for([] {
    Scene scene = draw_scene({1, 1}, affordable(1), 1);
    scene.window = {20, 20};  // What the reference spends on a pixel.
    DistanceOptions options{.signed_distance = chance(20), .rounding = scene.rounding, .region = scene.region};
    if (chance(40)) options.sites = one_of<Range>({{1, 1}, {10, 99}, {2.5, 7.5}, {0, 100}});
    if (chance(20)) options.spacing = one_of<Spacing>({{2, 2}, {1, 3}, {1.5, 0.5}, {0.7, 1.9}, {0.01, 30}});
    const bool whole = options.spacing.x == 1 && options.spacing.y == 1;
    if (chance(20)) options.max_distance = whole ? one_of({0.0, 1.0, 5.0, 7.3, 65.0, 1e9}) : one_of({3.14159, 27.1828});
    scene.content = draw_content(scene.src, options.sites);

    // One output is checked. The others may be asked for too.
    using enum Type;
    const Kind kind = weighted<Kind>({{3, distance}, {1, squared}, {1, nearest}});
    scene.dst.type = kind == nearest ? one_of({i32, i16}) : draw_output_type(kind == distance ? f32 : i32);
    scene.dst.channels = kind == nearest ? 2 : 1;
    const bool all = chance(25);
    std::optional<Type> limit_type;  // That of the output `distance`, if it is a float.
    if (kind == distance ? is_float(scene.dst.type) : all) limit_type = kind == distance ? scene.dst.type : f32;
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      const auto spare = [&](Type type, int channels) {
        return Canvas(dst.device, {type, dst.size, channels, dst.batch});
      };
      const auto run_with = [&](DistanceOutputs outputs) {
        *std::array{&outputs.distance, &outputs.squared, &outputs.nearest}[kind] = dst;
        distance_transform(src, outputs, options, execution);
      };
      all ? run_with({spare(f32, 1).view(), spare(i64, 1).view(), spare(i32, 2).view()}) : run_with({});
    };
    return Case{
        scene,
        text("distance_transform ", std::array{"distance", "squared", "nearest"}[kind], all ? " of all three" : "",
             options.signed_distance ? " signed" : "", " sites ", options.sites.low, "..", options.sites.high,
             " spacing ", options.spacing.x, ',', options.spacing.y, text_if("max_distance", options.max_distance)),
        run, [=](const Plane& src) { return oracle_for(src, options, kind, scene.dst.type, limit_type); }};
  });
}

TAMIS_INSTANTIATE(Distance, testing::ValuesIn(back_ends(Family::distance)));

using DistanceOfLongImages = BackEndTest;

/// Threads or blocks share these columns, and must pass their few sites along.
TEST_P(DistanceOfLongImages, ReachesFarSites) {
  for (const Size size : {Size{1, 700'001}, {700'001, 1}, {3, 200'003}, {200'003, 5}, {40, 20'011}}) {
    const auto at = [&](double share) {
      return Point{static_cast<std::int64_t>(share * size.width), static_cast<std::int64_t>(share * size.height)};
    };
    const Point sites[] = {at(0.3), at(0.31), at(0.8)};
    Plane plane{Type::u8, size, Values(size.area(), 1)};
    for (const Point site : sites) plane(site.x, site.y) = 0;
    const Canvas dst(device(), Shape{Type::i64, size});
    distance_transform(Canvas(device(), plane), {.squared = dst});

    Values wanted(size.area(), INFINITY);
    for (std::int64_t i = 0; i < size.area(); ++i) {
      for (const Point site : sites) {
        const Real dx = i % size.width - site.x;
        const Real dy = i / size.width - site.y;  // NOLINT(bugprone-integer-division)
        wanted[i] = std::min(wanted[i], dx * dx + dy * dy);
      }
    }
    EXPECT_TRUE(dst.samples() == wanted) << text(size);
  }
}

TAMIS_INSTANTIATE(DistanceOfLongImages, testing::Values(on_cpu, on_cuda));

using DistanceSites = BackEndTest;

TEST_P(DistanceSites, AreTestedExactlyBeyondADouble) {
  const Real big = 0x1p60;
  for (const Type type : {Type::i64, Type::u64}) {
    const Canvas src(device(), Plane{type, {4, 1}, {big - 1, big + 1, big, reference::highest(type)}});
    const Canvas dst(device(), Shape{Type::u8, {4, 1}});
    distance_transform(src, dst, {.sites = {0x1p60, 0x1p60}});
    EXPECT_EQ(dst.samples(), (Values{2, 1, 0, 1}));
    where(src, 1, 0, dst, {.range = Range{0x1p60, 0x1p60}});
    EXPECT_EQ(dst.samples(), (Values{0, 0, 1, 0}));
    where(src, 1, 0, dst, {.range = Range{type == Type::i64 ? 0x1p63 : 0x1p64, INFINITY}});
    EXPECT_EQ(dst.samples(), (Values{0, 0, 0, 0}));
  }
}

TAMIS_INSTANTIATE(DistanceSites, testing::Values(on_cpu, on_cuda));

using DistanceLimit = BackEndTest;

TEST_P(DistanceLimit, AppliesToTheValueAsStored) {
  const Canvas src(device(), random_plane(Type::u8, {70, 40}));
  for (const Type type : {Type::f16, Type::bf16, Type::f32, Type::f64}) {
    const Canvas dst(device(), Shape{type, {70, 40}});
    for (const double spacing : {0.05, 0.1, 1.0}) {
      distance_transform(src, dst, {.spacing = {spacing, spacing}});
      const Values unlimited = dst.samples();
      for (const double limit : {0.15, 0.3, 0.7, static_cast<double>(std::sqrt(2.0F)), 3.0}) {
        Values wanted = unlimited;
        std::ranges::replace_if(
            wanted, [&](Real value) { return value > reference::to_sample(type, limit); }, INFINITY);
        distance_transform(src, dst, {.spacing = {spacing, spacing}, .max_distance = limit});
        EXPECT_TRUE(dst.samples() == wanted) << text(type, " spacing ", spacing, " limit ", limit);
      }
    }
  }
}

TEST_P(DistanceLimit, ForgivesASpacingsRoundingInAnIntegerResult) {
  Plane row{Type::u8, {32, 1}, Values(32, 1)};
  row(0, 0) = 0;
  const Canvas dst(device(), Shape{Type::u8, row.size});
  distance_transform(Canvas(device(), row), dst, {.spacing = {0.1, 0.1}, .max_distance = 3});
  EXPECT_EQ(dst.samples()[30], 3);
  EXPECT_EQ(dst.samples()[31], 255);
}

TAMIS_INSTANTIATE(DistanceLimit, testing::Values(on_cpu, on_cuda));

using CountInRange = PropertyTest;

TEST_P(CountInRange, MatchesTheReference) {
  holds_for([] {
    Scene scene = draw_scene({1, 1}, affordable(1));
    scene.dst = {one_of({Type::i32, Type::i64}), {1, 1}, scene.src.channels, scene.src.batch};
    scene.region = {};
    scene.overlap = {};
    scene.skip_alpha = false;
    const auto range =
        one_of<Range>({{0, 0}, {1, 2.5}, {-100.25, 100}, {-INFINITY, INFINITY}, {200, 1e12}, {0.2, 0.8}});
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      count_in_range(src, dst, range, execution);
    };
    const auto oracle = [=](const Plane& src) -> Oracle {
      const auto count =
          std::ranges::count_if(src.values, [&](Real value) { return range.low <= value && value <= range.high; });
      return [=](const Output&) { return Expected::exactly(count); };
    };
    return Case{scene, text("count_in_range ", range.low, "..", range.high), run, oracle};
  });
}

TEST_P(CountInRange, TakesManyImagesPixelsOrChannels) {
  for (const Shape& shape : {Shape{Type::u8, {8, 8}, 1, 9000},
                             {Type::u8, {20, 30}, 3, 400},
                             {Type::u8, {1500, 800}, 1, 2},
                             {Type::u8, {1, 1}, 400'000}}) {
    Picture picture(shape.batch * shape.channels, Plane{shape.type, shape.size, Values(shape.size.area(), 0)});
    Values wanted;
    for (Plane& plane : picture) {
      const std::int64_t ones =
          shape.size.area() - std::ssize(wanted) % std::min<std::int64_t>(61, shape.size.area() + 1);
      std::fill_n(plane.values.begin(), ones, 1);
      wanted.push_back(ones);
    }
    Canvas src(device(), shape);
    src.write(src.view(), picture);
    const Canvas counts(device(), Shape{Type::i32, {1, 1}, shape.channels, shape.batch});
    count_in_range(src, counts, {1, 1});
    EXPECT_TRUE(counts.samples() == wanted) << text(shape.size);
  }
}

TAMIS_INSTANTIATE(CountInRange, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
