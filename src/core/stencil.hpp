// The geometry that all windowed filters share, and its checks.
#pragma once

#include <optional>

#include "core/border.hpp"
#include "core/call.hpp"

namespace tamis::detail {

/// dst(p) depends on src(p + origin + i) for the cells i of the window. Flips, anchors and regions are all in `origin`.
/// By the time a back end sees it, dst is not empty and does not overlap src.
struct Stencil {
  ConstView src;
  View dst;
  Size window;
  Point origin;
  Border border;
  double border_value;  ///< A value of src's sample type.
  int channels;         ///< How many of each pixel's leading channels to write.

  [[nodiscard]] bool empty() const { return dst.empty() || channels == 0; }
};

TAMIS_HD inline std::int64_t output_count(const Stencil& stencil) {
  return stencil.dst.size.area() * stencil.channels * stencil.dst.batch;
}

/// The options that every windowed filter has.
struct StencilOptions {
  std::optional<Point> anchor;
  Border border;
  double border_value;
  std::optional<Rect> region;
  bool skip_alpha;

  template <class Options>
  static StencilOptions of(const Options& options) {
    return {options.anchor, options.border, options.border_value, options.region, options.skip_alpha};
  }
};

/// What a family allows beyond the common rules.
struct StencilRules {
  bool any_output_type = false;
  bool ignore_border = false;
};

/// Checks src and dst, and settles the call's device.
void check_images(Call& call, const ConstView& src, const View& dst, const StencilOptions& options, StencilRules rules);

/// Checks the window and the anchor, after `check_images`. A `flipped` window is turned about its anchor.
Stencil make_stencil(const Call& call, const ConstView& src, const View& dst, Size window,
                     const StencilOptions& options, bool flipped = false);

/// Refuses cells that the call would overwrite while it reads them.
void check_apart(const Call& call, const char* argument, const ConstView& cells, const ConstView& dst);

}  // namespace tamis::detail
