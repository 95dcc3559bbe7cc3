// One-line descriptions of test cases.
#pragma once

#include <optional>
#include <ostream>
#include <sstream>
#include <string>

#include "tamis/volume/types.hpp"

namespace tamis {

inline std::ostream& operator<<(std::ostream& out, Type type) { return out << name(type); }
inline std::ostream& operator<<(std::ostream& out, Border border) { return out << name(border); }
inline std::ostream& operator<<(std::ostream& out, Rounding rounding) { return out << name(rounding); }
inline std::ostream& operator<<(std::ostream& out, Size size) { return out << size.width << 'x' << size.height; }
inline std::ostream& operator<<(std::ostream& out, Point p) { return out << '(' << p.x << ',' << p.y << ')'; }
inline std::ostream& operator<<(std::ostream& out, Rect r) { return out << r.size() << '@' << Point{r.x, r.y}; }

namespace volume {
inline std::ostream& operator<<(std::ostream& out, Size size) { return out << size.slice() << 'x' << size.depth; }
inline std::ostream& operator<<(std::ostream& out, Point p) {
  return out << '(' << p.x << ',' << p.y << ',' << p.z << ')';
}
inline std::ostream& operator<<(std::ostream& out, Cuboid part) { return out << part.size() << '@' << part.corner(); }
template <class T>
std::ostream& operator<<(std::ostream& out, PerAxis<T> values) {
  return out << values.x << '/' << values.y << '/' << values.z;
}
}  // namespace volume

namespace test {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.precision(10);
  (out << ... << parts);
  return out.str();
}

/// " label value", or nothing.
template <class T>
std::string text_if(const char* label, const std::optional<T>& value) {
  return value ? text(' ', label, ' ', *value) : "";
}

}  // namespace test
}  // namespace tamis
