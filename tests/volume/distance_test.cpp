// The distance transform of volumes, and that by value of images.
#include "tamis/distance.hpp"
#include <algorithm>

#include "reference/volume_distance.hpp"
#include "volume/scene.hpp"

namespace tamis::test {
namespace {

using reference::Expected;
using reference::Plane;
using reference::Real;

enum Kind { distance, squared, nearest };

/// Balls of 0, 1, 2 and, in floats, NaN; and specks of 0.
Content draw_labels(const Stacking& stacking) {
  const auto count = one_of({0, 1, 3, 12, 40});
  const double specks = one_of({0.0, 0.0, 0.001, 0.02, 0.5});
  const double radius = one_of({1, 4, 12});
  const double ground = one_of({0, 1, 1, 1});
  return {text(count, " balls of radius ", radius, " in ", ground, ", specks ", specks),
          [=](Plane& plane, Noise& noise) {
            const auto [width, height, depth] = stacking.size;
            std::vector<std::array<double, 3>> centres(count);
            for (auto& centre : centres) centre = {noise.real() * width, noise.real() * height, noise.real() * depth};
            const double labels[] = {0, 2, 1, is_float(plane.type) ? NAN : 0};
            for (std::int64_t i = 0; i < plane.size.area(); ++i) {
              const volume::Point p = stacking.voxel({i % width, i / width});
              const auto ball = std::ranges::find_if(
                  centres, [&](const auto& c) { return std::hypot(p.x - c[0], p.y - c[1], p.z - c[2]) < radius; });
              const double label = ball == centres.end() ? ground : labels[(ball - centres.begin()) % 4];
              plane.values[i] = reference::to_sample(plane.type, noise.real() < specks ? 0 : label);
            }
          }};
}

Expected expected_for(const reference::VolumeDistances& distances, const volume::DistanceOptions& options,
                      const VolumeScene& scene, Kind kind, const Output& output) {
  const volume::Point p = scene.voxel(output);
  const Type type = scene.images.dst.type;
  std::optional<volume::Point> best = distances.nearest(p);
  const auto stored = [&](Real length) {
    return kind == distance && is_float(type) ? reference::to_sample(type, length) : length;
  };
  if (best && stored(std::sqrt(distances.squared(p, *best))) > stored(options.max_distance.value_or(INFINITY)))
    best.reset();
  const Real least = best ? distances.squared(p, *best) : INFINITY;
  const Real slack = options.spacing.x == 1 && options.spacing.y == 1 && options.spacing.z == 1 ? 0 : 1e-13;

  if (kind == nearest) {
    const auto given = [&](int i) {
      return i < scene.images.dst.channels
                 ? static_cast<std::int64_t>(reference::load(type, output.pixel + i * size_of(type)))
                 : 0;
    };
    const volume::Point q{given(0), given(1), given(2)};
    if (best && distances.counts_for(p, q) && distances.squared(p, q) <= least * (1 + slack)) best = q;
    return Expected::exactly(best ? std::array{best->x, best->y, best->z}[output.channel] : -1);
  }
  const Real value = kind == squared ? least : std::sqrt(least);
  const Real root_error = kind == distance && is_float(type) ? (type == Type::f64 ? 0x1p-53 : 0x1p-25) : 0;
  return Expected::around(options.signed_distance && distances.is_site(p) ? -value : value,
                          value * (slack + root_error), type, options.rounding);
}

/// One side is near a limit of the methods' words, or beyond them all.
volume::Size draw_long_size(bool image) {
  std::array sides{between(1, 5), between(1, 2), image ? 1 : between(1, 2)};
  if (chance(50)) std::swap(sides[0], sides[1]);
  if (chance(15)) sides = {1, 1, 1};
  sides[between(0, image ? 1 : 2)] = one_of({4096, 17'999, 23'160, 32'767, 50'000}) + between(0, 15) / 5;
  return {sides[0], sides[1], sides[2]};
}

Case draw_case(bool image, bool is_long) {
  VolumeScene scene = draw_volume_scene({12, 12, 12}, one_of({3e3, 6e4}), 1);
  if (image || is_long) {
    const auto side = [] { return chance(20) ? 1 : between(1, 150); };
    const volume::Size size = is_long ? draw_long_size(image) : volume::Size{side(), side(), 1};
    if (is_long) scene.images.src.batch = scene.images.dst.batch = chance(80) ? 1 : 2;
    scene.src = scene.dst = {size};
    scene.region.reset();
    if (chance(20)) scene.region = {size.width / 3, size.height / 4, 0, (size.width + 1) / 2, (size.height + 1) / 2, 1};
    if (scene.region) scene.dst = {scene.region->size()};
    scene.images.src.size = scene.src.tall();
    scene.images.dst.size = scene.dst.tall();
  }
  volume::DistanceOptions options{.signed_distance = chance(30),
                                  .rounding = scene.images.rounding,
                                  .region = scene.region,
                                  .by_value = image || chance(40)};
  if (chance(20)) options.sites = one_of<Range>({{1, 1}, {0.5, 7.5}, {9, 9}});
  if (chance(40)) options.spacing = one_of<volume::Spacing>({{2, 2, 2}, {0.7, 0.7, 2.5}, {1, 3, 1}, {0.01, 30, 1.9}});
  if (chance(20)) options.max_distance = one_of({0.0, 3.14159, 27.1828});
  scene.images.content = draw_labels(scene.src);
  const Kind kind = weighted<Kind>({{3, distance}, {1, squared}, {2, nearest}});
  scene.images.dst.type = kind != nearest ? draw_output_type(Type::f32) : is_long || chance(50) ? Type::i32 : Type::i16;
  scene.images.dst.channels = kind != nearest ? 1 : image ? 2 : 3;

  const auto run = [=](volume::ConstView src, volume::View dst, const Execution& execution) {
    const auto only = [&]<class Outputs>(Outputs outputs, const auto& view) {
      *std::array{&outputs.distance, &outputs.squared, &outputs.nearest}[kind] = view;
      return outputs;
    };
    if (!image) return volume::distance_transform(src, only(volume::DistanceOutputs{}, dst), options, execution);
    DistanceOptions flat{options.sites,
                         {options.spacing.x, options.spacing.y},
                         options.max_distance,
                         options.signed_distance,
                         options.rounding,
                         {},
                         true};
    if (options.region) flat.region = options.region->slice();
    distance_transform(src.front, only(DistanceOutputs{}, dst.front), flat, execution);
  };
  const auto oracle = [=](const Plane& src) -> Oracle {
    return std::bind_front(expected_for, reference::VolumeDistances(src, scene.src.size, options), options, scene,
                           kind);
  };
  const auto [x, y, z] = options.spacing;
  return scene.as_case(
      text("distance_transform ", std::array{"distance", "squared", "nearest"}[kind],
           options.signed_distance ? " signed" : "", options.by_value ? " by value" : "", " sites ", options.sites.low,
           " spacing ", volume::PerAxis{x, y, z}, text_if("limit", options.max_distance)),
      run, oracle);
}

using VolumeDistance = PropertyTest;

TEST_P(VolumeDistance, MatchesTheReference) {
  holds_for([] { return draw_case(chance(20), false); });
}

TEST_P(VolumeDistance, TakesLongSides) {
  holds_for([] { return draw_case(chance(60), true); });
}

TAMIS_INSTANTIATE(VolumeDistance, testing::ValuesIn(back_ends(Family::volume_distance)));

}  // namespace
}  // namespace tamis::test
