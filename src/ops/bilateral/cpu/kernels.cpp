// The window is taken a row of cells at a time: first their weights, and then the sums that those go into. A polynomial
// gives each weight, which is quicker than a gather from a table. Limited by its multiply-adds.
#include "ops/bilateral/cpu/kernels.hpp"

#include <optional>

#include "cpu/epilogue.hpp"
#include "cpu/gaps.hpp"
#include "cpu/lookahead.hpp"
#include "cpu/planes.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/bilateral/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/strip_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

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
  each_of<Count>([&](int n) TAMIS_INLINED {
    const auto x = at_least(least, xs[n]);
    const auto shifted = hn::Add(x, magic);
    const auto bits = hn::ShiftLeft<Limits::digits - 1>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted));
    whole_powers[n] = hn::BitCast(d, bits);
    fractions[n] = hn::Sub(x, hn::Sub(shifted, magic));
    xs[n] = hn::Set(d, series.back());
  });
  each_of<series.size() - 1>([&](int step) TAMIS_INLINED {
    const auto term = hn::Set(d, series[series.size() - 2 - step]);
    each_of<Count>([&](int n) TAMIS_INLINED { xs[n] = hn::MulAdd(xs[n], fractions[n], term); });
  });
  each_of<Count>([&](int n) TAMIS_INLINED { xs[n] = hn::Mul(xs[n], whole_powers[n]); });
}

/// The vectors that a loop takes at a time.
constexpr int batch = 4;
/// The cells whose weights are kept before they go into their sums.
constexpr int kept_cells = 16;

/// Where a pixel's planes lie. Its sums have one more, for their weights.
struct Planes {
  int count;
  std::int64_t sample_stride;
  std::int64_t sum_stride;
};

/// The weights of `count` pairs of pixels. `Count` is the planes', or 0 unless it is known. It overruns.
template <int Count, Norm Distance, class Value>
void weigh_pairs(const Planes planes, Value falloff, Value nearness, const Value* centres, const Value* neighbours,
                 Value* weights, std::int64_t count) {
  const hn::ScalableTag<Value> d;
  using Vector = hn::Vec<decltype(d)>;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  Lookahead ahead;
  for (std::int64_t x = 0; x < count; x += batch * lanes) {
    ahead.fetch<2>();
    Vector powers[batch];
    each_of<batch>([&](int n) TAMIS_INLINED {
      const auto difference = [&](int plane) TAMIS_INLINED {
        const std::int64_t at = plane * planes.sample_stride + x + n * lanes;
        return hn::Sub(hn::LoadU(d, neighbours + at), hn::LoadU(d, centres + at));
      };
      const Vector first = difference(0);
      Vector distance = Distance == Norm::l1 ? hn::Abs(first) : hn::Mul(first, first);
      for (int plane = 1; plane < (Count > 0 ? Count : planes.count); ++plane) {
        const Vector part = difference(plane);
        distance = Distance == Norm::l1 ? hn::Add(distance, hn::Abs(part)) : hn::MulAdd(part, part, distance);
      }
      if constexpr (Distance == Norm::l1) distance = hn::Mul(distance, distance);
      powers[n] = hn::NegMulAdd(hn::Set(d, falloff), distance, hn::Set(d, nearness));
    });
    raise_two(d, powers);
    each_of<batch>([&](int n) TAMIS_INLINED { hn::StoreU(powers[n], d, weights + x + n * lanes); });
  }
}

template <class Value>
auto weigher_for(const BilateralMean& job) {
  const bool l1 = job.norm == Norm::l1;
  if (job.joint_channels == 1) return weigh_pairs<1, Norm::l2, Value>;
  if (job.joint_channels == 3) return l1 ? weigh_pairs<3, Norm::l1, Value> : weigh_pairs<3, Norm::l2, Value>;
  return l1 ? weigh_pairs<0, Norm::l1, Value> : weigh_pairs<0, Norm::l2, Value>;
}

/// A row of the pixels at one cell of their windows.
template <class Value>
struct Neighbours {
  const Value* samples;
  const Value* weights;
};

/// Adds their weighted differences from the centres to the sums of `Count` planes from `first`, and if those are the
/// last, their weights to the next. Or, if it `Finishes`, writes the means and leaves sums of 0. It overruns.
template <int Count, bool Finishes, class Value>
void add_to_planes(const Planes planes, int first, const Value* centres, std::span<const Neighbours<Value>> cells,
                   Value* sums, Value* means, std::int64_t count) {
  const hn::ScalableTag<Value> d;
  using Vector = hn::Vec<decltype(d)>;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  constexpr int vectors = Count == 1 ? batch : strip_vectors / 2;
  const std::int64_t samples_from = first * planes.sample_stride;
  const std::int64_t sums_from = first * planes.sum_stride;
  const bool is_last = first + Count == planes.count;
  for (std::int64_t x = 0; x < count; x += vectors * lanes) {
    const auto sample = [&](const Value* row, int n) TAMIS_INLINED {
      return hn::LoadU(d, row + samples_from + x + n / vectors * planes.sample_stride + n % vectors * lanes);
    };
    const auto place = [&](int n) TAMIS_INLINED {
      return sums_from + x + n / vectors * planes.sum_stride + n % vectors * lanes;
    };
    Value* const weight_sums = sums + planes.count * planes.sum_stride + x;
    Vector own[Count * vectors];
    Vector parts[Count * vectors];
    Vector totals[vectors];
    each_of<vectors>([&](int v) TAMIS_INLINED { totals[v] = hn::LoadU(d, weight_sums + v * lanes); });
    each_of<Count * vectors>([&](int n) TAMIS_INLINED {
      own[n] = sample(centres, n);
      parts[n] = hn::LoadU(d, sums + place(n));
    });
    for (const Neighbours<Value> cell : cells) {
      each_of<vectors>([&](int v) TAMIS_INLINED {
        Vector weight = hn::LoadU(d, cell.weights + x + v * lanes);
        keep_in_register(weight);
        totals[v] = hn::Add(totals[v], weight);
        each_of<Count>([&](int plane) TAMIS_INLINED {
          const int n = plane * vectors + v;
          parts[n] = hn::MulAdd(weight, hn::Sub(sample(cell.samples, n), own[n]), parts[n]);
        });
      });
    }
    each_of<vectors>([&](int v) TAMIS_INLINED {
      if (is_last) hn::StoreU(Finishes ? hn::Zero(d) : totals[v], d, weight_sums + v * lanes);
      if (Finishes) totals[v] = hn::Div(hn::Set(d, 1), hn::Add(totals[v], hn::Set(d, 1)));
    });
    each_of<Count * vectors>([&](int n) TAMIS_INLINED {
      hn::StoreU(Finishes ? hn::Zero(d) : parts[n], d, sums + place(n));
      const Vector part = hn::MulAdd(own[n], hn::Zero(d), parts[n]);  // The centre's own difference, which may be NaN.
      if (Finishes) hn::StoreU(hn::MulAdd(part, totals[n % vectors], own[n]), d, means + place(n));
    });
  }
}

template <bool Finishes, class Value>
void add_neighbours(const Planes planes, const Value* centres, std::vector<Neighbours<Value>>& cells, Value* sums,
                    Value* means, std::int64_t count) {
  if (planes.count == 3) {
    add_to_planes<3, Finishes, Value>(planes, 0, centres, cells, sums, means, count);
  } else {
    for (int plane = 0; plane < planes.count; ++plane)
      add_to_planes<1, Finishes, Value>(planes, plane, centres, cells, sums, means, count);
  }
  cells.clear();
}

/// The sums of a tile's rows. Each receives them from itself and from `radius` rows above, so that many take turns.
template <class Value>
class TileSums {
 public:
  TileSums(const BilateralMean& job, std::span<const Tap> taps, const ThreadTile& tile, const PlaneRing& ring)
      : job_(job),
        taps_(taps),
        ring_(ring),
        middle_(job.middle(ring.step())),
        gap_(job.joint_channels > 1 ? 1 : job.stencil.src.channels),
        lanes_(tile.width * gap_),
        height_(tile.height),
        sums_((radius() + 1) * (job.joint_channels + 1), lanes_ * sizeof(Value)),
        weights_(kept_cells, (lanes_ + middle_.x * gap_) * sizeof(Value) + cache_line),
        planes_{job.joint_channels, ring.plane_stride(), sums_.as<Value>(1) - sums_.as<Value>(0)} {}

  /// In one plane of a row.
  [[nodiscard]] std::int64_t lanes() const { return lanes_; }
  [[nodiscard]] std::int64_t radius() const { return middle_.y / ring_.step(); }

  /// Weighs row y against the rest of its windows, and finds its means. A row above the tile only gives to those below.
  void run(std::int64_t y, const Rows& means) {
    const Value* centres = samples(y, 0);
    const auto falloff = static_cast<Value>(job_.range_falloff);
    int kept = 0;
    for (auto tap = taps_.begin(); tap != taps_.end();) {
      if (kept == kept_cells) {
        if (y >= 0) add_neighbours<false, Value>(planes_, centres, own_, sums(y), nullptr, lanes_);
        kept = 0;
      }
      const std::int64_t down = tap->step.y;
      const std::int64_t other_y = y + down / ring_.step();
      const Value* others = samples(y, down);
      for (; tap != taps_.end() && tap->step.y == down && kept < kept_cells; ++tap) {
        const bool gives = tap->is_mutual && other_y >= 0 && other_y < height_;
        if (y < 0 && !gives) continue;
        const std::int64_t step = tap->step.x * gap_;
        const std::int64_t before = gives && step > 0 ? round_up(step, std::int64_t{HWY_LANES(Value)}) : 0;
        Value* weights = weights_.as<Value>(kept++) + before;
        weigh_(planes_, falloff, static_cast<Value>(tap->nearness), centres - before, others + step - before,
               weights - before, before + lanes_ + (gives && step < 0 ? -step : 0));
        if (y >= 0) own_.push_back({others + step, weights});
        if (gives) (down == 0 ? own_ : given_).push_back({centres - step, weights - step});
      }
      if (!given_.empty()) add_neighbours<false, Value>(planes_, others, given_, sums(other_y), nullptr, lanes_);
    }
    if (y >= 0) add_neighbours<true>(planes_, centres, own_, sums(y), means.as<Value>(), lanes_);
  }

 private:
  /// The row so far `down` the windows from their centres.
  [[nodiscard]] const Value* samples(std::int64_t y, std::int64_t down) const {
    return ring_.row<Value>(std::max<std::int64_t>(y * ring_.step() + middle_.y + down, 0)) + middle_.x * gap_;
  }
  [[nodiscard]] Value* sums(std::int64_t y) const { return sums_.as<Value>(y % (radius() + 1) * (planes_.count + 1)); }

  const BilateralMean& job_;
  std::span<const Tap> taps_;
  const PlaneRing& ring_;
  Point middle_;
  std::int64_t gap_;  // The lanes from one pixel to the next.
  std::int64_t lanes_;
  std::int64_t height_;
  Rows sums_;
  Rows weights_;
  Planes planes_;
  decltype(weigher_for<Value>(job_)) weigh_ = weigher_for<Value>(job_);
  std::vector<Neighbours<Value>> own_;
  std::vector<Neighbours<Value>> given_;
};

template <class Value>
void weigh_tile_in(const BilateralMean& job, std::span<const Tap> taps, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const int channels = stencil.src.channels;
  const int planes = job.joint_channels;
  const Point middle = job.middle(row_step(stencil));
  PlaneRing ring(stencil, tile, type_of<Value>, planes > 1, middle.x * (planes > 1 ? 1 : channels));
  TileSums<Value> sums(job, taps, tile, ring);
  const RowWriter writer(stencil, tile);
  const Rows means(planes, sums.lanes() * sizeof(Value));
  const Rows rounded(planes > 1 ? channels : 0, tile.width * size_of(stencil.dst.type));

  const Absence& absence = job.absence;
  std::optional<RowReader> as_stored;
  if (absence) as_stored.emplace(stencil, tile);
  std::int64_t marked = 0;
  const auto read_up_to = [&](std::int64_t end) {
    ring.read_up_to(end);
    for (; absence && marked < end; ++marked) {
      mark_absent(*as_stored, marked, channels, absence.is_missing, type_of<Value>, ring.row<std::byte>(marked),
                  planes > 1 ? channels : 1, ring.plane_stride() * sizeof(Value));
    }
  };

  for (std::int64_t y = -sums.radius(); y < tile.height; ++y) {
    read_up_to(y * ring.step() + stencil.window.height);
    sums.run(y, means);
    if (y < 0) continue;
    writer.write_from(y, [&](std::byte* out) {
      for (int plane = 0; plane < planes; ++plane) {
        convert_row(type_of<Value>, means[plane], stencil.dst.type, planes == 1 ? out : rounded[plane], sums.lanes(),
                    stencil.rounding);
      }
      if (planes > 1) interleave(stencil.dst.type, rounded, channels, tile.width, out);
      if (!absence.is_missing) return;
      const std::byte* own = as_stored->row(y * ring.step() + middle.y) + middle.x * stencil.src.pixel_bytes();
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
