// Any rank of any mask, one bit of the result at a time, as in cuda/bit_sliced.cu. A byte holds one bit of eight rows,
// so a logic instruction works on eight times as many outputs as there are lanes.
#include <algorithm>
#include <bit>
#include <optional>

#include "core/depth.hpp"
#include "cpu/buffer.hpp"
#include "cpu/simd.hpp"
#include "ops/rank/cpu/bands.hpp"
#include "ops/rank/cpu/methods.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/bit_sliced.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<uint8_t>;
using V = hn::Vec<Tag>;
constexpr int lanes = hn::MaxLanes(Tag());

/// Moves the top bit of each byte of `from` into the bottom of `to`.
HWY_INLINE void shift_across(V& to, V& from) {
  const hn::RebindToSigned<Tag> signed_tag;
  const auto top = hn::VecFromMask(signed_tag, hn::Lt(hn::BitCast(signed_tag, from), hn::Zero(signed_tag)));
  to = hn::Sub(hn::Add(to, to), hn::BitCast(Tag(), top));
  from = hn::Add(from, from);
}

/// A number for each bit of a vector, one vector for each binary digit. It notes which have overflowed.
template <int Digits>
struct Counters {
  V digits[Digits];
  V overflowed;

  /// Adds 2^`Level` vectors from `next()`.
  template <int Level, class Next>
  HWY_INLINE void add(Next& next) {
    V carry = add_below<Level>(next);
    for (int d = Level; d < Digits; ++d) {
      digits[d] = hn::Xor(digits[d], carry);
      carry = hn::AndNot(digits[d], carry);
    }
    overflowed = hn::Or(overflowed, carry);
  }

  template <int Level, class Next>
  HWY_INLINE V add_below(Next& next) {
    if constexpr (Level == 0) {
      return next();
    } else {
      const V a = add_below<Level - 1>(next);
      const V partial = hn::Xor(digits[Level - 1], a);
      const V both = hn::And(digits[Level - 1], a);
      const V b = add_below<Level - 1>(next);
      digits[Level - 1] = hn::Xor(partial, b);
      return hn::OrAnd(both, partial, b);
    }
  }
};

template <int Bytes>
class BitSelector {
 public:
  /// With a `sentinel`, which is a key, it finds the two middles of the other samples.
  BitSelector(const Ranking& job, const ThreadTile& tile, std::optional<std::uint64_t> sentinel)
      : sentinel_(sentinel),
        window_height_(job.stencil.window.height),
        step_(row_step(job.stencil)),
        samples_((tile.width + job.stencil.window.width - 1) * job.stencil.src.channels),
        sign_(limits_of(key_type(job.stencil.src.type)).low < 0 ? 0x80 : 0),
        count_(job.count),
        planes_(window_height_ * (bits + 1), samples_),
        agrees_(1, std::int64_t{round_up(count_, 4)} * lanes),
        ranks_(job.counts.empty() ? 0 : long_count_digits, samples_) {
    for (const Point cell : set_cells(job)) cells_.push_back(plane(cell.y, 0) + cell.x * job.stencil.src.channels);
    cells_.resize(round_up(count_, 4), cells_[0]);
  }

  [[nodiscard]] bool skips_missing() const { return sentinel_.has_value(); }

  /// Plane (j, b) gets bit b of the rows from j on, the first of them in the top bit. Plane (j, `bits`) marks
  /// those that are missing.
  void slice(const std::byte* const* rows) const {
    for (std::int64_t first = 0; first < step_; ++first) slice_from(first, rows);
    for (std::int64_t j = 0; sentinel_ && j < window_height_; ++j) {
      for (std::int64_t at = 0; at < samples_; at += lanes) {
        V differs = hn::Zero(Tag());
        for (int b = 0; b < bits; ++b)
          differs = hn::Or(differs, hn::Xor(hn::Load(Tag(), plane(j, b) + at), sentinel_bit(b)));
        hn::Store(hn::Not(differs), Tag(), plane(j, bits) + at);
      }
    }
  }

  /// For the rows of one of the window's slices.
  void slice_from(std::int64_t first, const std::byte* const* rows) const {
    const std::int64_t lag = (bit_rows - 1) * step_;
    for (std::int64_t at = 0; at < samples_; at += lanes) {
      for (int place = 0; place < Bytes; ++place) {
        V sliced[8];
        for (V& one : sliced) one = hn::Zero(Tag());
        for (std::int64_t row = first; row < window_height_ + lag; row += step_) {
          V byte = load_byte(reinterpret_cast<const uint8_t*>(rows[row]) + at * Bytes, place);
          HWY_UNROLL(8)
          for (int b = 7; b >= 0; --b) shift_across(sliced[b], byte);
          if (row < lag) continue;
          HWY_UNROLL(8)
          for (int b = 0; b < 8; ++b) hn::Store(sliced[b], Tag(), plane(row - lag, 8 * place + b) + at);
        }
      }
    }
  }

  /// Slices the complements of the ranks of a band's outputs, of which there are so many `rows` from row `y` on.
  void slice_ranks(TileRanks ranks, std::int64_t y, std::int64_t rows, std::int64_t samples) const {
    ranks.channels = 1;  // All channels are one long row.
    const int digits = std::bit_width(static_cast<unsigned>(count_));
    uint8_t* __restrict bytes = agrees_.as<uint8_t>();  // Only as a buffer: its overrun is enough.
    for (std::int64_t at = 0; at < samples; at += lanes) {
      const std::int64_t count = std::min<std::int64_t>(lanes, samples - at);
      for (int first = 0; first < long_count_digits; first += 8) {
        V sliced[8];
        for (V& one : sliced) one = hn::Zero(Tag());
        for (std::int64_t row = 0; row < bit_rows && first < digits; ++row) {
          for (std::int64_t i = 0; i < count; ++i) bytes[i] = ranks.at(at + i, y + std::min(row, rows - 1)) >> first;
          V byte = hn::Load(Tag(), bytes);
          HWY_UNROLL(8)
          for (int b = 7; b >= 0; --b) shift_across(sliced[b], byte);
        }
        for (int b = 0; b < 8 && first + b < long_count_digits; ++b)
          hn::Store(hn::Not(sliced[b]), Tag(), ranks_.as<uint8_t>(first + b) + at);
      }
    }
  }

  /// With no `rank`, each output has that which was sliced for it. With a sentinel, it is 0 or 1 for either middle.
  void select(std::optional<int> rank, std::byte* const* out, std::int64_t samples) const {
    for (std::int64_t at = 0; at < samples; at += lanes) {
      V result[bits];
      count_ < 1 << count_digits ? select_bits<count_digits>(rank, at, result)
                                 : select_bits<long_count_digits>(rank, at, result);
      for (int row = 0; row < bit_rows; ++row) {
        V bytes[Bytes];
        for (V& byte : bytes) byte = hn::Zero(Tag());
        for (int b = bits - 1; b >= 0; --b) shift_across(bytes[b / 8], result[b]);
        store_bytes(bytes, reinterpret_cast<uint8_t*>(out[row]) + at * Bytes);
      }
    }
  }

 private:
  static constexpr int bits = 8 * Bytes;

  [[nodiscard]] uint8_t* plane(std::int64_t row, int bit) const { return planes_.as<uint8_t>(row * (bits + 1) + bit); }

  static HWY_INLINE V all_if(bool set) { return hn::Set(Tag(), set ? 0xff : 0); }
  [[nodiscard]] HWY_INLINE V sentinel_bit(int bit) const { return all_if((sentinel_.value_or(0) >> bit & 1) != 0); }

  /// The complement of the lower or `upper` middle's rank among the cells present. It has overflowed if there are any.
  template <int Digits>
  HWY_INLINE Counters<Digits> middles(bool upper, std::int64_t at) const {
    Counters<Digits> counts{.overflowed = all_if(false)};
    for (V& digit : counts.digits) digit = all_if(true);
    int i = 0;
    auto next_present = [&]() HWY_ATTR {
      const V missing = hn::LoadU(Tag(), cells_[i] + (plane(0, bits) - plane(0, 0)) + at);
      return hn::AndNot(missing, all_if(i++ < count_));
    };
    while (i < count_) counts.template add<2>(next_present);
    const V any = counts.overflowed;
    auto one_more = [&]() HWY_ATTR { return all_if(upper); };
    counts.template add<0>(one_more);
    for (int d = 0; d < Digits; ++d) counts.digits[d] = d + 1 < Digits ? hn::Not(counts.digits[d + 1]) : all_if(true);
    counts.overflowed = any;
    return counts;
  }

  [[nodiscard]] HWY_INLINE V load_byte(const uint8_t* samples, int place) const {
    V bytes[Bytes];
    if constexpr (Bytes == 1) bytes[0] = hn::LoadU(Tag(), samples);
    if constexpr (Bytes == 2) hn::LoadInterleaved2(Tag(), samples, bytes[0], bytes[1]);
    if constexpr (Bytes == 4) hn::LoadInterleaved4(Tag(), samples, bytes[0], bytes[1], bytes[2], bytes[3]);
    if constexpr (Bytes == 8) {
      V halves[2][4];  // Each alternates between byte i of a sample and its byte i + 4.
      for (int k = 0; k < 2; ++k)
        hn::LoadInterleaved4(Tag(), samples + 4 * k * lanes, halves[k][0], halves[k][1], halves[k][2], halves[k][3]);
      for (int i = 0; i < 4; ++i) {
        bytes[i] = hn::ConcatEven(Tag(), halves[1][i], halves[0][i]);
        bytes[i + 4] = hn::ConcatOdd(Tag(), halves[1][i], halves[0][i]);
      }
    }
    bytes[Bytes - 1] = hn::Xor(bytes[Bytes - 1], hn::Set(Tag(), sign_));
    return bytes[place];
  }

  HWY_INLINE void store_bytes(const V (&bytes)[Bytes], uint8_t* samples) const {
    const V top = hn::Xor(bytes[Bytes - 1], hn::Set(Tag(), sign_));
    if constexpr (Bytes == 1) hn::StoreU(top, Tag(), samples);
    if constexpr (Bytes == 2) hn::StoreInterleaved2(bytes[0], top, Tag(), samples);
    if constexpr (Bytes == 4) hn::StoreInterleaved4(bytes[0], bytes[1], bytes[2], top, Tag(), samples);
    if constexpr (Bytes == 8) {
      uint8_t pairs[4][2 * lanes];
      for (int i = 0; i < 4; ++i) hn::StoreInterleaved2(bytes[i], i == 3 ? top : bytes[i + 4], Tag(), pairs[i]);
      for (int k = 0; k < 2; ++k) {
        const auto half = [&](int i) HWY_ATTR { return hn::LoadU(Tag(), pairs[i] + k * lanes); };
        hn::StoreInterleaved4(half(0), half(1), half(2), half(3), Tag(), samples + 4 * k * lanes);
      }
    }
  }

  template <int Digits>
  HWY_INLINE void select_bits(std::optional<int> rank, std::int64_t at, V (&result)[bits]) const {
    const auto padded = static_cast<int>(cells_.size());
    std::fill_n(agrees_.as<uint8_t>(), count_ * lanes, 0xff);
    Counters<Digits> to_pass{.overflowed =
                                 all_if(false)};  // As a complement, so that counting one more than it overflows.
    for (int d = 0; d < Digits; ++d)
      to_pass.digits[d] = rank ? all_if((*rank >> d & 1) == 0) : hn::Load(Tag(), ranks_.as<uint8_t>(d) + at);
    V has_any = all_if(true);
    if (sentinel_) {
      to_pass = middles<Digits>(rank == 1, at);
      has_any = to_pass.overflowed;
      to_pass.overflowed = all_if(false);
    }

    V chosen = all_if(false);
    for (int bit = bits - 1; bit >= 0; --bit) {
      const std::ptrdiff_t current = plane(0, bit) - plane(0, 0) + at;
      const std::ptrdiff_t previous = plane(0, bit + 1) - plane(0, 0) + at;
      const uint8_t* const* cell = cells_.data();
      auto* agrees = agrees_.as<uint8_t>();
      auto next_zero = [&]() HWY_ATTR {
        const uint8_t* planes = *cell++;
        const V still = hn::AndNot(hn::Xor(hn::LoadU(Tag(), planes + previous), chosen), hn::Load(Tag(), agrees));
        const V zero = hn::AndNot(hn::LoadU(Tag(), planes + current), still);
        hn::Store(still, Tag(), agrees);
        agrees += lanes;
        return zero;
      };
      Counters<Digits> counters = to_pass;
      for (int group = 0; group < padded / 16; ++group) counters.template add<4>(next_zero);
      for (int group = 0; group < padded % 16 / 4; ++group) counters.template add<2>(next_zero);
      chosen = hn::Not(counters.overflowed);
      result[bit] = hn::And(chosen, hn::Or(has_any, sentinel_bit(bit)));
      for (int d = 0; d < Digits; ++d)
        to_pass.digits[d] = hn::OrAnd(hn::AndNot(chosen, to_pass.digits[d]), chosen, counters.digits[d]);
    }
  }

  std::optional<std::uint64_t> sentinel_;
  std::int64_t window_height_;
  std::int64_t step_;
  std::int64_t samples_;
  uint8_t sign_;
  int count_;
  Rows planes_;
  Rows agrees_;  // For each cell, the outputs whose result so far it agrees with; none for padding.
  Rows ranks_;   // A row for each binary digit.
  std::vector<const uint8_t*> cells_;  // In plane 0, padded to a multiple of four.
};

template <int Bytes>
HWY_FLATTEN void select_band(const BitSelector<Bytes>& selector, const Ranking& job, const ThreadTile& tile,
                             std::int64_t y, const std::byte* const* in, std::byte* const* out, std::int64_t bytes) {
  selector.slice(in);
  const auto [low, high] = selector.skips_missing() ? Ranks{0, 1} : job.ranks(job.count);
  for (int rank = low; rank <= high; ++rank, out += bit_rows) {
    if (!job.counts.empty()) selector.slice_ranks(ranks_of(job, rank, tile), y, tile.height - y, bytes / Bytes);
    selector.select(job.counts.empty() ? std::optional(rank) : std::nullopt, out, bytes / Bytes);
  }
}

void bits_tile(const Ranking& job, const ThreadTile& tile, std::optional<std::uint64_t> sentinel) {
  dispatch_keys(key_type(job.stencil.src.type), [&]<class T>() {
    const BitSelector<sizeof(T)> selector(job, tile, sentinel);
    select_in_bands(
        job, tile, bit_rows, [&](auto... band) { select_band(selector, job, tile, band...); }, sentinel.has_value());
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

void bits_tile(const Ranking& job, const ThreadTile& tile, std::optional<std::uint64_t> sentinel) {
  TAMIS_DISPATCH(bits_tile)(job, tile, sentinel);
}

/// A tile's planes should stay in the second-level cache.
ThreadTiling tiling_for(const Ranking& job) {
  const Stencil& stencil = job.stencil;
  const int bytes = size_of(stencil.src.type);
  const std::int64_t planes = stencil.window.height * (8 * bytes + 1);
  const std::int64_t width = tile_width(stencil, std::clamp<std::int64_t>((192 << 10) / planes, 256, 2048));
  const std::int64_t samples = (width + stencil.window.width) * stencil.src.channels;
  return {width, (2 + job.count / 10.0) * bytes,
          planes * Rows::stride_for(samples) +
              (stencil.window.height + (2 + row_step(stencil)) * bit_rows) * Rows::stride_for(samples * bytes),
          bit_rows};
}

bool select_by_bits(const Ranking& job, std::optional<std::uint64_t> sentinel, Call& call) {
  return for_each_tile_if_one_fits(call, job.stencil, tiling_for(job),
                                   [&](const ThreadTile& tile) { bits_tile(job, tile, sentinel); });
}

}  // namespace

bool rank_by_bit_slices(const Ranking& job, Call& call) { return select_by_bits(job, {}, call); }

bool median_of_present_by_bit_slices(const OfPresent<Ranking>& job, Call& call) {
  const Type type = job.stencil.src.type;
  const std::uint64_t sign = limits_of(type).low < 0 ? std::uint64_t{1} << (8 * size_of(type) - 1) : 0;
  return select_by_bits(job, job.absence.is_missing.low ^ sign, call);
}

}  // namespace tamis::detail::cpu
#endif
