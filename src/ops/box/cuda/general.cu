// Any type and window: a thread for each sample sums a column, and then a row of those.
#include "cuda/epilogue.cuh"
#include "cuda/passes.hpp"
#include "ops/box/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

/// Floats are multiplied by `scale`, and their sum divided by `divisor`.
__global__ void sum_samples(const __grid_constant__ BoxSum job, double scale, double divisor) {
  const Stencil& stencil = job.stencil;
  write_each_output(stencil, [&]<class T>(const Place& place, void* out) {
    std::conditional_t<FloatSample<T>, double, std::conditional_t<sizeof(T) == 8, Int128, std::int64_t>> sum = 0;
    for_each_cell<T>(job.stencil, place, [&](int, int, T sample) {
      if constexpr (FloatSample<T>)
        sum += value_of(sample) * scale;
      else
        sum += sample;
    });
    if constexpr (FloatSample<T>)
      store_number(stencil.result, out, sum / divisor, stencil.rounding);
    else
      store_quotient(stencil.result, out, sum, job.divisor, stencil.rounding);
  });
}

void start(const BoxSum& job, double scale, double divisor, const Call& call) {
  launch(call, sum_samples, grid_over(call, output_count(job.stencil)), job, scale, divisor);
}

}  // namespace

bool box_general(const BoxSum& job, Call& call) {
  const double scale = job.float_scale();
  const double divisor = static_cast<double>(job.divisor) * scale;
  // No type holds the column sums of 64-bit integers.
  if (!is_worth_two_passes(job.stencil.window) || is_wide_integer(job.stencil.src.type)) {
    start(job, scale, divisor, call);
    return true;
  }
  const Type between = is_float(job.stencil.src.type) ? Type::f64 : Type::i64;
  in_two_passes(call, job.stencil, between, Between::upright, [&](const Passes& passes) {
    start({passes.columns, 1}, scale, 1, call);
    start({passes.rows, job.divisor}, 1, divisor, call);
  });
  return true;
}

}  // namespace tamis::detail::gpu
