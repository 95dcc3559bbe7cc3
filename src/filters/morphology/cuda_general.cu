// Any type and mask, grey ones too: a thread for each sample, reading global memory. A full rectangle takes two passes.
#include "cuda/cells.hpp"
#include "cuda/passes.hpp"
#include "cuda/samples.cuh"
#include "filters/morphology/cuda.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T>
__global__ void extremum_of_samples(const __grid_constant__ Extremum job) {
  for_each_output(job.stencil, [&](const Place& place) {
    T result = to_sample<T>(job.identity());
    for_each_cell<T>(job.stencil, place, [&](int i, int j, T sample) {
      if (!job.mask.is_set(i, j)) return;
      if (job.heights) sample = to_sample<T>(value_of(sample) + job.height_sign * job.heights.number(i, j));
      result = job.maximum ? extremum<true>(result, sample) : extremum<false>(result, sample);
    });
    if (job.store != Store::extremum) {
      const T other = *static_cast<const T*>(address_of(job.other, place));
      result = job.store == Store::other_minus_extremum ? difference_of(other, result) : difference_of(result, other);
    }
    *static_cast<T*>(address_of(job.stencil.dst, place)) = result;
  });
}

void start(const Extremum& job, const Call& call) {
  const auto kernel = dispatch(job.stencil.src.type, [&]<class T>() { return extremum_of_samples<T>; });
  launch(call, kernel, grid_over(call, output_count(job.stencil)), job);
}

void run_general(const Extremum& host_job, Call& call) {
  Extremum job = host_job;
  job.mask = upload(call, job.mask);
  job.heights = upload(call, job.heights);
  const auto [width, height] = job.stencil.window;
  if (job.mask || job.heights || width * height <= 3 * (width + height)) return start(job, call);
  for_each_band(call, job.stencil, job.stencil.src.type, Between::upright, [&](const Passes& passes) {
    start({passes.columns, job.maximum, {}, {}, 1}, call);
    start({passes.rows, job.maximum, {}, {}, 1, job.store, passes.band_of(job.other)}, call);
  });
}

template <auto FitRectangle, auto RunRectangle>
Method<Extremum> for_rectangles(std::string_view name) {
  return {name, [](const Extremum& job, const Call& call) { return job.mask ? Fit::unable : FitRectangle(job, call); },
          [](const Extremum& job, Call& call) { RunRectangle(job, call, {}); }};
}

}  // namespace
}  // namespace tamis::detail::gpu

template <>
tamis::detail::Methods<tamis::detail::Extremum> tamis::detail::cuda_methods() {
  using namespace gpu;
  static const Method<Extremum> methods[] = {extremum_strips,
                                             extremum_light,
                                             for_rectangles<fit_fused_rectangle, run_fused_rectangle>("fused"),
                                             for_rectangles<fit_two_pass_rectangle, run_two_pass_rectangle>("two_pass"),
                                             extremum_runs,
                                             {"general", nullptr, run_general}};
  return methods;
}
