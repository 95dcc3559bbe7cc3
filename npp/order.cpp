// Medians, minima, maxima and morphology. NPP never reflects a mask, and adds a grey one in both directions.
#include "adapters.hpp"
#include "checked_frame.hpp"
#include "tamis/median.hpp"

namespace tamis::npp {
namespace {

void run(const Request& request, Morphology filter, const CheckedFrame& checked, const Mask& mask, NppiPoint anchor,
         ScratchBuffer buffer = {}) {
  checked.apply(MorphologyOptions{.window = mask, .anchor = point_from(anchor), .reflect_dilation = false},
                [&](ConstView src, View dst, const MorphologyOptions& options) {
                  request.run_in(buffer, [&](const Execution& execution) { filter(src, dst, options, execution); });
                });
}

}  // namespace

void middle(Request& request, const Frame& frame, NppiSize size, NppiPoint anchor, const void* buffer) {
  const CheckedFrame checked(request, frame, reach_of(size, anchor));
  if (!checked) return;
  request.check_buffer(buffer, least_buffer);
  checked.apply(
      RankOptions{.window = size_from(size), .anchor = point_from(anchor), .rounding = Rounding::toward_zero},
      [&](ConstView src, View dst, const RankOptions& options) { median(src, dst, options, request.execution()); });
}

void extremum(Request& request, Morphology filter, const Frame& frame, NppiSize size, NppiPoint anchor) {
  const CheckedFrame checked(request, frame, reach_of(size, anchor));
  if (checked) run(request, filter, checked, size_from(size), anchor);
}

void masked(Request& request, Morphology filter, const Frame& frame, Array mask, NppiSize size, NppiPoint anchor) {
  const CheckedFrame checked(request, frame, reach_of(size, anchor));
  if (!checked) return;
  const ConstView cells = request.cells("pMask", mask, size);
  run(request, filter, checked, mask.type == Type::u8 ? Mask(cells) : Mask(cells.size).with_heights(cells), anchor);
}

void morph(Request& request, Morphology filter, int passes, const Frame& frame, Array mask, NppiSize size,
           NppiPoint anchor, const void* buffer) {
  const CheckedFrame checked(request, frame, reach_of(size, anchor, passes));
  if (!checked) return;
  const std::size_t pixel_bytes = frame.dst.channels * size_of(frame.dst.type);
  const ScratchBuffer scratch = request.check_buffer(buffer, morph_buffer(frame.roi, pixel_bytes));
  run(request, filter, checked, Mask(request.cells("pMask", mask, size)), anchor, scratch);
}

}  // namespace tamis::npp
