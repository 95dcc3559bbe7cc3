// The filters of tamis/adaptive.hpp at one pixel. `unit` is the relative rounding error of a filter's arithmetic.
#pragma once

#include <algorithm>
#include <span>

#include "reference/gaussian.hpp"
#include "tamis/adaptive.hpp"
#include "tamis/volume/types.hpp"

namespace tamis::reference {

/// That of floats if they hold the samples and dst is no f64, and else that of doubles.
inline Real unit_for(Type src, Type dst) {
  return (size_of(src) <= 2 || src == Type::f32) && dst != Type::f64 ? 0x1p-24 : 0x1p-53;
}

/// The window's samples in reading order, as doubles hold them.
inline std::vector<Real> samples_in(const Window& window, const Plane& plane, Point p) {
  std::vector<Real> samples;
  window.for_each(plane, p, [&](auto, auto, Real sample) { samples.push_back(static_cast<double>(sample)); });
  return samples;
}

using SomeSamples = std::vector<std::optional<Real>>;

/// As `samples_in`, with an empty cell for each that is missing or that the border leaves out.
inline SomeSamples cells_in(const Window& window, const Plane& plane, Point p, Holes missing) {
  SomeSamples cells(window.size.area());
  window.for_each(plane, p, [&](std::int64_t i, std::int64_t j, Real sample) {
    if (!missing.has(sample)) cells[j * window.size.width + i] = static_cast<double>(sample);
  });
  return cells;
}

struct Bilateral {
  /// A sample is infinitely far from none.
  static Real gap(std::optional<Real> a, std::optional<Real> b) {
    if (a && b) return *a - *b;
    return !a && !b ? 0 : std::isnan(a ? *a : *b) ? NAN : INFINITY;
  }

  /// Of `joint[channel]`, which is present at `p`. The differences are those of all the `joint` channels.
  Estimate operator()(std::span<const Plane> joint, std::size_t channel, Point p, Real unit) const {
    std::vector<SomeSamples> samples;
    for (const Plane& plane : joint) samples.push_back(cells_in(window, plane, p, missing));
    const auto [width, all_rows] = window.size;
    const std::int64_t depth = window.slices ? window.slices->window_depth : 1;
    const std::int64_t height = all_rows / depth;
    const std::int64_t middle = (depth / 2 * height + height / 2) * width + width / 2;
    const Real centre = samples[channel][middle].value_or(NAN);
    Real sum = 0;
    Real total = 0;
    Real reach = 0;
    for (std::int64_t cell = 0; cell < width * all_rows; ++cell) {
      if (!mask.empty() && mask[cell] == 0 && cell != middle) continue;
      Real exponent = 0;
      for (const auto& [steps, sigma] : {std::pair{cell % width - width / 2, sigma_space.x},
                                         {cell / width % height - height / 2, sigma_space.y},
                                         {cell / width / height - depth / 2, sigma_space.z}}) {
        exponent += std::pow(steps / Real{sigma}, 2);
      }
      Real distance = 0;
      for (const SomeSamples& own : samples) {
        const Real part = cell == middle ? 0 : gap(own[cell], own[middle]);
        distance = norm == Norm::l1 ? distance + std::abs(part) : std::sqrt(distance * distance + part * part);
      }
      const Real weight = std::exp(-(exponent + std::pow(distance / sigma_range, 2)) / 2);
      const Real difference = samples[channel][cell].value_or(centre) - centre;
      sum += weight * difference;
      total += weight;
      reach = std::max(reach, std::abs(difference));
    }
    const Real value = centre + sum / total;
    const Real steps = 2 * window.size.area() + 32 * joint.size();
    return {value, reach == 0 ? 0 : unit * (steps * reach + std::abs(value))};
  }

  Window window;
  std::vector<Real> mask;  ///< Empty for a rectangle.
  volume::PerAxis<double> sigma_space;
  Real sigma_range;
  Norm norm;
  Holes missing = {};
};

/// A window's means and covariance, with the errors that sums in doubles give them.
struct Statistics {
  Statistics(const Window& window, const std::vector<Real>& a, const std::vector<Real>& b) {
    const Real count = a.size();
    const Real slack = (window.taps() + 4) * 0x1p-53;
    for (std::size_t i = 0; i < a.size(); ++i) {
      mean_a = {mean_a.value + a[i], mean_a.error + std::abs(a[i]) * slack / count};
      mean_b = {mean_b.value + b[i], mean_b.error + std::abs(b[i]) * slack / count};
    }
    mean_a.value /= count;
    mean_b.value /= count;
    covariance.error = 2 * mean_a.error * mean_b.error / slack;
    for (std::size_t i = 0; i < a.size(); ++i) {
      covariance.value += (a[i] - mean_a.value) * (b[i] - mean_b.value) / count;
      covariance.error += std::abs(a[i] * b[i]) * slack / count;
    }
  }

  Statistics(const Window& window, const std::vector<Real>& samples) : Statistics(window, samples, samples) {}

  Estimate mean_a;
  Estimate mean_b;
  Estimate covariance;
};

inline Estimate variance(const Plane& src, Point p, const Window& window, Real unit) {
  const Estimate spread = Statistics(window, samples_in(window, src, p)).covariance;
  return {spread.value, spread.error + 4 * unit * spread.value};
}

inline Estimate wiener(const Plane& src, Point p, const Window& window, Real noise, Real unit) {
  const auto [mean, same, variance] = Statistics(window, samples_in(window, src, p));
  const auto share = [&](Real spread) { return spread > noise ? noise / spread : 1; };
  const Real gap = mean.value - src(p.x, p.y);
  const Real doubt = share(variance.value - variance.error) - share(variance.value + variance.error);
  return {src(p.x, p.y) + share(variance.value) * gap,
          std::abs(gap) * (doubt + 8 * unit) + mean.error + 4 * unit * std::abs(src(p.x, p.y))};
}

/// What a sample must be above.
inline Estimate local_level(const Plane& src, Point p, const LocalThresholdOptions& options) {
  const auto [width, height] = options.window;
  const Window window{options.window, {width / 2, height / 2}, options.border, options.border_value};
  const Real rounding = 0x1p-51 * (std::abs(src(p.x, p.y)) + std::abs(options.offset));
  if (options.level == LocalLevel::gaussian) {
    const auto bell = [&](std::int64_t side) { return Bell{options.sigma.value_or(0.15 * side + 0.35), 0, side}; };
    const Estimate blurred = Gaussian(bell(width), bell(height), window)(src, p);
    return {blurred.value - options.offset, blurred.error + rounding};
  }
  const auto [mean, same, variance] = Statistics(window, samples_in(window, src, p));
  if (options.level == LocalLevel::mean)
    return {mean.value - options.offset, !is_float(src.type) && size_of(src.type) <= 2 ? 0 : mean.error + rounding};
  const Real r = options.r.value_or(is_float(src.type) ? 1 : (highest(src.type) - lowest(src.type)) / 2);
  const Real deviation = std::sqrt(variance.value);
  const Real doubt =
      std::sqrt(variance.value + variance.error) - std::sqrt(std::max<Real>(variance.value - variance.error, 0));
  const Real greatest_factor = 1 + std::abs(options.k) * (1 + deviation / r);
  const Real unit = is_float(src.type) || size_of(src.type) > 2 ? 0x1p-53 : 0x1p-24;
  return {mean.value * (1 + options.k * (deviation / r - 1)) - options.offset,
          std::abs(mean.value * options.k) * doubt / r +
              (mean.error + 8 * unit * std::abs(mean.value)) * greatest_factor + rounding * unit * 0x1p53};
}

/// Empty if the output is missing.
inline std::optional<Estimate> guided(const Plane& src, const Plane& guide, Point p, const GuidedOptions& options,
                                      Real unit) {
  const auto [width, height] = options.window;
  const Window window{options.window, {width / 2, height / 2}, options.border, options.border_value};
  Window of_guide = window;
  of_guide.border_value = to_sample(guide.type, options.border_value);
  const Holes missing{options.missing.value};
  const Holes in_guide = missing.value && guide.type != src.type ? Holes{NAN} : missing;
  const Real own = guide(p.x, p.y);
  if (in_guide.has(own) || (options.missing.keep && missing.has(src(p.x, p.y)))) return {};
  const Real slack = (window.taps() + 12) * unit;
  Estimate sum;
  int fits = 0;
  for (std::int64_t cell = 0; cell < width * height; ++cell) {
    const Point q{source_index(p.x + width / 2 - cell % width, src.size.width, options.border),
                  source_index(p.y + height / 2 - cell / width, src.size.height, options.border)};
    if (q.x < 0 || q.y < 0) {
      if (options.border == Border::ignore || missing.has(window.border_value) || in_guide.has(of_guide.border_value))
        continue;
      ++fits;
      sum = {sum.value + window.border_value, sum.error + slack * std::abs(window.border_value)};
      continue;
    }
    const SomeSamples all_samples = cells_in(window, src, q, missing);
    const SomeSamples all_guiding = cells_in(of_guide, guide, q, in_guide);
    std::vector<Real> samples;
    std::vector<Real> guiding;
    for (std::size_t i = 0; i < all_samples.size(); ++i) {
      if (all_samples[i] && all_guiding[i]) samples.push_back(*all_samples[i]), guiding.push_back(*all_guiding[i]);
    }
    if (samples.empty()) continue;
    ++fits;
    const auto [mean, guide_mean, covariance] = Statistics(window, samples, guiding);
    const Estimate variance = Statistics(window, guiding).covariance;
    const Real slope = covariance.value / (variance.value + options.epsilon);
    const Real doubt = (covariance.error + std::abs(slope) * variance.error) /
                       (std::max<Real>(variance.value - variance.error, 0) + options.epsilon);
    const Real steepest = std::abs(slope) + doubt;
    sum.value += mean.value + slope * (own - guide_mean.value);
    sum.error += doubt * std::abs(own - guide_mean.value) + mean.error + steepest * guide_mean.error +
                 slack * (steepest * (std::abs(own) + std::abs(guide_mean.value)) + std::abs(mean.value));
  }
  if (fits == 0) return {};
  return Estimate{sum.value / fits, sum.error / fits};
}

}  // namespace tamis::reference
