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

  /// `key`, or else `sample`, of all that a word holds. The code is not the identity.
  template <bool ToKeys>
  [[nodiscard]] __device__ WordOf<Word> recoded(WordOf<Word> word) const {
    const auto one = [&](Word bits) { return ToKeys ? key(bits) : sample(bits); };
    if constexpr (Bytes == 1)
      return word ^ 0x8080'8080;
    else if constexpr (Bytes == 2)
      return __byte_perm(one(word), one(word >> 16), 0x5410);
    else
      return one(word);
  }

 private:
  [[nodiscard]] __device__ Word infinity() const {
    if constexpr (Bytes == 8)
      return 0x7ff0'0000'0000'0000;
    else
      return static_cast<Word>(Bytes == 4 ? 0x7f80'0000 : type == Type::f16 ? 0x7c00 : 0x7f80);
  }
};

}  // namespace tamis::detail::gpu
