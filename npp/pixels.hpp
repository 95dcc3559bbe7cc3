// The little that the drop-in computes itself, a pixel at a time, on either the host or a GPU.
#pragma once

#include <cmath>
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

  TAMIS_HD void operator()(std::int64_t x, std::int64_t y) const {
    bool pitched = true;
    for (std::int64_t i = padding_begin; i < padding_end && pitched; ++i) pitched = from[i] == sentinel;
    to[y * row_bytes + x] = from[y * (pitched ? pitch : row_bytes) + x];
  }
};

/// GradientVector's outputs, from the f32 slopes of the channel in which they are steepest.
struct PolarGradient {
  View slopes_x, slopes_y;
  View x, y, magnitude, angle;  ///< Each i16 or f32, or without data.
  bool euclidean;

  TAMIS_HD void operator()(std::int64_t column, std::int64_t row) const {
    const float* along_x = row_of<float>(slopes_x, row) + column * slopes_x.channels;
    const float* along_y = row_of<float>(slopes_y, row) + column * slopes_y.channels;
    const auto squared = [&](int c) { return double{along_x[c]} * along_x[c] + double{along_y[c]} * along_y[c]; };
    int steepest = 0;
    for (int c = 1; c < slopes_x.channels; ++c) steepest = squared(c) > squared(steepest) ? c : steepest;
    const float dx = along_x[steepest];
    const float dy = along_y[steepest];

    // An 8-bit image's slopes and magnitudes all fit i16.
    const auto store = [&](const View& output, double value) {
      if (output.type == Type::i16) {
        row_of<std::int16_t>(output, row)[column] = static_cast<std::int16_t>(value);
      } else {
        row_of<float>(output, row)[column] = static_cast<float>(value);
      }
    };
    if (x.data != nullptr) store(x, dx);
    if (y.data != nullptr) store(y, dy);
    if (magnitude.data != nullptr) store(magnitude, euclidean ? sqrt(squared(steepest)) : fabsf(dx) + fabsf(dy));
    if (angle.data != nullptr) store(angle, atan2f(dy + 0.0F, dx + 0.0F));  // Adding 0 turns -0 into +0.
  }
};

/// From the nearest site's place to the way from it. `nearest` may be `pairs` itself.
struct ManhattanPair {
  View nearest, pairs;
  bool absolute;

  TAMIS_HD void operator()(std::int64_t x, std::int64_t y) const {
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
