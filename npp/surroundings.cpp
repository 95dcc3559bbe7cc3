#include "surroundings.hpp"

#include <cstdlib>

namespace tamis::npp {
namespace {

constexpr int max_anchor = 1 << 24;

Border border_from(int border) {
  switch (border) {
    case NPP_BORDER_CONSTANT: return Border::constant;
    case NPP_BORDER_REPLICATE: return Border::replicate;
    case NPP_BORDER_WRAP: return Border::wrap;
    case NPP_BORDER_MIRROR: return Border::mirror;
    case NPP_BORDER_MIRROR_REFL: return Border::reflect;
    default: refuse(NPP_NOT_SUPPORTED_MODE_ERROR, "eBorderType is ", border, ", which is no NppiBorderType");
  }
}

Rect grown(Size roi, Reach reach) {
  return {-reach.left, -reach.top, reach.left + roi.width + reach.right, reach.top + roi.height + reach.bottom};
}

Rect intersection(Rect a, Rect b) {
  const Point corner{std::max(a.x, b.x), std::max(a.y, b.y)};
  return {corner.x, corner.y, std::min(a.x + a.width, b.x + b.width) - corner.x,
          std::min(a.y + a.height, b.y + b.height) - corner.y};
}

/// The allocation seen as rows of the source's step, with the ROI's first pixel at (0, 0).
Rect grid_around(ConstView roi, const Memory& memory) {
  const auto [width, height] = roi.size;
  if (!memory.bounds) return {0, 0, width, height};
  const std::int64_t step = std::abs(roi.row_stride);
  const std::int64_t pixel = roi.pixel_bytes();
  const Extent extent = extent_of(roi);
  const std::int64_t before = extent.begin - memory.bounds->begin;
  const std::int64_t after = memory.bounds->end - extent.end;

  // A ROI that straddles the grid's rows is part of some smaller allocation within this one, so its sides are unknown.
  const std::int64_t column = before % step;
  const bool straddles = column + roi.row_bytes() > step;
  const std::optional<Block> block = block_of(memory);
  const std::int64_t row_bytes = block && block->pitch == step ? block->row_bytes : step;
  const std::int64_t left = straddles ? 0 : column / pixel;
  const std::int64_t right = std::clamp<std::int64_t>(row_bytes - column - roi.row_bytes(), 0, after) / pixel;
  const std::int64_t lower_rows = before / step;
  const std::int64_t higher_rows = (after - right * pixel) / step;
  return {-left, roi.row_stride > 0 ? -lower_rows : -higher_rows, left + width + right,
          lower_rows + height + higher_rows};
}

}  // namespace

Reach reach_of(NppiSize size, NppiPoint anchor, int passes) {
  check_mask_size(size);
  if (std::min(anchor.x, anchor.y) < -max_anchor || std::max(anchor.x, anchor.y) > max_anchor) {
    refuse(NPP_ANCHOR_ERROR, "the anchor is ", anchor, "; each coordinate must be within ", max_anchor, " of 0");
  }
  const auto side = [&](int cells) { return std::int64_t{passes} * std::max(cells, 0); };
  return {side(anchor.x), side(anchor.y), side(size.width - 1 - anchor.x), side(size.height - 1 - anchor.y)};
}

Surroundings::Surroundings(const Request& request, const Operand& src, const Placement& placement, Reach reach) {
  if (placement.border == NPP_BORDER_NONE) {
    read_surroundings(request, src, reach);
  } else {
    place(src, placement, reach);
  }
}

void Surroundings::set_image(ConstView roi, Rect around) {
  image_ = reframed(roi, around);
  region_ = {-around.x, -around.y, roi.size.width, roi.size.height};
}

void Surroundings::read_surroundings(const Request& request, const Operand& src, Reach reach) {
  const Rect wanted = grown(src.view.size, reach);
  set_image(src.view, wanted);
  const bool inside = src.memory.holds(extent_of(image_));
  if (inside && reach.left + reach.right < columns_in_step(image_)) return;

  const std::string_view fault =
      inside ? "the mask is wider than pSrc's step" : "the mask reaches outside pSrc's allocation";
  if (is_strict()) refuse(NPP_OUT_OFF_RANGE_ERROR, fault, "; shrink the ROI and move pSrc, or call the Border form");
  report(request.function(),
         std::string(fault) + ", so the edge is replicated; shrink the ROI and move pSrc, or call the Border form");
  set_image(src.view, intersection(wanted, grid_around(src.view, src.memory)));
}

void Surroundings::place(const Operand& src, const Placement& placement, Reach reach) {
  border_ = border_from(placement.border);
  const NppiSize size = placement.size;
  const NppiPoint offset = placement.offset;
  const Size roi = src.view.size;
  if (offset.x < 0 || offset.y < 0 || offset.x + roi.width > size.width || offset.y + roi.height > size.height) {
    refuse(NPP_SIZE_ERROR, "the ", roi.width, 'x', roi.height, " ROI at oSrcOffset ", offset,
           " is not inside oSrcSize, ", size);
  }
  if (size.width > columns_in_step(src.view)) {
    refuse(NPP_STEP_ERROR, "pSrc's step is ", src.view.row_stride, " bytes but a row of oSrcSize, ", size, ", is ",
           size.width * src.view.pixel_bytes());
  }

  // Only the mirrors and wrap read beyond the mask's reach, so for the others oSrcSize may overstate the image.
  const Rect whole{-offset.x, -offset.y, size.width, size.height};
  const bool local = border_ == Border::replicate || border_ == Border::constant;
  set_image(src.view, local ? intersection(whole, grown(roi, reach)) : whole);
  if (image_.size != roi && !src.memory.holds(extent_of(image_))) {
    refuse(NPP_SIZE_ERROR, "oSrcSize ", size, " and oSrcOffset ", offset,
           " describe an image that leaves pSrc's allocation",
           " (pSrc must point at the ROI's first pixel, not the image's)");
  }
}

}  // namespace tamis::npp
