// How a flag is declared. Every flag stays supported once it is released, so add them with care.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "values.hpp"

namespace tamis::cli {

using Text = const std::string&;

struct Flag {
  const char* name;
  const char* placeholder;  ///< What the help shows for the value. It is empty if the flag takes none.
  const char* help;
  std::function<void(Text value)> set;
  bool required = false;
};

using Flags = std::vector<Flag>;

inline Flags operator+(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Flag required(Flag flag) {
  flag.required = true;
  return flag;
}

/// Stores a flag's value in `target`, as `parse` reads it.
template <class Target, class Parse>
auto into(Target& target, Parse parse) {
  return [&target, parse](Text text) { target = parse(text); };
}

/// Stores `value` in `target`, for a flag that takes none.
inline auto sets(bool& target, bool value = true) {
  return [&target, value](Text /*text*/) { target = value; };
}

// Flags that steps of several families have.

inline Flag type_flag(std::optional<Type>& type) {
  return {"--type", "TYPE",
          "The result's samples, rounded and saturated: bool, u8 to u64, i8 to i64, f16 to f64, or bf16",
          into(type, to_type)};
}

inline Flag rounding_flag(Rounding& rounding) {
  return {"--rounding", "RULE", "To an integer: nearest-even (default) or toward-zero", into(rounding, to_rounding)};
}

inline Flag derivative_flag(Derivative& kernel) {
  return {"--kernel", "NAME", "sobel (default), scharr, prewitt or sobel5", into(kernel, to_derivative)};
}

inline Flag region_flag(std::optional<Rect>& region) {
  return {"--region", "WxH+X+Y", "Give only this part of the result", into(region, to_rect)};
}

inline Flag filter_alpha_flag(bool& filter_alpha) {
  return {"--filter-alpha", "", "Filter opacity like any channel, instead of keeping it", sets(filter_alpha)};
}

}  // namespace tamis::cli
