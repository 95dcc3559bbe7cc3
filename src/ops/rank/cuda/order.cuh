// Puts a tile's inputs in order of value, as a list of their places.
#pragma once

#include "cuda/block.cuh"

namespace tamis::detail::gpu {

inline constexpr int order_warps = 16;
inline constexpr int order_threads = 32 * order_warps;
inline constexpr int most_digits_to_match = 12;  ///< As in the top byte of floats. Narrower keys lose by the test.

/// A place in a tile: its row in the upper half of the bits, its column in the lower.
template <class Bits>
struct Spot {
  static constexpr int half = 4 * sizeof(Bits);
  Bits bits;

  static __device__ Spot at(int x, int y) { return {static_cast<Bits>(y << half | x)}; }
  [[nodiscard]] __device__ int x() const { return bits & ((1 << half) - 1); }
  [[nodiscard]] __device__ int y() const { return bits >> half; }
};

struct OrderCounters {
  int next[order_warps][256];
  int warp_totals[8];
};

/// A tile of unsigned keys.
template <int Bytes>
struct KeyTile {
  std::byte* keys;
  int pitch;
  int columns;
  int rows;

  [[nodiscard]] __device__ int count() const { return columns * rows; }
  [[nodiscard]] __device__ std::byte* address(int x, int y) const { return keys + y * pitch + x * Bytes; }
  template <class Bits>
  [[nodiscard]] __device__ Unsigned<Bytes> at(Spot<Bits> spot) const {
    return *reinterpret_cast<const Unsigned<Bytes>*>(address(spot.x(), spot.y()));
  }
};

/// Turns the counts of each warp's digits into where its first of each goes. If it `Counts`, it returns how many digits
/// occur.
template <bool Counts>
__device__ int offsets_from_counts(OrderCounters& counters) {
  const int digit = static_cast<int>(threadIdx.x);
  int total = 0;
  int through = 0;
  __syncthreads();
  if (digit < 256) {
    for (const int* counts : counters.next) total += counts[digit];
    through = total;
    for (int lanes = 1; lanes < 32; lanes *= 2) {
      const int before = __shfl_up_sync(whole_warp, through, lanes);
      if (digit % 32 >= lanes) through += before;
    }
    if (digit % 32 == 31) counters.warp_totals[digit / 32] = through;
  }
  const int occurring = Counts ? __syncthreads_count(total) : (__syncthreads(), 256);
  if (digit < 256) {
    int offset = through - total;
    for (int warp = 0; warp < digit / 32; ++warp) offset += counters.warp_totals[warp];
    for (int* counts : counters.next) {
      const int count = counts[digit];
      counts[digit] = offset;
      offset += count;
    }
  }
  __syncthreads();
  return occurring;
}

/// Those of `peers` that have this lane's byte. The instruction for that takes longer the more values there are.
inline __device__ unsigned lanes_with(int byte, unsigned peers, bool are_few) {
  if (are_few) return peers & __match_any_sync(whole_warp, byte);
#pragma unroll
  for (int bit = 1; bit < 256; bit *= 2) {
    const unsigned set = __ballot_sync(whole_warp, byte & bit);
    peers &= byte & bit ? set : ~set;
  }
  return peers;
}

/// One pass of a radix sort, on byte `place` of the keys. Each warp takes a stretch of the list `spot_at`. The first
/// pass need not be `Stable`, so unless many lanes would collide, atomics place its spots.
template <bool Stable, int Bytes, class Bits, class SpotAt>
__device__ void order_by_byte(const KeyTile<Bytes>& tile, int place, SpotAt spot_at, Spot<Bits>* to,
                              OrderCounters& counters) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int warp = static_cast<int>(threadIdx.x / 32);
  const int stretch = 32 * ceil_div(tile.count(), order_threads);
  const int end = min((warp + 1) * stretch, tile.count());
  const auto digit_of = [&](Spot<Bits> spot) { return static_cast<int>(tile.address(spot.x(), spot.y())[place]); };
  int* next = counters.next[warp];

  for (int digit = lane; digit < 256; digit += 32) next[digit] = 0;
  __syncwarp();
#pragma unroll 4
  for (int i = warp * stretch + lane; i < end; i += 32) atomicAdd(next + digit_of(spot_at(i)), 1);
  const bool are_few = offsets_from_counts<(Bytes >= 4 || !Stable)>(counters) <= most_digits_to_match;
  if (!Stable && !are_few) {
#pragma unroll 4
    for (int i = warp * stretch + lane; i < end; i += 32) to[atomicAdd(next + digit_of(spot_at(i)), 1)] = spot_at(i);
    return __syncthreads();
  }

#pragma unroll 2
  for (int first = warp * stretch; first < end; first += 32) {
    const bool active = first + lane < end;
    const Spot<Bits> spot = spot_at(active ? first + lane : first);
    const int digit = digit_of(spot);
    const unsigned peers = lanes_with(digit, __ballot_sync(whole_warp, active), are_few);
    const int position = next[digit] + __popc(peers & ((1U << lane) - 1));
    __syncwarp();
    if (active) to[position] = spot;
    if (peers >> lane == 1) next[digit] = position + 1;
    __syncwarp();
  }
  __syncthreads();
}

/// Bit i says whether the tile's keys differ in byte i. Those of narrow data in a wide type, and of floats that were
/// made from integers, differ in few.
template <int Bytes>
__device__ unsigned bytes_that_differ(const KeyTile<Bytes>& tile) {
  const auto key_at = [&](int x, int y) { return *reinterpret_cast<const Unsigned<Bytes>*>(tile.address(x, y)); };
  const Unsigned<Bytes> first = key_at(0, 0);
  Unsigned<Bytes> differences = 0;
  for_each_column(walk_over(tile.columns), [&](int x, int first_row, int row_step) {
    for (int y = first_row; y < tile.rows; y += row_step) differences |= key_at(x, y) ^ first;
  });
  unsigned places = 0;
#pragma unroll
  for (int place = 0; place < Bytes; ++place)
    places |= __syncthreads_or(static_cast<int>(differences >> 8 * place & 255)) != 0 ? 1 << place : 0;
  return places;
}

/// Fills `list`; `other` is as long, and is needed for keys of more than a byte.
template <int Bytes, class Bits>
__device__ void order_by_key(const KeyTile<Bytes>& tile, Spot<Bits>* list, Spot<Bits>* other, OrderCounters& counters) {
  const auto in_reading_order = [&](int i) {
    const int y = sizeof(Bits) == 2 ? small_quotient(i, tile.columns) : i / tile.columns;
    return Spot<Bits>::at(i - y * tile.columns, y);
  };
  const unsigned places = Bytes <= 2 ? (1 << Bytes) - 1 : max(bytes_that_differ(tile), 1);
  const auto first_of = [](unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; };
  const auto target = [&](unsigned left) { return __popc(left) % 2 == 1 ? list : other; };  // They end in `list`.
  order_by_byte<false>(tile, first_of(places), in_reading_order, target(places), counters);
#pragma unroll 1
  for (unsigned left = places & (places - 1); left != 0; left &= left - 1) {
    const Spot<Bits>* from = target(left) == list ? other : list;
    order_by_byte<true>(tile, first_of(left), [&](int i) { return from[i]; }, target(left), counters);
  }
}

}  // namespace tamis::detail::gpu
