// The pointwise steps around a plain filter that make it one of the samples present. See filters/missing/.
#pragma once

#include "core/absence.hpp"
#include "core/method.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// Splits src into two images of its shape. Either may be empty.
struct Filling {
  ConstView src;
  MissingTest is_missing;
  View values;             ///< src, with `fill` for each missing sample.
  std::uint64_t fill = 0;  ///< The bits of a sample.
  View presence;           ///< `u8`: 0 for each missing sample, and 1 for the others.
};

/// Writes one sample wherever `flags` has one that is missing, and leaves the rest of dst as it is.
struct Marking {
  ConstView flags;  ///< Of dst's size, and it may be dst. If dst has fewer channels, it has one, and the first counts.
  MissingTest is_missing;
  View dst;
  int channels;
  std::uint64_t bits;
  const Gain* unless_rescaled = nullptr;  ///< On the GPU. If it is set and `rescales`, nothing is written.
};

/// dst = the gain's result for each sum and weight, or the sample `out_bits` where the weight is 0.
struct Rescaling {
  ConstView sums;
  ConstView weights;  ///< Of the same type: `i32`, `f32` or `f64`.
  View dst;
  int channels;
  Rounding rounding;
  std::uint64_t out_bits;
  Gain gain;
  const Gain* gain_on_gpu = nullptr;  ///< If set, it takes the place of `gain`, but is just as `exact`.

  [[nodiscard]] bool floats_will_do() const {
    return sums.type == Type::f32 && fits_f32(dst.type) && gain_on_gpu == nullptr && std::abs(gain.numerator) < 0x1p100;
  }
};

/// Works out the gain of weights that the host cannot see. Only the GPU has it.
struct Weighing {
  std::array<Cells, 3> factors;  ///< The kernel is the product of those that are there.
  std::int64_t divisor;
  bool exact;
  Gain* gain;
};

/// Turns each count of samples present into the `Ranking::counts` that picks a rank or a percentile among them.
struct RankCounting {
  View counts;  ///< Packed.
  double argument;
  bool is_percent;
  int cells;                           ///< The mask's.
  const Gain* cells_on_gpu = nullptr;  ///< If set, its numerator is their number instead.

  /// A rank keeps its share of the cells, and the last stays the last.
  [[nodiscard]] TAMIS_HD std::int32_t count_for(std::int32_t present) const {
    const double all = cells_on_gpu != nullptr ? cells_on_gpu->numerator : cells;
    const double wanted = is_percent            ? present * argument / 100
                          : argument + 1 >= all ? present
                                                : argument * present / all;
    return present == 0 ? 0 : 2 * (wanted < present ? static_cast<int>(wanted) : present - 1) + 1;
  }
};

template <class Job, bool (*Run)(const Job&, Call&)>
Methods<Job> only_method() {
  static constexpr Method<Job> methods[] = {{"general", nullptr, Run}};
  return methods;
}

template <>
Methods<Filling> cpu_methods();
template <>
Methods<Filling> cuda_methods();
template <>
Methods<Marking> cpu_methods();
template <>
Methods<Marking> cuda_methods();
template <>
Methods<Rescaling> cpu_methods();
template <>
Methods<Rescaling> cuda_methods();
template <>
Methods<RankCounting> cpu_methods();
template <>
Methods<RankCounting> cuda_methods();
template <>
inline Methods<Weighing> cpu_methods() {
  return {};
}
template <>
Methods<Weighing> cuda_methods();

}  // namespace tamis::detail
