#include "cuda/quad_strip.hpp"

#include "cuda/shape_tuning.hpp"
#include "cuda/tiling.hpp"

namespace tamis::detail::gpu {

bool QuadStrips::take(const Stencil& stencil) {
  const ConstView& src = stencil.src;
  const View& dst = stencil.dst;
  const std::int64_t centre = stencil.origin.x + stencil.window.width / 2;
  const bool channels_fit = stencil.channels >= (src.channels == 4 ? 3 : src.channels);
  if ((stencil.window != Size{3, 3} && stencil.window != Size{5, 5}) || dst.type != src.type || !channels_fit ||
      !lies_within(centre, dst.size.width, src.size.width) || output_count(stencil) >= std::int64_t{1} << 32 ||
      (places_in(src, centre) | places_in(dst, 0) | dst.row_bytes()) % (4 * size_of(src.type)) != 0)
    return false;
  Stencil one_image = with_bytes_as_u8(stencil);
  one_image.dst.batch = 1;
  return stencil.has_plain_store() && can_write(one_image, 1);
}

bool QuadStrips::are_sooner(const Stencil& stencil, const Call& call) {
  const ShapeTuning& tuning = for_card(shape_tunings, call.card());
  const View& dst = stencil.dst;
  if (dst.channels == 3 && dst.size.width > tuning.most_width_for_triples) {
    return size_of(dst.type) > 1 && stencil.window.width == 3 &&
           !has_at_most(stencil, call, tuning.least_for_wide_triples);
  }
  return (dst.channels > 1 || dst.row_bytes() <= tuning.most_row_bytes_for_quads) &&
         !has_at_most(stencil, call, tuning.least_for_quads);
}

QuadStrips::QuadStrips(const Stencil& stencil)
    : Strips(stencil),
      rows(ceil_div(height, ceil_div(height, most_quad_rows))),
      across(width * channels / 4, Rounding::toward_zero),
      down(ceil_div(height, rows), Rounding::toward_zero),
      pixel(channels, Rounding::toward_zero),
      count(static_cast<std::uint32_t>(stencil.dst.batch) * across.divisor * down.divisor),
      fill_word(TileSource(stencil.src, stencil.border, stencil.border_value).fill[0]) {}

}  // namespace tamis::detail::gpu
