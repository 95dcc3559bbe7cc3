#include "ops/rank/cpu/means.hpp"

#include <algorithm>

#include "core/rounding.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/processor.hpp"

namespace tamis::detail::cpu {
namespace {

/// `mean_of`, in a form that vectorises and cannot overflow.
template <class T>
T mean(T a, T b, Rounding rounding) {
  if constexpr (std::is_integral_v<T>) {
    const T floor = (a & b) + ((a ^ b) >> 1);
    const T up = rounding == Rounding::nearest_even ? floor : std::is_signed_v<T> ? floor >> (8 * sizeof(T) - 1) : 0;
    return floor + ((a ^ b) & up & 1);
  } else if constexpr (std::is_same_v<T, float>) {
    return static_cast<T>((double{a} + b) / 2);
  } else {
    return mean_of(a, b, rounding);
  }
}

/// Through f32, which has more than twice the digits of a 16-bit float, so that rounding twice does no harm.
void take_short_float_means(Type type, std::byte* low, const std::byte* high, std::int64_t total) {
  for (std::int64_t first = 0; first < total; first += stretch) {
    const std::int64_t count = std::min(stretch, total - first);
    float a[stretch];
    float b[stretch];
    convert_row(type, low + 2 * first, Type::f32, a, count);
    convert_row(type, high + 2 * first, Type::f32, b, count);
    for (std::int64_t i = 0; i < count; ++i) a[i] = a[i] / 2 + b[i] / 2;
    convert_row(Type::f32, a, type, low + 2 * first, count);
  }
}

}  // namespace

void take_means(Type type, std::byte* low, const std::byte* high, std::int64_t count, Rounding rounding) {
  if (is_short_float(type)) return take_short_float_means(type, low, high, count);
  dispatch(with_bool_as_u8(type), [&]<class T>() {
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      auto* samples = reinterpret_cast<T*>(low);
      at_full_speed([=] {
        std::transform(samples, samples + count, reinterpret_cast<const T*>(high), samples,
                       [rounding](T a, T b) { return mean(a, b, rounding); });
      });
    }
  });
}

}  // namespace tamis::detail::cpu
