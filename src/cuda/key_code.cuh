// Between samples of a run-time type and their keys: unsigned integers of the same size and order.
#pragma once

#include "cuda/lane_types.hpp"
#include "cuda/lanes.cuh"

namespace tamis::detail::gpu {

/// All NaNs have one key, which is the least or the greatest.
template <int Bytes>
struct KeyCode {
  using Word = Unsigned<Bytes>;
  static constexpr Word top = top_bit<Word>;
  Type type;
  bool nan_last = false;

  [[nodiscard]] __device__ bool is_identity() const { return Bytes == 1 ? type != Type::i8 : type == type_of<Word>; }
  [[nodiscard]] __device__ bool is_for_floats() const {
    return Bytes > 1 && !is_identity() && type != type_of<std::make_signed_t<Word>>;
  }
  [[nodiscard]] __device__ Word key(Word sample) const {
    if (!is_for_floats()) return sample ^ (is_identity() ? 0 : top);
    if (static_cast<Word>(sample & ~top) > infinity()) return nan_last ? ~Word{0} : 0;
    return sample & top ? ~sample : sample | top;
  }
  [[nodiscard]] __device__ Word sample(Word key) const {
    return is_for_floats() && !(key & top) ? ~key : key ^ (is_identity() ? 0 : top);
  }

  /// `key` and `sample` of all the integers that a word holds,
  [[nodiscard]] __device__ WordOf<Word> of_integers(WordOf<Word> word) const {
    return word ^ (is_identity() ? 0 : tops);
  }
  /// and `key`, or else `sample`, of all the floats.
  template <bool ToKeys>
  [[nodiscard]] __device__ WordOf<Word> of_floats(WordOf<Word> word) const {
    using Signed = std::make_signed_t<WordOf<Word>>;
    const WordOf<Word> signs =
        Bytes == 2 ? ((word & tops) >> 15) * 0xffff : static_cast<Signed>(word) >> (8 * Bytes - 1);
    if constexpr (!ToKeys) return word ^ (~signs | tops);
    const WordOf<Word> keys = word ^ (signs | tops);
    const WordOf<Word> of_nan = nan_last ? ~WordOf<Word>{0} : 0;
    if constexpr (Bytes >= 4) {
      return isnan(bits_as<std::conditional_t<Bytes == 8, double, float>>(word)) ? of_nan : keys;
    } else {
      const WordOf<Word> nans = __vcmpgtu2(word & ~tops, infinity() * 0x0001'0001);
      return (keys & ~nans) | (of_nan & nans);
    }
  }

 private:
  static constexpr WordOf<Word> tops = Bytes == 1 ? 0x8080'8080 : Bytes == 2 ? 0x8000'8000 : top;

  [[nodiscard]] __device__ Word infinity() const {
    if constexpr (Bytes == 8)
      return 0x7ff0'0000'0000'0000;
    else
      return static_cast<Word>(Bytes == 4 ? 0x7f80'0000 : type == Type::f16 ? 0x7c00 : 0x7f80);
  }
};

/// `HoleCode`'s work on pairs of 16-bit keys, in four instructions. Made on the host, it takes no registers.
class PairCycle {
 public:
  /// Counted from the hole, the keys above it go down by one, and the hole wraps around to follow them. A `sign` bit is
  /// flipped first, at no cost.
  static TAMIS_HD PairCycle moving(std::uint32_t hole, std::uint32_t sign = 0) {
    return {sign - hole - 1, sign - hole, ~hole, 2 * hole + 1};
  }
  static TAMIS_HD PairCycle restoring(std::uint32_t hole, std::uint32_t sign = 0) { return {0, 1, hole, sign - hole}; }

  /// The same, from complements to complements.
  [[nodiscard]] PairCycle mirrored() const { return {-for_maximum_, -for_minimum_, ~bound_, 1 - last_}; }

  __device__ std::uint32_t operator()(std::uint32_t keys) const {
    return __vadd2(__vadd2(__viaddmin_u16x2(keys, for_minimum_, bound_), __viaddmax_u16x2(keys, for_maximum_, bound_)),
                   last_);
  }

 private:
  static TAMIS_HD std::uint32_t twice(std::uint32_t lane) { return (lane & 0xffff) * 0x0001'0001; }

  TAMIS_HD PairCycle(std::uint32_t for_minimum, std::uint32_t for_maximum, std::uint32_t bound, std::uint32_t last)
      : for_minimum_(twice(for_minimum)), for_maximum_(twice(for_maximum)), bound_(twice(bound)), last_(twice(last)) {}

  std::uint32_t for_minimum_;
  std::uint32_t for_maximum_;
  std::uint32_t bound_;
  std::uint32_t last_;
};

/// Takes a `Hole` out of the order and puts it last, or first. The keys that it passes each move up one place, so no
/// two become the same, and a minimum is the last key only if all its samples are missing. It works on whole words.
template <int Bytes>
class HoleCode {
 public:
  using Word = WordOf<Unsigned<Bytes>>;

  __device__ HoleCode(const Hole& hole, bool goes_first)
      : key_(static_cast<Unsigned<Bytes>>(hole.key) * ones),
        span_(hole.has_a_twin ? ones : 0),
        flip_(goes_first ? ~Word{0} : 0) {}

  /// Words of 16 bits must hold integers, which have no twins.
  [[nodiscard]] __device__ Word moved(Word word) const {
    word ^= flip_;
    if constexpr (Bytes == 1) {
      word = (word - __vsetgtu4(word, key_)) | __vcmpeq4(word, key_);
    } else if constexpr (Bytes == 2) {
      word = PairCycle::moving(key_)(word);
    } else {
      word = word - key_ <= span_ ? ~Word{0} : word - (word > key_ ? 1 : 0);
    }
    return word ^ flip_;
  }

  /// Of twins, it gives the greater key: that of +0.
  [[nodiscard]] __device__ Word restored(Word word) const {
    word ^= flip_;
    if constexpr (Bytes == 1) {
      const Word others = __vcmpne4(word, ~0U);
      word = ((word + (others & __vsetgeu4(word, key_))) & others) | (key_ & ~others);
    } else if constexpr (Bytes == 2) {
      word = PairCycle::restoring(key_)(word);
    } else {
      word = word == ~Word{0} ? key_ + (span_ & ~flip_) : word + (word >= key_ ? 1 : 0);
    }
    return word ^ flip_;
  }

  /// Both ways for floats. Their NaNs leave the key at the end free, so no other need move.
  template <bool Moves>
  [[nodiscard]] __device__ Word swapped(Word word) const {
    const Word end = ~flip_;
    const Word first = flip_ != 0 ? ~(key_ + span_) : key_;
    if constexpr (Bytes >= 4) {
      return Moves ? (word - first <= span_ ? end : word) : (word == end ? first + span_ : word);
    } else {
      const Word chosen = Moves ? __vcmpleu2(__vsub2(word, first), span_) : __vcmpeq2(word, end);
      return (word & ~chosen) | ((Moves ? end : first + span_) & chosen);
    }
  }

  /// Whether the hole goes from one end to the other, as a 0 does for a minimum. `turned` is then much quicker.
  [[nodiscard]] __device__ bool only_turns() const { return Bytes <= 2 && key_ == 0; }
  template <bool Moves>
  [[nodiscard]] __device__ Word turned(Word word) const {
    const Word step = (flip_ != 0) == Moves ? ones : ~Word{0};
    return Bytes == 1 ? __vadd4(word, step) : __vadd2(word, step);
  }

 private:
  static constexpr Word ones = Bytes == 1 ? 0x0101'0101 : Bytes == 2 ? 0x0001'0001 : 1;
  Word key_;
  Word span_;
  Word flip_;
};

}  // namespace tamis::detail::gpu
