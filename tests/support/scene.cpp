#include "support/scene.hpp"

#include <algorithm>
#include <cmath>

#include "reference/samples.hpp"
#include "support/back_end.hpp"
#include "support/text.hpp"

namespace tamis::test {
namespace {

using reference::Plane;
using reference::Real;
using reference::to_sample;
using enum Type;

/// The range of ordinary samples.
Real least(Type type) { return is_float(type) ? -300 : reference::lowest(type); }
Real greatest(Type type) { return is_float(type) ? 1000 : reference::highest(type); }

Real any_sample(Type type, Noise& noise) {
  const auto low = static_cast<double>(least(type));
  const auto high = static_cast<double>(greatest(type));
  if (type == i64 || type == u64) return low + Real{noise.whole(0, UINT32_MAX)} * 0x1p32 + noise.whole(0, UINT32_MAX);
  if (!is_float(type)) return noise.whole(low, high);
  const double value = low + noise.real() * (high - low);
  return type == f32 ? static_cast<float>(value) : to_sample(type, value);
}

Real odd_sample(Type type, Noise& noise) {
  const Real outlier = to_sample(type, type == f16 ? 6e4 : 1e18);
  const Real choices[] = {NAN, -NAN, INFINITY, -INFINITY, outlier, -outlier};
  return choices[static_cast<int>(noise.whole(0, 5))];
}

template <class Value>
Content painted(std::string name, Value value) {
  return {std::move(name), [value](Plane& plane, Noise& noise) {
            for (std::int64_t y = 0; y < plane.size.height; ++y) {
              for (std::int64_t x = 0; x < plane.size.width; ++x) plane(x, y) = value(Point{x, y}, noise);
            }
          }};
}

std::int64_t draw_side() {
  return weighted<std::int64_t>({{1, between(0, 3)},
                                 {1, between(1, 40)},
                                 {2, between(40, 140)},
                                 {2, 64 * between(1, 9) + one_of({-1, 0, 0, 0, 1})},
                                 {4, between(140, 700)}});
}

Size draw_size(double max_pixels) {
  Size size{draw_side(), draw_side()};
  if (chance(4)) size = one_of<Size>({{between(2000, 9000), between(1, 20)}, {between(1, 20), between(2000, 9000)}});
  while (size.area() > std::max(max_pixels, 1.0)) {
    std::int64_t& side = size.height == 1 || (size.width > 1 && chance(50)) ? size.width : size.height;
    side /= 2;
  }
  return size;
}

std::int64_t up_to(std::int64_t most, double room) {
  return between(1, static_cast<std::int64_t>(std::clamp<double>(room, 1, static_cast<double>(most))));
}

void make_tiny(Shape& src, double pixels, std::int64_t most_side, std::int64_t most_images) {
  src.batch = up_to(most_images, pixels);
  src.size.height = chance(30) ? 1 : up_to(most_side, pixels / src.batch);
  src.size.width = up_to(most_side, pixels / src.batch / src.size.height);
}

/// One row or column, or a long batch of small images or short rows.
void make_awkward(Scene& scene, double max_samples) {
  Shape& src = scene.src;
  const double pixels = std::max(max_samples / src.channels, 1.0);
  if (chance(60)) {
    const std::int64_t length = up_to(one_of({300, 30'000}), pixels / src.batch);
    src.size = one_of<Size>({{length, 1}, {1, length}});
    if (chance(70)) scene.src_layout = {.at_end = chance(50)};
  } else {
    make_tiny(src, pixels, 30, 150);
  }
}

/// Hardly any scene would suit some methods, unless it is drawn for them.
std::string_view forced_method() { return testing::WithParamInterface<BackEnd>::GetParam().method; }

Rect draw_region(Size size) {
  const Size part{between(1, size.width), between(1, size.height)};
  return {between(0, size.width - part.width), between(0, size.height - part.height), part.width, part.height};
}

}  // namespace

Content draw_content(Type type, Size window) {
  const Real low = least(type);
  const Real high = greatest(type);
  if (is_float(type) && chance(30)) {
    const double share = 0.3 / window.area();  // Most windows hold none.
    return painted("noise with NaN, Inf and outliers", [=](Point, Noise& noise) {
      return noise.real() < share ? odd_sample(type, noise) : any_sample(type, noise);
    });
  }
  if (is_float(type) && chance(10)) {
    const double share = one_of({0.5, 0.5 / window.area(), 1 - 0.5 / window.area()});
    return painted("signed zeros", [=](Point, Noise& noise) { return noise.real() < share ? -0.0 : 0.0; });
  }
  switch (between(0, 9)) {
    case 0: {
      const Real value = one_of({low, high, high, std::min<Real>(high, 3)});
      return painted(text("flat ", value), [=](Point, Noise&) { return value; });
    }
    case 1: return painted("extremes", [=](Point, Noise& noise) { return noise.real() < 0.5 ? low : high; });
    case 2: return painted("0 to 3", [=](Point, Noise& noise) { return std::min<Real>(noise.whole(0, 3), high); });
    case 3:
    case 4: {
      // A large window over noise gives the same extreme, mean or median everywhere. Over a ramp it does not.
      const Point slope{between(-4, 4), between(-4, 4)};
      const double grain = type == boolean ? 0 : one_of({0, 20});
      const auto period = static_cast<std::int64_t>(std::clamp<Real>(high - low - grain, 2, INT32_MAX));
      return painted(text("ramp ", slope), [=](Point p, Noise& noise) {
        const std::int64_t level = std::abs(slope.x * p.x + slope.y * p.y) / 4 % period;
        return type == bf16 ? to_sample(type, low + level + noise.whole(0, grain))
                            : low + level + noise.whole(0, grain);
      });
    }
    default: return painted("noise", [=](Point, Noise& noise) { return any_sample(type, noise); });
  }
}

Size draw_window() {
  const auto square = [](std::int64_t side) { return Size{side, side}; };
  return weighted<Size>({{26, square(2 * between(1, 2) + 1)},
                         {22, square(2 * between(3, 7) + 1)},
                         {12, square(2 * between(8, 16) + 1)},
                         {8, square(between(1, 12))},
                         {8, {between(1, 9), between(1, 9)}},
                         {8, {between(1, 40), between(1, 40)}},
                         {2, {3, 1}},
                         {3, {1, between(2, 80)}},
                         {3, {between(2, 80), 1}},
                         {4, {between(34, 130), between(34, 130)}},
                         {2, {between(130, 600), between(1, 9)}},
                         {2, {between(1, 9), between(130, 600)}},
                         {2, {between(130, 600), between(130, 600)}}});
}

Layout draw_layout() {
  Layout layout{.bottom_up = chance(10), .at_end = chance(50)};
  switch (between(0, 3)) {
    case 0: return {.row_alignment = 256, .bottom_up = layout.bottom_up};
    case 1: return layout;
    default:
      layout.row_padding = between(0, 19);
      layout.image_padding = one_of({0, 7});
      layout.last_image_first = chance(10);
      layout.offset = chance(50) ? 0 : between(1, 15);
      return layout;
  }
}

Type draw_input_type() {
  return weighted<Type>({{24, u8},
                         {12, u16},
                         {9, i16},
                         {18, f32},
                         {5, i8},
                         {4, i32},
                         {4, f16},
                         {8, f64},
                         {3, u32},
                         {4, i64},
                         {3, u64},
                         {3, bf16},
                         {3, boolean}});
}

Type draw_output_type(Type input) {
  if (input == f32 && forced_method() == "wide_vectors") return f64;
  if (input == u8 && forced_method() == "vectors" && chance(30)) return i16;
  return chance(70) ? input : one_of({u8, i8, u16, i16, i16, i32, i64, f16, f32, f32, f64, u32, u64, bf16, boolean});
}

Scene draw_scene(Size window, double max_samples, std::optional<int> channels, std::optional<Type> type) {
  Scene scene{.src_layout = draw_layout(), .window = window};
  Shape& src = scene.src;
  src.type = type ? *type : forced_method() == "wide_vectors" ? one_of({u16, i32, u32, f32}) : draw_input_type();
  src.channels = channels.value_or(weighted<int>({{52, 1}, {22, 3}, {16, 4}, {5, 2}, {4, between(5, 9)}, {1, 70}}));
  if (!channels && forced_method().ends_with("quads") && chance(50)) src.channels = static_cast<int>(between(2, 13));
  src.batch = chance(85) ? 1 : between(2, 4);
  src.size = draw_size(max_samples / src.channels / src.batch);
  if (chance(6)) make_awkward(scene, max_samples);
  if (window.width == 1 && chance(40)) {  // A table of time series.
    src.size = {between(2, 8), up_to(20'000, max_samples / 8 / src.channels / src.batch)};
    scene.src_layout = {.at_end = chance(50)};
  }
  if (forced_method() == "row") src.size = {up_to(9'000, max_samples / src.channels / src.batch), 1};
  if (forced_method() == "narrow") src.size.width = std::min(src.size.width, between(1, 40));
  const bool is_tiny = forced_method().starts_with("whole") || (forced_method() == "narrow" && chance(40));
  if (is_tiny) {
    make_tiny(src, max_samples / src.channels, 48, one_of({3, 2'000}));
    scene.src_layout = {.at_end = chance(50)};
  }
  // The GPU has kernels of their own for small windows on large images of whole vectors.
  const bool large = !is_tiny && window.width == window.height && window.width <= 5 && max_samples >= 5e5 &&
                     chance(forced_method().ends_with("quads") ? 70 : 20);
  if (large) {
    src.size.width = 4 * between(20, 300);
    src.size.height =
        static_cast<std::int64_t>(max_samples) / (src.size.width * src.channels * src.batch) + between(0, 3);
    scene.src_layout = {.row_alignment = one_of({1, 4}), .bottom_up = chance(10), .at_end = chance(50)};
  }
  scene.content = draw_content(src.type, window);

  scene.dst = src;
  scene.dst_layout = chance(50) ? scene.src_layout : draw_layout();
  if (src.size.area() > 0 && chance(15)) scene.region = draw_region(src.size);
  if (scene.region && large) scene.region->width -= scene.region->width % 4;
  if (scene.region) scene.dst.size = scene.region->size();
  if (chance(8)) scene.overlap = chance(50) ? Point{} : Point{between(-3, 3), between(-3, 3)};

  if (chance(20)) scene.anchor = {between(0, window.width - 1), between(0, window.height - 1)};
  if (chance(5)) scene.anchor = {between(-40, window.width + 40), between(-40, window.height + 40)};
  using enum Border;
  scene.border = one_of({replicate, replicate, reflect, mirror, wrap, constant});
  if (scene.border == constant) {
    Noise noise;
    scene.border_value =
        static_cast<double>(is_float(src.type) && chance(10) ? odd_sample(src.type, noise)
                                                             : one_of({Real{0}, any_sample(src.type, noise)}));
  }
  if (chance(30)) scene.rounding = Rounding::toward_zero;
  scene.skip_alpha = src.channels > 1 && chance(15);
  return scene;
}

std::ostream& operator<<(std::ostream& out, const Scene& scene) {
  out << "src " << scene.src << ' ' << scene.src_layout << " of " << scene.content.name << ", dst " << scene.dst << ' '
      << scene.dst_layout << text_if("overlap", scene.overlap) << text_if("region", scene.region) << ", window "
      << scene.window << text_if("anchor", scene.anchor) << ' ' << scene.border;
  if (scene.border == Border::constant) out << ' ' << scene.border_value;
  return out << ' ' << scene.rounding << (scene.skip_alpha ? " skip_alpha" : "");
}

Operand::Operand(Plane plane, Device device)
    : plane_(std::move(plane)),
      layout_(chance(70) ? Layout{.at_end = chance(50)} : draw_layout()),
      on_gpu_(device.is_cuda() && chance(35)) {}

ConstView Operand::beside(ConstView src) const {
  const bool gpu = on_gpu_ && src.device.is_cuda();
  if (!copies_[gpu]) copies_[gpu] = std::make_shared<Canvas>(gpu ? src.device : Device{}, plane_, layout_);
  return copies_[gpu]->view();
}

std::ostream& operator<<(std::ostream& out, const Operand& operand) {
  const Plane& plane = operand.plane_;
  const auto [low, high] = std::ranges::minmax(plane.values);
  out << plane.type << ' ' << plane.size << (operand.on_gpu_ ? " on the GPU " : " ") << operand.layout_ << " in " << low
      << ".." << high << " {";
  for (std::size_t i = 0; i < std::min<std::size_t>(plane.values.size(), 9); ++i)
    out << (i > 0 ? " " : "") << plane.values[i];
  return out << (plane.values.size() > 9 ? " ...}" : "}");
}

SecondImage::SecondImage(const Shape& shape)
    : shape_(shape), layout_(draw_layout()), content_(draw_content(shape.type, {3, 3})) {}

const Picture& SecondImage::picture() const {
  if (picture_->empty()) {
    picture_->assign(shape_.batch * shape_.channels, Plane{shape_.type, shape_.size});
    Noise noise = noise_;
    for (Plane& plane : *picture_) content_.paint(plane, noise);
  }
  return *picture_;
}

ConstView SecondImage::beside(ConstView src) const {
  if (src.data == nullptr && !src.empty()) return shape_only(shape_, src.device);  // For a query.
  std::shared_ptr<Canvas>& copy = copies_[src.device.is_cuda()];
  if (!copy) {
    copy = std::make_shared<Canvas>(src.device, shape_, layout_);
    copy->write(*copy, picture());
  }
  return copy->view();
}

Real SecondImage::at(Point p, int channel, std::int64_t item) const { return plane(channel, item)(p.x, p.y); }

const Plane& SecondImage::plane(int channel, std::int64_t item) const {
  return picture()[item % shape_.batch * shape_.channels + channel % shape_.channels];
}

std::ostream& operator<<(std::ostream& out, const SecondImage& image) {
  return out << image.shape_ << ' ' << image.layout_;
}

std::optional<Operand> draw_cells(Size size, Device device, int percent_rectangles) {
  if (chance(percent_rectangles)) return {};
  const Point middle{size.width / 2, size.height / 2};
  const double set = one_of({1, 1, 255, 128});
  const double share = one_of({0.05, 0.5, 0.9, 1.0});
  const auto kind = between(0, 5);
  std::vector<std::int64_t> stairs{between(0, middle.x)};  // How far each row reaches, from the middle on.
  while (kind == 5 && std::ssize(stairs) <= middle.y) stairs.push_back(stairs.back() - one_of({0, 0, 1, 3}));
  Plane cells{u8, size};
  Noise noise;
  painted("", [&](Point p, Noise&) {
    const double x = (p.x - middle.x) / (middle.x + 1e-9);
    const double y = (p.y - middle.y) / (middle.y + 1e-9);
    if (kind <= 1) return x * x + y * y <= 1 ? set : 0;
    if (kind == 2) return p.x == middle.x || p.y == middle.y ? set : 0;
    if (kind == 5) return std::abs(p.x - middle.x) <= stairs[std::abs(p.y - middle.y)] ? set : 0;
    return noise.real() < share ? set : 0;
  }).paint(cells, noise);
  if (kind > 2 && (kind < 5 || chance(20))) cells(between(0, size.width - 1), between(0, size.height - 1)) = set;
  return Operand(std::move(cells), device);
}

}  // namespace tamis::test
