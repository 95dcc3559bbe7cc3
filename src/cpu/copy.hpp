// Copies between an image and a row's buffer. Nothing here overruns either.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace tamis::detail::cpu {

/// Calls `use(bytes)`, with a constant if that is a common size for a pixel, so that a `memcpy` becomes a move or two.
template <class Use>
void with_common_size(std::int64_t bytes, Use use) {
  const auto among = [&]<std::size_t... Sizes>() {
    return ((bytes == Sizes && (use(std::integral_constant<std::size_t, Sizes>()), true)) || ...);
  };
  if (!among.template operator()<1, 2, 3, 4, 6, 8, 12>()) use(bytes);
}

/// Copies `count` pieces of `bytes`, which are so many steps apart.
template <class Bytes>
void copy_each(const std::byte* in, std::ptrdiff_t in_step, std::byte* out, std::ptrdiff_t out_step, std::int64_t count,
               Bytes bytes) {
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(out + i * out_step, in + i * in_step, bytes);
}

/// As `memcpy`, whose string instructions take several times as long on some processors if the two are not aligned
/// alike.
void copy_bytes(const std::byte* in, std::byte* out, std::int64_t bytes);

/// Writes whole cache lines without reading them first. Needs SIMD, and `hwy::FlushStream` afterwards.
void stream_lines(const std::byte* in, std::byte* out, std::int64_t bytes);

/// Copies the first `kept` bytes of each pixel, and does not touch the others.
void copy_leading(const std::byte* in, std::byte* out, std::int64_t pixels, std::int64_t pixel_bytes,
                  std::int64_t kept);

}  // namespace tamis::detail::cpu
