#include "ops/box/volume.hpp"

#include <vector>

#include "core/volume/chain.hpp"
#include "core/volume/job.hpp"
#include "ops/box/op.hpp"
#include "ops/correlate/volume.hpp"

namespace tamis::detail {
namespace {

/// For the integer sums and divisors that are too large for a box's passes.
void run_as_correlation(const CuboidSum& job, Call& call) {
  const auto [width, height, depth] = job.stencil.window;
  const std::vector<std::int32_t> ones(std::max({width, height, depth}), 1);
  const auto row = [&](std::int64_t side) { return Cells::dense(ones.data(), Type::i32, static_cast<int>(side), 1); };
  run(SeparableCorrelation{job.stencil, {row(width), row(height), row(depth)}, job.divisor}, call);
}

}  // namespace

void run(const CuboidSum& job, Call& call) {
  const VolumeStencil& stencil = job.stencil;
  if (!has_work(stencil, call)) return;
  const std::optional<volume::Axis> axis = axis_for_first_pass(stencil);
  if (!axis) return run_in_one_pass(OnVolumes<BoxSum>{stencil, {{}, job.divisor}}, call);

  // A mean of floats is a mean of means, which cannot overflow. Integers are divided once, at the end.
  const Type source = stencil.src.front.type;
  const std::int64_t side = axis == volume::Axis::z ? stencil.window.depth : stencil.window.height;
  const std::int64_t divisor = is_float(source) && job.divisor != 1 ? side : 1;
  const std::optional<Type> type = is_float(source) ? unrounded_sum_type(source, stencil.dst.front.type)
                                                    : type_for_exact_sums(stencil, static_cast<double>(side), false);
  if (!type || (!is_float(source) && job.divisor > 1 << 30)) return run_as_correlation(job, call);
  const double border_value = stencil.border_value * (divisor == 1 ? static_cast<double>(side) : 1);
  in_two_passes(
      call, stencil, {*axis, *type, as_sample(*type, border_value)},
      [&](const Stencil& lines) { run(BoxSum{lines, divisor}, call); },
      [&](const VolumeStencil& others) { run(CuboidSum{others, job.divisor / divisor}, call); });
}

}  // namespace tamis::detail
