#include "tamis/box.hpp"

#include "filters/missing/sums.hpp"

namespace tamis {

using namespace detail;

void box(ConstView src, View dst, const BoxOptions& options, const Execution& execution) {
  StencilCall call("box", src, dst, options, {.result = mean_type(src.type), .allows_ignore = true}, execution);
  run_on_present(BoxSum{call.stencil(options.window), options.window.area()}, call);
}

void box_sum(ConstView src, View dst, const BoxOptions& options, const Execution& execution) {
  check_sides("box_sum", "window", options.window);
  StencilCall call("box_sum", src, dst, options,
                   {.result = sum_type(src.type, options.window.area()), .allows_ignore = true}, execution);
  run_on_present(BoxSum{call.stencil(options.window), 1}, call);
}

}  // namespace tamis
