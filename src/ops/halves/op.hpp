// 64-bit integers as their low and high 32 bits, whose sums doubles hold exactly.
#pragma once

#include "core/method.hpp"
#include "core/volume/stencil.hpp"

namespace tamis::detail {

/// One half of an i64 or a u64. Only the high half of an i64 has a sign.
TAMIS_HD inline double half_of(Type type, std::uint64_t bits, bool high) {
  if (high && type == Type::i64) return static_cast<std::int32_t>(bits >> 32);
  return static_cast<std::uint32_t>(high ? bits >> 32 : bits);
}

/// Writes one half of each sample as an f64.
struct Halving {
  volume::ConstView src;
  volume::View dst;
  bool high;
};

/// Writes (`low` + 2^32 `high`) / `divisor` to dst's first `channels`. The sums are whole f64s.
struct Joining {
  volume::ConstView low;
  volume::ConstView high;
  volume::View dst;
  int channels;
  std::int64_t divisor;
  Rounding rounding;
  double magnitude;  ///< That of the weights, which is at least 1.
};

template <>
Methods<Halving> cpu_methods();
template <>
Methods<Halving> cuda_methods();
template <>
Methods<Joining> cpu_methods();
template <>
Methods<Joining> cuda_methods();

}  // namespace tamis::detail
