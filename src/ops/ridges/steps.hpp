// The general method for ridges: each pixel works out its own gradient and two neighbours'.
#pragma once

#include "core/steps/numbers.hpp"
#include "ops/ridges/op.hpp"

namespace tamis::detail {

template <class Value>
struct GradeOfPixel {
  /// Of the strongest channel.
  [[nodiscard]] [[gnu::noinline]] TAMIS_HD Slope<Value> slope_at(std::int64_t x, std::int64_t y,
                                                                 std::int64_t item) const {
    const int inset = job.side() / 2 + 1;
    Slope<Value> best{};
    for (int channel = 0; channel < job.compared_channels; ++channel) {
      const auto at = [&](int i, int j) {
        return static_cast<Value>(number_under(job.stencil, {x + inset + i, y + inset + j, item, channel}));
      };
      const Slope<Value> slope = job.side() == 3 ? rules.template slope<3>(at) : rules.template slope<5>(at);
      if (channel == 0 || rules.is_steeper(slope, best)) best = slope;
    }
    return best;
  }

  TAMIS_HD double operator()(const Place& place) const {
    const Rect& measured = job.measured;
    const auto strength_at = [&](int i, int j) {
      const std::int64_t x = std::clamp(place.x + i, measured.x, measured.x + measured.width - 1);
      const std::int64_t y = std::clamp(place.y + j, measured.y, measured.y + measured.height - 1);
      const bool counts = rules.replicates() || (x == place.x + i && y == place.y + j);
      return counts ? rules.strength(slope_at(x, y, place.item)) : 0;
    };
    const Slope<Value> slope = slope_at(place.x, place.y, place.item);
    const int direction = rules.template direction<int>(slope);
    const int i = direction == Ridges::vertical ? 0 : direction == Ridges::rising ? -1 : 1;
    const int j = direction == Ridges::horizontal ? 0 : 1;
    return rules.grade(strength_at(-i, -j), rules.strength(slope), strength_at(i, j), i * j == 0);
  }

  Ridges job;
  RidgeRules<Value> rules{job};
};

template <class Processor>
void grade_each_pixel(const Ridges& job, Processor& processor) {
  const double cycles = 2000.0 * job.compared_channels;
  if (job.computes_in_floats()) return write_each(processor, job.stencil, cycles, GradeOfPixel<float>{job});
  write_each(processor, job.stencil, cycles, GradeOfPixel<double>{job});
}

}  // namespace tamis::detail
