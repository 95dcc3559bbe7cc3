// The vocabulary that views and every filter's options share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tamis/export.hpp"

namespace tamis {

/// Sample types. `boolean` is a byte that is 0 or 1, and otherwise an integer type like the rest.
enum class Type : std::uint8_t { u8, i8, u16, i16, i32, i64, f16, f32, f64, u32, u64, bf16, boolean };

/// Storage for an IEEE binary16 sample.
struct Half {
  std::uint16_t bits;
};

/// Storage for a bfloat16 sample: the upper half of a float.
struct BFloat16 {
  std::uint16_t bits;
};

constexpr int size_of(Type type) {
  switch (type) {
    case Type::u8:
    case Type::i8:
    case Type::boolean: return 1;
    case Type::u16:
    case Type::i16:
    case Type::f16:
    case Type::bf16: return 2;
    case Type::u32:
    case Type::i32:
    case Type::f32: return 4;
    default: return 8;
  }
}

constexpr bool is_float(Type type) {
  return type == Type::f16 || type == Type::bf16 || type == Type::f32 || type == Type::f64;
}

/// The `Type` of a C++ sample type.
template <class Sample>
inline constexpr Type type_of = [] {
  using T = std::remove_cv_t<Sample>;
  if constexpr (std::is_same_v<T, std::uint8_t>)
    return Type::u8;
  else if constexpr (std::is_same_v<T, std::int8_t>)
    return Type::i8;
  else if constexpr (std::is_same_v<T, std::uint16_t>)
    return Type::u16;
  else if constexpr (std::is_same_v<T, std::int16_t>)
    return Type::i16;
  else if constexpr (std::is_same_v<T, std::int32_t>)
    return Type::i32;
  else if constexpr (std::is_same_v<T, long> || std::is_same_v<T, long long>)
    return Type::i64;
  else if constexpr (std::is_same_v<T, std::uint32_t>)
    return Type::u32;
  else if constexpr (std::is_same_v<T, unsigned long> || std::is_same_v<T, unsigned long long>)
    return Type::u64;
  else if constexpr (std::is_same_v<T, bool>)
    return Type::boolean;
  else if constexpr (std::is_same_v<T, BFloat16>)
    return Type::bf16;
  else if constexpr (std::is_same_v<T, Half>)
    return Type::f16;
  else if constexpr (std::is_same_v<T, float>)
    return Type::f32;
  else {
    static_assert(std::is_same_v<T, double>, "not a sample type");
    return Type::f64;
  }
}();

struct Size {
  std::int64_t width = 0;
  std::int64_t height = 0;

  [[nodiscard]] constexpr std::int64_t area() const { return width * height; }
  friend constexpr bool operator==(Size, Size) = default;
};

struct Point {
  std::int64_t x = 0;
  std::int64_t y = 0;

  friend constexpr bool operator==(Point, Point) = default;
};

struct Rect {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;

  [[nodiscard]] constexpr Size size() const { return {width, height}; }
  friend constexpr bool operator==(Rect, Rect) = default;
};

/// The values from `low` to `high`, both included. NaN is in no range.
struct Range {
  double low = 0;
  double high = 0;
};

/// The distance between neighbouring pixels' centres.
struct Spacing {
  double x = 1;
  double y = 1;
};

/// What a window sees beyond the image `abc`.
enum class Border : std::uint8_t {
  replicate,  ///< aaa|abc
  reflect,    ///< cba|abc
  mirror,     ///< cb|abc
  wrap,       ///< abc|abc
  constant,   ///< The option `border_value`, which an integer image's sample type must hold exactly.
  ignore,     ///< Cells outside the image do not count. For morphology, ranks and means, or with `missing`.
};

/// How a result becomes an integer sample. It is then saturated, and NaN becomes 0.
enum class Rounding : std::uint8_t { nearest_even, toward_zero };

/// The enumerator's own spelling: "u8", "reflect", "toward_zero"; but `boolean` is "bool".
TAMIS_API std::string_view name(Type type);
TAMIS_API std::string_view name(Border border);
TAMIS_API std::string_view name(Rounding rounding);

inline constexpr std::int64_t max_image_side = 0x7fff'ffff;
inline constexpr std::int64_t max_window_side = 65'535;
/// For a window whose cells are listed or ranked. A separable one, such as a box, is limited only by its sides.
inline constexpr std::int64_t max_window_area = 1 << 24;

}  // namespace tamis
