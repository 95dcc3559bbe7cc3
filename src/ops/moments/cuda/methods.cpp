// Which of the GPU's methods computes moments.
#include "ops/moments/cuda/methods.hpp"

#include "core/steps/ordinals.hpp"
#include "cuda/shapes.hpp"
#include "ops/moments/line.hpp"
#include "ops/moments/tuning.hpp"

namespace tamis::detail {
namespace {

gpu::Effort effort_for(const Moments& job) {
  return {job.computes_in_floats() ? 100 : 200, gpu::moment_columns * 3 / 4};
}

/// Whether a kernel that sees only doubles can tell the missing samples and write a missing output.
bool doubles_suffice(const Moments& job) {
  if (!job.skips_absent()) return true;
  const Type dst = job.stencil.dst.type;
  const auto can_tell = [&](const Holes& holes) { return double_identifies(holes.image.type, holes.is_missing.value); };
  return double_identifies(job.stencil.src.type, job.src_is_missing.value) &&
         double_identifies(job.second.type, job.second_is_missing.value) && std::ranges::all_of(job.holes, can_tell) &&
         double_identifies(dst, number_of(dst, job.out_bits));
}

Fit fit_fused(const Moments& job, const Call& /*call*/) {
  using namespace gpu;
  const auto [width, height] = job.stencil.window;
  int most = std::visit([]<class Formula>(const Formula&) { return most_sooner_fused_width<Formula>; }, job.formula);
  if (job.computes_in_floats()) most += most / 2;
  return fit_if(doubles_suffice(job) && width <= most_fused_width, width <= most && height <= 2 * most);
}

Fit fit_two_pass(const Moments& job, const Call& /*call*/) { return fit_if(doubles_suffice(job)); }

}  // namespace

template <>
Methods<Moments> cuda_methods() {
  using namespace gpu;
  static constexpr Method<Moments> methods[] = {
      line_method<moments_on_line, Moments>,         planar_method<Moments>,
      {"whole", fit_whole, moments_of_whole_images}, mosaic_method<effort_for, Moments>,
      {"strips", fit_strips, moments_in_strips},     {"vectors", fit_vectors, threshold_in_vectors},
      {"fused", fit_fused, moments_fused},           {"two_pass", fit_two_pass, moments_in_two_passes},
      {"general", nullptr, moments_general},
  };
  return methods;
}

}  // namespace tamis::detail
