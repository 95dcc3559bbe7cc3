// Which of the GPU's methods finds an order statistic.
#include "ops/rank/cuda/methods.hpp"

#include "core/depth.hpp"
#include "cuda/binary_mma.hpp"
#include "cuda/quad_strip.hpp"
#include "cuda/shapes.hpp"
#include "ops/rank/line.hpp"
#include "ops/rank/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

const RankTuning& tuning(const Call& call) { return for_card(rank_tunings, call.card()); }

std::int64_t steps_for(const Ranking& job) { return std::min(3 * job.most_cells(), 1000); }

template <class Frame>
Fit fit_vectors(const Ranking& job, const Call& call) {
  const Stencil stencil = as_a_square(job.stencil);
  return fit_if(
      job.is_plain_median() && stencil.window.width == 3 && !is_float(stencil.src.type) && Frame::take(stencil),
      Frame::are_sooner(stencil, call));
}

Fit fit_strips(const Ranking& job, const Call& call) {
  return fit_if(job.is_plain_median() && strips::take(job.stencil),
                has_at_most(job.stencil, call, look_up(tuning(call).most_for_strips, job.stencil.window.width)));
}

Fit fit_thresholds(const Ranking& job, const Call& call) {
  const auto [width, height] = job.stencil.window;
  const int architecture = call.card().architecture;
  return fit_if(size_of(job.stencil.src.type) == 1 && job.stencil.depth == nullptr &&
                    width <= most_threshold_window.width && height <= most_threshold_window.height &&
                    architecture >= 80 && architecture <= 90 && has_binary_mma(call),
                job.most_cells() >= tuning(call).least_threshold_cells * (job.takes_a_mean() ? 2 : 1));
}

Fit fit_network(const Ranking& job, const Call& call) {
  const Type type = job.stencil.src.type;
  const int most = is_float(type) && size_of(type) == 2 ? max_float_network_side : max_network_side_for(size_of(type));
  const RankTuning& limits = tuning(call);
  const std::int64_t side = job.stencil.window.width;
  const bool long_one_wins = !has_at_most(job.stencil, call, limits.least_for_long_networks[size_of(type)]) &&
                             (size_of(type) < 4 || job.stencil.channels == 1) &&
                             fit_thresholds(job, call) != Fit::preferred;
  return fit_if(job.is_square_median() && side <= most, side < limits.least_long_network_side || long_one_wins);
}

Fit fit_cube(const Ranking& job, const Call& /*call*/) {
  const int side = row_step(job.stencil);
  return fit_if(job.is_plain_median() && (side == 3 || side == 5) && job.stencil.window == Size{side, side * side});
}

Fit fit_sort(const Ranking& job, const Call& /*call*/) {
  const int bytes = size_of(job.stencil.src.type);
  if (job.stencil.depth != nullptr)
    return fit_if(job.most_cells() <= max_cells_in_a_long_sort, bytes > 1 || !has_equal_slices(job.stencil));
  const auto [width, height] = job.stencil.window;
  const int most_cells = bytes == 8 ? max_cells_in_a_long_sort : max_sorted_cells;
  return fit_if(std::max(width, height) <= max_listed_side && job.most_cells() <= most_cells, bytes > 1);
}

Fit fit_bit_sliced(const Ranking& job, const Call& call) {
  if (job.stencil.window.height / row_step(job.stencil) > max_listed_side) return Fit::unable;
  if (job.stencil.depth != nullptr) return fit_if(job.most_cells() <= max_sliced_cells_in_depth);
  const int bytes = size_of(job.stencil.src.type);
  const int most = job.mask ? tuning(call).most_sliced_mask_cells[bytes]
                            : tuning(call).most_sliced_rectangle_cells[bytes] / (job.takes_a_mean() ? 2 : 1);
  return fit_if(bytes <= 4 && job.most_cells() <= max_sliced_cells,
                job.most_cells() <= most && fit_thresholds(job, call) != Fit::preferred);
}

Fit fit_bisection(const Ranking& job, const Call& /*call*/) { return fit_if(job.stencil.depth != nullptr); }

Fit fit_present(const OfPresent<Ranking>& job, const Call& /*call*/) {
  const Type type = job.stencil.src.type;
  return fit_if(job.has_half_network() && (size_of(type) < 8 || job.stencil.window.height < 9) &&
                (!is_float(type) || size_of(type) > 2));
}

Fit fit_present_bits(const OfPresent<Ranking>& job, const Call& call) {
  const bool able = job.statistic.kind == Statistic::Kind::median && !is_float(job.stencil.src.type);
  return able ? fit_bit_sliced(job, call) : Fit::unable;
}

Fit fit_present_thresholds(const OfPresent<Ranking>& job, const Call& call) {
  return job.statistic.kind == Statistic::Kind::median ? fit_thresholds(job, call) : Fit::unable;
}

}  // namespace
}  // namespace gpu

template <>
Methods<Ranking> cuda_methods() {
  using namespace gpu;
  static constexpr Method<Ranking> methods[] = {
      line_method<rank_on_line, Ranking>,
      {"quads", fit_vectors<QuadStrips>, median_in_vectors<QuadStrips>},
      planar_method<Ranking>,
      mosaic_method<steps_for, Ranking>,
      {"vectors", fit_vectors<VectorStrips>, median_in_vectors<VectorStrips>},
      {"strips", fit_strips, median_in_strips},
      {"network", fit_network, median_by_network},
      {"cube", fit_cube, median_of_cubes, with_volumes},
      {"sort", fit_sort, rank_by_sorting, with_volumes},
      {"bit_sliced", fit_bit_sliced, rank_by_bit_slices, with_volumes},
      {"thresholds", fit_thresholds, rank_by_thresholds},
      {"sorted_tile", nullptr, rank_by_sorted_tile},
      {"bisection", fit_bisection, rank_by_bisection, with_volumes},
      {"general", nullptr, rank_general, with_volumes},
  };
  return methods;
}

template <>
Methods<OfPresent<Ranking>> cuda_methods() {
  static constexpr Method<OfPresent<Ranking>> methods[] = {
      {"present", gpu::fit_present, gpu::median_of_present},
      {"present_bits", gpu::fit_present_bits, gpu::median_of_present_by_bit_slices},
      {"present_thresholds", gpu::fit_present_thresholds, gpu::median_of_present_by_thresholds}};
  return methods;
}

}  // namespace tamis::detail
