#include "filters/missing/sums.hpp"
#include "tamis/volume/linear.hpp"

namespace tamis::volume {

using namespace detail;

void box(ConstView src, View dst, const BoxOptions& options, const Execution& execution) {
  VolumeStencilCall call("box", src, dst, options, {.result = mean_type(src.front.type), .allows_ignore = true},
                         execution);
  run_on_present(CuboidSum{call.stencil(options.window), options.window.count()}, call);
}

void box_sum(ConstView src, View dst, const BoxOptions& options, const Execution& execution) {
  check_sides("box_sum", "window", options.window);
  VolumeStencilCall call("box_sum", src, dst, options,
                         {.result = sum_type(src.front.type, options.window.count()), .allows_ignore = true},
                         execution);
  run_on_present(CuboidSum{call.stencil(options.window), 1}, call);
}

}  // namespace tamis::volume
