// What the jobs of all windowed operations share: where the window lies, and where its results go.
#pragma once

#include <algorithm>

#include "core/border.hpp"
#include "core/epilogue.hpp"
#include "tamis/description.hpp"

namespace tamis::detail {

struct Depth;

/// dst(p) depends on src(p + origin + i) for the cells i of the window. Flips, anchors and regions are all in `origin`.
/// By the time a back end sees it, dst is not empty and does not overlap src.
///
/// A method computes samples of the type `result`. The store then applies the epilogue and converts to dst's type.
struct Stencil {
  ConstView src;
  View dst;
  Size window;
  Point origin;
  double border_value;  ///< A value of src's sample type.
  int channels;         ///< How many of each pixel's leading channels to write.
  Border border;
  Rounding rounding;
  Type result;
  Epilogue epilogue = {};
  const Depth* depth = nullptr;  ///< On the host; only for a window that spans slices. See depth.hpp.

  [[nodiscard]] bool empty() const { return dst.empty() || channels == 0; }

  /// Whether results go into dst as they are.
  [[nodiscard]] TAMIS_HD bool has_plain_store() const { return !epilogue && result == dst.type; }
  /// Whether the store is a difference of two images of dst's own type, which needs no conversion.
  [[nodiscard]] bool stores_a_like_difference() const {
    return epilogue.is_difference() && result == dst.type && epilogue.other.type == dst.type;
  }

  /// For a stencil without a region.
  [[nodiscard]] Reach reach() const {
    const auto beyond = [](std::int64_t pixels) { return std::max<std::int64_t>(pixels, 0); };
    return {beyond(-origin.x), beyond(-origin.y), beyond(origin.x + window.width - 1),
            beyond(origin.y + window.height - 1)};
  }

  /// Sends the results, as they are and for every channel, to an intermediate image instead.
  void write_to(const View& intermediate) {
    dst = intermediate;
    channels = intermediate.channels;
    result = intermediate.type;
    epilogue = {};
  }
};

TAMIS_HD inline std::int64_t output_count(const Stencil& stencil) {
  return stencil.dst.size.area() * stencil.channels * stencil.dst.batch;
}

}  // namespace tamis::detail
