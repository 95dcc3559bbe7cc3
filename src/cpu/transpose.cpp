#include "cpu/transpose.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/copy.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/transpose.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Each block of 16 bytes comes from `stride` on from the one before.
template <class D>
HWY_INLINE auto load_blocks(D d, const std::byte* in, std::ptrdiff_t stride) {
  if constexpr (constexpr std::int64_t blocks = hn::MaxLanes(D()) / 16; blocks == 1) {
    return hn::LoadU(d, reinterpret_cast<const uint8_t*>(in));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, in + blocks / 2 * stride, stride), load_blocks(half, in, stride));
  }
}

/// Turns squares of 16 bytes a side that lie below each other, one in each block of a vector of `Bytes`.
template <class T, int Bytes>
HWY_INLINE void transpose_squares(const std::byte* in, std::ptrdiff_t in_stride, std::byte* out,
                                  std::ptrdiff_t out_stride) {
  const hn::CappedTag<uint8_t, Bytes> d8;
  const hn::Repartition<T, decltype(d8)> d;
  constexpr int side = 16 / sizeof(T);
  hn::Vec<decltype(d)> rows[side];
  for (int i = 0; i < side; ++i) rows[i] = hn::BitCast(d, load_blocks(d8, in + i * in_stride, side * in_stride));
#pragma GCC unroll 4
  for (int round = 1; round < side; round *= 2) {
    hn::Vec<decltype(d)> next[side];
    for (int i = 0; i < side / 2; ++i) {
      next[2 * i] = hn::InterleaveLower(d, rows[i], rows[side / 2 + i]);
      next[2 * i + 1] = hn::InterleaveUpper(d, rows[i], rows[side / 2 + i]);
    }
    for (int i = 0; i < side; ++i) rows[i] = next[i];
  }
  for (int i = 0; i < side; ++i)
    hn::StoreU(hn::BitCast(d8, rows[i]), d8, reinterpret_cast<uint8_t*>(out + i * out_stride));
}

/// A cache line of `out` at a time, along the rows of `in`. The last step on each axis may overlap the one before.
template <class T, int Bytes = HWY_LANES(uint8_t)>
void transpose_squares(Transposition m) {
  constexpr std::int64_t side = 16 / sizeof(T);
  constexpr std::int64_t height = Bytes / sizeof(T);
  if constexpr (Bytes > 16) {
    if (m.rows < height) return transpose_squares<T, 16>(m);
  }
  for (std::int64_t top = 0; top < m.rows; top += 4 * side) {
    for (std::int64_t left = 0; left < m.columns; left += side) {
      const std::int64_t j = std::min(left, m.columns - side);
      for (std::int64_t row = top; row < std::min(top + 4 * side, m.rows); row += height) {
        const std::int64_t i = std::min(row, m.rows - height);
        transpose_squares<T, Bytes>(m.in + i * m.in_stride + j * sizeof(T), m.in_stride,
                                    m.out + j * m.out_stride + i * sizeof(T), m.out_stride);
      }
    }
  }
}

bool transpose_in_registers(const Transposition& matrix) {
  switch (matrix.element_bytes) {
    case 1: return transpose_squares<uint8_t>(matrix), true;
    case 2: return transpose_squares<uint16_t>(matrix), true;
    case 4: return transpose_squares<uint32_t>(matrix), true;
    case 8: return transpose_squares<uint64_t>(matrix), true;
    default: return false;
  }
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

/// Returns false, having done nothing, if no kernel fits.
bool transpose_in_registers(const Transposition& matrix) { return TAMIS_DISPATCH(transpose_in_registers)(matrix); }

}  // namespace

void transpose(const Transposition& matrix) {
  const bool whole = matrix.copied_bytes == matrix.element_bytes;
  if (whole && std::min(matrix.rows, matrix.columns) * matrix.element_bytes >= transposed_square_bytes &&
      transpose_in_registers(matrix))
    return;
  with_common_size(matrix.copied_bytes, [m = matrix](auto bytes) {
    for (std::int64_t i = 0; i < m.rows; ++i) {
      for (std::int64_t j = 0; j < m.columns; ++j)
        std::memcpy(m.out + j * m.out_stride + i * m.element_bytes, m.in + i * m.in_stride + j * m.element_bytes,
                    bytes);
    }
  });
}

}  // namespace tamis::detail::cpu
#endif
