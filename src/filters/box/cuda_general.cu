// Any type and window: a thread for each sample sums a column, and then a row of those, in 64 bits.
#include "cuda/passes.hpp"
#include "cuda/samples.cuh"
#include "filters/box/cuda.hpp"

namespace tamis::detail::gpu {
namespace {

/// Floats are multiplied by `scale`, and their sum divided by `divisor`.
template <class T>
__global__ void sum_samples(const __grid_constant__ BoxSum job, double scale, double divisor) {
  const View& dst = job.stencil.dst;
  for_each_output(job.stencil, [&](const Place& place) {
    std::conditional_t<FloatSample<T>, double, std::int64_t> sum = 0;
    for_each_cell<T>(job.stencil, place, [&](int, int, T sample) {
      if constexpr (FloatSample<T>)
        sum += value_of(sample) * scale;
      else
        sum += sample;
    });
    if constexpr (FloatSample<T>) {
      store_number(dst.type, address_of(dst, place), sum / divisor, job.rounding);
    } else {
      store_quotient(dst.type, address_of(dst, place), sum, job.divisor, job.rounding);
    }
  });
}

void start(const BoxSum& job, double scale, double divisor, const Call& call) {
  const Type type = job.stencil.src.type;
  const auto kernel =
      type == Type::i64 ? sum_samples<std::int64_t> : dispatch(type, [&]<class T>() { return sum_samples<T>; });
  launch(call, kernel, grid_over(call, output_count(job.stencil)), job, scale, divisor);
}

void run(const BoxSum& job, Call& call) {
  const auto [width, height] = job.stencil.window;
  const double scale = job.float_scale();
  const double divisor = static_cast<double>(job.divisor) * scale;
  if (width * height <= 3 * (width + height)) return start(job, scale, divisor, call);
  const Type between = is_float(job.stencil.src.type) ? Type::f64 : Type::i64;
  for_each_band(call, job.stencil, between, Between::upright, [&](const Passes& passes) {
    start({passes.columns, 1, job.rounding}, scale, 1, call);
    start({passes.rows, job.divisor, job.rounding}, 1, divisor, call);
  });
}

}  // namespace
}  // namespace tamis::detail::gpu

template <>
tamis::detail::Methods<tamis::detail::BoxSum> tamis::detail::cuda_methods() {
  static const Method<BoxSum> methods[] = {gpu::box_strips,  gpu::box_light,    gpu::box_fused,
                                           gpu::box_running, gpu::box_two_pass, {"general", nullptr, gpu::run}};
  return methods;
}
