// Which bin a sample falls in.
#pragma once

#include "core/steps/extremes.hpp"
#include "ops/histogram/op.hpp"

namespace tamis::detail {

class Bins {
 public:
  /// One for each of these ordinals.
  TAMIS_HD explicit Bins(const Extremes& values)
      : count_(static_cast<std::int64_t>(values.greatest - values.least()) + 1),
        by_value_(true),
        first_(values.least()) {}

  TAMIS_HD Bins(Range range, std::int64_t count) : count_(count), range_(range) {
    if (range.low == range.high) range_ = {range.low - 0.5, range.high + 0.5};
    shrink_ = range_.high - range_.low == HUGE_VAL ? 0.5 : 1;
    step_ = (range_.high * shrink_ - range_.low * shrink_) / static_cast<double>(count);
    per_step_ = 1 / step_;
  }

  [[nodiscard]] TAMIS_HD std::int64_t count() const { return count_; }
  [[nodiscard]] TAMIS_HD bool by_value() const { return by_value_; }
  [[nodiscard]] TAMIS_HD std::uint64_t ordinal_of(std::int64_t bin) const { return first_ + bin; }
  [[nodiscard]] TAMIS_HD double middle(std::int64_t bin) const {
    return unfused_product(edge(bin), 0.5) + unfused_product(bin + 1 < count_ ? edge(bin + 1) : range_.high, 0.5);
  }

  /// The bin of the sample with these bits, or -1.
  TAMIS_HD std::int64_t operator()(const OrdinalView& src, std::uint64_t bits) const {
    if (by_value_) return static_cast<std::int64_t>(src.ordinals(bits) - first_);
    const double value = number_of(src.view.front.type, bits);
    if (!(value >= range_.low && value <= range_.high)) return -1;
    // The edges decide, and this guess may have rounded across one.
    const double guess = (value * shrink_ - range_.low * shrink_) * per_step_;
    std::int64_t bin = guess < static_cast<double>(count_) ? static_cast<std::int64_t>(guess) : count_ - 1;
    while (bin > 0 && value < edge(bin)) --bin;
    while (bin + 1 < count_ && value >= edge(bin + 1)) ++bin;
    return bin;
  }

  struct Edges {
    Range range;
    double bins;
    double step;
    double per_step;
  };
  /// None unless they are much further apart than any rounding error.
  [[nodiscard]] std::optional<Edges> well_spaced_edges() const {
    const double largest = std::max(std::abs(range_.low), std::abs(range_.high));
    if (by_value_ || shrink_ != 1 || !(step_ > 0x1p-1000 && step_ > 0x1p-45 * largest)) return std::nullopt;
    return Edges{range_, static_cast<double>(count_), step_, per_step_};
  }

 private:
  [[nodiscard]] TAMIS_HD double edge(std::int64_t bin) const {
    const double shrunk = unfused_product(range_.low, shrink_) + unfused_product(static_cast<double>(bin), step_);
    return shrink_ == 1 ? shrunk : 2 * shrunk;
  }

  std::int64_t count_;
  bool by_value_ = false;
  std::uint64_t first_ = 0;
  Range range_ = {};
  double shrink_ = 1;  // Keeps the width of the range finite.
  double step_ = 0;
  double per_step_ = 0;
};

/// Some consecutive planes, with their bins and counts in scratch.
struct Planes {
  [[nodiscard]] TAMIS_HD std::int64_t item(std::int64_t plane) const {
    return (first + plane) / src.view.front.channels;
  }
  [[nodiscard]] TAMIS_HD int channel(std::int64_t plane) const {
    return static_cast<int>((first + plane) % src.view.front.channels);
  }
  [[nodiscard]] TAMIS_HD Cell cell(const View& view, std::int64_t plane, std::int64_t x = 0) const {
    return {view, {.x = x, .item = item(plane)}, channel(plane)};
  }

  /// Calls `visit(first, step)` for the samples of a stretch of `pixels`.
  template <class AnyStretch, class Visit>
  TAMIS_HD void with_samples(const AnyStretch& stretch, Visit visit) const {
    const Voxel p{stretch.first.x, stretch.first.y, stretch.first.z, item(stretch.first.item)};
    with_words_at(src.view, p, [&](const auto* words) {
      visit(words + channel(stretch.first.item), std::int64_t{AnyStretch::lanes} * src.view.front.channels);
    });
  }
  /// Calls `visit(bits)` for each of them.
  template <class AnyStretch, class Visit>
  TAMIS_HD void for_each_sample(const AnyStretch& stretch, Visit visit) const {
    with_samples(stretch, [&](const auto* samples, std::int64_t step) {
      for (int i = 0; i < stretch.count; ++i) visit(samples[i * step]);
    });
  }

  OrdinalView src;
  MissingTest is_missing;
  Lattice pixels;  ///< Its items are the planes.
  std::int64_t first;
  std::int64_t room;  ///< For each plane's counts.
  Bins* bins;
  std::uint32_t* counts;
};

}  // namespace tamis::detail
