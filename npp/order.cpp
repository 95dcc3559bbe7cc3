// Medians, minima, maxima and morphology. NPP never reflects a mask, and adds a grey one in both directions.
#include "adapters.hpp"
#include "stencil.hpp"
#include "tamis/median.hpp"

namespace tamis::npp {
namespace {

void run(const Call& call, Morphology filter, const Stencil& stencil, const Mask& mask, NppiPoint anchor,
         ScratchBuffer buffer = {}) {
  stencil.apply(MorphologyOptions{.window = mask, .anchor = point_from(anchor), .reflect_dilation = false},
                [&](ConstView src, View dst, const MorphologyOptions& options) {
                  call.run_in(buffer, [&](const Execution& execution) { filter(src, dst, options, execution); });
                });
}

}  // namespace

void middle(Call& call, const Frame& frame, NppiSize size, NppiPoint anchor, const void* buffer) {
  const Stencil stencil(call, frame, Reach::of(size, anchor));
  if (!stencil) return;
  call.check_buffer(buffer, least_buffer);
  stencil.apply(
      RankOptions{.window = size_from(size), .anchor = point_from(anchor), .rounding = Rounding::toward_zero},
      [&](ConstView src, View dst, const RankOptions& options) { median(src, dst, options, call.execution()); });
}

void extremum(Call& call, Morphology filter, const Frame& frame, NppiSize size, NppiPoint anchor) {
  const Stencil stencil(call, frame, Reach::of(size, anchor));
  if (stencil) run(call, filter, stencil, size_from(size), anchor);
}

void masked(Call& call, Morphology filter, const Frame& frame, Array mask, NppiSize size, NppiPoint anchor) {
  const Stencil stencil(call, frame, Reach::of(size, anchor));
  if (!stencil) return;
  const ConstView cells = call.cells("pMask", mask, size);
  run(call, filter, stencil, mask.type == Type::u8 ? Mask(cells) : Mask(cells.size).with_heights(cells), anchor);
}

void morph(Call& call, Morphology filter, int passes, const Frame& frame, Array mask, NppiSize size, NppiPoint anchor,
           const void* buffer) {
  const Stencil stencil(call, frame, Reach::of(size, anchor, passes));
  if (!stencil) return;
  const std::size_t pixel_bytes = frame.dst.channels * size_of(frame.dst.type);
  const ScratchBuffer scratch = call.check_buffer(buffer, morph_buffer(frame.roi, pixel_bytes));
  run(call, filter, stencil, Mask(call.cells("pMask", mask, size)), anchor, scratch);
}

}  // namespace tamis::npp
