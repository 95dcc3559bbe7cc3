// Rows of sums take one cell of the window at a time. A polynomial gives each weight, which is quicker than a gather
// from a table. Limited by its multiply-adds.
#include "ops/bilateral/cpu/kernels.hpp"

#include <optional>

#include "cpu/epilogue.hpp"
#include "cpu/gaps.hpp"
#include "cpu/planes.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/bilateral/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Calls `visit(n)` for each n below `Count`, unrolled.
template <int Count, class Visit>
HWY_INLINE void each_of(Visit visit) {
#pragma GCC unroll 16
  for (int n = 0; n < Count; ++n) visit(n);
}

/// 2^x from -1/2 to 1/2: for floats, through Chebyshev's points, and for doubles, Taylor's series.
template <class Value>
constexpr auto power_series() {
  if constexpr (std::is_same_v<Value, float>) {
    return std::array{1.00000012F, 0.693147182F, 0.240221068F, 0.0555035695F, 0.00967603177F, 0.00133908633F};
  } else {
    std::array<double, 13> terms{1};
    for (std::size_t n = 1; n < terms.size(); ++n) terms[n] = terms[n - 1] * std::numbers::ln2 / n;
    return terms;
  }
}

/// NaN stays. That is what x86's maximum does with its second operand.
template <class Vector>
HWY_INLINE Vector at_least(Vector least, Vector x) {
  return HWY_ARCH_X86 ? hn::Max(least, x) : hn::IfThenElse(hn::Lt(x, least), least, x);
}

/// Replaces each x, which is at most 0, by 2^x within four units in the last place. That is 0 below the normal range.
/// The vectors go in step, since one's operations all wait for each other.
template <class D, int Count>
HWY_INLINE void raise_two(D d, hn::Vec<D> (&xs)[Count]) {
  using Value = hn::TFromD<D>;
  using Limits = std::numeric_limits<Value>;
  static constexpr auto series = power_series<Value>();
  // A sum with this rounds x to a whole number, and has the exponent field of that power in its lowest bits.
  const auto magic = hn::Set(d, Value{1.5} / Limits::epsilon() + (Limits::max_exponent - 1));
  const auto least = hn::Set(d, 1 - Limits::max_exponent);  // Its exponent field is 0.
  hn::Vec<D> whole_powers[Count];
  hn::Vec<D> fractions[Count];
  each_of<Count>([&](int n) HWY_ATTR {
    const auto x = at_least(least, xs[n]);
    const auto shifted = hn::Add(x, magic);
    const auto bits = hn::ShiftLeft<Limits::digits - 1>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted));
    whole_powers[n] = hn::BitCast(d, bits);
    fractions[n] = hn::Sub(x, hn::Sub(shifted, magic));
    xs[n] = hn::Set(d, series.back());
  });
  each_of<series.size() - 1>([&](int step) HWY_ATTR {
    const auto term = hn::Set(d, series[series.size() - 2 - step]);
    each_of<Count>([&](int n) HWY_ATTR { xs[n] = hn::MulAdd(xs[n], fractions[n], term); });
  });
  each_of<Count>([&](int n) HWY_ATTR { xs[n] = hn::Mul(xs[n], whole_powers[n]); });
}

/// A row of pixels, and the sums of their weighted differences. Both are in planes, and a last one has the weights.
template <class Value>
struct Side {
  const Value* samples;
  Value* sums;
};

/// What is the same for all cells.
template <class Value>
struct Weighing {
  int planes;
  std::int64_t sample_stride;
  std::int64_t sum_stride;
  Value falloff;
};

/// Adds `count` neighbours to their centres' sums, and if it is `Mutual`, the centres to theirs. `Planes` is 0 unless
/// it is known. It overruns.
template <int Planes, Norm Distance, bool Mutual, class Value>
[[gnu::flatten]] void weigh_row(const Weighing<Value> how, Value nearness, Side<Value> centres, Side<Value> neighbours,
                                std::int64_t count) {
  const hn::ScalableTag<Value> d;
  using Vector = hn::Vec<decltype(d)>;
  constexpr int batch = 4;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  const int planes = Planes > 0 ? Planes : how.planes;
  for (std::int64_t x = 0; x < count; x += batch * lanes) {
    const auto difference = [&](int n, int plane) HWY_ATTR {
      const std::int64_t at = plane * how.sample_stride + x + n * lanes;
      return hn::Sub(hn::LoadU(d, neighbours.samples + at), hn::LoadU(d, centres.samples + at));
    };
    const auto update = [&](Value* sums, int n, int plane, auto formula) HWY_ATTR {
      sums += plane * how.sum_stride + x + n * lanes;
      hn::StoreU(formula(hn::LoadU(d, sums)), d, sums);
    };
    Vector weights[batch];
    each_of<batch>([&](int n) HWY_ATTR {
      const Vector first = difference(n, 0);
      Vector distance = Distance == Norm::l1 ? hn::Abs(first) : hn::Mul(first, first);
      for (int plane = 1; plane < planes; ++plane) {
        const Vector part = difference(n, plane);
        distance = Distance == Norm::l1 ? hn::Add(distance, hn::Abs(part)) : hn::MulAdd(part, part, distance);
      }
      if constexpr (Distance == Norm::l1) distance = hn::Mul(distance, distance);
      weights[n] = hn::NegMulAdd(hn::Set(d, how.falloff), distance, hn::Set(d, nearness));
    });
    raise_two(d, weights);
    for (int plane = 0; plane < planes; ++plane) {
      each_of<batch>([&](int n) HWY_ATTR {
        const Vector part = difference(n, plane);
        update(centres.sums, n, plane, [&](Vector sum) HWY_ATTR { return hn::MulAdd(weights[n], part, sum); });
        if (Mutual)
          update(neighbours.sums, n, plane, [&](Vector sum) HWY_ATTR { return hn::NegMulAdd(weights[n], part, sum); });
      });
    }
    each_of<batch>([&](int n) HWY_ATTR {
      const auto add_weight = [&](Vector total) HWY_ATTR { return hn::Add(total, weights[n]); };
      update(centres.sums, n, planes, add_weight);
      if (Mutual) update(neighbours.sums, n, planes, add_weight);
    });
  }
}

template <bool Mutual, class Value>
auto row_kernel_for(const BilateralMean& job) {
  if (job.joint_channels == 1) return weigh_row<1, Norm::l2, Mutual, Value>;
  if (job.joint_channels == 3 && Mutual)
    return job.norm == Norm::l1 ? weigh_row<3, Norm::l1, true, Value> : weigh_row<3, Norm::l2, true, Value>;
  return job.norm == Norm::l1 ? weigh_row<0, Norm::l1, Mutual, Value> : weigh_row<0, Norm::l2, Mutual, Value>;
}

/// The means, from the centres' own sums and those that they have `received`, which all become 0. It overruns.
template <class Value>
void take_means(const Weighing<Value> how, Side<Value> centres, Value* received, const Rows& means,
                std::int64_t count) {
  const hn::ScalableTag<Value> d;
  const auto one = hn::Set(d, 1);
  for (std::int64_t x = 0; x < count; x += hn::Lanes(d)) {
    const auto sum_of = [&](int plane) HWY_ATTR {
      const std::int64_t at = plane * how.sum_stride + x;
      const auto sum = hn::Add(hn::LoadU(d, centres.sums + at), hn::LoadU(d, received + at));
      hn::StoreU(hn::Zero(d), d, centres.sums + at);
      hn::StoreU(hn::Zero(d), d, received + at);
      return sum;
    };
    const auto share = hn::Div(one, hn::Add(sum_of(how.planes), one));
    for (int plane = 0; plane < how.planes; ++plane) {
      const auto centre = hn::LoadU(d, centres.samples + plane * how.sample_stride + x);
      const auto sum = hn::MulAdd(centre, hn::Zero(d), sum_of(plane));
      hn::StoreU(hn::MulAdd(sum, share, centre), d, means.as<Value>(plane) + x);
    }
  }
}

template <class Value>
void weigh_tile_in(const BilateralMean& job, std::span<const Tap> taps, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const int channels = stencil.src.channels;
  const int planes = job.joint_channels;
  const std::int64_t gap = planes > 1 ? 1 : channels;
  PlaneRing ring(stencil, tile, type_of<Value>, planes > 1);
  const RowWriter writer(stencil, tile);
  const Rows means(planes, tile.width * gap * sizeof(Value));
  const Rows rounded(planes > 1 ? channels : 0, tile.width * size_of(stencil.dst.type));
  const Point middle = job.middle(ring.step());

  // Each row of outputs receives sums from itself and from `radius` rows above, and so many take turns. One more has
  // the centres' own.
  const std::int64_t radius = middle.y / ring.step();
  const std::int64_t margin = round_up(middle.x * gap, cache_line / std::int64_t{sizeof(Value)});
  const Rows sums((radius + 2) * (planes + 1), (tile.width * gap + 2 * margin) * sizeof(Value));
  const auto sums_in = [&](std::int64_t slot) { return sums.as<Value>(slot * (planes + 1)) + margin; };
  const auto received_by = [&](std::int64_t y) { return sums_in(1 + y % (radius + 1)); };
  const Weighing<Value> how{planes, ring.plane_stride(), sums.as<Value>(1) - sums.as<Value>(0),
                            static_cast<Value>(job.range_falloff)};
  const auto weigh_one_way = row_kernel_for<false, Value>(job);
  const auto weigh_both_ways = row_kernel_for<true, Value>(job);

  const Absence& absence = job.absence;
  std::optional<RowReader> as_stored;
  if (absence) as_stored.emplace(stencil, tile);
  std::int64_t marked = 0;
  const auto read_up_to = [&](std::int64_t end) {
    ring.read_up_to(end);
    for (; absence && marked < end; ++marked) {
      auto* lanes = reinterpret_cast<std::byte*>(const_cast<Value*>(ring.row<Value>(marked)));
      mark_absent(*as_stored, marked, channels, absence.is_missing, type_of<Value>, lanes, planes > 1 ? channels : 1,
                  ring.plane_stride() * sizeof(Value));
    }
  };

  for (std::int64_t y = -radius; y < tile.height; ++y) {
    const std::int64_t own_row = y * ring.step() + middle.y;
    read_up_to(y * ring.step() + stencil.window.height);
    const Side<Value> centres{ring.row<Value>(own_row) + middle.x * gap, sums_in(0)};
    if (y == 0) std::memset(sums[0], 0, sums[planes + 1] - sums[0]);  // Of the rows above the tile.
    for (const auto& [step, nearness, is_mutual] : taps) {
      const std::int64_t other_y = y + step.y / ring.step();
      if (y < 0 && (!is_mutual || other_y < 0)) continue;
      const Value* neighbours = ring.row<Value>(own_row + step.y) + (middle.x + step.x) * gap;
      if (!is_mutual) {
        weigh_one_way(how, nearness, centres, {neighbours}, tile.width * gap);
        continue;
      }
      const std::int64_t first = -std::max<std::int64_t>(step.x, 0) * gap;
      weigh_both_ways(how, nearness, {centres.samples + first, centres.sums + first},
                      {neighbours + first, received_by(other_y) + step.x * gap + first},
                      (tile.width + std::abs(step.x)) * gap);
    }
    if (y < 0) continue;
    take_means(how, centres, received_by(y), means, tile.width * gap);
    writer.write_from(y, [&](std::byte* out) {
      for (int plane = 0; plane < planes; ++plane) {
        convert_row(type_of<Value>, means[plane], stencil.dst.type, planes == 1 ? out : rounded[plane],
                    tile.width * gap, stencil.rounding);
      }
      if (planes > 1) interleave(stencil.dst.type, rounded, channels, tile.width, out);
      if (!absence.is_missing) return;
      const std::byte* own = as_stored->row(own_row) + middle.x * stencil.src.pixel_bytes();
      mark_missing({stencil.src.type, own, writer.samples()}, absence.is_missing, stencil.dst.type, absence.out_bits,
                   out);
    });
  }
}

void weigh_tile(const BilateralMean& job, std::span<const Tap> taps, const ThreadTile& tile) {
  (job.computes_in_floats() ? weigh_tile_in<float> : weigh_tile_in<double>)(job, taps, tile);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

void weigh_tile(const BilateralMean& job, std::span<const Tap> taps, const ThreadTile& tile) {
  TAMIS_DISPATCH(weigh_tile)(job, taps, tile);
}

}  // namespace tamis::detail::cpu
#endif
