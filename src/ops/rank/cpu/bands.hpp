// What the methods that work across SIMD lanes share: a tile's rows in bands, NaNs and means.
// f32 goes through as integers of the same order.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "cpu/parallel.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail::cpu {

inline bool lanes_take(Type type) { return is_tuned(type) || type == Type::i32; }
inline Type lanes_for(Type type) { return type == Type::f32 ? Type::i32 : type; }

/// `mean_of` for the tuned types and i32, in a form that vectorises.
template <class T>
void take_means(T* low, const T* high, std::int64_t count, Rounding rounding) {
  std::transform(low, low + count, high, low, [rounding](T a, T b) -> T {
    if constexpr (std::is_integral_v<T>) {
      const auto sum = std::conditional_t<(sizeof(T) < 4), int, std::int64_t>{a} + b;
      return rounding == Rounding::nearest_even ? (sum + (sum >> 1 & 1)) >> 1 : sum / 2;
    } else {
      return static_cast<T>((double{a} + b) / 2);
    }
  });
}

std::vector<Point> set_cells(const Ranking& job);

/// From the padded rows that a band's windows cover, writes `bytes` of each of its rows. `out` has the rows of the low
/// rank and then those of the high one, which are unused if the ranks are equal. It may overrun every row.
using SelectBand = std::function<void(const std::byte* const* in, std::byte* const* out, std::int64_t bytes)>;

void select_in_bands(const Ranking& job, const ThreadTile& tile, int band_height, const SelectBand& select);

}  // namespace tamis::detail::cpu
