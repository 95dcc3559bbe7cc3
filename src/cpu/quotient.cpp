#include "cpu/quotient.hpp"

#include <cmath>

#include "core/rounding.hpp"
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

void divide_in_16_bits(const Division& division, std::byte* row, std::int64_t count) {
  const ShortDivider divider(division);
  const auto quotients = [&](std::int64_t i) HWY_ATTR {
    const auto sums = hn::Add(hn::LoadU(d16, reinterpret_cast<uint16_t*>(row) + i), hn::Set(d16, divider.bias));
    return hn::BitCast(d8, hn::ShiftRightSame(hn::MulHigh(sums, hn::Set(d16, divider.factor)), divider.shift));
  };
  for (std::int64_t i = 0; i < count; i += 4 * lanes) {
    hn::StoreU(hn::ConcatEven(d8, quotients(i + 2 * lanes), quotients(i)), d8, reinterpret_cast<uint8_t*>(row) + i);
  }
}

bool divide_row(const Division& division, std::byte* row, std::int64_t count) {
  if (division.sums == Type::f64 || !is_tuned(division.output)) return false;
  if (division.sums == Type::u16) return divide_in_16_bits(division, row, count), true;
  const std::int64_t magnitude = std::abs(division.divisor);
  return dispatch_tuned(division.output, [&]<class T>() {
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

/// In place. Returns false, having done nothing, if no kernel fits.
bool divide_row(const Division& division, std::byte* row, std::int64_t count) {
  return TAMIS_DISPATCH(divide_row)(division, row, count);
}

}  // namespace

bool Division::fits_16_bits() const {
  const bool no_ties = rounding == Rounding::toward_zero || divisor % 2 == 1;
  if (output != Type::u8 || !no_ties || divisor < 3 || divisor > 257 || largest_sum > 255.0 * divisor) return false;
  const ShortDivider divider(*this);
  const std::int64_t one = std::int64_t{1} << (16 + divider.shift);
  return divider.bias + largest_sum < 0x1p16 && (divider.factor * divisor - one) * (divider.bias + largest_sum) < one;
}

void Division::write(std::byte* row, const RowWriter& writer, std::int64_t y) const {
  const bool finished = sums == output && divisor == 1;
  if (finished || divide_row(*this, row, writer.samples())) return writer.write(y, row);
  writer.for_each_sample(y, [&](std::int64_t i, void* address) {
    const double sum = load_number(sums, row + i * size_of(sums));
    if (largest_sum > 0) return store_quotient(output, address, static_cast<std::int64_t>(sum), divisor, rounding);
    store_number(output, address, sum / (static_cast<double>(divisor) * scale), rounding);
  });
}

}  // namespace tamis::detail::cpu
#endif
