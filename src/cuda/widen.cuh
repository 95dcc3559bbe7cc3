// From packed samples of a type that is only known at run time, to wider lanes.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "core/sample.hpp"

namespace tamis::detail::gpu {

/// The bits of a `Lane` for each of the first samples in `words`. Floats are made from f16 and bf16, and doubles from
/// any samples of 2 or 4 bytes.
template <int Bytes, class Lane, int Count>
__device__ void widen(Type type, const std::uint32_t* words, Unsigned<sizeof(Lane)> (&lanes)[Count]) {
  const auto from = [&]<class T>() {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const auto sample = bits_as<T>(static_cast<Unsigned<Bytes>>(words[i * Bytes / 4] >> i * Bytes % 4 * 8));
      const auto value = static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(sample);
      lanes[i] = bits_as<Unsigned<sizeof(Lane)>>(static_cast<Lane>(value));
    }
  };
  if constexpr (Bytes == 4) {
    if (type == Type::f32) return from.template operator()<float>();
    type == Type::i32 ? from.template operator()<std::int32_t>() : from.template operator()<std::uint32_t>();
  } else {
    if constexpr (std::is_same_v<Lane, double>) {
      if (type == Type::u16) return from.template operator()<std::uint16_t>();
      if (type == Type::i16) return from.template operator()<std::int16_t>();
    }
    type == Type::f16 ? from.template operator()<__half>() : from.template operator()<__nv_bfloat16>();
  }
}

}  // namespace tamis::detail::gpu
