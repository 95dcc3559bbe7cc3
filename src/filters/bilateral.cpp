// The bilateral filter, of images and of volumes.
#include "core/mask_cells.hpp"
#include "core/volume/call.hpp"
#include "core/volume/job.hpp"
#include "ops/bilateral/op.hpp"
#include "tamis/adaptive.hpp"
#include "tamis/volume/adaptive.hpp"

namespace tamis {
namespace {

using namespace detail;

/// The job has no stencil yet.
template <class AnyCall, class Options>
BilateralMean checked_job(AnyCall& call, const Options& options, volume::PerAxis<double> sigma_space, int channels) {
  const auto falloff = [&](const char* argument, double sigma) {
    call.check_number(argument, sigma, {1e-15, 1e15});
    return BilateralMean::falloff_for(sigma);
  };
  if (options.window.heights()) call.refuse(ErrorCode::bad_window, "the mask has heights; it must be flat");
  const Cells mask = check_mask(call, options.window).cells;
  check_window(call.function(), "window", options.window.size());
  if (options.norm > Norm::l1)
    call.refuse(ErrorCode::bad_value, "norm is ", name(options.norm), "; it must be l2 or l1");
  return {.mask = mask,
          .space_falloff = {falloff("sigma_space", sigma_space.x), falloff("sigma_space", sigma_space.y),
                            falloff("sigma_space", sigma_space.z)},
          .range_falloff = falloff("sigma_range", options.sigma_range),
          .joint_channels = options.per_channel ? 1 : channels - (options.skip_alpha ? 1 : 0),
          .norm = options.norm,
          .absence = call.absence()};
}

}  // namespace

void bilateral(ConstView src, View dst, const BilateralOptions& options, const Execution& execution) {
  StencilCall call("bilateral", src, dst, options, {.result = mean_type(src.type), .allows_ignore = true}, execution);
  const double sigma = options.sigma_space;
  BilateralMean job = checked_job(call, options, {sigma, options.sigma_space_y.value_or(sigma), 1}, src.channels);
  job.stencil = call.stencil(options.window.size());
  run(job, call);
}

void volume::bilateral(ConstView src, View dst, const BilateralOptions& options, const Execution& execution) {
  VolumeStencilCall call("bilateral", src, dst, options, {.result = mean_type(src.front.type), .allows_ignore = true},
                         execution);
  const BilateralMean job = checked_job(call, options, options.sigma_space, src.front.channels);
  run_in_one_pass(OnVolumes<BilateralMean>{call.stencil(options.window.size()), job}, call);
}

}  // namespace tamis
