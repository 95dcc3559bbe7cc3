#include "filters/box/box.hpp"

#include "tamis/box.hpp"

namespace tamis {
namespace {

using namespace detail;

void sum(const char* function, bool mean, const ConstView& src, const View& dst, const BoxOptions& options,
         const Execution& execution) {
  Call call(function, execution);
  check_images(call, src, dst, StencilOptions::of(options), {.any_output_type = true});
  check_rounding(function, options.rounding);
  Stencil stencil = make_stencil(call, src, dst, options.window, StencilOptions::of(options));
  if (stencil.empty()) return;
  stencil.src = call.apart_from(src, dst);
  run(BoxSum{stencil, mean ? options.window.area() : 1, options.rounding}, call);
}

}  // namespace

void box(ConstView src, View dst, const BoxOptions& options, const Execution& execution) {
  sum("box", true, src, dst, options, execution);
}

void box_sum(ConstView src, View dst, const BoxOptions& options, const Execution& execution) {
  sum("box_sum", false, src, dst, options, execution);
}

}  // namespace tamis
