// A large box in two launches of slide.cuh, with the column sums transposed in scratch between them.
#include "filters/box/cuda.hpp"
#include "filters/box/cuda_sums.cuh"

namespace tamis::detail::gpu {
namespace {

/// Calls `function.operator()<First, Second>()` with the narrowest sums that are exact.
template <class Function>
auto dispatch_passes(const BoxSum& job, Function function) {
  return dispatch_tuned(job.stencil.src.type, [&]<class T>() {
    if constexpr (FloatSample<T>) {
      return function.template operator()<WideSums<T, float>, FinalSums<float, float>>();
    } else {
      if (!int_holds(job)) return function.template operator()<WideSums<T, int>, FinalSums<int, double>>();
      if (sizeof(T) == 1 && job.stencil.window.height <= ByteSums::max_length) {
        return function.template operator()<ByteSums, FinalSums<std::uint16_t, int>>();
      }
      return function.template operator()<WideSums<T, int>, FinalSums<int, int>>();
    }
  });
}

template <class Op>
TileShape shape_for(std::int64_t length) {
  return slide_tuning::pass_tile(sizeof(typename Op::In), length);
}

/// Any column that fits shared memory is short enough for an int to hold its sum.
Fit fit(const BoxSum& job, const Call& call) {
  if (!is_tuned(job.stencil.src.type) || !is_tuned(job.stencil.dst.type)) return Fit::unable;
  const Size window = job.stencil.window;
  return fit_if(dispatch_passes(job, [&]<class First, class Second>() {
    return SlidePass<First>::fits(job.stencil, window.height, call, shape_for<First>(window.height)) &&
           SlidePass<Second>::fits(job.stencil, window.width, call, shape_for<Second>(window.width));
  }));
}

void run(const BoxSum& job, Call& call) {
  const Size window = job.stencil.window;
  dispatch_passes(job, [&]<class First, class Second>() {
    for_each_band(call, job.stencil, type_of<typename First::Out>, Between::transposed, [&](const Passes& passes) {
      SlidePass<First>(passes.columns, call, shape_for<First>(window.height)).run(call, First(job));
      SlidePass<Second>(passes.rows, call, shape_for<Second>(window.width)).run(call, Second(job));
    });
  });
}

}  // namespace

const Method<BoxSum> box_two_pass{"two_pass", fit, run};

}  // namespace tamis::detail::gpu
