// What a correlation adds in: an int for an exact job, else a float; or, in tiles, a double when those will not do.
#pragma once

#include <optional>

#include "cuda/divider.hpp"
#include "cuda/lane_types.hpp"
#include "ops/correlate/op.hpp"

namespace tamis::detail::gpu {

/// Whether a weight, and its product with another, is 0 or a normal float. Its bits order as its magnitude does.
template <class Float>
TAMIS_HD bool is_tame(Float weight) {
  const auto bits = [](Float value) { return static_cast<Key<Float>>(bits_as<Key<Float>>(value) << 1); };
  return bits(weight) - 1 >= bits(0x1p-60) && bits(weight) < bits(0x1p40);
}

/// What a weight adds to a kernel's magnitude.
TAMIS_HD inline double magnitude_of(double weight) { return is_tame(weight) ? fabs(weight) : HUGE_VAL; }

/// Whether 32 bits hold the sums for weights whose magnitudes add up to `magnitude`.
TAMIS_HD inline bool narrow_sums_hold(const Correlation& job, double magnitude) {
  if (!job.exact()) return magnitude < HUGE_VAL;
  return Divider::holds(magnitude * greatest_in_lane(job.stencil.src.type),
                        job.divisor < 0 ? -job.divisor : job.divisor);
}

TAMIS_HD inline bool wide_sums_hold(const Correlation& job, double magnitude) {
  return !job.exact() || magnitude * greatest_in_lane(job.stencil.src.type) < wide_sum_limit;
}

/// The magnitude up to which `wide_sums_hold`, if there is one.
inline std::optional<double> limit_for_doubles(const Correlation& job) {
  return job.exact() ? std::optional(wide_sum_limit / greatest_in_lane(job.stencil.src.type)) : std::nullopt;
}

/// The sum of the magnitudes of whole weights, as far as the host can see them; for floats, 1 if they are tame.
inline double magnitude_of(const Cells& weights) {
  if (weights.on_gpu) return 1;
  std::int64_t whole = 0;
  bool tame = true;
  weights.for_each_number([&](auto weight) {
    if constexpr (std::is_integral_v<decltype(weight)>)
      whole += std::abs(std::int64_t{weight});
    else
      tame &= is_tame(weight);
  });
  return tame ? static_cast<double>(std::max<std::int64_t>(whole, 1)) : HUGE_VAL;
}

inline double magnitude_of(const Correlation& job) {
  const double first = magnitude_of(job.weights);
  return first * (!job.separable() ? 1 : job.along_y == job.weights ? first : magnitude_of(job.along_y));
}

/// See `sum_lanes`. Float sums of keys stay within 1/32 of a step up to 2,000 taps.
inline bool is_blur(const Correlation& job) {
  if (job.has_gpu_weights() || (!job.exact() && job.weight_count() > 2'000)) return false;
  bool positive = true;
  const auto total = [&](const Cells& weights) {
    double sum = weights ? 0 : 1;
    if (weights) weights.for_each_number([&](double weight) { sum += weight, positive &= weight >= 0; });
    return sum;
  };
  const double gain = total(job.weights) * total(job.along_y) / static_cast<double>(job.divisor);
  return positive && std::abs(gain - 1) <= (job.exact() ? 0 : 1e-6);
}

inline Lanes sum_lanes(const Correlation& job) {
  return sum_lanes(job.stencil, job.exact(), [&] { return is_blur(job); });
}

/// Whole weights on the GPU mostly add up to their divisor.
inline double likely_magnitude_of(const Correlation& job) {
  const bool guesses = job.exact() && job.has_gpu_weights();
  return std::max(magnitude_of(job), guesses ? fabs(static_cast<double>(job.divisor)) : 0);
}

/// The narrowest lanes that are likely to do for the job, if any. A kernel that finds weights on the GPU too large is
/// slow, so those get room to sharpen, which takes a few times their total.
inline std::optional<Lanes> lanes_for(const Correlation& job) {
  const double magnitude = likely_magnitude_of(job);
  const Lanes lanes = sum_lanes(job);
  if (!lanes.are_wide() && narrow_sums_hold(job, job.has_gpu_weights() ? 4 * magnitude : magnitude)) return lanes;
  return wide_sums_hold(job, magnitude) ? std::optional(wide_lanes) : std::nullopt;
}

inline bool narrow_sums_may_do(const Correlation& job) {
  const std::optional<Lanes> lanes = lanes_for(job);
  return lanes && !lanes->are_wide();
}

}  // namespace tamis::detail::gpu
