// When a shape is bad enough to be changed.
#include "cuda/shapes.hpp"

#include "cuda/mosaic.hpp"
#include "cuda/shape_tuning.hpp"
#include "cuda/strip.hpp"

namespace tamis::detail::gpu {
namespace {

const ShapeTuning& tuning(const Call& call) { return for_card(shape_tunings, call.card()); }

/// Whether a block takes all of a tile's channels at once.
bool channels_go_together(const Stencil& stencil) {
  const int channels = stencil.src.channels;
  return channels == 4 ? stencil.channels >= 3 : (channels == 1 || channels == 3) && stencil.channels == channels;
}

}  // namespace

bool is_long_line(const Stencil& stencil, const Call& call) {
  return !has_at_most(stencil, call, tuning(call).least_for_line);
}

Fit fit_planar(const Stencil& stencil, const Call& call, bool needs_planes) {
  const ConstView& src = stencil.src;
  if (src.channels == 1) return Fit::unable;
  const bool repays = !channels_go_together(stencil) && !has_at_most(stencil, call, tuning(call).least_for_planar) &&
                      src.channels >= tuning(call).least_planar_channels[size_of(src.type)];
  return fit_if(true, (repays || needs_planes) && src.size.area() <= 2 * stencil.dst.size.area());
}

Fit fit_mosaic(const Stencil& stencil, const Call& call, Effort effort) {
  const Size size = stencil.dst.size;
  const ShapeTuning& limits = tuning(call);
  if (!worth_a_look(std::min(size.width, size.height) <= limits.most_mosaic_side)) return Fit::unable;
  if (stencil.border == Border::ignore || stencil.src.channels != stencil.dst.channels ||
      !channels_go_together(stencil))
    return Fit::unable;

  const Pieces pieces(stencil);
  const auto samples_in = [&](Size part) { return 1.0 * part.area() * stencil.channels * pieces.count; };
  const double tiles = 1.0 * ceil_div(size.width, limits.usual_tile.width) *
                       ceil_div(size.height, limits.usual_tile.height) * stencil.dst.batch * stencil.channels;
  const double spent = samples_in(pieces.cell) * size_of(stencil.src.type) * limits.steps_to_move_a_byte +
                       (samples_in(pieces.cell) - samples_in(pieces.size)) * effort.steps +
                       1.0 * limits.steps_to_launch * call.card().multiprocessors;
  const int busy_width = std::max(limits.least_busy_row_bytes / size_of(stencil.src.type), effort.least_busy_width);
  const std::int64_t idle_columns = std::max<std::int64_t>(busy_width - size.width, 0);
  const double idle = 1.0 * idle_columns * size.height * stencil.dst.batch * stencil.channels;
  return fit_if(true, spent < tiles * limits.steps_for_a_tile + idle * effort.steps);
}

}  // namespace tamis::detail::gpu
