#include "ops/correlate/cpu/arithmetic.hpp"

#include <algorithm>
#include <utility>

#include "core/rounding.hpp"
#include "cpu/epilogue.hpp"
#include "ops/correlate/cpu/methods.hpp"
#include "ops/correlate/cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

template <class Predicate>
bool all_weights(const Cells& weights, Predicate holds) {
  for (int i = 0; i < weights.count(); ++i) {
    if (!holds(weights.number(i % weights.width, i / weights.width))) return false;
  }
  return true;
}

/// The sum of the weights; 1 if there are none.
double total(const Cells& weights) {
  double sum = weights ? 0 : 1;
  for (int i = 0; i < weights.count(); ++i) sum += weights.number(i % weights.width, i / weights.width);
  return sum;
}

/// True for a blur of integers: its results, rounding errors and all, lie within the input's range.
bool stays_in_range(const Correlation& job) {
  const Type type = job.stencil.src.type;
  if (is_float(type) || job.stencil.result != type || job.divisor < 0) return false;
  const auto is_positive = [](double weight) { return weight >= 0; };
  const double error = job.exact() ? 0 : (job.weight_count() + 4) * (fits_f32(type) ? 0x1p-24 : 0x1p-53);
  const auto [low, high] = limits_of(type);
  return all_weights(job.weights, is_positive) && all_weights(job.along_y, is_positive) &&
         largest_sum(job) / job.divisor * (1 + error) < std::max(-low, high) + 0.4;
}

/// The most that one pass in fractions can be out by, in 256ths of a step, if its bias centres the products' errors.
double error_in_fractions(const Cells& weights) {
  double errors[2] = {};  // Of the weights that are too low, and too high.
  for (int i = 0; i < weights.count(); ++i) {
    const double weight = weights.number(i % weights.width, i / weights.width) * 0x1p16;
    const double error = to_sample<std::uint16_t>(weight) - weight;
    errors[error > 0 ? 1 : 0] += std::abs(error);
  }
  return weights.count() / 2.0 + std::max(errors[0], errors[1]);
}

/// Float weights to an integer output may be out by 1/32 of a step, which 16 bits manage for about ten taps.
bool fits_fractions(const Correlation& job) {
  const int taps = job.weight_count();
  const Type type = job.stencil.src.type;
  if (taps > 16 || size_of(type) != 1 || job.divisor != 1 || job.stencil.rounding != Rounding::nearest_even)
    return false;
  // The 128 that is added to each i8 must come through as it is.
  if (type == Type::i8 && std::abs(total(job.weights) * total(job.along_y) - 1) > 1e-6) return false;
  return stays_in_range(job) &&
         error_in_fractions(job.weights) + error_in_fractions(job.along_y) + taps % 2 / 2.0 < 7.9;
}

/// What takes weights to 16 bits, and their sums of bytes to no more than 31 bits.
double scale_for_pairs(const Cells& weights) {
  double largest = 0;
  weights.for_each_number([&](double weight) { largest = std::max(largest, std::abs(weight)); });
  return std::min(INT16_MAX / largest, 0x1p22 / total(weights));
}

/// For a blur of bytes, if rounding its weights along x stays within the same 1/32 of a step. Narrow ones keep the bits
/// that they have in strips.
bool fits_scaled_pairs(const Correlation& job) {
  const bool is_wide = job.separable() && job.weights.width > correlate_tuning::most_separable_strip_width;
  if (!is_wide || size_of(job.stencil.src.type) != 1 || !stays_in_range(job) || total(job.weights) < 0x1p-20)
    return false;
  const double scale = scale_for_pairs(job.weights);
  double error = 0;
  job.weights.for_each_number(
      [&](double weight) { error += std::abs(std::nearbyint(weight * scale) / scale - weight); });
  return 255 * error * total(job.along_y) / static_cast<double>(job.divisor) < 1.0 / 32;
}

/// For samples that `fits_f32`.
Arithmetic floats_for(const Correlation& job) {
  // Well inside the range of f32, even over the divisor.
  const auto is_moderate = [](double weight) {
    return weight == 0 || (std::abs(weight) > 0x1p-60 && std::abs(weight) < 0x1p60);
  };
  const bool floats =
      fits_f32(job.stencil.result) && all_weights(job.weights, is_moderate) && all_weights(job.along_y, is_moderate);
  return floats ? Arithmetic::f32 : Arithmetic::f64;
}

}  // namespace

Correlation narrowed(const Correlation& job) {
  Correlation narrow = job;
  narrow.stencil = with_narrow_result(job.stencil);
  return narrow.stencil.result != job.stencil.result && !job.exact() && stays_in_range(narrow) ? narrow : job;
}

Arithmetic arithmetic_for(const Correlation& job) {
  if (!fits_f32(job.stencil.src.type)) return Arithmetic::f64;
  if (job.exact()) {
    if (largest_sum(job) >= largest_i32_sum) return Arithmetic::f64;
    const auto is_short = [](double weight) { return std::abs(weight) <= INT16_MAX; };
    if (!all_weights(job.weights, is_short)) return Arithmetic::i32;
    const bool from_bytes_to_i16 = size_of(job.stencil.src.type) == 1 && job.stencil.result == Type::i16;
    return from_bytes_to_i16 && job.divisor == 1 && largest_sum(job) <= INT16_MAX ? Arithmetic::i16 : Arithmetic::pairs;
  }
  if (fits_fractions(job)) return Arithmetic::fractions;
  const Arithmetic floats = floats_for(job);
  return floats == Arithmetic::f32 && fits_scaled_pairs(job) ? Arithmetic::scaled_pairs : floats;
}

Division division_for(const Correlation& job, Arithmetic arithmetic) {
  return {
      lanes_of(arithmetic), job.stencil.result, job.divisor, job.stencil.rounding, job.exact() ? largest_sum(job) : 0,
      stays_in_range(job)};
}

WeightedSums weighted_sums(const Correlation& job, Arithmetic arithmetic, const Division& division) {
  const ConstView& src = job.stencil.src;
  WeightedSums sums{.division = division};
  const bool folds_divisor = lanes_of(arithmetic) == Type::f32 && !job.exact();
  const auto folded = static_cast<double>(folds_divisor ? std::exchange(sums.division.divisor, 1) : 1);
  if (job.separable()) {
    const bool is_scaled = arithmetic == Arithmetic::scaled_pairs;
    const double scale = is_scaled ? scale_for_pairs(job.weights) : 1;
    const Arithmetic down = is_scaled                         ? Arithmetic::f32
                            : arithmetic == Arithmetic::pairs ? Arithmetic::i32
                                                              : arithmetic;
    sums.along_x = Taps(job.weights, 1 / scale, arithmetic, src, division.digits);
    sums.last = Taps(job.along_y.transposed(), folded * scale, down, src, division.digits);
  } else {
    sums.last = Taps(job.weights, folded, arithmetic, src, division.digits);
  }
  if (arithmetic == Arithmetic::fractions) {
    sums.last.bias = 128 + job.weight_count() / 2 - (division.output == Type::i8 ? 0x8000 : 0);
    sums.division = {Type::u16, division.output, 256, Rounding::toward_zero};
  }
  return sums;
}

PresentSums present_sums(const OfPresent<Correlation>& job, bool in_pairs) {
  const double most = job.exact() ? largest_sum(job) : 0;
  const Arithmetic floats = fits_f32(job.stencil.src.type) && most < 0x1p24 ? floats_for(job) : Arithmetic::f64;
  const bool pairs = in_pairs && arithmetic_for(job) == Arithmetic::pairs;
  return {.stencil = job.stencil,
          .absence = job.absence,
          .gain = job.gain,
          .lanes = pairs ? Type::i32 : lanes_of(floats),
          .largest_sum = most,
          .has_odd_weights = job.exact() ? job.divisor < 0 : job.divisor != 1};
}

WeightedSums weighted_sums(const Correlation& job, const PresentSums& present, int digits) {
  WeightedSums sums =
      weighted_sums(job, present.lanes == Type::i32 ? Arithmetic::pairs : float_arithmetic(present.lanes),
                    {.sums = present.lanes,
                     .divisor = job.exact() ? 1 : job.divisor,
                     .rounding = job.stencil.rounding,
                     .digits = digits});
  sums.present = &present;
  return sums;
}

}  // namespace tamis::detail::cpu
