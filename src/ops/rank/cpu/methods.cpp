// Which of the CPU's methods finds an order statistic.
#include "ops/rank/cpu/methods.hpp"

#include "cpu/fold.hpp"
#include "cpu/keys.hpp"
#include "cpu/line.hpp"
#include "cpu/strips.hpp"
#include "ops/rank/cpu/network_kernels.hpp"
#include "ops/rank/line.hpp"
#include "ops/rank/tuning.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

using namespace rank_tuning;

/// The keys of floats take registers that only AVX-512 can spare.
Fit fit_strips(const Ranking& job, const Call& /*call*/) {
  const std::int64_t side = job.stencil.window.width;
  return fit_if(fits_strips(job.stencil) && job.is_square_median() && (side == 3 || side == 5),
                fills_strips(job.stencil) && (!is_float(job.stencil.src.type) || best_target() == HWY_AVX3));
}

Fit fit_network(const Ranking& job, const Call& /*call*/) {
  const Type type = job.stencil.src.type;
  if (!has_simd()) return Fit::unable;
  if (const std::int64_t side = job.stencil.window.width; job.is_square_median()) {
    if (unrolled_median(key_type(type), static_cast<int>(side)) != nullptr) return Fit::preferred;
    return fit_if(side <= max_network_side,
                  side <= (job.takes_a_mean() ? most_network_side_for_a_mean : most_network_side[size_of(type)]));
  }
  if (middle_kernel(key_type(type), job.count, job.statistic.ranks(job.count)).inputs > 0) return Fit::preferred;
  return fit_if(job.count <= max_network_cells,
                job.count <= (job.takes_a_mean() ? most_network_cells_for_a_mean : most_network_cells));
}

double most_work_for_bit_slices(const Ranking& job) {
  if (!job.mask) return size_of(job.stencil.src.type) == 1 ? most_sliced_work_for_byte_rectangles : most_sliced_work;
  const double sparseness = static_cast<double>(job.stencil.window.area()) / std::max(job.count, 1);
  return most_sliced_work_for_masks(sparseness, best_target() == HWY_AVX3);
}

Fit fit_bit_sliced(const Ranking& job, const Call& /*call*/) {
  const int work = job.count * size_of(job.stencil.src.type) * (job.takes_a_mean() ? 2 : 1);
  return fit_if(has_simd() && job.count < 1 << long_count_digits,
                job.stencil.depth != nullptr || work <= most_work_for_bit_slices(job));
}

Fit fit_histogram(const Ranking& job, const Call& /*call*/) {
  return fit_if(has_simd() && size_of(job.stencil.src.type) == 1 && !job.mask);
}

Fit fit_sorted_tile(const Ranking& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

Fit fit_present(const OfPresent<Ranking>& job, const Call& /*call*/) {
  return fit_if(has_simd() && job.has_half_network());
}

Fit fit_present_balance(const OfPresent<Ranking>& job, const Call& /*call*/) {
  return fit_if(has_simd() && job.statistic.kind == Statistic::Kind::median &&
                middle_kernel(key_type(job.stencil.src.type), job.count, job.statistic.ranks(job.count)).inputs > 0);
}

Fit fit_present_bits(const OfPresent<Ranking>& job, const Call& call) {
  const bool able = job.statistic.kind == Statistic::Kind::median && !is_float(job.stencil.src.type);
  return able ? fit_bit_sliced(job, call) : Fit::unable;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Ranking> cpu_methods() {
  using namespace cpu;
  static constexpr Method<Ranking> methods[] = {
      line_method<rank_on_line, Ranking>,
      folded_or_strips<fit_strips, Ranking>,
      {"strips", fit_strips, median_in_strips},
      {"network", fit_network, rank_by_network, with_volumes},
      {"bit_sliced", fit_bit_sliced, rank_by_bit_slices, with_volumes},
      {"histogram", fit_histogram, rank_by_histograms},
      {"sorted_tile", fit_sorted_tile, rank_by_sorted_tile},
      {"general", nullptr, rank_general, with_volumes},
  };
  return methods;
}

template <>
Methods<OfPresent<Ranking>> cpu_methods() {
  static constexpr Method<OfPresent<Ranking>> methods[] = {
      {"present", cpu::fit_present, cpu::median_of_present},
      {"present_balance", cpu::fit_present_balance, cpu::median_of_present_by_balance},
      {"present_bits", cpu::fit_present_bits, cpu::median_of_present_by_bit_slices}};
  return methods;
}

}  // namespace tamis::detail
