#include "ops/rank/cpu/sorted_tile_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/sorted_tile_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<int16_t> d;
constexpr int lanes = hn::MaxLanes(d);

/// The place of the set bit that has `below` others below it.
HWY_INLINE int select_bit(uint64_t bits, int below) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return std::countr_zero(_pdep_u64(uint64_t{1} << below, bits));
#else
  for (; below > 0; --below) bits &= bits - 1;
  return std::countr_zero(bits);
#endif
}

/// A bit for each sample of the group that is in the window at `corner`.
HWY_INLINE uint64_t members(const SortedTile& tile, const WindowCells& window, Point corner, int group) {
  const int16_t* xs = tile.x + group * group_size;
  const int16_t* ys = tile.y + group * group_size;
  // Offset by -32768, so that one signed comparison tests both ends of a range.
  const auto within = [](const int16_t* values, std::int64_t first, std::int64_t length) HWY_ATTR {
    const auto offsets = hn::Sub(hn::LoadU(d, values), hn::Set(d, static_cast<int16_t>(first + INT16_MIN)));
    return hn::Lt(offsets, hn::Set(d, static_cast<int16_t>(length + INT16_MIN)));
  };
  uint64_t bits = 0;
  for (int i = 0; i < group_size; i += lanes) {
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(
        d, hn::And(within(xs + i, corner.x, window.size.width), within(ys + i, corner.y, window.size.height)), bytes);
    hwy::UnsignedFromSize<lanes / 8> part = 0;
    std::memcpy(&part, bytes, sizeof part);
    bits |= uint64_t{part} << i;
  }
  if (!window.mask) return bits;
  for (uint64_t rest = bits; rest != 0; rest &= rest - 1) {
    const int i = std::countr_zero(rest);
    bits ^= uint64_t{window.mask.at<uint8_t>(xs[i] - corner.x, ys[i] - corner.y) == 0} << i;
  }
  return bits;
}

/// For each lane's window, minus how many of these cells are in groups below its pivot.
HWY_INLINE hn::Vec<decltype(d)> tally(const int16_t* groups, std::span<const int32_t> cells, const int16_t* pivots) {
  const auto pivot = hn::LoadU(d, pivots);
  auto total = hn::Zero(d);
#pragma GCC unroll 4
  for (const int32_t cell : cells)
    total = hn::Add(total, hn::VecFromMask(d, hn::Lt(hn::LoadU(d, groups + cell), pivot)));
  return total;
}

void find_places(const SortedTile& tile, const WindowCells& window, TileRanks ranks, int32_t* places) {
  const auto [width, height] = tile.outputs;
  // For each column of outputs: the group that held the latest result, and how many of the window's cells lie below it.
  std::vector<int16_t> pivots(round_up(width, lanes));
  std::vector<int32_t> below(pivots.size());
  const auto count = [&](std::int64_t x, std::int64_t y, std::span<const int32_t> cells, int sign) HWY_ATTR {
    for (std::size_t first = 0; first < cells.size(); first += INT16_MAX) {
      int16_t totals[lanes];
      const auto part = cells.subspan(first, std::min<std::size_t>(INT16_MAX, cells.size() - first));
      hn::StoreU(tally(tile.groups + y * tile.pitch + x, part, &pivots[x]), d, totals);
      for (int i = 0; i < lanes; ++i) below[x + i] -= sign * totals[i];
    }
  };

  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t left = 0; left < width && y > 0; left += lanes) {
      count(left, y, window.entering, 1);
      count(left, y - 1, window.leaving, -1);
    }
    for (std::int64_t x = 0; x < width; ++x) {
      const int rank = ranks.at(x, y);
      if (y == 0 && x % lanes == 0) {
        const std::int64_t samples = tile.pitch * (height + window.size.height - 1);
        std::fill_n(&pivots[x], lanes, x > 0 ? pivots[x - 1] : samples * rank / std::ssize(window.all) / group_size);
        count(x, 0, window.all, 1);
      }
      int group = pivots[x];
      int lower = below[x];
      uint64_t bits = 0;
      if (lower > rank) {
        do {
          bits = members(tile, window, {x, y}, --group);
          lower -= std::popcount(bits);
        } while (lower > rank);
      } else {
        for (;; ++group) {
          bits = members(tile, window, {x, y}, group);
          if (lower + std::popcount(bits) > rank) break;
          lower += std::popcount(bits);
        }
      }
      pivots[x] = static_cast<int16_t>(group);
      below[x] = lower;
      *places++ = group * group_size + select_bit(bits, rank - lower);
    }
  }
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

void find_places(const SortedTile& tile, const WindowCells& window, TileRanks ranks, std::int32_t* places) {
  TAMIS_DISPATCH(find_places)(tile, window, ranks, places);
}

}  // namespace tamis::detail::cpu
#endif
