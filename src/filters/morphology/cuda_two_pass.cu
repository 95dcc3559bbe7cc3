// A large rectangle in two launches of slide.cuh, with the columns' extrema transposed in scratch between them.
#include "filters/morphology/cuda.hpp"
#include "filters/morphology/cuda_extrema.cuh"

namespace tamis::detail::gpu {

Fit fit_two_pass_rectangle(const Extremum& job, const Call& call) {
  if (!is_tuned(job.stencil.src.type) || job.heights) return Fit::unable;
  const std::int64_t longest = std::max(job.stencil.window.width, job.stencil.window.height);
  return fit_if(dispatch_extremum(job, [&]<class T, bool Maximum>() {
    return SlidePass<Extrema<T, Maximum>>::fits(job.stencil, longest, call,
                                                slide_tuning::pass_tile(sizeof(T), longest));
  }));
}

void run_two_pass_rectangle(const Extremum& job, Call& call, Gate gate) {
  dispatch_extremum(job, [&]<class T, bool Maximum>() {
    using Op = Extrema<T, Maximum>;
    const auto pass = [&](const Stencil& stencil, const Op& op) {
      SlidePass<Op>(stencil, call, slide_tuning::pass_tile(sizeof(T), stencil.window.height)).run(call, op, gate);
    };
    for_each_band(call, job.stencil, type_of<T>, Between::transposed, [&](const Passes& passes) {
      pass(passes.columns, {});
      pass(passes.rows, Op::for_result(job.store, passes.band_of(job.other)));
    });
  });
}

}  // namespace tamis::detail::gpu
