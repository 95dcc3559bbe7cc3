// The CPU's methods for the bilateral filter. In `taps`, a vector of outputs walks the window, and a polynomial gives
// each weight, which is quicker than a gather from a table. Limited by its multiply-adds.
#include <vector>

#include "cpu/planes.hpp"
#include "cpu/processor.hpp"
#include "cpu/row_writer.hpp"
#include "ops/bilateral/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/bilateral/cpu/methods.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// 2^x for x up to 0, within two units in the last place. It is 0 below 2^-100, long before a product is subnormal.
template <class D>
HWY_INLINE hn::Vec<D> power_of_two(D d, hn::Vec<D> x) {
  using Value = hn::TFromD<D>;
  using Limits = std::numeric_limits<Value>;
  static constexpr auto series = [] {
    std::array<Value, sizeof(Value) == 4 ? 7 : 13> terms{};
    long double term = 1;
    for (std::size_t n = 0; n < terms.size(); term *= std::numbers::ln2_v<long double> / ++n) terms[n] = term;
    return terms;
  }();
  // This sum rounds x to a whole number, and leaves the exponent field of that power in its lowest bits.
  const auto magic = hn::Set(d, Value{1.5} / Limits::epsilon() + (Limits::max_exponent - 1));
  const auto shifted = hn::Add(x, magic);
  const auto whole_power = hn::ShiftLeft<Limits::digits - 1>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted));
  const auto fraction = hn::Sub(x, hn::Sub(shifted, magic));
  auto power = hn::Set(d, series.back());
#pragma GCC unroll 12
  for (std::size_t n = series.size() - 1; n > 0; --n) power = hn::MulAdd(power, fraction, hn::Set(d, series[n - 1]));
  return hn::IfThenZeroElse(hn::Lt(x, hn::Set(d, -100)), hn::Mul(power, hn::BitCast(d, whole_power)));
}

template <class Value>
struct Tap {
  const Value* samples;  ///< Those for the row's first output, in the first plane.
  Value nearness;
};

/// One row of outputs.
template <class Value>
struct TapRow {
  std::span<const Tap<Value>> taps;
  const Value* centres;
  std::int64_t count;
  std::int64_t plane_stride;
};

/// Writes the results of `Own` planes from `first` on, to those rows of `results`. If there are `Others`, they count
/// toward the weights too. It overruns.
template <int Own, bool Others, Norm Distance, class Value>
void weigh_row(const BilateralMean& job, const TapRow<Value>& row, int first, const Rows& results) {
  const hn::ScalableTag<Value> d;
  using Vector = hn::Vec<decltype(d)>;
  const Vector falloff = hn::Set(d, static_cast<Value>(job.range_falloff));
  const auto load = [&](const Value* samples, std::int64_t x, int plane)
                        HWY_ATTR { return hn::LoadU(d, samples + x + plane * row.plane_stride); };
  const auto grown = [](Vector distance, Vector part) HWY_ATTR {
    return Distance == Norm::l1 ? hn::Add(distance, hn::Abs(part)) : hn::MulAdd(part, part, distance);
  };
  for (std::int64_t x = 0; x < row.count; x += hn::Lanes(d)) {
    Vector centres[Own];
    Vector sums[Own];
    Vector total = hn::Set(d, 1);
    for (int n = 0; n < Own; ++n) {
      centres[n] = load(row.centres, x, first + n);
      sums[n] = hn::Mul(centres[n], hn::Zero(d));
    }
    for (const Tap<Value>& tap : row.taps) {
      Vector differences[Own];
      for (int n = 0; n < Own; ++n) differences[n] = hn::Sub(load(tap.samples, x, first + n), centres[n]);
      Vector distance = Distance == Norm::l1 ? hn::Abs(differences[0]) : hn::Mul(differences[0], differences[0]);
      for (int n = 1; n < Own; ++n) distance = grown(distance, differences[n]);
      for (int plane = 0; Others && plane < job.joint_channels; ++plane) {
        if (plane < first || plane >= first + Own)
          distance = grown(distance, hn::Sub(load(tap.samples, x, plane), load(row.centres, x, plane)));
      }
      if constexpr (Distance == Norm::l1) distance = hn::Mul(distance, distance);
      const Vector weight = power_of_two(d, hn::NegMulAdd(falloff, distance, hn::Set(d, tap.nearness)));
      for (int n = 0; n < Own; ++n) sums[n] = hn::MulAdd(weight, differences[n], sums[n]);
      total = hn::Add(total, weight);
    }
    for (int n = 0; n < Own; ++n)
      hn::StoreU(hn::Add(centres[n], hn::Div(sums[n], total)), d, results.as<Value>(first + n) + x);
  }
}

/// Three planes at a time. Where they do not come out even, the last three overlap those before.
template <Norm Distance, class Value>
void weigh_planes(const BilateralMean& job, const TapRow<Value>& row, const Rows& results) {
  const int planes = job.joint_channels;
  if (planes == 3) return weigh_row<3, false, Distance>(job, row, 0, results);
  for (int first = 0; first < planes; first += planes < 3 ? 1 : 3) {
    if (planes < 3)
      weigh_row<1, true, Distance>(job, row, first, results);
    else
      weigh_row<3, true, Distance>(job, row, std::min(first, planes - 3), results);
  }
}

template <class Value>
void weigh_tile_in(const BilateralMean& job, const ThreadTile& tile) {
  Stencil stencil = job.stencil;
  stencil.result = type_of<Value>;
  const int channels = stencil.src.channels;
  const bool joint = job.joint_channels > 1;
  const std::int64_t gap = joint ? 1 : channels;
  PlaneRing ring(stencil, tile, type_of<Value>, joint);
  const RowWriter writer(stencil, tile);
  const Rows results(joint ? channels : 1, tile.width * gap * sizeof(Value));
  const Point middle = job.middle(ring.step());

  std::vector<Point> cells;
  std::vector<Tap<Value>> taps;
  for (int j = 0; j < stencil.window.height; ++j) {
    for (int i = 0; i < stencil.window.width; ++i) {
      const double nearness = job.nearness(job.mask, i, j, ring.step());
      if (nearness > 0) continue;
      cells.push_back({i, j});
      taps.push_back({nullptr, static_cast<Value>(nearness)});
    }
  }

  for (std::int64_t y = 0; y < tile.height; ++y) {
    const std::int64_t top = y * ring.step();
    const auto samples_at = [&](Point cell) { return ring.row<Value>(top + cell.y) + cell.x * gap; };
    ring.read_up_to(top + stencil.window.height);
    for (std::size_t n = 0; n < taps.size(); ++n) taps[n].samples = samples_at(cells[n]);
    const TapRow<Value> row{taps, samples_at(middle), tile.width * gap, ring.plane_stride()};
    if (joint) {
      (job.norm == Norm::l1 ? weigh_planes<Norm::l1, Value> : weigh_planes<Norm::l2, Value>)(job, row, results);
      writer.write_from(y, [&](std::byte* out) { interleave(type_of<Value>, results, channels, tile.width, out); });
    } else {
      weigh_row<1, false, Norm::l2>(job, row, 0, results);
      writer.write(y, results[0]);
    }
  }
}

void weigh_tile(const BilateralMean& job, const ThreadTile& tile) {
  (job.computes_in_floats() ? weigh_tile_in<float> : weigh_tile_in<double>)(job, tile);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail {
namespace cpu {
namespace {

void weigh_tile(const BilateralMean& job, const ThreadTile& tile) { TAMIS_DISPATCH(weigh_tile)(job, tile); }

Fit fit_taps(const BilateralMean& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

bool bilateral_by_taps(const BilateralMean& job, Call& call) {
  const Size window = job.stencil.window;
  const int lane_bytes = job.computes_in_floats() ? 4 : 8;
  ThreadTiling tiling = ring_tiling(job.stencil, window.height + 4, lane_bytes, 2 + window.area() * lane_bytes / 4.0);
  tiling.bytes += 32 * window.area();  // The taps.
  return for_each_tile_if_room(call, job.stencil, tiling, [&](const ThreadTile& tile) { weigh_tile(job, tile); });
}

}  // namespace
}  // namespace cpu

template <>
Methods<BilateralMean> cpu_methods() {
  static constexpr Method<BilateralMean> methods[] = {
      {"taps", cpu::fit_taps, cpu::bilateral_by_taps, with_volumes},
      {"general", nullptr, in_steps<BilateralMean, cpu::Processor, weigh_each_sample>.run, with_volumes},
  };
  return methods;
}

}  // namespace tamis::detail
#endif
