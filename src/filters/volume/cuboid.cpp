#include "filters/volume/cuboid.hpp"

#include "core/volume/chain.hpp"
#include "filters/volume/layers.hpp"
#include "filters/volume/separable.hpp"
#include "ops/box/op.hpp"

namespace tamis::detail {
namespace {

using volume::Axis;

SeparableCorrelation as_correlation(const CuboidSum& job) {
  const auto [width, height, depth] = job.stencil.window;
  return {job.stencil, {Cells::ones(width), Cells::ones(height), Cells::ones(depth)}, job.divisor};
}

}  // namespace

void run(const CuboidSum& given, Call& call) {
  const CuboidSum job{flat_if_possible(given.stencil), given.divisor, given.is_exact};
  const VolumeStencil& stencil = job.stencil;
  if (!has_work(stencil, call)) return;
  const std::optional<Axis> axis = axis_for_first_pass(stencil);
  if (!axis) return run_in_one_pass(OnVolumes<BoxSum>{stencil, {{}, job.divisor}}, call);
  if (run_at_once(as_correlation(job), call)) return;

  // A mean of floats is a mean of means, which cannot overflow. Integers are divided once, at the end.
  const Type source = stencil.src.front.type;
  const std::int64_t side = axis == Axis::z ? stencil.window.depth : stencil.window.height;
  const std::int64_t divisor = !job.is_exact && job.divisor != 1 ? side : 1;
  const std::optional<Type> type = is_float(source)
                                       ? unrounded_sum_type(source, stencil.dst.front.type)
                                       : type_for_exact_sums(stencil, static_cast<double>(side), false,
                                                             static_cast<double>(stencil.window.count()), job.divisor);
  if (!type || (!is_float(source) && job.divisor > max_window_side * max_window_side))
    return run(as_correlation(job), call);  // Too large for a box.
  const double border_value = stencil.border_value * (divisor == 1 ? static_cast<double>(side) : 1);
  in_two_passes(
      call, stencil, {*axis, *type, as_sample(*type, border_value)},
      [&](const Stencil& lines) { run(BoxSum{lines, divisor}, call); },
      [&](const VolumeStencil& others) { run(CuboidSum{others, job.divisor / divisor, job.is_exact}, call); });
}

void run(const CuboidExtremum& given, Call& call) {
  const CuboidExtremum whole{{flat_if_possible(given.stencil), given.job}};
  const VolumeStencil& stencil = whole.stencil;
  if (run_in_layers(whole, call)) return;
  const bool separable = !whole.job.mask && !whole.job.heights && !stencil.empty();
  const std::optional<Axis> axis = separable ? axis_for_first_pass(stencil) : std::nullopt;
  if (!axis) return run_in_one_pass(whole, call);
  in_two_passes(
      call, stencil, {*axis, stencil.src.front.type, stencil.border_value},
      [&](const Stencil& lines) { run(whole.on(lines), call); },
      [&](const VolumeStencil& others) { run(CuboidExtremum{{others, whole.job}}, call); });
}

}  // namespace tamis::detail
