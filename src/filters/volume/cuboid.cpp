#include "filters/volume/cuboid.hpp"

#include <vector>

#include "core/volume/chain.hpp"
#include "filters/volume/layers.hpp"
#include "filters/volume/separable.hpp"
#include "ops/box/op.hpp"

namespace tamis::detail {
namespace {

using volume::Axis;

/// Returns `use(correlation)`, for one with weights of 1.
template <class Use>
auto as_correlation(const CuboidSum& job, Use use) {
  const auto [width, height, depth] = job.stencil.window;
  const std::vector<std::int32_t> ones(std::max({width, height, depth}), 1);
  const auto row = [&](std::int64_t side) { return Cells::dense(ones.data(), Type::i32, static_cast<int>(side), 1); };
  return use(SeparableCorrelation{job.stencil, {row(width), row(height), row(depth)}, job.divisor});
}

}  // namespace

void run(const CuboidSum& job, Call& call) {
  const VolumeStencil& stencil = job.stencil;
  if (!has_work(stencil, call)) return;
  const std::optional<Axis> axis = axis_for_first_pass(stencil);
  if (!axis) return run_in_one_pass(OnVolumes<BoxSum>{stencil, {{}, job.divisor}}, call);
  if (as_correlation(job, [&](const SeparableCorrelation& sums) { return run_at_once(sums, call); })) return;

  // A mean of floats is a mean of means, which cannot overflow. Integers are divided once, at the end.
  const Type source = stencil.src.front.type;
  const std::int64_t side = axis == Axis::z ? stencil.window.depth : stencil.window.height;
  const std::int64_t divisor = !job.is_exact && job.divisor != 1 ? side : 1;
  const std::optional<Type> type = is_float(source)
                                       ? unrounded_sum_type(source, stencil.dst.front.type)
                                       : type_for_exact_sums(stencil, static_cast<double>(side), false,
                                                             static_cast<double>(stencil.window.count()), job.divisor);
  if (!type || (!is_float(source) && job.divisor > max_window_side * max_window_side))
    return as_correlation(job, [&](const SeparableCorrelation& sums) { run(sums, call); });  // Too large for a box.
  const double border_value = stencil.border_value * (divisor == 1 ? static_cast<double>(side) : 1);
  in_two_passes(
      call, stencil, {*axis, *type, as_sample(*type, border_value)},
      [&](const Stencil& lines) { run(BoxSum{lines, divisor}, call); },
      [&](const VolumeStencil& others) { run(CuboidSum{others, job.divisor / divisor, job.is_exact}, call); });
}

void run(const CuboidExtremum& whole, Call& call) {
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
