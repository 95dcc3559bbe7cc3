// Sums, means, variances and weighted centroids. Samples are counted in whole units above their label's least, so no
// sum rounds and no offset cancels. An integer's unit is 1, and a float's follows from the label's greatest magnitude.
#pragma once

#include "ops/measure/extremes.hpp"

namespace tamis::detail {

struct Units {
  Units() = default;
  TAMIS_HD Units(const OrdinalView& image, const Extremes& extremes) {
    if (!is_float(image.view.front.type)) {
      least = Int128{extremes.least()} - image.ordinals.zero;
      return;
    }
    const double low = image.number(extremes.least());
    const double magnitude = fmax(fabs(low), fabs(image.number(extremes.greatest)));
    finite = magnitude < HUGE_VAL;
    if (!finite) return;
    frexp(magnitude, &exponent);
    exponent -= 62;
    // The whole factor may not fit a double.
    factors[0] = ldexp(1.0, -exponent / 2);
    factors[1] = ldexp(1.0, exponent / 2 - exponent);
    least = count_of(low);
  }

  [[nodiscard]] TAMIS_HD std::int64_t count_of(double value) const {
    return static_cast<std::int64_t>(rint(value * factors[0] * factors[1]));
  }

  bool finite = true;
  int exponent = 0;  ///< A unit is 2 to this power.
  double factors[2] = {};
  Int128 least = 0;
};

struct Sums {
  SharedSum plain;
  SharedSum squares[2];  ///< Of their lower and of their upper 64 bits.
  SharedSum moments[3];
};

struct SumsPass {
  struct Part {
    Units units;
    Uint128 plain;
    Uint128 squares[2];
    Uint128 moments[3];
  };

  [[nodiscard]] TAMIS_HD Part begin(std::int64_t line) const { return {units[line]}; }
  TAMIS_HD void add(Part& part, Run run) const {
    if (!part.units.finite) return;
    Uint128 plain = 0;
    samples.for_each(run, [&](auto bits, std::int64_t k) {
      const Uint128 excess = count_of(bits, part.units) - static_cast<std::uint64_t>(part.units.least);
      plain += excess;
      if (with_moments) part.moments[0] += excess * static_cast<std::uint64_t>(k);
      if (!with_squares) return;
      part.squares[0] += static_cast<std::uint64_t>(excess * excess);
      part.squares[1] += excess * excess >> 64;
    });
    part.plain += plain;
    for (int axis = 0; axis < 3 && with_moments; ++axis)
      part.moments[axis] += plain * static_cast<std::uint64_t>(run.first[axis]);
  }
  /// A sample in units, modulo 2^64.
  template <class Word>
  [[nodiscard]] TAMIS_HD std::uint64_t count_of(Word bits, const Units& scale) const {
    const Ordinals<>& ordinals = samples.image.ordinals;
    if (ordinals.sign == 0) return (bits ^ ordinals.zero) - ordinals.zero;
    if constexpr (sizeof(Word) >= 4)
      return scale.count_of(bits_as<std::conditional_t<sizeof(Word) == 4, float, double>>(bits));
    else
      return scale.count_of(number_of(samples.image.view.front.type, bits));
  }
  TAMIS_HD static void merge(Part& part, const Part& other) {
    part.plain += other.plain;
    for (int half = 0; half < 2; ++half) part.squares[half] += other.squares[half];
    for (int axis = 0; axis < 3; ++axis) part.moments[axis] += other.moments[axis];
  }
  TAMIS_HD void end(std::int64_t line, const Part& part) const {
    sums[line].plain.add(part.plain);
    for (int half = 0; half < 2; ++half) sums[line].squares[half].add(part.squares[half]);
    for (int axis = 0; axis < 3; ++axis) sums[line].moments[axis].add(part.moments[axis]);
  }

  Channel samples;
  bool with_squares;
  bool with_moments;
  const Units* units;
  Sums* sums;
};

/// The sum of the squares of (excess - `centre`), whose own sum is `rest`. It is exact in 192 bits, and then rounded.
TAMIS_HD inline double squares_about(const Sums& sums, std::uint64_t centre, Int128 rest) {
  constexpr Uint128 lower = UINT64_MAX;
  const Uint128 factor = sums.plain.total() + rest;
  const Uint128 product = centre * (factor & lower);
  const auto low = static_cast<Int128>(sums.squares[0].total() - (product & lower));
  const Uint128 high = sums.squares[1].total() - centre * (factor >> 64) - (product >> 64) + (low >> 64);
  return ldexp(static_cast<double>(high), 64) + static_cast<double>(static_cast<std::uint64_t>(low));
}

TAMIS_HD inline void write_sums(const Measurement& job, Voxel at, const Shape& shape, const Extremes& extremes,
                                const Units& units, const Sums& sums) {
  const auto count = static_cast<std::int64_t>(shape.area);
  const auto area = static_cast<double>(count);
  const Int128 total = sums.plain.total() + units.least * count;
  const bool regular = count > 0 && units.finite;
  for (int axis = 0; axis < job.pixels.axes; ++axis) {
    const Int128 moment = sums.moments[axis].total() + units.least * shape.moments[axis];
    Cell{job.weighted_centroid, at, axis}.set(
        regular && total != 0 ? static_cast<double>(moment) / static_cast<double>(total) * along(job.spacing, axis)
                              : NAN);
  }
  if (!regular) {
    const double ends = count > 0 ? job.image.number(extremes.least()) + job.image.number(extremes.greatest) : NAN;
    Cell{job.sum, at}.set(count > 0 ? ends : 0);
    Cell{job.mean, at}.set(ends);
    return Cell{job.variance, at}.set(NAN);
  }

  const auto rounded = static_cast<double>(total);
  is_float(job.image.view.front.type) ? Cell{job.sum, at}.set(ldexp(rounded, units.exponent))
                                      : Cell{job.sum, at}.set_whole(total);
  const Int128 centre = divide_wide(sums.plain.total(), count, Rounding::nearest_even);
  const Int128 rest = sums.plain.total() - centre * count;
  const double offset = static_cast<double>(rest) / area;
  const double mean = fabs(rounded) < 0x1p53 ? rounded / area : static_cast<double>(units.least + centre) + offset;
  Cell{job.mean, at}.set(ldexp(mean, units.exponent));
  const double variance = squares_about(sums, centre, rest) / area - unfused_product(offset, offset);
  Cell{job.variance, at}.set(ldexp(variance, 2 * units.exponent));
}

template <class Processor>
void measure_sums(Processor& processor, const Measurement& job, const Channel& samples, const Shape* shapes,
                  const Extremes* extremes) {
  const std::int64_t lines = job.lines * job.pixels.items;
  auto* units = processor.call.template scratch<Units>(lines);
  auto* sums = processor.template zeros<Sums>(lines);
  processor.each(lines, [=] TAMIS_HD(std::int64_t line) {
    units[line] = extremes[line].empty() ? Units() : Units(samples.image, extremes[line]);
  });
  tally(processor, job, SumsPass{samples, !job.variance.empty(), !job.weighted_centroid.empty(), units, sums});
  processor.each(lines, [=] TAMIS_HD(std::int64_t line) {
    write_sums(job, line_at(job, line, samples.channel), shapes[line], extremes[line], units[line], sums[line]);
  });
}

}  // namespace tamis::detail
