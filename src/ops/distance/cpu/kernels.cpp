#include "ops/distance/cpu/kernels.hpp"

#include <algorithm>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/distance/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> df;
constexpr hn::ScalableTag<int32_t> di;
constexpr hn::ScalableTag<uint32_t> du;
constexpr hn::ScalableTag<uint16_t> d16;
constexpr hn::ScalableTag<double> dd;
constexpr hn::Half<hn::ScalableTag<int32_t>> half_ints;
constexpr hn::Half<hn::ScalableTag<float>> half_floats;
using Words = hn::Vec<decltype(du)>;
using Ints = hn::Vec<decltype(di)>;
using Floats = hn::Vec<decltype(df)>;

/// 127 more than the place of the highest bit.
HWY_INLINE Words exponent(Words bits) {
  return hn::ShiftRight<23>(hn::BitCast(du, hn::ConvertTo(df, hn::BitCast(di, bits))));
}

struct Gaps {
  Words up;
  Words down;
};

/// From the band's row `row` to the nearest sites of the columns from `x`.
HWY_INLINE Gaps gaps_at(Columns::Band band, int row, std::int64_t x) {
  const Words upper_rows = hn::Set(du, (2U << row) - 1);
  const Words zero = hn::Zero(du);
  const Words bits = hn::LoadU(du, band.bits + x);
  const Words upper = hn::And(bits, upper_rows);
  const Words lower = hn::AndNot(upper_rows, bits);
  return {hn::IfThenElse(hn::Eq(upper, zero), hn::Add(hn::LoadU(du, band.above + x), hn::Set(du, row)),
                         hn::Sub(hn::Set(du, 127 + row), exponent(upper))),
          hn::IfThenElse(hn::Eq(lower, zero),
                         hn::Add(hn::LoadU(du, band.below + x), hn::Set(du, Columns::band_height - 1 - row)),
                         hn::Sub(exponent(hn::And(lower, hn::Sub(zero, lower))), hn::Set(du, 127 + row)))};
}

HWY_INLINE Words least(const Gaps& gaps, uint32_t most) {
  return hn::Min(hn::Min(gaps.up, gaps.down), hn::Set(du, most));
}

void square_gaps(const Columns::Band& band, int row, uint16_t* squares, std::int64_t count) {
  const auto gaps = [=](std::int64_t x)
                        HWY_ATTR { return hn::BitCast(d16, least(gaps_at(band, row, x), search_reach)); };
  for (std::int64_t x = 0; x < count; x += hn::Lanes(d16)) {
    const auto gap = hn::ConcatEven(d16, gaps(x + hn::Lanes(du)), gaps(x));
    hn::StoreU(hn::Mul(gap, gap), d16, squares + x);
  }
}

void tag_gaps(const Columns::Band& band, int row, int32_t* tags, std::int64_t count) {
  const Columns::Band own = band;
  for (std::int64_t x = 0; x < count; x += hn::Lanes(du)) {
    const Gaps gaps = gaps_at(own, row, x);
    const Words gap = least(gaps, search_reach);
    const Words place = hn::IfThenElse(hn::Eq(gap, gaps.up), hn::Set(du, 256 << 1), hn::Set(du, 256 << 1 | 1));
    hn::StoreU(hn::BitCast(di, hn::Or(hn::ShiftLeft<tag_shift>(hn::Mul(gap, gap)), place)), di, tags + x);
  }
}

void scale_gaps(const Columns::Band& band, int row, double spacing, double* squares, std::int64_t count) {
  const Columns::Band own = band;
  const auto store = [=](auto gaps, double* to) HWY_ATTR {
    const auto steps = hn::PromoteTo(dd, gaps);
    const auto length = hn::Mul(steps, hn::Set(dd, spacing));
    hn::StoreU(hn::IfThenElse(hn::Eq(steps, hn::Set(dd, INT32_MAX)), hn::Inf(dd), hn::Mul(length, length)), dd, to);
  };
  for (std::int64_t x = 0; x < count; x += hn::Lanes(du)) {
    const auto gaps = hn::BitCast(di, least(gaps_at(own, row, x), INT32_MAX));
    store(hn::LowerHalf(half_ints, gaps), squares + x);
    store(hn::UpperHalf(half_ints, gaps), squares + x + hn::Lanes(dd));
  }
}

bool search_row(const uint16_t* gaps, int limit, int32_t* squares, std::int64_t count) {
  constexpr int vectors = 2;
  constexpr int steps_between_checks = 4;
  constexpr std::int64_t lanes = hn::MaxLanes(d16);
  const hn::Half<decltype(d16)> half;
  for (std::int64_t x = 0; x < count; x += vectors * lanes) {
    hn::Vec<decltype(d16)> best[vectors];
    for (int v = 0; v < vectors; ++v) {
      // Lanes past the end must not keep the search going.
      const auto inside = hn::FirstN(d16, std::clamp<std::int64_t>(count - x - v * lanes, 0, lanes));
      best[v] = hn::IfThenElseZero(inside, hn::LoadU(d16, gaps + x + v * lanes));
    }
    for (int step = 1; step <= limit;) {
      const auto beyond = hn::Set(d16, std::min(step * step, search_reach * search_reach - 1));
      if (hn::AllTrue(d16, hn::Eq(hn::Max(hn::Max(best[0], best[1]), beyond), beyond))) break;
      if (step > search_reach) return false;
      for (int i = 0; i < steps_between_checks; ++i, ++step) {
        for (int v = 0; v < vectors; ++v) {
          const uint16_t* centre = gaps + x + v * lanes;
          const auto nearer = hn::Min(hn::LoadU(d16, centre - step), hn::LoadU(d16, centre + step));
          best[v] = hn::Min(best[v], hn::Add(nearer, hn::Set(d16, step * step)));
        }
      }
    }
    for (int v = 0; v < vectors; ++v) {
      hn::StoreU(hn::PromoteTo(di, hn::LowerHalf(half, best[v])), di, squares + x + v * lanes);
      hn::StoreU(hn::PromoteTo(di, hn::UpperHalf(half, best[v])), di, squares + x + v * lanes + lanes / 2);
    }
  }
  return true;
}

/// `search_row` in wider lanes, where `cost(dx)` is added to the gap of the column `dx` away. A step costs more here,
/// so it gives up once they average more than the envelope would take.
template <class T, class Cost>
HWY_INLINE bool search_wide(const T* gaps, int limit, Cost cost, T* out, std::int64_t count) {
  const hn::ScalableTag<T> d;
  constexpr int vectors = 2;
  constexpr int steps_between_checks = 4;
  constexpr int mean_steps = 320 / sizeof(T);
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  std::int64_t steps_left = 8 * search_reach;
  for (std::int64_t x = 0; x < count; x += vectors * lanes) {
    hn::Vec<decltype(d)> best[vectors];
    for (int v = 0; v < vectors; ++v) {
      const auto inside = hn::FirstN(d, std::clamp<std::int64_t>(count - x - v * lanes, 0, lanes));
      best[v] = hn::IfThenElseZero(inside, hn::LoadU(d, gaps + x + v * lanes));
    }
    int step = 1;
    while (step <= limit) {
      if (step > search_reach) return false;
      if (hn::AllTrue(d, hn::Lt(hn::Max(best[0], best[1]), hn::Set(d, cost(-step))))) break;
      for (int i = 0; i < steps_between_checks; ++i, ++step) {
        for (int v = 0; v < vectors; ++v) {
          const auto left = hn::LoadU(d, gaps + x + v * lanes - step);
          const auto right = hn::LoadU(d, gaps + x + v * lanes + step);
          // Only a tag's cost tells left from right.
          const auto apart = std::is_integral_v<T> ? hn::Add(right, hn::Set(d, cost(step) - cost(-step))) : right;
          best[v] = hn::Min(best[v], hn::Add(hn::Min(left, apart), hn::Set(d, cost(-step))));
        }
      }
    }
    steps_left += mean_steps - step;
    if (steps_left < 0) return false;
    for (int v = 0; v < vectors; ++v) hn::StoreU(best[v], d, out + x + v * lanes);
  }
  return true;
}

bool search_tagged(const int32_t* gaps, int limit, Site first, int32_t* squares, Site* sites, std::int64_t count) {
  if (!search_wide(gaps, limit, [](int dx) { return (dx * dx << tag_shift) + 2 * dx; }, squares, count)) return false;
  for (std::int64_t x = 0; x < count; x += hn::Lanes(di)) {
    const auto tags = hn::LoadU(di, squares + x);
    const auto square = hn::ShiftRight<tag_shift>(tags);
    const auto dx = hn::Sub(hn::And(hn::ShiftRight<1>(tags), hn::Set(di, 511)), hn::Set(di, 256));
    const auto gap = hn::NearestInt(hn::Sqrt(hn::ConvertTo(df, hn::Sub(square, hn::Mul(dx, dx)))));
    const auto dy = hn::IfThenElse(hn::TestBit(tags, hn::Set(di, 1)), gap, hn::Neg(gap));
    hn::StoreU(square, di, squares + x);
    hn::StoreInterleaved2(hn::Add(dx, hn::Add(hn::Iota(di, 0), hn::Set(di, first.x + x))),
                          hn::Add(dy, hn::Set(di, first.y)), di, &sites[x].x);
  }
  return true;
}

bool search_scaled(const double* gaps, double spacing, int limit, double* squares, std::int64_t count) {
  double costs[search_reach + 1];
  const int most = std::min(limit, search_reach - 3) + 3;
  for (int step = 0; step <= most; ++step) costs[step] = (step * spacing) * (step * spacing);
  return search_wide(gaps, limit, [&](int dx) { return costs[std::abs(dx)]; }, squares, count);
}

template <class T>
void square_drops(const int32_t* drops, double spacing, T* heights, std::int64_t count) {
  const hn::ScalableTag<T> d;
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::Vec<decltype(d)> drop;
    if constexpr (std::is_integral_v<T>) drop = hn::LoadU(di, drops + i);
    if constexpr (!std::is_integral_v<T>) drop = hn::PromoteTo(dd, hn::LoadU(half_ints, drops + i));
    const auto none = hn::Eq(drop, hn::Set(d, INT32_MIN));
    const auto length = hn::Mul(hn::IfThenZeroElse(none, drop), hn::Set(d, static_cast<T>(spacing)));
    hn::StoreU(hn::IfThenElse(none, hn::Set(d, no_square<T>), hn::Mul(length, length)), d, heights + i);
  }
}

template <bool FindsColumns, class T>
void search_each_row(const T* heights, int width, double spacing, T* squares, T* across, std::int64_t count) {
  const hn::ScalableTag<T> d;
  constexpr int lanes = hn::MaxLanes(d);
  const auto none = hn::Set(d, no_square<T>);
  T columns[widest_narrow + lanes];
  T costs[widest_narrow];
  for (int i = 0, x = 0; i < width + lanes; ++i, x = x + 1 == width ? 0 : x + 1) columns[i] = x;
  for (int step = 0; step < width; ++step) costs[step] = static_cast<T>((step * spacing) * (step * spacing));

  const int advance = lanes % width;
  int column = 0;
  for (std::int64_t i = 0; i < count; i += lanes, column += column + advance < width ? advance : advance - width) {
    const auto to_left = hn::LoadU(d, columns + column);
    const auto to_right = hn::Sub(hn::Set(d, width - 1), to_left);
    auto best = hn::IfThenElseZero(hn::FirstN(d, count - i), hn::LoadU(d, heights + i));
    auto found = hn::Zero(d);
    auto steps = hn::Zero(d);
    for (int step = 1; step < width; ++step) {
      const auto cost = hn::Set(d, costs[step]);
      if (step % 4 == 1 && hn::AllTrue(d, hn::Lt(best, cost))) break;
      steps = hn::Add(steps, hn::Set(d, 1));
      const auto left = hn::IfThenElse(hn::Lt(to_left, steps), none, hn::LoadU(d, heights + i - step));
      const auto right = hn::IfThenElse(hn::Lt(to_right, steps), none, hn::LoadU(d, heights + i + step));
      const auto nearer = hn::Add(hn::Min(hn::Min(left, right), hn::Sub(none, cost)), cost);
      if constexpr (FindsColumns) {  // The leftmost wins a tie.
        const auto is_right = hn::Lt(right, left);
        const auto keeps = hn::Or(hn::Lt(best, nearer), hn::And(hn::Eq(best, nearer), is_right));
        found = hn::IfThenElse(keeps, found, hn::IfThenElse(is_right, steps, hn::Neg(steps)));
      }
      best = hn::Min(best, nearer);
    }
    hn::StoreU(best, d, squares + i);
    if constexpr (FindsColumns) hn::StoreU(found, d, across + i);
  }
}

template <class T>
void search_rows(const T* heights, int width, double spacing, T* squares, T* across, std::int64_t count) {
  (across != nullptr ? search_each_row<true, T> : search_each_row<false, T>)(heights, width, spacing, squares, across,
                                                                             count);
}

/// Replaces each square by `root_of(magnitudes)`, with its sign. Those above `largest` are given as 0.
template <class RootOf>
HWY_INLINE void replace_by_roots(int32_t* squares, int32_t largest, std::int64_t count, RootOf root_of) {
  for (std::int64_t x = 0; x < count; x += hn::Lanes(di)) {
    const auto square = hn::LoadU(di, squares + x);
    const auto none = hn::Gt(hn::Abs(square), hn::Set(di, largest));
    const Floats root =
        hn::IfThenElse(hn::RebindMask(df, none), hn::Inf(df), root_of(hn::IfThenZeroElse(none, hn::Abs(square))));
    hn::StoreU(hn::BitCast(di, hn::CopySignToAbs(root, hn::BitCast(df, square))), di, squares + x);
  }
}

HWY_INLINE bool floats_hold(Ints squares) { return hn::AllFalse(di, hn::Gt(squares, hn::Set(di, 1 << 24))); }

HWY_INLINE Floats roots_by_doubles(Ints squares, double unit) {
  const auto of = [=](auto half) HWY_ATTR {
    return hn::DemoteTo(half_floats, hn::Sqrt(hn::Mul(hn::PromoteTo(dd, half), hn::Set(dd, unit))));
  };
  return hn::Combine(df, of(hn::UpperHalf(half_ints, squares)), of(hn::LowerHalf(half_ints, squares)));
}

/// A float's root of a square that it holds exactly is the double's root, rounded.
void take_unit_roots(int32_t* squares, int32_t largest, std::int64_t count) {
  replace_by_roots(squares, largest, count, [](Ints whole) HWY_ATTR {
    return floats_hold(whole) ? hn::Sqrt(hn::ConvertTo(df, whole)) : roots_by_doubles(whole, 1);
  });
}

/// The root and the spacing are each a float and a small rest. Their product is taken a little high and a little low,
/// by more than it can be out, and doubles are needed only where those two round apart.
void take_scaled_roots(int32_t* squares, int32_t largest, double unit, std::int64_t count) {
  constexpr double slack = HWY_ARCH_X86 ? 0x1p-34 : 0x1p-30;  // NEON's reciprocals are rougher.
  const double spacing = std::sqrt(unit);
  const Floats high = hn::Set(df, static_cast<float>(spacing));
  const Floats above = hn::Set(df, static_cast<float>(spacing * (1 + slack) - hn::GetLane(high)));
  const Floats below = hn::Set(df, static_cast<float>(spacing * (1 - slack) - hn::GetLane(high)));
  const Floats half = hn::Mul(high, hn::Set(df, 0.5F));
  replace_by_roots(squares, largest, count, [=](Ints whole) HWY_ATTR {
    const Floats square = hn::ConvertTo(df, whole);
    const Floats root = hn::Sqrt(square);
    const Floats slope = hn::Mul(hn::ApproximateReciprocalSqrt(hn::Max(square, hn::Set(df, 1))), half);
    const Floats rest = hn::Mul(hn::NegMulAdd(root, root, square), slope);
    const Floats upper = hn::MulAdd(root, high, hn::MulAdd(root, above, rest));
    const Floats lower = hn::MulAdd(root, high, hn::MulAdd(root, below, rest));
    return floats_hold(whole) && hn::AllTrue(df, hn::Eq(upper, lower)) ? upper : roots_by_doubles(whole, unit);
  });
}

/// The whole number nearest to a float's root is within one of the result, and its square says which way.
void take_whole_roots(int32_t* squares, int32_t largest, Rounding rounding, std::int64_t count) {
  replace_by_roots(squares, largest, count, [=](Ints whole) HWY_ATTR {
    const Ints near = hn::NearestInt(hn::Sqrt(hn::ConvertTo(df, whole)));
    const Ints rest = hn::Sub(whole, hn::Mul(near, near));
    const auto add_if = [](auto mask, Ints number, int step)
                            HWY_ATTR { return hn::IfThenElse(mask, hn::Add(number, hn::Set(di, step)), number); };
    if (rounding == Rounding::toward_zero) return hn::ConvertTo(df, add_if(hn::Lt(rest, hn::Zero(di)), near, -1));
    const Ints least = hn::Min(hn::Sub(hn::Set(di, 1), near), hn::Zero(di));
    return hn::ConvertTo(df, add_if(hn::Lt(rest, least), add_if(hn::Gt(rest, near), near, 1), -1));
  });
}

template <class Square>
void take_roots(Square* squares, Square largest, double unit, std::int64_t count) {
  if constexpr (std::is_integral_v<Square>) {
    if (unit == 1) return take_unit_roots(squares, largest, count);
    if (HWY_NATIVE_FMA && unit > 0x1p-100 && unit < 0x1p100) return take_scaled_roots(squares, largest, unit, count);
  }
  for (std::int64_t x = 0; x < count; x += hn::Lanes(dd)) {
    hn::Vec<decltype(dd)> square;
    if constexpr (std::is_integral_v<Square>) square = hn::PromoteTo(dd, hn::LoadU(half_ints, squares + x));
    if constexpr (!std::is_integral_v<Square>) square = hn::LoadU(dd, squares + x);
    const auto root = hn::IfThenElse(hn::Gt(hn::Abs(square), hn::Set(dd, largest)), hn::Inf(dd),
                                     hn::Sqrt(hn::Mul(hn::Abs(square), hn::Set(dd, unit))));
    hn::StoreU(hn::DemoteTo(half_floats, hn::CopySignToAbs(root, square)), half_floats,
               reinterpret_cast<float*>(squares) + x);
  }
}

template <class Square>
void widen_squares(const Square* squares, Square largest, double unit, bool root, double* out, std::int64_t count) {
  for (std::int64_t x = 0; x < count; ++x) {
    const double square = squares[x];
    const double magnitude = std::abs(square) > largest ? HUGE_VAL : std::abs(square) * unit;
    out[x] = std::copysign(root ? std::sqrt(magnitude) : magnitude, square);
  }
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

void square_gaps(const Columns::Band& band, int row, std::uint16_t* squares, std::int64_t count) {
  TAMIS_DISPATCH(square_gaps)(band, row, squares, count);
}

bool search_row(const std::uint16_t* gaps, int limit, std::int32_t* squares, std::int64_t count) {
  return TAMIS_DISPATCH(search_row)(gaps, limit, squares, count);
}

void tag_gaps(const Columns::Band& band, int row, std::int32_t* tags, std::int64_t count) {
  TAMIS_DISPATCH(tag_gaps)(band, row, tags, count);
}

bool search_tagged(const std::int32_t* gaps, int limit, Site first, std::int32_t* squares, Site* sites,
                   std::int64_t count) {
  return TAMIS_DISPATCH(search_tagged)(gaps, limit, first, squares, sites, count);
}

void scale_gaps(const Columns::Band& band, int row, double spacing, double* squares, std::int64_t count) {
  TAMIS_DISPATCH(scale_gaps)(band, row, spacing, squares, count);
}

bool search_scaled(const double* gaps, double spacing, int limit, double* squares, std::int64_t count) {
  return TAMIS_DISPATCH(search_scaled)(gaps, spacing, limit, squares, count);
}

template <class Square>
void square_drops(const std::int32_t* drops, double spacing, Square* heights, std::int64_t count) {
  TAMIS_DISPATCH(square_drops<Square>)(drops, spacing, heights, count);
}

template <class Square>
void search_rows(const Square* heights, int width, double spacing, Square* squares, Square* across,
                 std::int64_t count) {
  TAMIS_DISPATCH(search_rows<Square>)(heights, width, spacing, squares, across, count);
}

template <class Square>
void take_roots(Square* squares, Square largest, double unit, std::int64_t count) {
  TAMIS_DISPATCH(take_roots<Square>)(squares, largest, unit, count);
}

void take_whole_roots(std::int32_t* squares, std::int32_t largest, Rounding rounding, std::int64_t count) {
  TAMIS_DISPATCH(take_whole_roots)(squares, largest, rounding, count);
}

template <class Square>
void widen_squares(const Square* squares, Square largest, double unit, bool root, double* out, std::int64_t count) {
  TAMIS_DISPATCH(widen_squares<Square>)(squares, largest, unit, root, out, count);
}

template void square_drops(const std::int32_t*, double, std::int32_t*, std::int64_t);
template void square_drops(const std::int32_t*, double, double*, std::int64_t);
template void search_rows(const std::int32_t*, int, double, std::int32_t*, std::int32_t*, std::int64_t);
template void search_rows(const double*, int, double, double*, double*, std::int64_t);
template void take_roots(std::int32_t*, std::int32_t, double, std::int64_t);
template void take_roots(double*, double, double, std::int64_t);
template void widen_squares(const std::int32_t*, std::int32_t, double, bool, double*, std::int64_t);
template void widen_squares(const double*, double, double, bool, double*, std::int64_t);

}  // namespace tamis::detail::cpu
#endif
