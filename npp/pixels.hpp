// The little that the drop-in computes itself, a pixel at a time, on either the host or a GPU.
#pragma once

#include <cstdint>

#include "tamis/view.hpp"

#ifdef __CUDACC__
#define TAMIS_HD __host__ __device__
#else
#define TAMIS_HD
#endif

namespace tamis::npp {

template <class T>
TAMIS_HD T* row_of(const View& view, std::int64_t y) {
  return reinterpret_cast<T*>(static_cast<char*>(view.data) + y * view.row_stride);
}

TAMIS_HD inline std::uint32_t load_unsigned(const void* sample, int bytes) {
  if (bytes == 1) return *static_cast<const std::uint8_t*>(sample);
  return bytes == 2 ? *static_cast<const std::uint16_t*>(sample) : *static_cast<const std::uint32_t*>(sample);
}

TAMIS_HD inline void store_unsigned(void* sample, int bytes, std::uint32_t value) {
  if (bytes == 1) *static_cast<std::uint8_t*>(sample) = value;
  if (bytes == 2) *static_cast<std::uint16_t*>(sample) = value;
  if (bytes == 4) *static_cast<std::uint32_t*>(sample) = value;
}

/// Copies a byte of weights from an nppiMalloc image. Dense weights would have run on into the first row's padding,
/// so while that still holds the sentinel they were stored as an image, a row to each pitch.
struct GatherCells {
  const unsigned char* from;
  unsigned char* to;
  std::int64_t row_bytes;
  std::int64_t pitch;
  std::int64_t padding_begin;  ///< The part of the padding that dense weights would cover, counted from `from`.
  std::int64_t padding_end;
  unsigned char sentinel;

  TAMIS_HD void operator()(std::int64_t x, std::int64_t y, int /*item*/) const {
    bool pitched = true;
    for (std::int64_t i = padding_begin; i < padding_end && pitched; ++i) pitched = from[i] == sentinel;
    to[y * row_bytes + x] = from[y * (pitched ? pitch : row_bytes) + x];
  }
};

/// From the nearest site's place to the way from it. `nearest` may be `pairs` itself.
struct ManhattanPair {
  View nearest, pairs;
  bool absolute;

  TAMIS_HD void operator()(std::int64_t x, std::int64_t y, int /*item*/) const {
    const std::int16_t* site = row_of<std::int16_t>(nearest, y) + 2 * x;
    const bool found = site[0] >= 0;
    const std::int64_t way[] = {x - site[0], y - site[1]};
    for (int axis = 0; axis < 2; ++axis) {
      const std::int64_t length = absolute && way[axis] < 0 ? -way[axis] : way[axis];
      row_of<std::int16_t>(pairs, y)[2 * x + axis] = static_cast<std::int16_t>(found ? length : -1);
    }
  }
};

}  // namespace tamis::npp
