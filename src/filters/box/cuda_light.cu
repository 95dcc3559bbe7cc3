// A box filter on a small image; see strip.hpp.
#include "cuda/light_tile.cuh"
#include "cuda/wide_strip.cuh"
#include "filters/box/cuda.hpp"

namespace tamis::detail::gpu {
namespace {

struct Mean {
  Finisher finisher;
  float before;  ///< Floats are multiplied by this before they are added,
  float after;   ///< and their sum by this.

  explicit Mean(const BoxSum& job)
      : finisher(finisher_for(job)), before(static_cast<float>(job.float_scale())), after(final_scale(job)) {}

  [[nodiscard]] __device__ int add(int sum, int sample) const { return sum + sample; }
  [[nodiscard]] __device__ float add(float sum, float sample) const { return fmaf(sample, before, sum); }

  template <class Sum, int Count, class Shape>
  __device__ void store(Sum (&sums)[Count], const Shape& strip) const {
    if constexpr (std::is_same_v<Sum, float>) {
      for (float& sum : sums) sum *= after;
    }
    finisher.store(sums, strip.outputs());
  }
};

template <class T, class Shape>
__global__ __launch_bounds__(strips::max_threads,
                             Shape::resident_blocks) void sum_strips(const __grid_constant__ Strips frame,
                                                                     const __grid_constant__ Mean mean) {
  using Sum = Widened<T>;
  const Shape strip(frame);
  Sum sums[Shape::rows * Shape::columns] = {};
  fold_both_ways<T>(
      strip, sums, [&](Sum sum, Sum sample, int) { return mean.add(sum, sample); },
      [](Sum sum, Sum row, int) { return sum + row; });
  if (strip.has_outputs()) mean.store(sums, strip);
}

template <class T>
__global__ __launch_bounds__(light::max_threads) void sum_light(const __grid_constant__ Strips frame,
                                                                const __grid_constant__ Mean mean) {
  using Sum = Widened<T>;
  const LightTile<Sum> tile(frame);
  tile.template load<T>(0, [](int, int) { return Sum{}; });
  __syncthreads();
  Sum sums[tile.rows];
  tile.fold_both_ways(
      sums, Sum{}, [&](Sum sum, Sum sample, Sum) { return mean.add(sum, sample); },
      [](Sum sum, Sum row, Sum) { return sum + row; });
  if (tile.has_outputs()) mean.store(sums, tile.strip());
}

Fit fit_strips(const BoxSum& job, const Call& call) {
  return fit_if(strips::take(job.stencil), strips::are_sooner(job.stencil, call, strips::Work::rectangle));
}

void run_strips(const BoxSum& job, Call& call) {
  dispatch_tuned(job.stencil.src.type, [&]<class T>() {
    dispatch_strips<T>(job.stencil, call, [&]<class Shape>(const Grid& grid) {
      launch(call, sum_strips<T, Shape>, grid, Strips(job.stencil), Mean(job));
    });
  });
}

Fit fit_light(const BoxSum& job, const Call& call) {
  return fit_if(light::take(job.stencil), light::is_sooner_for_rectangle(job.stencil, call));
}

void run_light(const BoxSum& job, Call& call) {
  const auto kernel = dispatch_tuned(job.stencil.src.type, [&]<class T>() { return sum_light<T>; });
  launch(call, kernel, light::grid(job.stencil), Strips(job.stencil), Mean(job));
}

}  // namespace

const Method<BoxSum> box_strips{"strips", fit_strips, run_strips};
const Method<BoxSum> box_light{"light", fit_light, run_light};

}  // namespace tamis::detail::gpu
