// The forms that tuning takes. Each operation's tuning.hpp holds its figures as data: a table with one entry for each
// card that has been measured. A figure may change the time that a call takes, but never whether it is right.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/gpu.hpp"

namespace tamis::detail {

template <class Tuning>
struct Measured {
  const char* card;
  int architecture;  ///< 90 for sm_90.
  Tuning tuning;
};

/// The entry for the newest architecture that `card` has, or else the first. Tables run from old to new.
template <class Tuning, std::size_t Count>
const Tuning& for_card(const Measured<Tuning> (&table)[Count], const gpu::Card& card) {
  std::size_t index = Count - 1;
  while (index > 0 && table[index].architecture > card.architecture) --index;
  return table[index].tuning;
}

/// A value for samples of each size in bytes.
template <class T>
struct BySampleSize {
  T one, two, four;
  T eight = four;

  constexpr const T& operator[](int bytes) const {
    return bytes == 1 ? one : bytes == 2 ? two : bytes == 4 ? four : eight;
  }
};

/// One step of a value that depends on a size, such as a window's side.
template <class T>
struct UpTo {
  std::int64_t limit;
  T value;
};

inline constexpr std::int64_t any_size = INT64_MAX;

template <class T, std::size_t Count>
constexpr const T& look_up(const UpTo<T> (&steps)[Count], std::int64_t size) {
  std::size_t index = 0;
  while (index + 1 < Count && size > steps[index].limit) ++index;
  return steps[index].value;
}

/// The outputs that one block of a GPU computes, and its threads for each plane.
struct TileSize {
  int width;
  int height;
  int threads;
};

}  // namespace tamis::detail
