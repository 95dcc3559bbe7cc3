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
using Words = hn::Vec<decltype(du)>;

/// 127 more than the place of the highest bit.
HWY_INLINE Words exponent(Words bits) {
  return hn::ShiftRight<23>(hn::BitCast(du, hn::ConvertTo(df, hn::BitCast(di, bits))));
}

void square_gaps(const Columns::Band& band, int row, uint16_t* squares, std::int64_t count) {
  const Words upper_rows = hn::Set(du, (2U << row) - 1);
  const Words zero = hn::Zero(du);
  const auto gaps = [&, band](std::int64_t x) HWY_ATTR {
    const Words bits = hn::LoadU(du, band.bits + x);
    const Words upper = hn::And(bits, upper_rows);
    const Words lower = hn::AndNot(upper_rows, bits);
    const Words up = hn::IfThenElse(hn::Eq(upper, zero), hn::Add(hn::LoadU(du, band.above + x), hn::Set(du, row)),
                                    hn::Sub(hn::Set(du, 127 + row), exponent(upper)));
    const Words down = hn::IfThenElse(
        hn::Eq(lower, zero), hn::Add(hn::LoadU(du, band.below + x), hn::Set(du, Columns::band_height - 1 - row)),
        hn::Sub(exponent(hn::And(lower, hn::Sub(zero, lower))), hn::Set(du, 127 + row)));
    return hn::BitCast(d16, hn::Min(hn::Min(up, down), hn::Set(du, search_reach)));
  };
  for (std::int64_t x = 0; x < count; x += hn::Lanes(d16)) {
    const auto gap = hn::ConcatEven(d16, gaps(x + hn::Lanes(du)), gaps(x));
    hn::StoreU(hn::Mul(gap, gap), d16, squares + x);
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

void take_roots(int32_t* squares, int32_t largest, std::int64_t count) {
  for (std::int64_t x = 0; x < count; x += hn::Lanes(di)) {
    const auto square = hn::LoadU(di, squares + x);
    const auto magnitude = hn::Abs(square);
    const auto none = hn::Gt(magnitude, hn::Set(di, largest));
    auto root = hn::Sqrt(hn::ConvertTo(df, magnitude));
    if (!hn::AllFalse(di, hn::AndNot(none, hn::Gt(magnitude, hn::Set(di, 1 << 24))))) {
      // f32 does not hold these squares.
      const hn::ScalableTag<double> dd;
      const hn::Half<decltype(di)> half;
      const hn::Half<decltype(df)> half_floats;
      root = hn::Combine(df, hn::DemoteTo(half_floats, hn::Sqrt(hn::PromoteTo(dd, hn::UpperHalf(half, magnitude)))),
                         hn::DemoteTo(half_floats, hn::Sqrt(hn::PromoteTo(dd, hn::LowerHalf(half, magnitude)))));
    }
    root = hn::IfThenElse(hn::RebindMask(df, none), hn::Inf(df), root);
    hn::StoreU(hn::BitCast(di, hn::CopySignToAbs(root, hn::BitCast(df, square))), di, squares + x);
  }
}

void widen_squares(const int32_t* squares, int32_t largest, bool root, double* out, std::int64_t count) {
  for (std::int64_t x = 0; x < count; ++x) {
    const double square = squares[x];
    const double magnitude = std::abs(square) > largest ? HUGE_VAL : std::abs(square);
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

void take_roots(std::int32_t* squares, std::int32_t largest, std::int64_t count) {
  TAMIS_DISPATCH(take_roots)(squares, largest, count);
}

void widen_squares(const std::int32_t* squares, std::int32_t largest, bool root, double* out, std::int64_t count) {
  TAMIS_DISPATCH(widen_squares)(squares, largest, root, out, count);
}

}  // namespace tamis::detail::cpu
#endif
