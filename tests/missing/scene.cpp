#include "missing/scene.hpp"

#include <algorithm>

namespace tamis::test {
namespace {

using reference::Plane;
using reference::Real;

Real draw_sentinel(Type type) {
  if (is_float(type))
    return reference::to_sample(type, one_of<Real>({NAN, NAN, NAN, -9999, 0, 2, INFINITY, -INFINITY}));
  const Real low = reference::lowest(type);
  const Real high = reference::highest(type);
  return reference::to_sample(type, one_of<Real>({0, 0, low, high, low + 2, high - 1, 2}));
}

/// Holes are scattered, or in blocks that are wider than most windows.
Content with_holes(const Content& content, Real value) {
  const double share = one_of({0.01, 0.3, 0.3, 0.9});
  const auto side = one_of<std::int64_t>({1, 1, 13});
  return {text(content.name, " with ", share, " missing in blocks of ", side), [=](Plane& plane, Noise& noise) {
            content.paint(plane, noise);
            for (std::int64_t top = 0; top < plane.size.height; top += side) {
              for (std::int64_t left = 0; left < plane.size.width; left += side) {
                if (noise.real() >= share) continue;
                const Real hole =
                    is_float(plane.type) && (value == 0 || std::isnan(value)) && noise.real() < 0.5 ? -value : value;
                for (std::int64_t y = top; y < std::min(top + side, plane.size.height); ++y)
                  std::fill_n(&plane(left, y), std::min(side, plane.size.width - left), hole);
              }
            }
          }};
}

VolumeScene draw_image_scene(double max_steps) {
  const Size window = chance(8) ? Size{2 * between(1, 4) + 1, 1} : draw_window();  // As lines make of squares.
  const Scene images = draw_scene(window, max_steps / (window.area() + 20));
  const auto as_volume = [](Size size) { return Stacking{{size.width, size.height, 1}}; };
  VolumeScene scene{images,       as_volume(images.src.size), as_volume(images.dst.size), as_volume(window), {}, {},
                    images.border};
  if (const auto part = std::exchange(scene.images.region, {}))
    scene.region = {part->x, part->y, 0, part->width, part->height, 1};
  if (const auto at = std::exchange(scene.images.anchor, {})) scene.anchor = {at->x, at->y, 0};
  return scene;
}

}  // namespace

reference::Holes HoleyScene::holes() const {
  return {missing.value && std::isnan(*missing.value) && !is_float(images.src.type) ? std::nullopt : missing.value};
}

Case HoleyScene::as_case(const std::string& name, const Run& run,
                         const std::function<Definition(const Plane&)>& define) const {
  const auto oracle = [scene = *this, define](const Plane& plane) -> Oracle {
    return [=, &plane, at = define(plane)](const Output& output) {
      const Point p = scene.pixel(output);
      const bool kept = scene.missing.keep && scene.holes().has(plane(p.x, p.y));
      return (kept ? std::nullopt : at(p)).value_or(reference::Expected{scene.out, scene.out});
    };
  };
  return VolumeScene::as_case(text(is_image ? "" : "volume::", name, text_if("missing", missing.value),
                                   text_if("out", missing.out), missing.keep ? " keep" : ""),
                              run, oracle);
}

HoleyScene draw_holey_scene(double max_steps, bool any_output, bool needs_a_value) {
  const bool is_image = chance(70);
  const volume::Size window = draw_volume_window();
  HoleyScene scene{
      is_image ? draw_image_scene(max_steps) : draw_volume_scene(window, max_steps / (window.count() + 20)), is_image};
  Scene& images = scene.images;
  const Type src = images.src.type;
  const Type dst = images.dst.type = any_output ? draw_output_type(src) : src;

  Missing& missing = scene.missing;
  if (needs_a_value || chance(90)) missing = {.value = draw_sentinel(src), .keep = chance(20)};
  if (missing.value) images.content = with_holes(images.content, *missing.value);
  if (missing.value && chance(30))
    images.border_value = static_cast<double>(reference::to_sample(src, static_cast<double>(*missing.value)));
  if (!is_float(src) && images.border_value >= 0x1p63) images.border_value = 0;
  if (!missing.value || chance(25)) {
    for (Border* border : {&scene.border.x, &scene.border.y, &scene.border.z}) {
      if (*border == Border::constant || is_image || border == &scene.border.x || chance(60)) *border = Border::ignore;
    }
  }

  scene.out = !missing.value || (is_float(dst) && !is_float(src)) ? NAN : *missing.value;
  const Real held = reference::to_sample(dst, scene.out);
  const bool holds_it = std::isnan(scene.out) ? is_float(dst) || !missing.value : held == scene.out;
  if (!holds_it || chance(15)) missing.out = draw_sentinel(dst);
  scene.out = missing.out.value_or(held);
  return scene;
}

std::vector<BackEnd> back_ends_named(Family family, std::initializer_list<std::string_view> names) {
  std::vector<BackEnd> result = volume_back_ends(family, names);
  for (const std::string_view method : names) {
    if (method == "rim") result.insert(result.end(), {{"cpu_rim", Host{}, 0, method}, {"cuda_rim", Cuda{}, 0, method}});
    if (!method.starts_with("present")) continue;
    const bool is_for_cpus = method == "present_strips" || method == "present_balance";
    if (!is_for_cpus) result.push_back({text("cuda_", method), Cuda{}, 0, method});
    if (!is_for_cpus && method != "present" && method != "present_bits") continue;
    for (const BackEnd& target : automatic_on_each_target())
      result.push_back(
          {text(target.name.substr(0, target.name.size() - 4), method), Host{}, target.simd_target, method});
  }
  return result;
}

}  // namespace tamis::test
