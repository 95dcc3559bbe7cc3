// The CPU's methods for the bilateral filter. Two pixels have the same weight for each other, so in `pairs` one weight
// serves both wherever the window has two opposite cells.
#include <vector>

#include "cpu/fold.hpp"
#include "cpu/line.hpp"
#include "cpu/processor.hpp"
#include "ops/bilateral/cpu/kernels.hpp"
#include "ops/bilateral/line.hpp"
#include "ops/bilateral/steps.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

std::vector<Tap> taps_of(const BilateralMean& job) {
  const Size window = job.stencil.window;
  const int depth = row_step(job.stencil);
  const Point middle = job.middle(depth);
  const auto nearness_at = [&](Point step) {
    const Point cell{middle.x + step.x, middle.y + step.y};
    const bool inside = cell.x < window.width && cell.y < window.height;
    return inside ? job.nearness(job.mask, static_cast<int>(cell.x), static_cast<int>(cell.y), depth) : 1;
  };
  std::vector<Tap> taps;
  for (std::int64_t y = -middle.y; y < window.height - middle.y; ++y) {
    for (std::int64_t x = -middle.x; x < window.width - middle.x; ++x) {
      const double nearness = nearness_at({x, y});
      const bool is_mutual = y % depth == 0 && nearness_at({-x, -y}) <= 0;
      if (nearness <= 0 && (!is_mutual || y > 0 || (y == 0 && x > 0))) taps.push_back({{x, y}, nearness, is_mutual});
    }
  }
  return taps;
}

Fit fit_pairs(const BilateralMean& job, const Call& call) {
  return fit_if(has_simd() && job.stencil.window.area() * sizeof(Tap) < call.scratch_left() / 2);
}

bool bilateral_by_pairs(const BilateralMean& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Size window = stencil.window;
  const int lane_bytes = job.computes_in_floats() ? 4 : 8;
  const double cycles = 2 + static_cast<double>(window.area() * lane_bytes) / 8;
  const ThreadTiling tiling = ring_tiling(stencil, 2 * window.height + 24, lane_bytes, cycles);
  const std::vector<Tap> taps = taps_of(job);
  return for_each_tile_if_room(call, stencil, tiling, [&](const ThreadTile& tile) { weigh_tile(job, taps, tile); });
}

}  // namespace
}  // namespace cpu

template <>
Methods<BilateralMean> cpu_methods() {
  static constexpr Method<BilateralMean> methods[] = {
      cpu::line_method<bilateral_on_line, BilateralMean>,
      cpu::folded<BilateralMean>,
      {"pairs", cpu::fit_pairs, cpu::bilateral_by_pairs, with_volumes},
      {"general", nullptr, in_steps<BilateralMean, cpu::Processor, weigh_each_sample>.run, with_volumes},
  };
  return methods;
}

}  // namespace tamis::detail
