// Selects among a window's keys with no memory of its own, by reading them again and again.
#pragma once

#include "ops/rank/op.hpp"

namespace tamis::detail::gpu {

template <class Key>
struct KeyRange {
  Key low;
  Key high;
};

/// `for_each_key(visit)` gives the keys.
template <class Key, class ForEachKey>
__device__ KeyRange<Key> range_of(ForEachKey for_each_key) {
  KeyRange<Key> range{static_cast<Key>(~Key{0}), 0};
  for_each_key([&](Key key) { range = {std::min(range.low, key), std::max(range.high, key)}; });
  return range;
}

/// The keys of the two ranks, given the range of all. Each round halves the range and then shrinks it to keys that
/// occur, so it takes about as many rounds as the number of keys has bits, and never more than a key has.
template <class Key, class ForEachKey>
__device__ KeyRange<Key> bisect(KeyRange<Key> range, Ranks ranks, ForEachKey for_each_key) {
  while (range.low != range.high) {
    const auto middle = static_cast<Key>(range.low + (range.high - range.low) / 2);
    int not_above = 0;
    KeyRange<Key> nearest = range;
    for_each_key([&](Key key) {
      if (key <= middle)
        ++not_above, nearest.low = std::max(nearest.low, key);
      else
        nearest.high = std::min(nearest.high, key);
    });
    if (ranks.low < not_above && ranks.high >= not_above) return nearest;
    ranks.low < not_above ? range.high = nearest.low : range.low = nearest.high;
  }
  return range;
}

}  // namespace tamis::detail::gpu
