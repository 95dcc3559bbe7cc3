// From vectors of sums to vectors of samples. Compiled for each target.
#if defined(TAMIS_CPU_QUOTIENT_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TAMIS_CPU_QUOTIENT_LANES
#undef TAMIS_CPU_QUOTIENT_LANES
#else
#define TAMIS_CPU_QUOTIENT_LANES
#endif

#include <cmath>

#include "cpu/present.hpp"
#include "cpu/quotient.hpp"
#include "cpu/sample_lanes.hpp"
#include "cpu/strip_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// Divides as the division instruction does: floats that are whole and below 2^24 over a divisor below 2^20, and whole
/// doubles over one below 2^40.
template <class T>
class Divider {
 public:
  explicit Divider(double divisor)
      : divisor_(static_cast<T>(divisor)),
        // Both parts have one sign, so Inf stays Inf.
        high_(bits_as<T>(bits_as<Key<T>>(static_cast<T>(1 / divisor)) - 1)),
        low_(static_cast<T>(sizeof(T) == 4 ? 1 / divisor - high_ : std::fma(-high_, divisor, 1) / divisor)) {}

  template <class V>
  HWY_INLINE V operator()(V sums) const {
    const hn::DFromV<V> d;
    if (HWY_NATIVE_FMA == 0) return hn::Div(sums, hn::Set(d, divisor_));
    return hn::MulAdd(sums, hn::Set(d, high_), hn::Mul(sums, hn::Set(d, low_)));
  }

 private:
  T divisor_;
  T high_;
  T low_;
};

/// Rounds to nearest even, leaving the result in each lane's low bits.
template <class V>
HWY_INLINE auto rounded(V values) {
  const hn::DFromV<V> d;
  const auto shifter = hn::Set(d, whole_in_low_bits<hn::TFromV<V>>);
  return hn::BitCast(hn::RebindToSigned<decltype(d)>(), hn::Add(values, shifter));
}

/// The same for values that may be beyond the limits, or NaN.
template <class V>
HWY_INLINE auto saturated(V values, hn::TFromV<V> low, hn::TFromV<V> high, Rounding rounding) {
  const hn::DFromV<V> d;
  values = hn::Clamp(hn::IfThenElseZero(hn::Eq(values, values), values), hn::Set(d, low), hn::Set(d, high));
  return rounded(rounding == Rounding::toward_zero ? hn::Trunc(values) : values);
}

/// Takes float sums to their `rounded` quotients. For whole sums that is exact below 2^23: a quotient that is not a tie
/// is then too far from one to round to it.
template <class Lane>
struct Rounder {
  explicit Rounder(const Division& division)
      : divide(static_cast<double>(division.divisor) * division.scale),
        low(static_cast<Lane>(limits_of(division.output).low)),
        high(static_cast<Lane>(limits_of(division.output).high)),
        rounding(division.rounding),
        divides(division.divisor != 1),
        saturates(!division.in_range || rounding == Rounding::toward_zero) {}

  /// Calls `use(finish)` with a function that has no more steps than the division needs.
  template <class Use>
  HWY_INLINE void with_steps(Use use) const {
    if (saturates)
      return use([*this](auto sums) TAMIS_INLINED { return saturated(divide(sums), low, high, rounding); });
    if (!divides) return use([](auto sums) TAMIS_INLINED { return rounded(sums); });
    use([*this](auto sums) TAMIS_INLINED { return rounded(divide(sums)); });
  }

  Divider<Lane> divide;
  Lane low;
  Lane high;
  Rounding rounding;
  bool divides;
  bool saturates;
};

/// A whole vector of `Word`s: the low bits of `results(i)`, and of the vectors that follow it.
template <class Word, class Results>
HWY_INLINE auto packed(Results results, std::int64_t i) {
  const hn::ScalableTag<Word> d;
  if constexpr (sizeof(Word) == sizeof(hn::TFromV<decltype(results(i))>)) {
    return hn::BitCast(d, results(i));
  } else {
    const auto lower = packed<hwy::MakeWide<Word>>(results, i);
    const auto upper = packed<hwy::MakeWide<Word>>(results, i + hn::Lanes(d) / 2);
    return hn::ConcatEven(d, hn::BitCast(d, upper), hn::BitCast(d, lower));
  }
}

/// For a division that `fits_16_bits`. A mean of i8 is that of the samples plus 128, less 128, and it takes their sums.
class ByteDivider {
 public:
  explicit ByteDivider(const Division& division) : divider_(division), offset_(division.output == Type::i8 ? 128 : 0) {}

  /// Leaves the quotients in the low bytes, which then need `finish`.
  template <class V>
  HWY_INLINE V operator()(V sums) const {
    const hn::DFromV<V> d;
    const V biased = hn::Add(sums, hn::Set(d, divider_.bias));
    return hn::ShiftRightSame(hn::MulHigh(biased, hn::Set(d, divider_.factor)), divider_.shift);
  }

  template <class V>
  [[nodiscard]] HWY_INLINE auto finish(V quotients) const {
    const hn::ScalableTag<uint8_t> d;
    return hn::Xor(hn::BitCast(d, quotients), hn::Set(d, offset_));
  }

 private:
  ShortDivider divider_;
  uint8_t offset_;
};

/// The means of a few `Sample`s of 16 or 32 bits, in the low halves of the lanes that had their sums. Those are of
/// signed samples with the top bit flipped.
template <class Sample>
class WordDivider {
 public:
  explicit WordDivider(const Division& division)
      : divide_(static_cast<double>(division.divisor)),
        excess_(static_cast<Float>(-limits_of(type_of<Sample>).low * static_cast<double>(division.divisor))),
        truncates_(division.rounding == Rounding::toward_zero) {}

  template <class V>
  HWY_INLINE V operator()(V sums) const {
    const hn::Rebind<Float, hn::DFromV<V>> d;
    const auto means = divide_(as_floats(d, sums, excess_));
    return hn::BitCast(hn::DFromV<V>(), rounded(truncates_ ? hn::Trunc(means) : means));
  }

 private:
  using Float = std::conditional_t<sizeof(Sample) == 2, float, double>;

  Divider<Float> divide_;
  Float excess_;
  bool truncates_;
};

/// `a` / `b` for finite floats, far from their limits. It is exact if a float holds it. AVX-512's reciprocal has 14
/// bits, so one correction does as well as the much slower division. A `Rough` quotient does without.
template <bool Rough = false, class V>
HWY_INLINE V tame_quotients(V a, V b) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3 && std::is_same_v<hn::TFromV<V>, float>) {
    const V reciprocal = hn::ApproximateReciprocal(b);
    const V estimate = hn::Mul(a, reciprocal);
    return Rough ? estimate : hn::MulAdd(hn::NegMulAdd(estimate, b, a), reciprocal, estimate);
  } else {
    return hn::Div(a, b);
  }
}

/// The arithmetic of `Gain::result`, and the value of a window with no weight present. If the gain does not rescale,
/// that is a window whose weight is NaN.
template <class Number>
class PresentDivider {
 public:
  /// Sums that are not rescaled may still lack a `divisor`.
  explicit PresentDivider(const PresentSums& sums, std::int64_t divisor = 1)
      : rescales_(sums.gain.rescales != 0),
        is_one_(sums.gain.is_one()),
        before_(static_cast<Number>(sums.gain.exact ? sums.gain.numerator : 1)),
        after_(static_cast<Number>(sums.gain.exact ? 1 : sums.gain.numerator)),
        denominator_(static_cast<Number>(sums.gain.denominator)),
        divisor_(static_cast<Number>(divisor)),
        missing_(static_cast<Number>(sums.absence.out)) {}

  template <class V>
  HWY_INLINE V operator()(V sums, V weights) const {
    const hn::DFromV<V> d;
    if (!rescales_) weights = hn::IfThenZeroElse(hn::IsNaN(weights), hn::Set(d, divisor_));
    const auto times = [d](V values, Number factor) TAMIS_INLINED { return hn::Mul(values, hn::Set(d, factor)); };
    const V results =
        is_one_ ? hn::Div(sums, weights) : times(hn::Div(times(sums, before_), times(weights, denominator_)), after_);
    return hn::IfThenElse(hn::Eq(weights, hn::Zero(d)), hn::Set(d, missing_), results);
  }

  /// The same for sums that are a blur.
  template <bool Rough, class V>
  [[nodiscard]] HWY_INLINE V of_blur(V sums, V weights) const {
    const hn::DFromV<V> d;
    return hn::IfThenElse(hn::Eq(weights, hn::Zero(d)), hn::Set(d, missing_), tame_quotients<Rough>(sums, weights));
  }

 private:
  bool rescales_;
  bool is_one_;
  Number before_;
  Number after_;
  Number denominator_;
  Number divisor_;
  Number missing_;
};

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
