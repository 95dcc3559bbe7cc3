// A warp's search of 32 neighbouring lines, a thread for each, for the lowest of their parabolas (see envelope.hpp).
//
// Along a line, the place of the lowest never moves back. So it is found for every eighth place, and those between try
// only the candidates between two such answers. All threads try the same candidates, which are those that any of them
// needs: an extra one does no harm, and so loads coalesce and nothing diverges.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "cuda/lanes.cuh"
#include "ops/volume_distance/op.hpp"

namespace tamis::detail::gpu {

/// A voxel is one word: its `VoxelFlag`s, and above those the way to its nearest so far, in one of the two forms below.
/// Neither has a bit set for a way of no length.
inline constexpr int flag_bits = 3;
inline constexpr std::uint32_t all_flags = (1 << flag_bits) - 1;

/// For an isotropic job that does not ask where the nearest is: the square of the way.
struct Squares {
  using Cost = int;
  static constexpr bool keeps_places = false;
  static constexpr std::uint32_t no_way = ~all_flags;

  static __device__ Cost none() { return no_way >> flag_bits; }
  static __device__ std::uint32_t way_along_z(int dz) { return dz * dz << flag_bits; }
  [[nodiscard]] __device__ Cost height(std::uint32_t word) const { return static_cast<int>(word >> flag_bits); }
  /// A whole number of squared steps along the line.
  [[nodiscard]] __device__ Cost along(int squares) const { return squares; }
};

/// For any other job: its steps along y and z.
struct Offsets {
  using Cost = double;
  static constexpr bool keeps_places = true;
  static constexpr std::uint32_t no_way = 1U << 31;

  static __device__ Cost none() { return HUGE_VAL; }
  static __device__ std::uint32_t way_along_z(int dz) { return static_cast<std::uint32_t>(dz) << 16; }
  static __device__ std::uint32_t way_along_y(int dy) { return static_cast<std::uint32_t>(dy) << 19 >> 16; }
  static __device__ int dz_of(std::uint32_t word) { return static_cast<int>(word) >> 16; }
  static __device__ int dy_of(std::uint32_t word) { return static_cast<int>(word << 16) >> 19; }
  static __device__ bool has_way(std::uint32_t word) { return dz_of(word) != dz_of(no_way); }

  [[nodiscard]] __device__ Cost height(std::uint32_t word) const {
    const int dy = dy_of(word);
    const int dz = dz_of(word);
    return has_way(word) ? to_double(dz * dz) * z_squared + to_double(dy * dy) * y_squared : none();
  }
  [[nodiscard]] __device__ Cost along(int squares) const { return to_double(squares) * line_squared; }

  /// Under the exponent of 2^52 an integer is its own mantissa; a conversion instruction is four times slower.
  static __device__ double to_double(int whole) {
    return __hiloint2double(0x4330'0000, whole ^ INT_MIN) - (0x1p52 + 0x1p31);
  }

  double y_squared;  ///< Of the spacings.
  double z_squared;
  double line_squared;
};

/// A voxel's word after a pass, and the steps along the line that are not yet in it. Those are 0 for `Squares`.
struct Way {
  std::uint32_t word;
  int along;
};

inline constexpr int segment_length = 8;

template <class Form>
class LineSearch {
  using Cost = typename Form::Cost;

 public:
  /// The line's words are 32 apart. `new_kind` is the flag that ends a run along it, or 0 for a job without kinds.
  __device__ LineSearch(const Form& form, const std::uint32_t* words, int length, std::uint32_t new_kind)
      : form_(form), words_(words), length_(length), new_kind_(new_kind) {}

  /// Calls `visit(first, ways)` for each segment of the places from `begin` up to `end`. The last may overhang.
  template <class Visit>
  __device__ void solve(int begin, int end, Visit visit) const {
    Span rest{0, length_ - 1};
    int low = 0;
    int run_begin = new_kind_ != 0 ? next_change<-1>(begin) : 0;
    int beyond = 0;
#pragma unroll 1
    for (int first = begin - 2 * segment_length; first < end; first += segment_length) {
      // The first two rounds only find the answers at the ends, so that there is one copy of the code.
      const bool at_end = first < begin - segment_length;
      const int high = first + segment_length >= end && first >= begin
                           ? rest.high
                           : lowest_at(at_end ? end : first + segment_length, rest);
      if (first >= begin) {
        Way ways[segment_length];
        find_ways(first, high < 0 ? nothing() : Span{min(low, high), max(low, high)}, ways);
        if (new_kind_ != 0) try_run_ends(first, run_begin, beyond, ways);
        visit(first, ways);
      }
      low = high;
      rest = high < 0 ? nothing() : at_end ? Span{0, high} : Span{min(high, rest.high), rest.high};
    }
  }

 private:
  /// Both ends count.
  struct Span {
    int low;
    int high;
  };

  [[nodiscard]] __device__ Span nothing() const { return {length_, -1}; }
  [[nodiscard]] __device__ std::uint32_t word(int place) const { return __ldg(words_ + 32 * place); }

  static __device__ Span of_warp(Span span) {
    namespace groups = cooperative_groups;
    const auto warp = groups::tiled_partition<32>(groups::this_thread_block());
    return {groups::reduce(warp, span.low, groups::less<int>()),
            groups::reduce(warp, span.high, groups::greater<int>())};
  }

  /// The parabola that is lowest at `place`, which lies in `span`; or -1. It looks outward until none can be lower.
  [[nodiscard]] __device__ int lowest_at(int place, Span span) const {
    constexpr int at_once = 4;
    Cost best = Form::none();
    int found = -1;
    const auto rise_from = [&](int at) { return form_.along((at - place) * (at - place)); };
    const auto consider = [&](int at) {
      if (const Cost cost = form_.height(word(at)) + rise_from(at); cost < best) best = cost, found = at;
    };
    const Span all = of_warp(span);
#pragma unroll 1
    for (int right = max(min(place, all.high), all.low), left = right - 1;; right += at_once, left -= at_once) {
      const bool onward = __any_sync(whole_warp, right <= span.high && rise_from(right) < best);
      const bool back = __any_sync(whole_warp, left >= span.low && rise_from(left) < best);
      if (!onward && !back) return found;
      if (onward) {
#pragma unroll
        for (int i = 0; i < at_once; ++i) consider(min(right + i, length_ - 1));
      }
      if (back) {
#pragma unroll
        for (int i = 0; i < at_once; ++i) consider(max(left - i, 0));
      }
    }
  }

  __device__ void find_ways(int first, Span span, Way (&ways)[segment_length]) const {
    // Place i costs height + (offset + i)^2. Its own i^2 is the same for every candidate, and is left out.
    Cost best[segment_length];
    int found[segment_length] = {};
#pragma unroll
    for (Cost& cost : best) cost = Form::none();
    const Span all = of_warp(span);
#pragma unroll 4
    for (int at = all.low; at <= all.high; ++at) {
      const Cost start = form_.height(word(at)) + form_.along((first - at) * (first - at));
      const Cost slope = form_.along(2 * (first - at));
#pragma unroll
      for (int i = 0; i < segment_length; ++i) {
        if (const Cost cost = start + i * slope; cost < best[i]) best[i] = cost, found[i] = at;
      }
    }
#pragma unroll
    for (int i = 0; i < segment_length; ++i) {
      if (span.high < 0)
        ways[i] = {Form::no_way, 0};
      else if constexpr (Form::keeps_places)
        ways[i] = {word(found[i]) & ~all_flags, found[i] - first - i};
      else
        ways[i] = {static_cast<std::uint32_t>(best[i] + i * i) << flag_bits, 0};
    }
  }

  /// The first place from `place` on, in that direction, that starts a run; or else 0, or the length.
  template <int Direction>
  [[nodiscard]] __device__ int next_change(int place) const {
    for (; place > 0 && place < length_; place += segment_length * Direction) {
      if (const unsigned changes = changes_from<Direction>(place); changes != 0)
        return place + (__ffs(static_cast<int>(changes)) - 1) * Direction;
    }
    return Direction > 0 ? length_ : 0;
  }

  /// A bit for each of a segment's length of places.
  template <int Direction>
  [[nodiscard]] __device__ unsigned changes_from(int place) const {
    unsigned changes = 0;
#pragma unroll
    for (int i = 0; i < segment_length; ++i, place += Direction)
      changes |= (place > 0 && place < length_ && (word(place) & new_kind_) != 0 ? 1U : 0U) << i;
    return changes;
  }

  /// Also gives each way its voxel's flags. `beyond` is where the run that leaves the segment ends, once it is known.
  __device__ void try_run_ends(int first, int& run_begin, int& beyond, Way (&ways)[segment_length]) const {
    if (beyond <= first + segment_length) beyond = next_change<1>(first + segment_length + 1);
    const unsigned changes = changes_from<1>(first + 1);
#pragma unroll
    for (int i = 0; i < segment_length; ++i) {
      const int place = first + i;
      const int run_end = changes >> i != 0 ? place + __ffs(static_cast<int>(changes >> i)) : beyond;
      const bool back = run_begin > 0 && (run_end == length_ || place - run_begin < run_end - place);
      const int steps = (back ? run_begin - 1 : run_end) - place;
      const Cost so_far = form_.height(ways[i].word) + form_.along(ways[i].along * ways[i].along);
      if ((back || run_end < length_) && form_.along(steps * steps) <= so_far)
        ways[i] = Form::keeps_places ? Way{0, steps} : Way{Squares::way_along_z(steps), 0};
      ways[i].word |= word(min(place, length_ - 1)) & all_flags;
      if ((changes >> i & 1) != 0) run_begin = place + 1;
    }
  }

  const Form& form_;
  const std::uint32_t* words_;
  int length_;
  std::uint32_t new_kind_;
};

}  // namespace tamis::detail::gpu
