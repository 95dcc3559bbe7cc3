#include "cpu/quotient.hpp"

#include <cmath>

#include "core/rounding.hpp"
#include "cpu/branchless.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/quotient.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> df;
constexpr hn::ScalableTag<int32_t> di;
constexpr hn::ScalableTag<uint16_t> d16;
constexpr hn::ScalableTag<uint8_t> d8;
constexpr std::int64_t lanes = hn::MaxLanes(df);
using Floats = hn::Vec<decltype(df)>;
using Ints = hn::Vec<decltype(di)>;

/// Divides as the division instruction does, for whole numbers below 2^24 over a divisor below 2^20.
class FloatDivider {
 public:
  explicit FloatDivider(double divisor)
      : divisor_(static_cast<float>(divisor)),
        high_(std::nextafter(static_cast<float>(1 / divisor), 0.0F)),  // Both parts have one sign, so Inf stays Inf.
        low_(static_cast<float>(1 / divisor - high_)) {}

  HWY_INLINE Floats operator()(Floats sums) const {
    if (HWY_NATIVE_FMA == 0) return hn::Div(sums, hn::Set(df, divisor_));
    return hn::MulAdd(sums, hn::Set(df, high_), hn::Mul(sums, hn::Set(df, low_)));
  }

 private:
  float divisor_;
  float high_;
  float low_;
};

/// Rounds to nearest even, leaving the result in each lane's low bits.
HWY_INLINE Ints rounded(Floats values) { return hn::BitCast(di, hn::Add(values, hn::Set(df, 0x1.8p23F))); }

/// Fills `row` with the low bits of `results(i)`, which reads the same row from lane i.
template <class T, class Results>
HWY_INLINE void pack(std::byte* row, std::int64_t count, Results results) {
  const auto halves = [&](std::int64_t i) HWY_ATTR {
    return hn::ConcatEven(d16, hn::BitCast(d16, results(i + lanes)), hn::BitCast(d16, results(i)));
  };
  for (std::int64_t i = 0; i < count; i += 4 * lanes) {
    const auto first = halves(i);
    const auto second = halves(i + 2 * lanes);
    if constexpr (sizeof(T) == 1) {
      hn::StoreU(hn::ConcatEven(d8, hn::BitCast(d8, second), hn::BitCast(d8, first)), d8,
                 reinterpret_cast<uint8_t*>(row) + i);
    } else {
      hn::StoreU(first, d16, reinterpret_cast<uint16_t*>(row) + i);
      hn::StoreU(second, d16, reinterpret_cast<uint16_t*>(row) + i + 2 * lanes);
    }
  }
}

/// For whole sums this is exact below 2^23: a quotient that is not a tie is then too far from one to round to it.
template <class Sum, class T>
void divide_in_floats(const Division& division, std::byte* row, std::int64_t count) {
  const auto quotients =
      [row, divide = FloatDivider(static_cast<double>(division.divisor) * division.scale)](std::int64_t i) HWY_ATTR {
        if constexpr (std::is_same_v<Sum, float>) {
          return divide(hn::LoadU(df, reinterpret_cast<float*>(row) + i));
        } else {
          return divide(hn::ConvertTo(df, hn::LoadU(di, reinterpret_cast<int32_t*>(row) + i)));
        }
      };
  if constexpr (std::is_same_v<T, float>) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; i += lanes) hn::StoreU(quotients(i), df, reinterpret_cast<float*>(row) + i);
  } else if (!division.in_range || division.rounding == Rounding::toward_zero) {
    pack<T>(row, count, [quotients, truncate = division.rounding == Rounding::toward_zero](std::int64_t i) HWY_ATTR {
      constexpr Limits limits = limits_of(type_of<T>);
      Floats values = quotients(i);
      if constexpr (std::is_same_v<Sum, float>) values = hn::IfThenZeroElse(hn::IsNaN(values), values);
      values = hn::Clamp(values, hn::Set(df, limits.low), hn::Set(df, limits.high));
      return rounded(truncate ? hn::Trunc(values) : values);
    });
  } else if (std::is_same_v<Sum, float> && division.divisor == 1) {
    pack<T>(row, count,
            [row](std::int64_t i) HWY_ATTR { return rounded(hn::LoadU(df, reinterpret_cast<float*>(row) + i)); });
  } else {
    pack<T>(row, count, [quotients](std::int64_t i) HWY_ATTR { return rounded(quotients(i)); });
  }
}

HWY_INLINE Ints estimate(Floats quotients) { return hn::Sub(rounded(quotients), rounded(hn::Zero(df))); }

/// A mask is -1 where it is set.
HWY_INLINE Ints stepped(Ints values, hn::Mask<decltype(di)> up, hn::Mask<decltype(di)> down) {
  return hn::Add(hn::Sub(values, hn::VecFromMask(di, up)), hn::VecFromMask(di, down));
}

HWY_INLINE Ints nearest(Ints sums, Ints divisor, Ints near) {
  const Ints rest = hn::Sub(sums, hn::Mul(near, divisor));
  const Ints twice = hn::Add(rest, rest);
  const Ints odd = hn::And(near, hn::Set(di, 1));
  return stepped(near, hn::Gt(hn::Add(odd, twice), divisor), hn::Gt(hn::Sub(odd, twice), divisor));
}

HWY_INLINE Ints toward_zero(Ints sums, Ints divisor, Ints near) {
  const Ints rest = hn::Sub(sums, hn::Mul(near, divisor));
  const Ints zero = hn::Zero(di);
  return stepped(near, hn::And(hn::Lt(sums, zero), hn::Gt(rest, zero)),
                 hn::And(hn::Gt(sums, zero), hn::Lt(rest, zero)));
}

/// A float estimate is within one of any quotient that does not saturate, and the remainder says which way.
template <class T>
void divide_in_integers(const Division& division, std::byte* row, std::int64_t count) {
  const auto magnitude = static_cast<int32_t>(std::abs(division.divisor));
  const Ints divisor = hn::Set(di, magnitude);
  const Floats reciprocal = hn::Set(df, 1.0F / static_cast<float>(magnitude));
  const Floats reach = hn::Set(df, 0x1p20F);

  const bool negate = division.divisor < 0;
  const bool truncate = division.rounding == Rounding::toward_zero;
  if (division.in_range && !truncate) {
    // A blur needs no signs and no limits.
    return pack<T>(row, count, [=](std::int64_t i) HWY_ATTR {
      const Ints sums = hn::LoadU(di, reinterpret_cast<int32_t*>(row) + i);
      return nearest(sums, divisor, estimate(hn::Mul(hn::ConvertTo(df, sums), reciprocal)));
    });
  }
  pack<T>(row, count, [=](std::int64_t i) HWY_ATTR {
    Ints sums = hn::LoadU(di, reinterpret_cast<int32_t*>(row) + i);
    if (negate) sums = hn::Neg(sums);
    const Ints near = estimate(hn::Clamp(hn::Mul(hn::ConvertTo(df, sums), reciprocal), hn::Neg(reach), reach));
    const Ints exact = truncate ? toward_zero(sums, divisor, near) : nearest(sums, divisor, near);
    return hn::Clamp(exact, hn::Set(di, std::numeric_limits<T>::min()), hn::Set(di, std::numeric_limits<T>::max()));
  });
}

/// A mean of i8 is that of the samples plus 128, less 128.
void divide_in_16_bits(const Division& division, std::byte* row, std::int64_t count) {
  const ShortDivider divider(division);
  const uint8_t offset = division.output == Type::i8 ? 128 : 0;
  const auto bias = hn::Set(d16, static_cast<uint16_t>(divider.bias + offset * division.divisor));
  const auto quotients = [&](std::int64_t i) HWY_ATTR {
    const auto sums = hn::Add(hn::LoadU(d16, reinterpret_cast<uint16_t*>(row) + i), bias);
    return hn::BitCast(d8, hn::ShiftRightSame(hn::MulHigh(sums, hn::Set(d16, divider.factor)), divider.shift));
  };
  for (std::int64_t i = 0; i < count; i += 4 * lanes) {
    const auto bytes = hn::ConcatEven(d8, quotients(i + 2 * lanes), quotients(i));
    hn::StoreU(hn::Xor(bytes, hn::Set(d8, offset)), d8, reinterpret_cast<uint8_t*>(row) + i);
  }
}

/// Long division in two steps, each exact in a double. `store(i, high, low)` gets the rounded quotient's two digits, of
/// which the lower may be negative or too large.
template <class Store>
HWY_INLINE void divide_long(const Division& division, const double* sums, std::int64_t count, Store store) {
  const double radix = std::ldexp(1, division.half_bits);
  const auto divisor = static_cast<double>(division.divisor);
  const double reciprocal = 1 / divisor;
  const auto divide = [=](auto round) HWY_ATTR {
    for (std::int64_t i = 0; i < count; ++i) {
      const double high = std::nearbyint(sums[2 * i + 1] * reciprocal);
      const double low = ((sums[2 * i + 1] - high * divisor) * radix + sums[2 * i]) / divisor;
      store(i, high, round(low, high * radix + low));
    }
  };
  if (division.rounding == Rounding::nearest_even)
    return divide([](double low, double /*all*/) HWY_ATTR { return std::nearbyint(low); });
  divide([](double low, double all) HWY_ATTR { return all < 0 ? std::ceil(low) : std::floor(low); });
}

/// Up to a stretch of sums that are in halves.
void divide_halves(const Division& division, const double* sums, std::byte* out, std::int64_t count) {
  if (division.half_bits == 32 && is_wide_integer(division.output)) {
    return dispatch_among<int64_t, uint64_t>(division.output, [&]<class T>() HWY_ATTR {
      divide_long(division, sums, count, [out](std::int64_t i, double high, double low) HWY_ATTR {
        const double carry = std::floor(low * 0x1p-32);
        reinterpret_cast<T*>(out)[i] = branchless::joined<T>(high + carry, low - carry * 0x1p32);
      });
    });
  }
  const double radix = std::ldexp(1, division.half_bits);
  double quotients[stretch];
  if (is_float(division.output)) {
    const auto divisor = static_cast<double>(division.divisor);
    for (std::int64_t i = 0; i < count; ++i) quotients[i] = (sums[2 * i + 1] * radix + sums[2 * i]) / divisor;
  } else if (is_wide_integer(division.output)) {
    return divide_long(division, sums, count, [&](std::int64_t i, double high, double low) HWY_ATTR {
      const Int128 quotient = Int128{static_cast<int64_t>(high)} * 0x1'0000 + static_cast<int64_t>(low);
      store_quotient(division.output, out + 8 * i, quotient, 1, division.rounding);
    });
  } else {
    divide_long(division, sums, count,
                [&](std::int64_t i, double high, double low) HWY_ATTR { quotients[i] = high * radix + low; });
  }
  convert_row(Type::f64, quotients, division.output, out, count);
}

void divide_in_doubles(const Division& division, const std::byte* row, std::byte* out, std::int64_t total) {
  const double divisor = static_cast<double>(division.divisor) * division.scale;
  if (divisor == 1 && division.half_bits == 0)
    return convert_row(division.sums, row, division.output, out, total, division.rounding);
  for (std::int64_t first = 0; first < total; first += stretch) {
    const std::int64_t count = std::min(stretch, total - first);
    std::byte* samples = out + first * size_of(division.output);
    if (division.half_bits > 0) {
      divide_halves(division, reinterpret_cast<const double*>(row) + 2 * first, samples, count);
      continue;
    }
    double room[stretch];
    double* quotients = division.output == Type::f64 ? reinterpret_cast<double*>(samples) : room;
    dispatch_among<int32_t, float, double>(division.sums, [&]<class Sum>() HWY_ATTR {
      const Sum* sums = reinterpret_cast<const Sum*>(row) + first;
      for (std::int64_t i = 0; i < count; ++i) quotients[i] = sums[i] / divisor;
    });
    if (quotients == room) convert_row(Type::f64, room, division.output, samples, count, division.rounding);
  }
}

bool divide_in_place(const Division& division, std::byte* row, std::int64_t count) {
  if (division.sums == Type::f64 || !fits_f32(division.output) || is_short_float(division.output)) return false;
  if (division.sums == Type::u16) return divide_in_16_bits(division, row, count), true;
  const std::int64_t magnitude = std::abs(division.divisor);
  return dispatch_among<uint8_t, uint16_t, int16_t, float, int8_t, bool>(division.output, [&]<class T>() {
    if (division.sums == Type::f32) return divide_in_floats<float, T>(division, row, count), true;
    if (division.largest_sum < 0x1p23 && magnitude < 1 << 20)
      return divide_in_floats<int32_t, T>(division, row, count), true;
    if constexpr (std::is_integral_v<T>) {
      if (magnitude < 1 << 29) return divide_in_integers<T>(division, row, count), true;
    }
    return false;
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

/// Returns false, having done nothing, if no kernel fits.
bool divide_in_place(const Division& division, std::byte* row, std::int64_t count) {
  return TAMIS_DISPATCH(divide_in_place)(division, row, count);
}

/// For any output, and any sums but those of 16 bits. It overruns neither row.
void divide_in_doubles(const Division& division, const std::byte* row, std::byte* out, std::int64_t count) {
  TAMIS_DISPATCH(divide_in_doubles)(division, row, out, count);
}

}  // namespace

bool Division::fits_16_bits() const {
  const bool no_ties = rounding == Rounding::toward_zero ? output != Type::i8 : divisor % 2 == 1;
  if (size_of(output) != 1 || !in_range || !no_ties || divisor < 3 || divisor > 257) return false;
  const ShortDivider divider(*this);
  const std::int64_t one = std::int64_t{1} << (16 + divider.shift);
  const std::int64_t largest = divider.bias + 255 * divisor;
  return largest < 0x1'0000 && (divider.factor * divisor - one) * largest < one;
}

bool Division::split_if_needed(Type samples) {
  if (largest_sum < largest_f64_sum) return true;
  if (size_of(samples) < 4) return false;
  half_bits = 4 * size_of(samples);
  // The second step of the long division adds a sum of lower halves to a remainder that is moved up by a half.
  const double weight = largest_sum / limits_of(samples).high;
  return std::ldexp(std::max(weight, std::abs(static_cast<double>(divisor))), half_bits) < largest_f64_sum / 2;
}

void Division::write(std::byte* row, const RowWriter& writer, std::int64_t y) const {
  const std::int64_t count = writer.samples();
  const bool finished = sums == output && divisor == 1 && half_bits == 0;
  if (finished || divide_in_place(*this, row, count)) return writer.write(y, row);
  Division rest = *this;
  if (sums == Type::f32 && divisor != 1) {
    divide_in_place({.sums = sums, .output = sums, .divisor = divisor, .rounding = rounding, .scale = scale}, row,
                    count);
    rest.divisor = 1;
    rest.scale = 1;
  }
  writer.write_from(y, [&](std::byte* results) { divide_in_doubles(rest, row, results, count); });
}

}  // namespace tamis::detail::cpu
#endif
