#include "core/chain.hpp"
#include "filters/bell.hpp"
#include "filters/missing/sums.hpp"
#include "tamis/gaussian.hpp"

namespace tamis {

using namespace detail;

void unsharp(ConstView src, View dst, const UnsharpOptions& options, const Execution& execution) {
  StencilCall call("unsharp", src, dst, options, {.result = mean_type(src.type)}, execution);
  call.check_number("amount", options.amount, {-1e30, 1e30});
  call.check_number("threshold", options.threshold, {0, HUGE_VAL});
  const Blur blur(call, {options.sigma}, {options.sigma_y.value_or(options.sigma)}, options.window);
  const Correlation job = with(blur.job, Epilogue::sharpen(call.src_under_dst(), options.amount, options.threshold));
  run_on_whole_windows(job.stencil, call, [&] { run(job, call); });
}

}  // namespace tamis
