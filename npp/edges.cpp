// Canny's edges and Harris's corners.
#include "tamis/edges.hpp"

#include "adapters.hpp"
#include "checked_frame.hpp"
#include "enumerations.hpp"

namespace tamis::npp {
namespace {

Derivative derivative_from(int kernel, int side) {
  if (kernel != NPP_FILTER_SOBEL && kernel != NPP_FILTER_SCHARR)
    refuse(NPP_BAD_ARGUMENT_ERROR, "eFilterType is ", kernel, "; it must be NPP_FILTER_SOBEL or NPP_FILTER_SCHARR");
  const bool sobel = kernel == NPP_FILTER_SOBEL;
  if (side > (sobel ? 5 : 3)) refuse_side(side, sobel);
  return !sobel ? Derivative::scharr : side == 3 ? Derivative::sobel : Derivative::sobel5;
}

}  // namespace

void edges(Request& request, Frame frame, int kernel, int mask_size, int low, int high, int norm, const void* buffer) {
  const int side = side_of(mask_size);
  const CannyOptions options{.kernel = derivative_from(kernel, side),
                             .norm = norm_from(norm),
                             .rules = CannyRules::npp,
                             .edge_value = NPP_MAX_8U};
  if (low < 0 || low > high) {
    refuse(NPP_BAD_ARGUMENT_ERROR, "the thresholds are ", low, " and ", high,
           "; the low one must be from 0 to the high one");
  }
  frame.dst.channels = 1;
  const CheckedFrame checked(request, frame, centred(side));
  if (!checked) return;
  const ScratchBuffer scratch = request.check_buffer(buffer, canny_buffer(frame.roi));
  checked.apply(options, [&](ConstView src, View dst, const CannyOptions& placed) {
    if (dst.size.width < frame.roi.width)
      refuse(NPP_STEP_ERROR, "with NPP_BORDER_NONE, pSrc's step must have room for the mask beside the ROI");
    request.run_in(scratch, [&](const Execution& execution) { canny(src, dst, low, high, placed, execution); });
  });
}

void corners(Request& request, const Frame& frame, int kernel, int mask_size, int window_size, double k, double scale,
             const void* buffer) {
  const int side = side_of(mask_size);
  const int window = side_of(window_size, "eAvgWindowSize");
  const HarrisOptions options{
      .window = {window, window}, .k = k, .kernel = derivative_from(kernel, side), .scale = scale};
  if (window > 5) refuse_side(window, true, "eAvgWindowSize");
  const CheckedFrame checked(request, frame, centred(side + window - 1));
  if (!checked) return;
  const ScratchBuffer scratch = request.check_buffer(buffer, harris_buffer(frame.roi));
  checked.apply(options, [&](ConstView src, View dst, const HarrisOptions& placed) {
    request.run_in(scratch, [&](const Execution& execution) { harris(src, dst, placed, execution); });
  });
}

}  // namespace tamis::npp
