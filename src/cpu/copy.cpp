#include "cpu/copy.hpp"

#include <cstring>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/copy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<uint8_t> d8;
constexpr std::int64_t vector_bytes = hn::MaxLanes(d8);

HWY_INLINE auto load(const std::byte* from) { return hn::LoadU(d8, reinterpret_cast<const uint8_t*>(from)); }

/// The stores are aligned, except for the first and the last, which overlap their neighbours.
void copy_vectors(const std::byte* in, std::byte* out, std::int64_t bytes) {
  const auto copy = [=](std::int64_t at)
                        HWY_ATTR { hn::StoreU(load(in + at), d8, reinterpret_cast<uint8_t*>(out + at)); };
  const std::int64_t last = bytes - vector_bytes;
  copy(0);
#pragma GCC unroll 4
  for (auto at = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) % vector_bytes); at < last;
       at += vector_bytes)
    copy(at);
  copy(last);
}

void stream_lines(const std::byte* in, std::byte* out, std::int64_t bytes) {
  const hn::ScalableTag<uint32_t> d;
  for (std::int64_t at = 0; at < bytes; at += vector_bytes)
    hn::Stream(hn::BitCast(d, load(in + at)), d, reinterpret_cast<uint32_t*>(out + at));
}

std::int64_t copy_masked(const std::byte* in, std::byte* out, std::int64_t pixels, std::int64_t pixel_bytes,
                         std::int64_t kept) {
  if (HWY_TARGET != HWY_AVX3 || vector_bytes % pixel_bytes != 0) return 0;  // No other target can mask bytes.
  const auto mask = hn::Lt(hn::And(hn::Iota(d8, 0), hn::Set(d8, pixel_bytes - 1)), hn::Set(d8, kept));
  const std::int64_t bytes = pixels * pixel_bytes / vector_bytes * vector_bytes;
  for (std::int64_t at = 0; at < bytes; at += vector_bytes)
    hn::BlendedStore(load(in + at), mask, d8, reinterpret_cast<uint8_t*>(out + at));
  return bytes / pixel_bytes;
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

void copy_vectors(const std::byte* in, std::byte* out, std::int64_t bytes) {
  TAMIS_DISPATCH(copy_vectors)(in, out, bytes);
}

/// As much of `copy_leading` as masked stores can do. Returns how many pixels that was.
std::int64_t copy_masked(const std::byte* in, std::byte* out, std::int64_t pixels, std::int64_t pixel_bytes,
                         std::int64_t kept) {
  return has_simd() ? TAMIS_DISPATCH(copy_masked)(in, out, pixels, pixel_bytes, kept) : 0;
}

}  // namespace

void copy_bytes(const std::byte* in, std::byte* out, std::int64_t bytes) {
  if (bytes >= 1024 && has_simd()) return copy_vectors(in, out, bytes);
  std::memcpy(out, in, bytes);
}

void stream_lines(const std::byte* in, std::byte* out, std::int64_t bytes) {
  TAMIS_DISPATCH(stream_lines)(in, out, bytes);
}

void copy_leading(const std::byte* in, std::byte* out, std::int64_t pixels, std::int64_t pixel_bytes,
                  std::int64_t kept) {
  const std::int64_t done = copy_masked(in, out, pixels, pixel_bytes, kept);
  with_common_size(kept, [=](auto bytes) {
#pragma GCC unroll 4
    for (std::int64_t at = done * pixel_bytes; at < pixels * pixel_bytes; at += pixel_bytes)
      std::memcpy(out + at, in + at, bytes);
  });
}

}  // namespace tamis::detail::cpu
#endif
