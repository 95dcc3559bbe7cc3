// The GPU's methods for morphology.
#pragma once

#include "cuda/runtime.hpp"
#include "filters/morphology/morphology.hpp"

namespace tamis::detail::gpu {

extern const Method<Extremum> extremum_strips;
extern const Method<Extremum> extremum_light;
extern const Method<Extremum> extremum_runs;

/// Flat, full rectangles. The job's mask is not looked at, so that a gate can stand for its being full.
Fit fit_fused_rectangle(const Extremum& job, const Call& call);
Fit fit_two_pass_rectangle(const Extremum& job, const Call& call);
void run_fused_rectangle(const Extremum& job, Call& call, Gate gate);
void run_two_pass_rectangle(const Extremum& job, Call& call, Gate gate);

/// Calls `function.operator()<T, Maximum>()` for a job of a tuned type.
template <class Function>
auto dispatch_extremum(const Extremum& job, Function function) {
  return dispatch_tuned(job.stencil.src.type, [&]<class T>() {
    return job.maximum ? function.template operator()<T, true>() : function.template operator()<T, false>();
  });
}

}  // namespace tamis::detail::gpu
