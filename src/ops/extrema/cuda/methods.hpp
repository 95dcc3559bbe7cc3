// The GPU's methods for minima and maxima. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cuda/missing_keys.hpp"
#include "cuda/tiling.hpp"
#include "ops/extrema/cuda/outline.hpp"
#include "ops/extrema/op.hpp"

namespace tamis::detail::gpu {

template <class Frame>
bool extremum_in_vectors(const Extremum& job, Call& call);
bool extremum_in_strips(const Extremum& job, Call& call);
bool extremum_small_image(const Extremum& job, Call& call);
Fit fit_whole(const Extremum& job, const Call& call);
bool extremum_of_whole(const Extremum& job, Call& call);
Fit fit_whole_nested(const Extremum& job, const Call& call);
bool extremum_of_whole_nested(const Extremum& job, Call& call);
bool extremum_of_grey_mask(const Extremum& job, Call& call);
bool extremum_in_ring(const Extremum& job, Call& call);
bool extremum_generally(const Extremum& job, Call& call, Gate gate);

Extremum with_cells_on_gpu(Extremum job, Call& call);

// These two take a flat, full rectangle. They do not look at the job's mask, so a gate can stand for its being full.
bool extremum_fused(const Extremum& job, Call& call, Gate gate);
bool extremum_in_two_passes(const Extremum& job, Call& call, Gate gate);

// These two take a mask on the host, and decline one that has no outline.
bool extremum_in_tiers(const Extremum& job, Call& call);
bool extremum_nested(const Extremum& job, Call& call);
/// `extremum_nested` in two steps, for an outline that is on the host or else on the GPU.
std::optional<Tiling> plan_nested(const Extremum& job, const Call& call);
void run_nested(const Extremum& job, const Call& call, const Tiling& tiling, const Outline& on_host,
                const Outline* on_gpu);

/// A mask on the GPU may turn out to be full or to have an outline. So for one of those it also queues `if_full` and
/// the nested method, unless they decline.
bool extremum_by_runs(const Extremum& job, Call& call, bool (*if_full)(const Extremum&, Call&, Gate));

inline Lanes key_lanes_for(const Extremum& job) {
  if (job.missing) return lanes_with_missing(job.stencil.src.type, job.missing, job.maximum);
  const Type lane = key_lane(job.stencil.src.type);
  return {lane, lane, job.maximum};
}

/// Tuned types stay as they are.
inline Lanes lanes_for(const Extremum& job) {
  const Type lane = order_lane(job.stencil.src.type);
  return job.missing ? key_lanes_for(job) : Lanes{lane, lane, job.maximum};
}

/// Calls `function.operator()<T, Maximum>()` for the job's lane, which is a tuned type or among the `Others`.
template <class... Others, class Function>
auto dispatch_extremum(const Extremum& job, Function function) {
  return dispatch_among<std::uint8_t, std::uint16_t, std::int16_t, float, Others...>(lanes_for(job).in, [&]<class T>() {
    return job.maximum ? function.template operator()<T, true>() : function.template operator()<T, false>();
  });
}

}  // namespace tamis::detail::gpu
