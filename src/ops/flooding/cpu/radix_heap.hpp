// A priority queue for keys that are never less than the last one taken. An entry lies in the bucket of the highest
// byte in which its key differs from that one, so it is moved at most once for each byte and never compared.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace tamis::detail::cpu {

template <class Key>
class RadixHeap {
 public:
  struct Entry {
    Key key;
    std::uint32_t pixel;
  };

  void push(Entry entry) {
    const int byte = (std::bit_width((entry.key ^ floor_) | 1) - 1) / 8;
    const int bucket = 256 * byte + (entry.key >> 8 * byte & 255);
    buckets_[bucket].push_back(entry);
    filled_[bucket / 64] |= std::uint64_t{1} << bucket % 64;
  }

  /// Replaces `least` by all the entries with the least key, or returns false if there are none. `soon(entry)` hears of
  /// entries whose turn is near.
  template <class Soon>
  bool pop(std::vector<Entry>& least, Soon soon) {
    for (;;) {
      const auto word = std::ranges::find_if(filled_, [](std::uint64_t bits) { return bits != 0; });
      if (word == filled_.end()) return false;
      const auto bucket = 64 * (word - filled_.begin()) + std::countr_zero(*word);
      *word &= *word - 1;
      least.clear();
      if (least.capacity() > kept_entries) least = std::vector<Entry>();
      least.swap(buckets_[bucket]);
      const auto [low, high] = std::ranges::minmax(least, {}, &Entry::key);
      floor_ = low.key;
      if (low.key == high.key) return true;
      for (const Entry& entry : least) {
        if (least.size() <= near_entries) soon(entry);
        push(entry);
      }
    }
  }

 private:
  static constexpr std::size_t kept_entries = 1024;  // An empty bucket keeps no more room than this.
  static constexpr std::size_t near_entries = 512;

  Key floor_ = 0;
  std::array<std::uint64_t, 4 * sizeof(Key)> filled_ = {};
  std::vector<std::vector<Entry>> buckets_{256 * sizeof(Key)};
};

}  // namespace tamis::detail::cpu
