#include "core/message.hpp"

#include <array>

#include "tamis/adaptive.hpp"
#include "tamis/edges.hpp"

namespace tamis {
namespace {

template <class Enum, std::size_t Count>
std::string_view look_up(Enum value, const std::array<std::string_view, Count>& names) {
  const auto index = static_cast<std::size_t>(value);
  return index < Count ? names[index] : "invalid";
}

}  // namespace

std::string_view name(Type type) {
  return look_up<Type, 13>(type,
                           {"u8", "i8", "u16", "i16", "i32", "i64", "f16", "f32", "f64", "u32", "u64", "bf16", "bool"});
}

std::string_view name(Border border) {
  return look_up<Border, 6>(border, {"replicate", "reflect", "mirror", "wrap", "constant", "ignore"});
}

std::string_view name(Rounding rounding) { return look_up<Rounding, 2>(rounding, {"nearest_even", "toward_zero"}); }

std::string_view name(Derivative derivative) {
  return look_up<Derivative, 4>(derivative, {"sobel", "scharr", "prewitt", "sobel5"});
}

std::string_view name(Norm norm) { return look_up<Norm, 2>(norm, {"l2", "l1"}); }
std::string_view name(CannyRules rules) { return look_up<CannyRules, 2>(rules, {"opencv", "npp"}); }
std::string_view name(LocalLevel level) { return look_up<LocalLevel, 3>(level, {"mean", "gaussian", "sauvola"}); }

std::ostream& operator<<(std::ostream& out, Type type) { return out << name(type); }
std::ostream& operator<<(std::ostream& out, Size size) { return out << size.width << 'x' << size.height; }
std::ostream& operator<<(std::ostream& out, Point point) { return out << '(' << point.x << ", " << point.y << ')'; }
std::ostream& operator<<(std::ostream& out, Rect rect) { return out << rect.size() << " at " << Point{rect.x, rect.y}; }
std::ostream& operator<<(std::ostream& out, Spacing spacing) {
  return out << '(' << spacing.x << ", " << spacing.y << ')';
}

std::ostream& operator<<(std::ostream& out, Device device) {
  if (!device.is_cuda()) return out << "the host";
  return device.index() < 0 ? out << "a GPU" : out << "GPU " << device.index();
}

namespace volume {

std::ostream& operator<<(std::ostream& out, Size size) { return out << size.slice() << 'x' << size.depth; }
std::ostream& operator<<(std::ostream& out, Point point) {
  return out << '(' << point.x << ", " << point.y << ", " << point.z << ')';
}
std::ostream& operator<<(std::ostream& out, Cuboid cuboid) { return out << cuboid.size() << " at " << cuboid.corner(); }
std::ostream& operator<<(std::ostream& out, Spacing spacing) {
  return out << '(' << spacing.x << ", " << spacing.y << ", " << spacing.z << ')';
}

}  // namespace volume
}  // namespace tamis
