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

/// The sums of a kernel's whole weights and of their magnitudes, as far as the host can see them.
struct WholeTotals {
  explicit WholeTotals(const Cells& weights) {
    std::int64_t sum = 0;
    std::int64_t whole = 0;
    bool tame = true;
    if (!weights.on_gpu) {
      weights.for_each_number([&](auto weight) {
        if constexpr (std::is_integral_v<decltype(weight)>)
          sum += weight, whole += std::abs(std::int64_t{weight});
        else
          tame &= is_tame(weight);
      });
    }
    total = static_cast<double>(sum);
    magnitude = tame ? static_cast<double>(std::max<std::int64_t>(whole, 1)) : HUGE_VAL;
  }

  explicit WholeTotals(const Correlation& job) : WholeTotals(job.weights) {
    if (!job.separable()) return;
    const WholeTotals second = job.along_y == job.weights ? *this : WholeTotals(job.along_y);
    total *= second.total;
    magnitude *= second.magnitude;
  }

  double total;
  double magnitude;
};

inline Lanes sum_lanes(const Correlation& job, const WholeTotals& totals) {
  return sum_lanes(job.stencil, job.exact(), totals.total == static_cast<double>(job.divisor));
}

/// The narrowest lanes that may do for the job, if any.
inline std::optional<Lanes> lanes_for(const Correlation& job) {
  const WholeTotals totals(job);
  const Lanes lanes = sum_lanes(job, totals);
  if (!lanes.are_wide() && narrow_sums_hold(job, totals.magnitude)) return lanes;
  return wide_sums_hold(job, totals.magnitude) ? std::optional(wide_lanes) : std::nullopt;
}

inline bool narrow_sums_may_do(const Correlation& job) {
  const std::optional<Lanes> lanes = lanes_for(job);
  return lanes && !lanes->are_wide();
}

}  // namespace tamis::detail::gpu
