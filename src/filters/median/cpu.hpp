#pragma once

#include <algorithm>

#include "filters/median/median.hpp"

namespace tamis::detail::cpu {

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

Fit network_fit(const Ranking& job, const Call& call);
void network(const Ranking& job, Call& call);

inline constexpr int bit_rows = 8;  ///< In a byte.
inline constexpr int count_digits = 10;
Fit bits_fit(const Ranking& job, const Call& call);
void bits(const Ranking& job, Call& call);

Fit histogram_fit(const Ranking& job, const Call& call);
void histogram(const Ranking& job, Call& call);

Fit ranks_fit(const Ranking& job, const Call& call);
void ranks(const Ranking& job, Call& call);

}  // namespace tamis::detail::cpu
