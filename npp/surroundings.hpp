// NPP gives a pointer to the ROI and trusts the caller about its surroundings. The library wants the image and a
// region of it. This finds the one from the other, without ever leaving the allocation.
#pragma once

#include <algorithm>

#include "request.hpp"
#include "tamis/description.hpp"

namespace tamis::npp {

/// How far past each side of the ROI the window src[x - anchor + i] reads, applied `passes` times over. Checks the size
/// and the anchor, in NPP's terms.
Reach reach_of(NppiSize size, NppiPoint anchor, int passes = 1);

/// The same for a square about its middle.
inline Reach centred(int side) { return reach_of({side, side}, {side / 2, side / 2}); }

/// The same for the window src[x + anchor - i].
constexpr Reach flipped(Reach reach) { return {reach.right, reach.bottom, reach.left, reach.top}; }

class Surroundings {
 public:
  /// `src` has been admitted, and its ROI is not empty.
  Surroundings(const Request& request, const Operand& src, const Placement& placement, Reach reach);

  /// Calls `filter(src, part, options)` for parts of the ROI, with the options' border and region set; usually once.
  template <class Options, class Filter>
  void for_each_part(Options options, Filter filter) const {
    options.border = border_;
    // Where a window reaches round into the next row, rows overlap. No view can say that, but narrower ones need not.
    const std::int64_t margins = image_.size.width - region_.width;
    const std::int64_t strip = std::min(region_.width, columns_in_step(image_) - margins);
    for (std::int64_t x = 0; x < region_.width; x += strip) {
      const std::int64_t width = std::min(strip, region_.width - x);
      options.region = Rect{region_.x, region_.y, width, region_.height};
      filter(reframed(image_, {x, 0, width + margins, image_.size.height}), Rect{x, 0, width, region_.height}, options);
    }
  }

 private:
  static std::int64_t columns_in_step(ConstView view) { return std::abs(view.row_stride) / view.pixel_bytes(); }

  /// `around` is the image, with the ROI's first pixel at (0, 0).
  void set_image(ConstView roi, Rect around);
  void read_surroundings(const Request& request, const Operand& src, Reach reach);
  void place(const Operand& src, const Placement& placement, Reach reach);

  ConstView image_;
  Rect region_;
  Border border_ = Border::replicate;
};

}  // namespace tamis::npp
