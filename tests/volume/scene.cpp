#include "volume/scene.hpp"

#include <algorithm>

namespace tamis::test {
namespace {

using reference::Plane;

volume::Size draw_size(double max_voxels) {
  const auto side = [] {
    return weighted<std::int64_t>(
        {{1, between(1, 3)}, {4, between(3, 20)}, {4, between(20, 70)}, {1, between(70, 300)}});
  };
  std::array sides{side(), side(), side()};
  while (sides[0] * sides[1] * sides[2] > std::max(max_voxels, 1.0)) {
    std::int64_t& one = chance(50) ? *std::ranges::max_element(sides) : sides[between(0, 2)];
    one = (one + 1) / 2;
  }
  if (chance(2)) sides[between(0, 2)] = 0;
  return {sides[0], sides[1], sides[2]};
}

volume::Cuboid draw_region(volume::Size size) {
  const volume::Size part{between(1, size.width), between(1, size.height), between(1, size.depth)};
  return {between(0, size.width - part.width),
          between(0, size.height - part.height),
          between(0, size.depth - part.depth),
          part.width,
          part.height,
          part.depth};
}

}  // namespace

reference::Window VolumeScene::placed_window(bool reflected) const {
  const auto [width, height, depth] = window.size;
  const volume::Point at = anchor.value_or(volume::Point{width / 2, height / 2, depth / 2});
  return {window.tall(),       {at.x, at.y}, border.x,
          images.border_value, reflected,    reference::Slices{src.size.height, depth, at.z, border.y, border.z}};
}

volume::Point VolumeScene::voxel(const Output& output) const {
  const volume::Point corner = region.value_or(volume::Cuboid{}).corner();
  const volume::Point p = dst.voxel(output.point);
  return {corner.x + p.x, corner.y + p.y, corner.z + p.z};
}

Point VolumeScene::pixel(const Output& output) const {
  const volume::Point p = voxel(output);
  return {p.x, p.z * src.size.height + p.y};
}

Case VolumeScene::as_case(const std::string& call, const Run& run,
                          const std::function<Oracle(const Plane&)>& oracle) const {
  const auto in_order = [stacking = src, oracle](const Plane& tall) -> Oracle {
    const auto plane = std::make_shared<Plane>(tall);
    for (std::int64_t row = 0; row < tall.size.height; ++row) {
      const volume::Point p = stacking.voxel({0, row});
      std::copy_n(&tall.values[row * tall.size.width], tall.size.width, &(*plane)(0, p.z * stacking.size.height + p.y));
    }
    return [plane, at = oracle(*plane)](const Output& output) { return at(output); };
  };
  return {
      images,
      text(call, " on ", src.size, src.interleaved ? " interleaved" : "", dst.interleaved ? " into interleaved" : "",
           text_if("region", region), " window ", window.size, text_if("anchor", anchor), ' ', border),
      [run, from = src, to = dst](ConstView in, View out, const Execution& execution) {
        run(from.of(in), to.of(out), execution);
      },
      in_order};
}

volume::Size draw_volume_window() {
  const auto cube = [](std::int64_t side) { return volume::Size{side, side, side}; };
  const auto side = [] { return one_of<std::int64_t>({1, between(1, 5), between(1, 12)}); };
  return weighted<volume::Size>({{5, cube(3)},
                                 {3, cube(5)},
                                 {3, cube(between(1, 12))},
                                 {8, {side(), side(), side()}},
                                 {1, {between(1, 3), between(1, 3), between(20, 90)}},
                                 {1, {between(20, 40), between(1, 9), between(1, 3)}}});
}

VolumeScene draw_volume_scene(volume::Size window, double max_samples, std::optional<int> channels) {
  VolumeScene scene{.window = {window}};
  Scene& images = scene.images = draw_scene(scene.window.tall(), max_samples, channels);
  images.region.reset();
  images.anchor.reset();
  images.src.batch = images.dst.batch = chance(75) ? 1 : between(2, 5);
  scene.src = {draw_size(max_samples / images.src.channels / images.src.batch), chance(20)};
  if (scene.src.size.count() > 0 && chance(20)) scene.region = draw_region(scene.src.size);
  scene.dst = {scene.region ? scene.region->size() : scene.src.size, chance(20)};
  images.src.size = scene.src.tall();
  images.dst.size = scene.dst.tall();

  const auto [width, height, depth] = window;
  if (chance(20)) scene.anchor = {between(0, width - 1), between(0, height - 1), between(0, depth - 1)};
  if (chance(5)) scene.anchor = {between(-9, width + 9), between(-9, height + 9), between(-9, depth + 9)};
  scene.border = images.border;
  using enum Border;
  const auto any = [&] { return one_of({replicate, reflect, mirror, wrap, images.border, images.border}); };
  if (chance(40)) scene.border = {any(), any(), any()};
  return scene;
}

std::vector<BackEnd> volume_back_ends(Family family, std::initializer_list<std::string_view> tuned) {
  std::vector<BackEnd> result = back_ends(family, true);
  std::erase_if(result, [&](const BackEnd& back_end) {
    const bool listed = std::ranges::count(tuned, back_end.method) > 0;
    return !back_end.method.empty() && back_end.method != "general" && !listed;
  });
  return result;
}

std::vector<BackEnd> with_layers(std::vector<BackEnd> back_ends) {
  back_ends.push_back({"cpu_layers", Host{}, 0, "layers"});
  back_ends.push_back({"cuda_layers", Cuda{}, 0, "layers"});
  return back_ends;
}

}  // namespace tamis::test
