// Small boxes, straight from src to dst, as separable sums.
#include <array>

#include "cpu/strip_sums.hpp"
#include "ops/box/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

Arithmetic arithmetic_for(const Division& division) {
  const bool is_mean_of_words = division.in_range && size_of(division.output) > 1;
  if (division.sums == Type::u16 || is_mean_of_words) return Arithmetic::additions;
  if (division.sums == Type::i32) return is_exact_in_floats(division) ? Arithmetic::f32 : Arithmetic::i32;
  return float_arithmetic(division.sums);
}

/// The first pass scales floats, so that no sum overflows.
WeightedSums ones(const Stencil& stencil, Arithmetic arithmetic, const Division& division, bool columns_first) {
  std::array<double, most_separable_strip_side> weights{};
  weights.fill(1);
  const auto line = [&](std::int64_t count) {
    return Cells::dense(weights.data(), Type::f64, static_cast<int>(count), 1);
  };
  return {
      Taps(line(stencil.window.width), columns_first ? 1 : 1 / division.scale, arithmetic, stencil.src),
      Taps(line(stencil.window.height).transposed(), columns_first ? 1 / division.scale : 1, arithmetic, stencil.src),
      division};
}

/// Strips have no lanes of integers that could hold a count as well.
PresentSums in_floats(PresentSums sums) {
  if (!is_float(sums.lanes)) sums.lanes = Type::f32;
  return sums;
}

}  // namespace

bool has_strips(const BoxSum& given) {
  const BoxSum job = narrowed(given);
  if (!fits_strips(job.stencil)) return false;
  const Division division = division_for(job);
  const Arithmetic arithmetic = arithmetic_for(division);
  return (arithmetic == Arithmetic::additions || division.largest_sum < 0x1p51) &&
         can_sum_in_strips(job.stencil, arithmetic);
}

bool box_in_strips(const BoxSum& given, Call& call) {
  const BoxSum job = narrowed(given);
  const Division division = division_for(job);
  return sum_in_strips(call, job.stencil, ones(job.stencil, arithmetic_for(division), division, false));
}

bool has_strips(const OfPresent<BoxSum>& job) { return can_sum_in_strips(in_floats(present_sums(job)), true); }

bool box_of_present_in_strips(const OfPresent<BoxSum>& job, Call& call) {
  const PresentSums present = in_floats(present_sums(job));
  WeightedSums sums = ones(job.stencil, float_arithmetic(present.lanes), division_for(job), true);
  sums.present = &present;
  return sum_in_strips(call, job.stencil, std::move(sums));
}

}  // namespace tamis::detail::cpu
