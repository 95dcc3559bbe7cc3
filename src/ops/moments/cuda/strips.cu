// Thresholds at the mean and Wiener's filter, for 3x3 and 5x5 on a small image; see cuda/strip.hpp. A thread sums down
// its own column, and its neighbours in the warp lend it their sums.
#include "cuda/centres.hpp"
#include "cuda/sample_block.cuh"
#include "cuda/strip.cuh"
#include "ops/moments/cuda/methods.hpp"
#include "ops/moments/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

using strips::rows;

template <class Formula, class Sum, int Side>
__global__ __launch_bounds__(strips::max_threads) void moments_of_strips(const __grid_constant__ Strips frame,
                                                                         const __grid_constant__ Formula formula,
                                                                         Type src, Type dst, Rounding rounding) {
  using Terms = std::array<Sum, Formula::terms>;
  const NarrowStrip<Side> strip(frame);
  float samples[rows + Side - 1][1];
  dispatch_tuned(src, [&]<class T>() { strip.template load<T>(samples); });
  Terms terms[rows + Side - 1];
#pragma unroll
  for (int y = 0; y < rows + Side - 1; ++y) terms[y] = Formula::terms_of(Sum{samples[y][0]}, Sum{});

  const auto own = in_channel(formula, strip.place(0).channel);
  Sum results[rows];
#pragma unroll
  for (int y = 0; y < rows; ++y) {
    Terms sums;
#pragma unroll
    for (int k = 0; k < Formula::terms; ++k) {
      Sum column = terms[y][k];
#pragma unroll
      for (int j = 1; j < Side; ++j) column += terms[y + j][k];
      sums[k] = column;
#pragma unroll
      for (int i = 1; i < Side; ++i) sums[k] += __shfl_down_sync(whole_warp, column, i);
    }
    const Sum centre = __shfl_down_sync(whole_warp, samples[y + Side / 2][0], Side / 2);
    results[y] = own.finish(sums, Sum{Side * Side}, centre)[0];
  }
  if (!strip.has_outputs()) return;
  const auto outputs = strip.outputs();
  SampleBlock<rows, 1>{dst, outputs.row(0) + outputs.column(0) * bytes_of(dst), frame.dst_row_stride, 0}.store(
      results, rounding);
}

template <class Formula, class Sum>
void start(const Moments& job, const Formula& formula, const Call& call) {
  const Stencil& stencil = job.stencil;
  launch(call, stencil.window.width == 3 ? moments_of_strips<Formula, Sum, 3> : moments_of_strips<Formula, Sum, 5>,
         strips::narrow_grid(stencil, call), Strips(stencil), formula, stencil.src.type, stencil.dst.type,
         stencil.rounding);
}

}  // namespace

Fit fit_strips(const Moments& job, const Call& call) {
  const bool is_threshold = std::holds_alternative<formulas::AboveMean>(job.formula);
  return fit_if((is_threshold || std::holds_alternative<formulas::WienerByChannel>(job.formula)) &&
                    strips::take(with_bytes_for_bools(job.stencil)) && is_middle_of_windows(job.centres, job.stencil),
                has_at_most(job.stencil, call, is_threshold ? most_for_threshold_strips : most_for_wiener_strips));
}

bool moments_in_strips(const Moments& job, Call& call) {
  const auto run = [&]<class Formula>(const Formula* formula) {
    if (formula != nullptr)
      (job.computes_in_floats() ? start<Formula, float> : start<Formula, double>)(job, *formula, call);
  };
  run(std::get_if<formulas::AboveMean>(&job.formula));
  run(std::get_if<formulas::WienerByChannel>(&job.formula));
  return true;
}

}  // namespace tamis::detail::gpu
