// Which of the GPU's methods finds a minimum or a maximum.
#include "ops/extrema/cuda/methods.hpp"

#include "cuda/quad_strip.hpp"
#include "cuda/shapes.hpp"
#include "ops/extrema/line.hpp"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

const ExtremaTuning& tuning(const Call& call) { return for_card(extrema_tunings, call.card()); }

std::int64_t longer_side(const Extremum& job) { return std::max(job.stencil.window.width, job.stencil.window.height); }

/// The kernels for small images subtract for themselves, so to strips that store is as good as a plain one.
Stencil less_difference(Stencil stencil) {
  if (stencil.stores_a_like_difference()) stencil.epilogue = {};
  return stencil;
}

std::int64_t steps_for(const Extremum& job) { return 20 + 4 * job.mask.width + 3 * job.heights.count(); }

template <class Frame>
Fit fit_vectors(const Extremum& job, const Call& call) {
  const bool suits_samples = job.missing || !is_float(job.stencil.src.type) || std::is_same_v<Frame, QuadStrips>;
  return fit_if(!job.mask && !job.heights && suits_samples && Frame::take(job.stencil),
                Frame::are_sooner(job.stencil, call));
}

Fit fit_strips(const Extremum& job, const Call& call) {
  return fit_if(!job.mask && !job.heights && !job.missing && strips::take(less_difference(job.stencil)),
                strips::are_sooner(job.stencil, call, tuning(call).strips));
}

Fit fit_small_image(const Extremum& job, const Call& call) {
  const ExtremaTuning& limits = tuning(call);
  const std::int64_t steps = job.mask.on_gpu ? limits.most_steps_for_gpu_mask : limits.most_steps_for_host_mask;
  const Load most = job.mask ? steps / (job.mask.count() + limits.small_image_overhead)
                             : look_up(limits.most_for_small_image, longer_side(job));
  return fit_if(!job.heights && !job.missing && small_tiles::take(less_difference(job.stencil)),
                has_at_most(job.stencil, call, most) || (wastes_a_tile(job.stencil, call) && !job.mask));
}

bool prefers_fused(const Extremum& job, const Call& call) {
  const SlideTuning& limits = for_card(shared_tunings, call.card()).slide;
  return longer_side(job) <= limits.most_fused_side[size_of(job.stencil.src.type)] &&
         (job.stencil.src.channels == 1 || has_at_most(job.stencil, call, tuning(call).strips.narrow) ||
          longer_side(job) <= limits.most_fused_side_for_channels);
}

Fit fit_fused(const Extremum& job, const Call& call) {
  return fit_if(!job.mask && !job.heights, prefers_fused(job, call));
}

Fit fit_two_pass(const Extremum& job, const Call& /*call*/) { return fit_if(!job.mask && !job.heights); }

Fit fit_nested(const Extremum& job, const Call& call) {
  return fit_if(job.mask && !job.mask.on_gpu && !job.heights,
                job.stencil.dst.size.width >= tuning(call).least_nested_width);
}

Fit fit_tiers(const Extremum& job, const Call& call) {
  const ExtremaTuning& limits = tuning(call);
  const Size size = job.stencil.dst.size;
  const bool is_large = job.mask.width >= limits.least_tiers_side[size_of(job.stencil.src.type)] ||
                        job.mask.height >= 2 * Outline::most_rows;
  return fit_if(job.mask && !job.mask.on_gpu && !job.heights,
                is_large && std::min(size.width, size.height) >= limits.least_image_side_for_tiers);
}

Fit fit_runs(const Extremum& job, const Call& /*call*/) { return fit_if(job.mask && !job.heights); }

Fit fit_ring(const Extremum& job, const Call& /*call*/) { return fit_if(job.stencil.depth != nullptr && !job.heights); }

/// It also takes the flat masks that are too large for a ring, unless doubles cannot hold their identity.
Fit fit_grey(const Extremum& job, const Call& /*call*/) {
  const bool is_deep_and_flat =
      job.stencil.depth != nullptr && job.mask && !job.missing && !is_wide_integer(job.stencil.src.type);
  return fit_if(job.heights || is_deep_and_flat);
}

bool runs(const Extremum& job, Call& call) {
  return extremum_by_runs(job, call, [](const Extremum& job, Call& call, Gate gate) {
    return (prefers_fused(job, call) && extremum_fused(job, call, gate)) || extremum_in_two_passes(job, call, gate);
  });
}

}  // namespace
}  // namespace gpu

template <>
Methods<Extremum> cuda_methods() {
  using namespace gpu;
  static constexpr Method<Extremum> methods[] = {
      line_method<extremum_on_line, Extremum>,
      {"quads", fit_vectors<QuadStrips>, extremum_in_vectors<QuadStrips>},
      {"whole_nested", fit_whole_nested, extremum_of_whole_nested},
      {"whole", fit_whole, extremum_of_whole},
      planar_method<Extremum>,
      mosaic_method<steps_for, Extremum>,
      {"tiers", fit_tiers, extremum_in_tiers},
      {"vectors", fit_vectors<VectorStrips>, extremum_in_vectors<VectorStrips>},
      {"strips", fit_strips, extremum_in_strips},
      {"small_image", fit_small_image, extremum_small_image},
      {"fused", fit_fused, ungated<extremum_fused>},
      {"two_pass", fit_two_pass, ungated<extremum_in_two_passes>},
      {"nested", fit_nested, extremum_nested},
      {"runs", fit_runs, runs},
      {"ring", fit_ring, extremum_in_ring, with_volumes},
      {"grey", fit_grey, extremum_of_grey_mask, with_volumes},
      {"general", nullptr, ungated<extremum_generally>, with_volumes},
  };
  return methods;
}

}  // namespace tamis::detail
