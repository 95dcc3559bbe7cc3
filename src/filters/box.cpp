#include "tamis/box.hpp"

#include "core/result_types.hpp"
#include "core/stencil_call.hpp"
#include "ops/box/op.hpp"

namespace tamis {

using namespace detail;

void box(ConstView src, View dst, const BoxOptions& options, const Execution& execution) {
  StencilCall call("box", src, dst, options, {.result = mean_type(src.type)}, execution);
  run(BoxSum{call.stencil(options.window), options.window.area()}, call);
}

void box_sum(ConstView src, View dst, const BoxOptions& options, const Execution& execution) {
  check_sides("box_sum", "window", options.window);
  StencilCall call("box_sum", src, dst, options, {.result = sum_type(src.type, options.window.area())}, execution);
  run(BoxSum{call.stencil(options.window), 1}, call);
}

}  // namespace tamis
