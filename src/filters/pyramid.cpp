#include "tamis/pyramid.hpp"

#include "core/stencil_call.hpp"
#include "ops/pyramid/op.hpp"

namespace tamis {
namespace {

using namespace detail;

/// `src` has been checked, and `size` is what dst must have.
void take_step(Call& call, const ConstView& src, const View& dst, const char* model, Size size, bool goes_up,
               const PyramidDownOptions& options) {
  const View checked = call.check_output("dst", dst, {model, size, src.channels, src.batch}, mean_type(src.type));
  check_border(call, options.border, {});
  check_rounding(call.function(), options.rounding);
  const bool filled = options.border == Border::constant;
  const double border_value = filled ? checked_constant(call, options.border_value, src.type) : 0;
  const std::int64_t radius = goes_up ? 1 : 2;
  const Stencil stencil{.src = call.apart_from_outputs(src),
                        .dst = checked,
                        .window = {2 * radius + 1, 2 * radius + 1},
                        .origin = {-radius, -radius},
                        .border_value = border_value,
                        .channels = src.channels,
                        .border = options.border,
                        .rounding = options.rounding,
                        .result = checked.type};
  run(PyramidStep{stencil, goes_up}, call);
}

}  // namespace

void pyramid_down(ConstView src, View dst, const PyramidDownOptions& options, const Execution& execution) {
  Call call("pyramid_down", execution);
  src = call.check_source(src);
  take_step(call, src, dst, "half of src", {ceil_div(src.size.width, 2), ceil_div(src.size.height, 2)}, false, options);
}

void pyramid_up(ConstView src, View dst, const PyramidUpOptions& options, const Execution& execution) {
  Call call("pyramid_up", execution);
  src = call.check_source(src);
  const auto nearest = [](std::int64_t side, std::int64_t given) {
    return side > 0 && given >= 2 * side - 1 && given <= 2 * side + 1 ? given : 2 * side;
  };
  const Size size{nearest(src.size.width, dst.size.width), nearest(src.size.height, dst.size.height)};
  take_step(call, src, dst, "twice src, give or take a pixel,", size, true, {.rounding = options.rounding});
}

}  // namespace tamis
