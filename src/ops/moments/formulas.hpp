// What filters make of a window's sums. A formula says which `terms` to add up for each cell of one or two images, and
// `finish` turns those sums into its outputs. They are here and nowhere else.
#pragma once

#include <algorithm>
#include <array>
#include <variant>

#include "core/reciprocal.hpp"
#include "core/rounding.hpp"
#include "core/steps/absent.hpp"

namespace tamis::detail::formulas {

/// What a formula is like unless it says otherwise.
struct Usual {
  static constexpr int inputs = 1;
  static constexpr int outputs = 1;
  /// Whether `finish` looks at a sample under the output.
  static constexpr bool has_centre = true;
  /// The highest power of a sample in sums that are then taken from each other, and so must be exact or in doubles.
  static constexpr int cancelling_degree = 0;
  /// Whether samples that do not count reach it as `absent`, which its first output may then be too. It sums doubles.
  static constexpr bool skips_absent = false;
};

/// The sums of the samples and of their squares.
struct OfVariance : Usual {
  static constexpr int terms = 2;
  static constexpr int cancelling_degree = 2;

  template <class Sum>
  TAMIS_HD static std::array<Sum, terms> terms_of(Sum a, Sum /*b*/) {
    return {a, a * a};
  }
};

/// The covariance times the count squared. For sums that floats hold exactly, it is right to the last bit or two.
template <class Real>
TAMIS_HD Real spread(Real count, Real of_products, Real of_a, Real of_b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {  // Kahan's determinant, since a GPU converts to doubles slowly.
    const float product = __fmul_rn(of_a, of_b);
    return fma(count, of_products, -product) - fma(of_a, of_b, -product);
  }
#endif
  return static_cast<Real>(double{count} * of_products - double{of_a} * of_b);
}

/// Rounding may leave a variance just below 0. NaN stays.
template <class Real>
TAMIS_HD Real at_least_0(Real value) {
  return value < 0 ? 0 : value;
}

/// `sum` / `count`. On a GPU, a thread's outputs share one reciprocal, which a remainder then corrects.
template <class Real>
TAMIS_HD Real over_count(Real sum, Real count) {
#ifdef __CUDA_ARCH__
  const Real reciprocal = 1 / count;
  const Real estimate = sum * reciprocal;
  return isinf(sum) ? sum : fma(fma(-estimate, count, sum), reciprocal, estimate);
#else
  return sum / count;
#endif
}

/// What a threshold writes.
struct Verdicts {
  template <class Real>
  [[nodiscard]] TAMIS_HD Real of(bool is_above) const {
    const auto if_above = static_cast<Real>(above);
    const auto if_not = static_cast<Real>(other);
    return is_above ? if_above : if_not;
  }

  double above;
  double other;
};

struct AboveMean : Usual {
  static constexpr int terms = 1;
  static constexpr int cancelling_degree = 1;

  template <class Sum>
  TAMIS_HD static std::array<Sum, terms> terms_of(Sum a, Sum /*b*/) {
    return {a};
  }
  template <class Real>
  [[nodiscard]] TAMIS_HD std::array<Real, 1> finish(const std::array<Real, terms>& sums, Real count,
                                                    Real centre) const {
    return {verdicts.of<Real>(count * centre - sums[0] > static_cast<Real>(margin))};
  }

  double margin;  ///< By how much the centre must pass the mean, times the count. Whole, if the samples are.
  Verdicts verdicts;
};

struct AboveSauvola : OfVariance {
  template <class Real>
  [[nodiscard]] TAMIS_HD std::array<Real, 1> finish(const std::array<Real, terms>& sums, Real count,
                                                    Real centre) const {
    const Real deviations = std::sqrt(at_least_0(spread(count, sums[1], sums[0], sums[0])));
    const Real factor = static_cast<Real>(1 - k) + static_cast<Real>(k_over_r) / count * deviations;
    return {verdicts.of<Real>(count * (centre + static_cast<Real>(offset)) > sums[0] * factor)};
  }

  double k;
  double k_over_r;
  double offset;
  Verdicts verdicts;
};

struct Wiener : OfVariance {
  template <class Real>
  [[nodiscard]] TAMIS_HD std::array<Real, 1> finish(const std::array<Real, terms>& sums, Real count,
                                                    Real centre) const {
    const Real floor = static_cast<Real>(noise) * (count * count);
    const Real variance = spread(count, sums[1], sums[0], sums[0]);
    const bool shrinks = variance > floor;
    const Real top = is_variance ? at_least_0(variance) : (sums[0] - count * centre) * (shrinks ? floor : 1);
    const Real bottom = count * (is_variance ? count : shrinks ? variance : 1);
    return {(is_variance ? 0 : centre) + tame_quotient(top, bottom)};
  }

  double noise;
  bool is_variance;  ///< The result is only that.
};

/// Each channel has its own, and the last goes for any further channels too.
struct WienerByChannel : OfVariance {
  std::array<Wiener, 4> channels;
  bool differ;
};

/// What finishes one channel's sums.
template <class Formula>
TAMIS_HD Formula in_channel(const Formula& formula, int /*channel*/) {
  return formula;
}
TAMIS_HD inline Wiener in_channel(const WienerByChannel& formula, int channel) {
  return formula.channels[std::min(channel, 3)];
}

/// The guided filter's first stage: the offset and the slope of the line that gives the first image from the second.
struct LineFit : Usual {
  static constexpr int inputs = 2;
  static constexpr int outputs = 2;
  static constexpr bool has_centre = false;
  static constexpr int terms = 4;
  static constexpr int cancelling_degree = 2;

  template <class Sum>
  TAMIS_HD static std::array<Sum, terms> terms_of(Sum a, Sum b) {
    return {a, b, a * b, b * b};
  }
  template <class Real>
  [[nodiscard]] TAMIS_HD std::array<Real, 2> finish(const std::array<Real, terms>& sums, Real count, Real) const {
    const Real variance = at_least_0(spread(count, sums[3], sums[1], sums[1]));
    const Real slope =
        spread(count, sums[2], sums[0], sums[1]) / (variance + static_cast<Real>(epsilon) * count * count);
    return {over_count(sums[0] - slope * sums[1], count), slope};
  }

  double epsilon;
};

/// The same for an image that guides itself, which has half the sums.
struct SelfFit : OfVariance {
  static constexpr int outputs = 2;
  static constexpr bool has_centre = false;

  template <class Real>
  [[nodiscard]] TAMIS_HD std::array<Real, 2> finish(const std::array<Real, terms>& sums, Real count,
                                                    Real centre) const {
    return fit.finish<Real>({sums[0], sums[0], sums[1], sums[1]}, count, centre);
  }

  LineFit fit;
};

/// Its second: the mean of such lines, at the centre.
struct MeanOfLines : Usual {
  static constexpr int inputs = 2;
  static constexpr int terms = 2;

  template <class Sum>
  TAMIS_HD static std::array<Sum, terms> terms_of(Sum offset, Sum slope) {
    return {offset, slope};
  }
  template <class Real>
  [[nodiscard]] TAMIS_HD std::array<Real, 1> finish(const std::array<Real, terms>& sums, Real count,
                                                    Real centre) const {
    return {over_count(sums[0] + sums[1] * centre, count)};
  }
};

/// `Formula` of the cells that are present in both images, which one more term counts.
template <class Formula>
struct SkippingAbsent : Formula {
  static constexpr int terms = Formula::terms + 1;
  static constexpr bool skips_absent = true;

  TAMIS_HD static std::array<double, terms> terms_of(double a, double b) {
    const bool counts = (int{a != absent<double>} & int{b != absent<double>}) != 0;
    const auto own = Formula::terms_of(counts ? a : 0.0, counts ? b : 0.0);
    std::array<double, terms> all;
    for (int k = 0; k < Formula::terms; ++k) all[k] = own[k];
    all[Formula::terms] = counts ? 1 : 0;
    return all;
  }
  [[nodiscard]] TAMIS_HD auto finish(const std::array<double, terms>& sums, double /*cells*/, double centre) const {
    std::array<double, Formula::terms> own;
    for (int k = 0; k < Formula::terms; ++k) own[k] = sums[k];
    const double count = sums[Formula::terms];
    auto results = Formula::finish(own, count, centre);
    if (count == 0 || (Formula::has_centre && centre == absent<double>)) results[0] = absent<double>;
    return results;
  }
};

/// Harris's response, from both derivatives.
struct Corner : Usual {
  static constexpr int inputs = 2;
  static constexpr bool has_centre = false;
  static constexpr int terms = 3;

  template <class Sum>
  TAMIS_HD static std::array<Sum, terms> terms_of(Sum x, Sum y) {
    return {x * x, x * y, y * y};
  }
  template <class Real>
  [[nodiscard]] TAMIS_HD std::array<Real, 1> finish(const std::array<Real, terms>& sums, Real, Real) const {
    const Real trace = sums[0] + sums[2];
    return {static_cast<Real>(scale) * (sums[0] * sums[2] - sums[1] * sums[1] - static_cast<Real>(k) * trace * trace)};
  }

  double k;
  double scale;
};

using Any = std::variant<AboveMean, AboveSauvola, WienerByChannel, LineFit, SelfFit, MeanOfLines, Corner,
                         SkippingAbsent<LineFit>, SkippingAbsent<MeanOfLines>>;

}  // namespace tamis::detail::formulas
