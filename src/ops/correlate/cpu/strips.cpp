// Small kernels, straight from src to dst. Exact sums that 16 bits do not hold are in floats.
#include "cpu/strip_sums.hpp"
#include "ops/correlate/cpu/arithmetic.hpp"
#include "ops/correlate/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

Arithmetic arithmetic_in_strips(const Correlation& job) {
  const Arithmetic arithmetic = arithmetic_for(job);
  if (arithmetic == Arithmetic::scaled_pairs) return Arithmetic::f32;
  const bool in_integers = lanes_of(arithmetic) == Type::i32;
  return in_integers && is_exact_in_floats(division_for(job, arithmetic)) ? Arithmetic::f32 : arithmetic;
}

}  // namespace

bool has_strips(const Correlation& given) {
  const Correlation job = narrowed(given);
  if (!fits_strips(job.stencil) || (job.exact() && largest_sum(job) >= 0x1p51)) return false;
  return std::abs(job.divisor) < std::int64_t{1} << 40 && can_sum_in_strips(job.stencil, arithmetic_in_strips(job));
}

bool correlate_in_strips(const Correlation& given, Call& call) {
  const Correlation job = narrowed(given);
  const Arithmetic arithmetic = arithmetic_in_strips(job);
  return sum_in_strips(call, job.stencil, weighted_sums(job, arithmetic, division_for(job, arithmetic)));
}

bool has_strips(const OfPresent<Correlation>& job) {
  return can_sum_in_strips(present_sums(job, false), job.separable());
}

bool correlate_present_in_strips(const OfPresent<Correlation>& job, Call& call) {
  const PresentSums present = present_sums(job, false);
  return sum_in_strips(call, job.stencil, weighted_sums(job, present, 1));
}

}  // namespace tamis::detail::cpu
