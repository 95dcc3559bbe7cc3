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
#include "cpu/quotient_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

constexpr hn::ScalableTag<float> df;
constexpr hn::ScalableTag<int32_t> di;
constexpr hn::ScalableTag<uint16_t> d16;
constexpr std::int64_t lanes = hn::MaxLanes(df);
using Floats = hn::Vec<decltype(df)>;
using Ints = hn::Vec<decltype(di)>;

/// Fills `row` with the low bits of `results(i)`, which reads the same row from lane i.
template <class T, class Results>
HWY_INLINE void pack(std::byte* row, std::int64_t count, Results results) {
  const hn::ScalableTag<Key<T>> d;
#pragma GCC unroll 2
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d))
    hn::StoreU(packed<Key<T>>(results, i), d, reinterpret_cast<Key<T>*>(row) + i);
}

/// `T` is a float, or an unsigned integer of the output's size.
template <class Sum, class T>
void divide_in_floats(const Division& division, std::byte* row, std::int64_t count) {
  const auto sums = [row](std::int64_t i) HWY_ATTR {
    if constexpr (std::is_same_v<Sum, float>) {
      return hn::LoadU(df, reinterpret_cast<float*>(row) + i);
    } else {
      return hn::ConvertTo(df, hn::LoadU(di, reinterpret_cast<int32_t*>(row) + i));
    }
  };
  const auto store = [=](auto finish)
                         HWY_ATTR { pack<T>(row, count, [=](std::int64_t i) HWY_ATTR { return finish(sums(i)); }); };
  const Rounder<float> rounder(division);
  if constexpr (std::is_same_v<T, float>) {
    store(rounder.divide);
  } else {
    rounder.with_steps(store);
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

void divide_in_16_bits(const Division& division, std::byte* row, std::int64_t count) {
  const ByteDivider divide(division);
  const auto offset = hn::Set(d16, division.output == Type::i8 ? 128 * division.divisor : 0);
  const auto quotients = [=](std::int64_t i) HWY_ATTR {
    return divide(hn::Add(hn::LoadU(d16, reinterpret_cast<uint16_t*>(row) + i), offset));
  };
  pack<uint8_t>(row, count, [=](std::int64_t i) HWY_ATTR { return divide.finish(packed<uint8_t>(quotients, i)); });
}

/// To integers no larger than the sums, which are whole or need no division.
template <class Sum>
void divide_to_words(const Division& division, std::byte* row, std::int64_t count) {
  constexpr hn::ScalableTag<double> dd;
  constexpr hn::ScalableTag<int64_t> d64;
  const auto store = [=](auto finish) HWY_ATTR {
    const auto shifter = hn::Set(dd, whole_in_low_bits<double>);
    const auto results = [=](std::int64_t i) HWY_ATTR {
      const auto sums = hn::LoadU(hn::Rebind<Sum, decltype(dd)>(), reinterpret_cast<const Sum*>(row) + i);
      if constexpr (std::is_same_v<Sum, double>) {
        return hn::BitCast(d64, hn::Add(finish(sums), shifter));
      } else {
        return hn::BitCast(d64, hn::Add(finish(hn::PromoteTo(dd, sums)), shifter));
      }
    };
    dispatch_size(division.output, [&]<class Word>() HWY_ATTR {
      pack<Word>(row, count, [=](std::int64_t i) HWY_ATTR {
        return sizeof(Word) == 8 ? hn::Sub(results(i), hn::BitCast(d64, shifter)) : results(i);
      });
    });
  };
  const Divider<double> divide(static_cast<double>(division.divisor));
  const bool truncate = division.rounding == Rounding::toward_zero;
  const bool divides = division.divisor != 1;
  if (division.in_range && !truncate) return store([=](auto sums) HWY_ATTR { return divides ? divide(sums) : sums; });
  store([=, limits = limits_of(division.output)](auto sums) HWY_ATTR {
    auto values = divides ? divide(sums) : hn::IfThenZeroElse(hn::IsNaN(sums), sums);
    values = hn::Clamp(values, hn::Set(dd, limits.low), hn::Set(dd, limits.high));
    return truncate ? hn::Trunc(values) : values;
  });
}

/// Long division, each step exact in a double. `store(i, high, low)` gets a rounded quotient as high x 2^32 + low,
/// which is exact within the range of 64 bits. `low` is below 2^52 in magnitude.
template <int Digits, int Bits, class Store>
HWY_INLINE void divide_long(const Division& division, const double* sums, std::int64_t count, Store store) {
  const auto divisor = static_cast<double>(division.divisor);
  const double reciprocal = 1 / divisor;
  const auto divide = [=](auto round) HWY_ATTR {
    constexpr double radix = std::int64_t{1} << Bits;
    for (std::int64_t i = 0; i < count; ++i) {
      double digits[4] = {};
      double rest = sums[Digits * i + Digits - 1];
      for (int k = Digits - 1; k > 0; --k) {
        digits[k] = std::nearbyint(rest * reciprocal);
        rest = (rest - digits[k] * divisor) * radix + sums[Digits * i + k - 1];
      }
      const double last = rest / divisor;
      if constexpr (Bits == 32) {
        store(i, digits[1], round(last, digits[1] * radix + last));
      } else {
        const double carry = std::floor(digits[1] / radix);
        const double high = digits[3] * radix + (digits[2] + carry);
        const double low = (digits[1] - carry * radix) * radix;
        store(i, high, low + round(last, high * 0x1p32 + low + last));
      }
    }
  };
  if (division.rounding == Rounding::nearest_even)
    return divide([](double last, double /*all*/) HWY_ATTR { return std::nearbyint(last); });
  divide([](double last, double all) HWY_ATTR { return all < 0 ? std::ceil(last) : std::floor(last); });
}

/// Up to a stretch of sums that are in digits.
template <int Digits, int Bits>
void divide_digits(const Division& division, const double* sums, std::byte* out, std::int64_t count) {
  const Type output = division.output;
  if (is_wide_integer(output)) {
    const double least = limits_of(output).low * 0x1p-32;
    return divide_long<Digits, Bits>(division, sums, count, [=](std::int64_t i, double high, double low) HWY_ATTR {
      const double carry = std::floor(low * 0x1p-32);
      reinterpret_cast<uint64_t*>(out)[i] = branchless::joined(high + carry, low - carry * 0x1p32, least);
    });
  }
  double quotients[stretch];
  if (!is_float(output)) {
    divide_long<Digits, Bits>(division, sums, count, [&](std::int64_t i, double high, double low) HWY_ATTR {
      quotients[i] = high * 0x1p32 + low;
    });
  } else {
    // The sum must be rounded once.
    using Sum = std::conditional_t<Digits == 2, double, Int128>;
    using Digit = std::conditional_t<Digits == 2, double, int64_t>;
    const auto divisor = static_cast<double>(division.divisor);
    for (std::int64_t i = 0; i < count; ++i) {
      Sum sum = 0;
      for (int k = Digits - 1; k >= 0; --k) sum = sum * (int64_t{1} << Bits) + static_cast<Digit>(sums[Digits * i + k]);
      quotients[i] = static_cast<double>(sum) / divisor;
    }
  }
  convert_row(Type::f64, quotients, output, out, count);
}

/// By multiply-adds, as in strips. It overruns neither row.
void divide_float_sums(const double* sums, double divisor, double* quotients, std::int64_t count) {
  const Divider<double> divide(divisor);
  const hn::ScalableTag<double> d;
  const hn::CappedTag<double, 1> one;
  std::int64_t i = 0;
  for (constexpr std::int64_t lanes = hn::MaxLanes(d); i + lanes <= count; i += lanes)
    hn::StoreU(divide(hn::LoadU(d, sums + i)), d, quotients + i);
  for (; i < count; ++i) hn::StoreU(divide(hn::LoadU(one, sums + i)), one, quotients + i);
}

void divide_in_doubles(const Division& division, const std::byte* row, std::byte* out, std::int64_t total) {
  const double divisor = static_cast<double>(division.divisor) * division.scale;
  if (divisor == 1 && division.digits == 1)
    return convert_row(division.sums, row, division.output, out, total, division.rounding);
  for (std::int64_t first = 0; first < total; first += stretch) {
    const std::int64_t count = std::min(stretch, total - first);
    std::byte* samples = out + first * size_of(division.output);
    if (division.digits > 1) {
      const auto divide = division.digits == 4        ? divide_digits<4, 16>
                          : division.digit_bits == 16 ? divide_digits<2, 16>
                                                      : divide_digits<2, 32>;
      divide(division, reinterpret_cast<const double*>(row) + division.digits * first, samples, count);
      continue;
    }
    double room[stretch];
    double* quotients = division.output == Type::f64 ? reinterpret_cast<double*>(samples) : room;
    dispatch_among<int32_t, double>(division.sums, [&]<class Sum>() HWY_ATTR {
      const Sum* sums = reinterpret_cast<const Sum*>(row) + first;
      if constexpr (std::is_same_v<Sum, double>) {
        if (division.largest_sum == 0 && std::abs(divisor) < 0x1p40)
          return divide_float_sums(sums, divisor, quotients, count);
      }
      for (std::int64_t i = 0; i < count; ++i) quotients[i] = sums[i] / divisor;
    });
    if (quotients == room) convert_row(Type::f64, room, division.output, samples, count, division.rounding);
  }
}

bool divide_in_place(const Division& division, std::byte* row, std::int64_t count) {
  const std::int64_t magnitude = std::abs(division.divisor);
  if (is_long_integer(division.output) || (!is_float(division.output) && division.sums == Type::f64)) {
    const bool whole = division.largest_sum > 0 && division.largest_sum < 0x1p51 && magnitude < std::int64_t{1} << 40;
    const bool able = size_of(division.output) == 8 ? whole && division.sums == Type::f64
                                                    : whole || (division.divisor == 1 && division.digits == 1);
    if (able) (division.sums == Type::i32 ? divide_to_words<int32_t> : divide_to_words<double>)(division, row, count);
    return able;
  }
  if (division.sums == Type::f64 || !fits_f32(division.output) || is_short_float(division.output)) return false;
  if (division.sums == Type::u16) return divide_in_16_bits(division, row, count), true;
  return dispatch_among<uint8_t, uint16_t, int16_t, float, int8_t, bool>(division.output, [&]<class T>() {
    using Word = std::conditional_t<FloatSample<T>, T, Key<T>>;
    if (division.sums == Type::f32) return divide_in_floats<float, Word>(division, row, count), true;
    if (division.largest_sum < 0x1p23 && magnitude < 1 << 20)
      return divide_in_floats<int32_t, Word>(division, row, count), true;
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

/// From sums of i32 or f64, to any output. It overruns neither row.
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

bool Division::choose_digits(Type samples) {
  if (largest_sum < largest_f64_sum) return true;
  // Each step of the long division adds a sum of digits to a remainder that is moved up by a digit.
  const double factor = std::max(largest_sum / limits_of(samples).high, std::abs(static_cast<double>(divisor)));
  for (const int bits : {32, 16}) {
    digit_bits = bits;
    digits = 8 * size_of(samples) / bits;
    if (digits > 1 && std::ldexp(factor, bits) < largest_f64_sum / 2) return true;
  }
  return false;
}

void Division::write(std::byte* row, const RowWriter& writer, std::int64_t y) const {
  const std::int64_t count = writer.samples();
  const bool finished = sums == output && divisor == 1 && digits == 1;
  if (finished || divide_in_place(*this, row, count)) return writer.write(y, row);
  // A quotient of such small whole numbers cannot round to a float that lies on a tie between two short ones.
  const bool small = sums == Type::i32 && largest_sum < 0x1p23 && std::abs(divisor) < 1 << 12;
  if (is_short_float(output) && (sums == Type::f32 || small)) {
    Division to_floats = *this;
    to_floats.output = Type::f32;
    if (small || divisor != 1) divide_in_place(to_floats, row, count);
    return writer.write_from(y, [&](std::byte* results) { convert_row(Type::f32, row, output, results, count); });
  }
  writer.write_from(y, [&](std::byte* results) { divide_in_doubles(*this, row, results, count); });
}

}  // namespace tamis::detail::cpu
#endif
