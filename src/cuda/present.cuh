// Sums over the samples present, for kernels that add up their weight beside them.
#pragma once

#include "core/absence.hpp"
#include "core/reciprocal.hpp"
#include "cuda/lane_types.hpp"
#include "cuda/quantiser.cuh"

namespace tamis::detail::gpu {

class PresentMeans {
 public:
  /// Whether it can finish such a job in these lanes. Exact sums are below 2^31, and their weights above 0.
  static bool takes(const Absence& absence, const Gain& gain, Lanes lanes) {
    return !lanes.are_wide() && absence.out_fits_f32 &&
           (gain.exact ? gain.is_one() : std::abs(gain.numerator) < 0x1p100);
  }

  PresentMeans(const Absence& absence, const Gain& gain, Type lane, Rounding rounding)
      : sentinel_(static_cast<float>(absence.is_missing.value)),
        nan_is_missing_(std::isnan(sentinel_)),
        rescales_(gain.rescales != 0),
        rounds_exactly_(gain.exact && lane != Type::f32),
        gain_(static_cast<float>(gain.numerator)),
        out_(static_cast<float>(absence.out)),
        quantiser_{lane, rounding} {}

  /// For the value of a sample of type `T`.
  template <class T>
  [[nodiscard]] __device__ bool is_missing(float value) const {
    return value == sentinel_ || (FloatSample<T> && nan_is_missing_ && is_nan(value));
  }

  /// What a sample adds to the weight present, for each unit of its own. For weights of both signs, all that counts is
  /// whether any was missing, which a NaN carries through.
  [[nodiscard]] __device__ float presence(bool is_missing) const { return !is_missing ? 1 : rescales_ ? 0 : NAN; }

  [[nodiscard]] __device__ Rounding rounding() const { return quantiser_.rounding; }

  /// Turns sums of `T`s into results, for weights far from the limits of floats. If the greatest exact sum would be at
  /// most 2^24 with samples one greater, its quotient rounds as the true one does.
  template <class T, int Count>
  __device__ void divide_quickly(float (&sums)[Count], const float (&weights)[Count]) const {
    if (!rescales_) {
#pragma unroll
      for (int i = 0; i < Count; ++i) sums[i] = is_nan(weights[i]) ? out_ : sums[i];
      return;
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const float estimate = sums[i] * rough_reciprocal(weights[i]);
      const float mean = FloatSample<T> && isinf(estimate) ? estimate : tame_quotient(sums[i], weights[i]);
      sums[i] = weights[i] == 0 ? out_ : mean * gain_;
    }
  }

  template <class Sum, int Count, class Where>
  __device__ void store(const Sum (&sums)[Count], const Sum (&weights)[Count], const Where& where) const {
    if (FloatSample<Sum> && !rescales_) {
      float results[Count];
#pragma unroll
      for (int i = 0; i < Count; ++i) results[i] = is_nan(weights[i]) ? out_ : static_cast<float>(sums[i]);
      quantiser_.store(results, where);
    } else if (rounds_exactly_) {
      int results[Count];
      const auto each = [&](Rounding rounding) {
#pragma unroll
        for (int i = 0; i < Count; ++i)
          results[i] = weights[i] == 0 ? static_cast<int>(out_) : quotient(sums[i], weights[i], rounding);
      };
      quantiser_.rounding == Rounding::nearest_even ? each(Rounding::nearest_even) : each(Rounding::toward_zero);
      quantiser_.store(results, where);
    } else {
      float results[Count];
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const bool none = weights[i] == 0;
        results[i] = none ? out_ : static_cast<float>(sums[i]) / (none ? 1 : static_cast<float>(weights[i])) * gain_;
      }
      quantiser_.store(results, where);
    }
  }

 private:
  /// Of whole numbers, and at most 2^16 in magnitude. An estimate is within a step, and its remainder corrects it.
  template <class Sum>
  static __device__ int quotient(Sum sum, Sum weight, Rounding rounding) {
    constexpr float shifter = 0x1.8p23F;  // Adding it rounds to a whole number, and leaves that in the low bits.
    const float reciprocal = rough_reciprocal(static_cast<float>(weight));
    const float shifted = fmaf(static_cast<float>(sum), reciprocal, shifter);
    const int estimate = __float_as_int(shifted) - __float_as_int(shifter);
    Sum rest;
    if constexpr (std::is_integral_v<Sum>)
      rest = sum - estimate * weight;
    else
      rest = fmaf(shifter - shifted, weight, sum);
    if (rounding == Rounding::toward_zero) return estimate + (sum < 0 && rest > 0 ? 1 : sum > 0 && rest < 0 ? -1 : 0);
    const Sum limit = estimate & 1 ? weight - 1 : weight;
    return estimate + (2 * rest > limit ? 1 : 2 * rest < -limit ? -1 : 0);
  }

  float sentinel_;
  bool nan_is_missing_;
  bool rescales_;
  bool rounds_exactly_;
  float gain_;
  float out_;
  Quantiser quantiser_;
};

}  // namespace tamis::detail::gpu
