// A rectangle in one launch: slide.cuh's two passes on each tile.
#include "filters/morphology/cuda.hpp"
#include "filters/morphology/cuda_extrema.cuh"

namespace tamis::detail::gpu {
namespace {

template <class T, bool Maximum>
auto plan(const Extremum& job, const Call& call) {
  using Op = Extrema<T, Maximum>;
  return FusedSlide<Op, Op>(job.stencil, call, slide_tuning::fused_tile(sizeof(T), job.stencil));
}

}  // namespace

Fit fit_fused_rectangle(const Extremum& job, const Call& call) {
  const Type type = job.stencil.src.type;
  if (!is_tuned(type) || job.heights) return Fit::unable;
  return fit_if(dispatch_extremum(job, [&]<class T, bool Maximum>() { return plan<T, Maximum>(job, call).fits(); }),
                slide_tuning::prefer_fused(size_of(type), job.stencil.window));
}

void run_fused_rectangle(const Extremum& job, Call& call, Gate gate) {
  dispatch_extremum(job, [&]<class T, bool Maximum>() {
    plan<T, Maximum>(job, call).run(call, {}, Extrema<T, Maximum>::for_result(job.store, job.other), gate);
  });
}

}  // namespace tamis::detail::gpu
