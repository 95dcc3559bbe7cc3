#include "ops/extrema/volume.hpp"

#include "core/volume/chain.hpp"

namespace tamis::detail {

void run(const OnVolumes<Extremum>& whole, Call& call) {
  const VolumeStencil& stencil = whole.stencil;
  const bool separable = !whole.job.mask && !whole.job.heights && !stencil.empty();
  const std::optional<volume::Axis> axis = separable ? axis_for_first_pass(stencil) : std::nullopt;
  if (!axis) return run_in_one_pass(whole, call);
  in_two_passes(
      call, stencil, {*axis, stencil.src.front.type, stencil.border_value},
      [&](const Stencil& lines) { run(whole.on(lines), call); },
      [&](const VolumeStencil& others) { run(OnVolumes<Extremum>{others, whole.job}, call); });
}

}  // namespace tamis::detail
