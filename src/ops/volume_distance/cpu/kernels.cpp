// A vector's lanes are neighbouring columns, whose answers are alike, so they try the same candidates.
//
// Where distances are short, a search outward from each group of rows soon ends. Elsewhere it helps that, down a
// column, the row that gives the least sum never moves back (the sums form a Monge matrix). So the answer for one row
// splits the candidates of those above it from those below, and bisection needs few trials for each.
#include "ops/volume_distance/cpu/kernels.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/simd.hpp"
#include "ops/distance/cpu/kernels.hpp"
#include "ops/volume_distance/tuning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/volume_distance/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Square>
void square_runs(const Runs::Row& given, std::int32_t z, double spacing, const std::uint8_t* flags,
                 std::uint8_t zero_flags, Square* __restrict squares, std::int64_t count) {
  const Runs::Row row = given;
  for (std::int64_t x = 0; x < count; ++x) {
    const std::int32_t nearest = row.nearest(x, z);
    const std::int32_t steps = (flags[x] & zero_flags) != 0 ? 0 : nearest - z;
    const Square length = std::is_integral_v<Square> ? steps : static_cast<Square>(steps * spacing);
    squares[x] = (int{nearest < 0} & int{steps != 0}) != 0 ? far_square<Square> : length * length;
  }
}

void place_runs(const Runs::Row& given, std::int32_t z, const std::uint8_t* flags, std::uint8_t zero_flags,
                std::int32_t* __restrict slices, std::int64_t count) {
  const Runs::Row row = given;
  for (std::int64_t x = 0; x < count; ++x) {
    const std::int32_t nearest = row.nearest(x, z);
    slices[x] = (flags[x] & zero_flags) != 0 ? z : nearest;
  }
}

template <class Square>
void sign_squares(const std::uint8_t* flags, std::uint8_t negative_flags, Square* __restrict squares,
                  std::int64_t count) {
  for (std::int64_t x = 0; x < count; ++x) {
    const Square square = squares[x] < far_square<Square> ? squares[x] : no_square<Square>;
    squares[x] = (flags[x] & negative_flags) != 0 ? -square : square;
  }
}

/// One vector's columns. If it `Tracks`, it writes their sources too.
template <class Square, bool Tracks>
class Strip {
 public:
  Strip(ColumnPass<Square>& pass, const SquareRows<Square>& rows, std::int64_t x)
      : pass_(pass),
        cells_(rows.squares + x),
        sources_(Tracks ? rows.sources + x : nullptr),
        stride_(rows.stride),
        candidates_(pass.candidates.template as<Square>()),
        squares_(&pass.squares[pass.length + group]) {
    const auto in_row = hn::FirstN(d, rows.width - x);
    // Stores of vectors may alias anything, so the loop works on copies of the members.
    const Square* row = cells_;
    Square* candidates = candidates_;
    int* places = pass.places.data();
    const std::int64_t stride = stride_;
    int count = 0;
    auto least = far();
    for (int y = 0, length = static_cast<int>(pass.length); y < length; ++y, row += stride) {
      const auto cells = hn::IfThenElse(in_row, hn::LoadU(d, row), far());
      hn::Store(cells, d, candidates + count * lanes);
      places[count] = y;
      count += hn::AllFalse(d, hn::Lt(cells, far())) ? 0 : 1;
      least = hn::Min(least, cells);
    }
    count_ = count;
    live_ = hn::Lt(least, far());
  }

  void lower() {
    if (count_ == 0) return;
    if (--pass_.strips_to_bisect < 0) {
      if (lower_by_search()) return;
      pass_.strips_to_bisect = volume_distance_tuning::strips_between_searches;  // The next ones would fail too.
    }
    lower_by_bisection();
  }

  void lower_to_run_ends(const std::uint8_t* flags, std::int64_t flag_stride, std::uint8_t new_kind, double spacing) {
    const auto length = static_cast<int>(pass_.length);
    const auto one = hn::Set(d, 1);
    const auto unit = hn::Set(d, std::is_integral_v<Square> ? 1 : static_cast<Square>(spacing));
    const auto none = hn::Set(d, std::is_integral_v<Square> ? 1 << 15 : far_square<Square>);
    // The change lies between the row `y` and the one that was lowered before it.
    const auto lower_row = [&](V& steps, int y, int changed_row) {
      steps = hn::IfThenElse(has_flag(flags + changed_row * flag_stride, new_kind), one,
                             hn::Min(hn::Add(steps, one), none));
      const V way = std::is_integral_v<Square> ? steps : hn::Mul(steps, unit);
      const V so_far = hn::LoadU(d, cells_ + y * stride_);
      hn::StoreU(hn::Min(so_far, hn::Mul(way, way)), d, cells_ + y * stride_);
      if constexpr (Tracks) {
        // The end wins a tie, since the other may have come from a voxel of another kind, and so lead to this one's.
        const V end = changed_row == y ? hn::Add(hn::Set(d, -1 - y), steps) : hn::Sub(hn::Set(d, -1 - y), steps);
        Square* sources = sources_ + y * stride_;
        hn::StoreU(hn::IfThenElse(hn::Lt(so_far, hn::Mul(way, way)), hn::LoadU(d, sources), end), d, sources);
      }
    };
    V steps = none;
    for (int y = 1; y < length; ++y) lower_row(steps, y, y);
    steps = none;
    for (int y = length - 2; y >= 0; --y) lower_row(steps, y, y + 1);
  }

 private:
  using D = hn::ScalableTag<Square>;
  using V = hn::Vec<D>;
  static constexpr D d{};
  static constexpr std::int64_t lanes = hn::MaxLanes(d);
  static constexpr int group = ColumnPass<Square>::group;

  static V far() { return hn::Set(d, far_square<Square>); }

  static hn::Mask<D> has_flag(const std::uint8_t* flags, std::uint8_t flag) {
    const hn::Rebind<std::int32_t, D> ints;
    const auto bits =
        hn::And(hn::PromoteTo(ints, hn::LoadU(hn::Rebind<std::uint8_t, D>(), flags)), hn::Set(ints, flag));
    if constexpr (std::is_integral_v<Square>)
      return hn::Gt(bits, hn::Zero(d));
    else
      return hn::Gt(hn::PromoteTo(d, bits), hn::Zero(d));
  }

  /// Among the candidates from `first` to `last`, for the row `y`.
  [[nodiscard]] typename ColumnPass<Square>::Bounds nearest_candidates(int y, int first, int last) const {
    const int* places = pass_.places.data();
    V least = far();
    V index = hn::Set(d, first);
    V nearest = index;
    for (int i = first; i <= last; ++i, index = hn::Add(index, hn::Set(d, 1))) {
      const V sum = hn::Add(hn::Load(d, candidates_ + i * lanes), hn::Set(d, squares_[y - places[i]]));
      nearest = hn::IfThenElse(hn::Lt(sum, least), index, nearest);
      least = hn::Min(least, sum);
    }
    return {static_cast<int>(hn::GetLane(hn::MinOfLanes(d, hn::IfThenElse(live_, nearest, index)))),
            static_cast<int>(hn::GetLane(hn::MaxOfLanes(d, hn::IfThenElseZero(live_, nearest))))};
  }

  /// The least sums so far for the rows from `y`.
  struct Group {
    explicit Group(int y) : y(y) {
      for (V& one : least) one = far();
      for (V& one : sources) one = hn::Zero(d);
    }

    int y;
    V least[group];
    V sources[Tracks ? group : 1];
  };

  HWY_INLINE void try_candidates(Group& rows, int begin, int end) const {
    const int* places = pass_.places.data();
    for (int i = begin; i < end; ++i) {
      const V cells = hn::Load(d, candidates_ + i * lanes);
      const Square* ways = squares_ + rows.y - places[i];
      HWY_UNROLL(8)
      for (int r = 0; r < group; ++r) {
        const V sum = hn::Add(cells, hn::Set(d, ways[r]));
        if constexpr (Tracks)
          rows.sources[r] = hn::IfThenElse(hn::Lt(sum, rows.least[r]), hn::Set(d, places[i]), rows.sources[r]);
        rows.least[r] = hn::Min(rows.least[r], sum);
      }
    }
  }

  HWY_INLINE void store(const Group& rows) const {
    HWY_UNROLL(8)
    for (int r = 0; r < group; ++r) {
      if (rows.y + r >= pass_.length) continue;
      hn::StoreU(rows.least[r], d, cells_ + (rows.y + r) * stride_);
      if constexpr (Tracks) hn::StoreU(rows.sources[r], d, sources_ + (rows.y + r) * stride_);
    }
  }

  /// Gives up where bisection would be quicker.
  bool lower_by_search() const {
    constexpr int step = 4;
    const int* places = pass_.places.data();
    std::int64_t trials_left = volume_distance_tuning::most_trials_for_a_row * pass_.length;
    for (int y = 0, own = 0; y < pass_.length; y += group) {
      Group rows(y);
      int begin = own;
      while (own < count_ && places[own] < y + group) ++own;
      int end = own;
      try_candidates(rows, begin, end);
      for (bool up = true, down = true; up || down;) {
        V worst = rows.least[0];
        HWY_UNROLL(8)
        for (int r = 1; r < group; ++r) worst = hn::Max(worst, rows.least[r]);
        const auto may_win = [&](int steps) {
          return !hn::AllFalse(d, hn::And(live_, hn::Gt(worst, hn::Set(d, squares_[steps]))));
        };
        up = begin > 0 && may_win(y - places[begin - 1]);
        down = end < count_ && may_win(places[end] - (y + group - 1));
        const int first = up ? std::max(begin - step, 0) : begin;
        const int last = down ? std::min(end + step, count_) : end;
        try_candidates(rows, first, std::exchange(begin, first));
        try_candidates(rows, std::exchange(end, last), last);
      }
      store(rows);
      if ((trials_left -= end - begin) < 0) return false;
    }
    return true;
  }

  void lower_by_bisection() const {
    auto& bounds = pass_.bounds;
    const auto groups = static_cast<int>(bounds.size()) - 1;
    bounds[groups] = {0, count_ - 1};
    bounds[0] = nearest_candidates(0, 0, count_ - 1);
    for (int step = static_cast<int>(std::bit_floor(bounds.size())); step > 0; step /= 2) {
      for (int i = step; i < groups; i += 2 * step)
        bounds[i] = nearest_candidates(i * group, bounds[i - step].first, bounds[std::min(i + step, groups)].last);
    }
    for (int i = 0; i < groups; ++i) {
      Group rows(i * group);
      try_candidates(rows, bounds[i].first, bounds[i + 1].last + 1);
      store(rows);
    }
  }

  ColumnPass<Square>& pass_;
  Square* cells_;
  Square* sources_;
  std::int64_t stride_;
  Square* candidates_;
  const Square* squares_;
  int count_ = 0;
  hn::Mask<D> live_;  // The lanes that have a candidate.
};

template <class Square>
void lower_columns(ColumnPass<Square>& pass, const SquareRows<Square>& rows, std::uint8_t new_kind) {
  for (std::int64_t x = 0; x < rows.width && pass.length > 1; x += hn::Lanes(hn::ScalableTag<Square>())) {
    const auto lower = [&](auto strip) HWY_ATTR {
      strip.lower();
      if (new_kind != 0) strip.lower_to_run_ends(rows.flags + x, rows.flag_stride, new_kind, pass.spacing);
    };
    rows.sources != nullptr ? lower(Strip<Square, true>(pass, rows, x)) : lower(Strip<Square, false>(pass, rows, x));
  }
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

template <class Square>
void square_runs(const Runs::Row& row, std::int32_t z, double spacing, const std::uint8_t* flags,
                 std::uint8_t zero_flags, Square* squares, std::int64_t count) {
  TAMIS_DISPATCH(square_runs<Square>)(row, z, spacing, flags, zero_flags, squares, count);
}

void place_runs(const Runs::Row& row, std::int32_t z, const std::uint8_t* flags, std::uint8_t zero_flags,
                std::int32_t* slices, std::int64_t count) {
  TAMIS_DISPATCH(place_runs)(row, z, flags, zero_flags, slices, count);
}

template <class Square>
void sign_squares(const std::uint8_t* flags, std::uint8_t negative_flags, Square* squares, std::int64_t count) {
  TAMIS_DISPATCH(sign_squares<Square>)(flags, negative_flags, squares, count);
}

template <class Square>
void lower_columns(ColumnPass<Square>& pass, const SquareRows<Square>& rows, std::uint8_t new_kind) {
  TAMIS_DISPATCH(lower_columns<Square>)(pass, rows, new_kind);
}

template void square_runs(const Runs::Row&, std::int32_t, double, const std::uint8_t*, std::uint8_t, std::int32_t*,
                          std::int64_t);
template void square_runs(const Runs::Row&, std::int32_t, double, const std::uint8_t*, std::uint8_t, double*,
                          std::int64_t);
template void sign_squares(const std::uint8_t*, std::uint8_t, std::int32_t*, std::int64_t);
template void sign_squares(const std::uint8_t*, std::uint8_t, double*, std::int64_t);
template void lower_columns(ColumnPass<std::int32_t>&, const SquareRows<std::int32_t>&, std::uint8_t);
template void lower_columns(ColumnPass<double>&, const SquareRows<double>&, std::uint8_t);

}  // namespace tamis::detail::cpu
#endif
