// The CPU's methods for ridges. `rows` keeps three rows of strengths and directions, in plain loops that are compiled
// for each SIMD target. Limited by their instructions.
#include "cpu/planes.hpp"
#include "cpu/processor.hpp"
#include "cpu/row_writer.hpp"
#include "ops/ridges/line.hpp"
#include "ops/ridges/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/ridges/cpu/methods.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <class Value>
struct SlopeRow {
  Value* xs;
  Value* ys;
};

/// The slopes of one channel, whose rows are `offset` on from those in `window`. Unless it is the `First`, they are
/// taken only where they are steeper than those `so_far`.
template <int Side, bool First, class Value>
[[gnu::flatten, gnu::noinline]] void take_slopes(const RidgeRules<Value> rules, const Value* const* window,
                                                 std::int64_t offset, SlopeRow<Value> so_far, SlopeRow<Value> steepest,
                                                 std::int64_t count) {
  const Value* rows[Side];
  for (int j = 0; j < Side; ++j) rows[j] = window[j] + offset + Side / 2;
#pragma GCC ivdep
  for (std::int64_t x = 0; x < count; ++x) {
    const Slope<Value> slope = rules.template slope<Side>([&](int i, int j) { return rows[Side / 2 + j][x + i]; });
    const Slope<Value> best{so_far.xs[x], so_far.ys[x]};
    const bool wins = First || rules.is_steeper(slope, best);
    steepest.xs[x] = wins ? slope.x : best.x;
    steepest.ys[x] = wins ? slope.y : best.y;
  }
}

template <class Value>
[[gnu::flatten]] void to_polar(const RidgeRules<Value> rules, SlopeRow<Value> slopes, Value* strengths,
                               Value* directions, std::int64_t count) {
#pragma GCC ivdep
  for (std::int64_t x = 0; x < count; ++x) {
    const Slope<Value> slope{slopes.xs[x], slopes.ys[x]};
    strengths[x] = rules.strength(slope);
    directions[x] = rules.template direction<Value>(slope);
  }
}

/// The rows start one pixel before the first of `grades`.
template <class Value>
[[gnu::flatten]] void grade_row(const RidgeRules<Value> rules, const std::array<const Value*, 3> strengths,
                                const Value* directions, std::uint8_t* grades, std::int64_t count) {
#pragma GCC ivdep
  for (std::int64_t x = 0; x < count; ++x) {
    using Bits = Key<Value>;
    const auto at = [&](int i, int j) { return strengths[1 + j][x + 1 + i]; };
    const auto is = [&](Ridges::Direction direction) {
      return Bits{directions[x + 1] == static_cast<Value>(direction)};
    };
    // A choice by masks, since one by branches would not vectorise.
    const auto neighbour = [&](int sign) {
      const auto along = [&](Ridges::Direction direction, Value strength) {
        return -is(direction) & bits_as<Bits>(strength);
      };
      return bits_as<Value>(along(Ridges::horizontal, at(sign, 0)) | along(Ridges::falling, at(sign, sign)) |
                            along(Ridges::vertical, at(0, sign)) | along(Ridges::rising, at(-sign, sign)));
    };
    grades[x] =
        rules.grade(neighbour(-1), at(0, 0), neighbour(1), (is(Ridges::horizontal) | is(Ridges::vertical)) != 0);
  }
}

template <int Side, class Value>
void ridges_in(const Ridges& job, const ThreadTile& tile) {
  const RidgeRules<Value> rules(job);
  const Rect& measured = job.measured;
  const std::int64_t count = tile.width + 2;
  // The loops run on into the rows' spare bytes, since a remainder would take longer than a short row's vectors.
  const std::int64_t lanes = round_up(count, 16);
  PlaneRing ring(job.stencil, tile, type_of<Value>, true);
  const Rows strengths(4, count * sizeof(Value));  // Three take turns, and the last stays 0.
  const Rows directions(3, count * sizeof(Value));
  const Rows slopes(4, count * sizeof(Value));
  const Rows grades(1, tile.width);
  const RowWriter writer(job.stencil, tile);

  // Row 0 lies above the tile.
  const auto measure = [&](std::int64_t row) HWY_ATTR {
    ring.read_up_to(row + Side);
    const Value* window[Side];
    for (int j = 0; j < Side; ++j) window[j] = ring.row<Value>(row + j);
    SlopeRow<Value> best{slopes.as<Value>(0), slopes.as<Value>(1)};
    SlopeRow<Value> spare{slopes.as<Value>(2), slopes.as<Value>(3)};
    take_slopes<Side, true>(rules, window, 0, spare, best, lanes);
    for (int channel = 1; channel < job.compared_channels; ++channel) {
      std::swap(best, spare);
      take_slopes<Side, false>(rules, window, channel * ring.plane_stride(), spare, best, lanes);
    }
    auto* own = strengths.as<Value>(row % 3);
    to_polar(rules, best, own, directions.as<Value>(row % 3), lanes);
    if (tile.x == measured.x) own[0] = rules.replicates() ? own[1] : 0;
    if (tile.x + tile.width == measured.x + measured.width) own[count - 1] = rules.replicates() ? own[count - 2] : 0;
  };

  measure(0);
  measure(1);
  for (std::int64_t y = 0; y < tile.height; ++y) {
    measure(y + 2);
    const Value* own = strengths.as<Value>((y + 1) % 3);
    const Value* beyond = rules.replicates() ? own : strengths.as<Value>(3);
    const Value* above = tile.y + y == measured.y ? beyond : strengths.as<Value>(y % 3);
    const Value* below = tile.y + y + 1 == measured.y + measured.height ? beyond : strengths.as<Value>((y + 2) % 3);
    grade_row(rules, {above, own, below}, directions.as<Value>((y + 1) % 3), grades.as<std::uint8_t>(),
              round_up(tile.width, 32));
    writer.write(y, grades[0]);
  }
}

void ridges_of_tile(const Ridges& job, const ThreadTile& tile) {
  if (job.computes_in_floats()) return (job.side() == 3 ? ridges_in<3, float> : ridges_in<5, float>)(job, tile);
  (job.side() == 3 ? ridges_in<3, double> : ridges_in<5, double>)(job, tile);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail {
namespace cpu {
namespace {

void ridges_of_tile(const Ridges& job, const ThreadTile& tile) { TAMIS_DISPATCH(ridges_of_tile)(job, tile); }

Fit fit_rows(const Ridges& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

bool ridges_by_rows(const Ridges& job, Call& call) {
  const ThreadTiling tiling =
      ring_tiling(job.stencil, job.side() + 14, job.computes_in_floats() ? 4 : 8, 3 + 2 * job.compared_channels);
  for_each_tile(call, job.stencil, tiling, [&](const ThreadTile& tile) { ridges_of_tile(job, tile); });
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Ridges> cpu_methods() {
  static constexpr Method<Ridges> methods[] = {{"line", fit_column, ridges_as_row},
                                               {"rows", cpu::fit_rows, cpu::ridges_by_rows},
                                               in_steps<Ridges, cpu::Processor, grade_each_pixel>};
  return methods;
}

}  // namespace tamis::detail
#endif
