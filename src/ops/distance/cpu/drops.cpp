// A gap is the least, over the rows to one side, of that row's own gap plus the rows between. That is a scan whose step
// is the width, so the step is first doubled until it spans a vector.
#include "ops/distance/cpu/drops.hpp"

#include <algorithm>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/distance/cpu/drops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<uint32_t> du;
constexpr hn::RebindToSigned<decltype(du)> di;
constexpr int lanes = hn::MaxLanes(du);
/// A load that straddles two stores waits for them, unless they are this far back.
constexpr int settled = 3 * lanes;
constexpr int margin = std::max(widest_narrow, 2 * settled);

/// Both rows have a `margin` to either side.
HWY_INLINE void spread_gaps(uint32_t* before, uint32_t* after, int width, int count) {
  int rows = 1;
  const auto step = [&](int i) HWY_ATTR {
    const auto take = [&](uint32_t* own, int offset) HWY_ATTR {
      hn::StoreU(hn::Min(hn::LoadU(du, own), hn::Add(hn::LoadU(du, own + offset), hn::Set(du, rows))), du, own);
    };
    take(before + i, -rows * width);
    take(after + count - lanes - i, rows * width);
  };
  for (; rows * width % lanes != 0 && rows * width < settled; rows *= 2) {
    for (int i = (count - 1) / lanes * lanes; i >= 0; i -= lanes) step(i);
  }
  for (int i = 0; i < count; i += lanes) step(i);
}

void find_drops(const Piece& given, char target, int32_t* drops) {
  const Piece piece = given;
  const auto count = static_cast<int>(piece.marks.size());
  const auto none = hn::Set(du, no_gap);
  HWY_ALIGN uint32_t room[2][longest_piece + 2 * margin];
  uint32_t* before = room[0] + margin;
  uint32_t* after = room[1] + margin;
  for (int i = 0; i < count; i += lanes) {
    const auto marks =
        hn::LoadU(hn::Rebind<uint8_t, decltype(du)>(), reinterpret_cast<const uint8_t*>(piece.marks.data()) + i);
    const auto gaps = hn::IfThenZeroElse(hn::Eq(hn::PromoteTo(du, marks), hn::Set(du, target)), none);
    hn::StoreU(gaps, du, before + i);
    hn::StoreU(gaps, du, after + i);
  }
  std::fill_n(before - margin, margin, no_gap);
  std::fill_n(after + count, margin, no_gap);
  for (int x = 0; x < piece.width && piece.beyond != nullptr; ++x) {
    before[x - piece.width] = piece.beyond[x].before;
    after[count + x] = piece.beyond[x].after;
  }

  spread_gaps(before, after, piece.width, count);

  for (int i = 0; i < count; i += lanes) {
    auto up = hn::LoadU(du, before + i);
    auto down = hn::LoadU(du, after + i);
    if (piece.row_of != nullptr) {  // Some are in another image.
      const auto row = hn::LoadU(du, piece.row_of + i);
      up = hn::IfThenElse(hn::Gt(up, row), none, up);
      down = hn::IfThenElse(hn::Lt(hn::Add(down, row), hn::Set(du, piece.height)), down, none);
    }
    // `no_gap` negated is INT32_MIN.
    hn::StoreU(hn::BitCast(di, hn::IfThenElse(hn::Lt(down, up), down, hn::Sub(hn::Zero(du), up))), di, drops + i);
  }
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

void find_drops(const Piece& piece, char target, std::int32_t* drops) {
  TAMIS_DISPATCH(find_drops)(piece, target, drops);
}

}  // namespace tamis::detail::cpu
#endif
