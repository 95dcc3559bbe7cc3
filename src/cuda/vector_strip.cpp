#include "cuda/vector_strip.hpp"

#include "cuda/tiling.hpp"
#include "cuda/vector_tuning.hpp"

namespace tamis::detail::gpu {

bool VectorStrips::take(const Stencil& stencil) {
  const ConstView& src = stencil.src;
  const View& dst = stencil.dst;
  const std::int64_t centre = stencil.origin.x + stencil.window.width / 2;
  const bool channels_fit = stencil.channels == src.channels && (src.channels == 1 || src.pixel_bytes() == 3);
  if (dst.type != src.type || !stencil.has_plain_store() || !channels_fit || centre < 0 ||
      centre + dst.size.width > src.size.width || (places_in(src, centre) | places_in(dst, 0)) % 16 != 0)
    return false;
  return strips::take(with_bytes_as_u8(stencil));
}

bool VectorStrips::are_sooner(const Stencil& stencil, const Call& call) {
  const VectorTuning& tuning = for_card(vector_tunings, call.card());
  return stencil.dst.row_bytes() >= tuning.least_row_bytes &&
         !has_at_most(stencil, call, look_up(tuning.least_outputs, stencil.window.width));
}

VectorStrips::VectorStrips(const Stencil& stencil, const Call& call, int vector_bytes, bool is_light)
    : Strips(stencil),
      batch(static_cast<int>(stencil.dst.batch)),
      across(static_cast<int>(ceil_div(stencil.dst.row_bytes(), vector_bytes))),
      fill_word(TileSource(stencil.src, stencil.border, stencil.border_value).fill[0]) {
  const VectorTuning& tuning = for_card(vector_tunings, call.card());
  const int most_lines = is_light ? look_up(tuning.light_lines, window_height)
                                  : look_up(tuning.lines, window_height)[size_of(stencil.src.type)];
  const std::int64_t share =
      std::int64_t{across} * height * batch / (tuning.least_threads * call.card().multiprocessors);
  const std::int64_t lines = std::min<std::int64_t>(std::max<std::int64_t>(share, 1) + window_height - 1, most_lines);
  rows = std::max(static_cast<int>(round_up(lines, rows_in_flight)) - (window_height - 1), ceil_div(height, 65'535));
}

Grid VectorStrips::grid() const {
  const int blocks = ceil_div(across, most_threads);
  const int lines = rows + window_height - 1;
  return {dim3(blocks, ceil_div(height, rows), batch), dim3(round_up(ceil_div(across, blocks), 32)),
          slot_bytes * (2 + end_strips * lines) + 32 * (lines + 2 * rows_in_flight), true};
}

}  // namespace tamis::detail::gpu
