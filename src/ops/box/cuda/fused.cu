// A box filter in one launch: slide.cuh's two passes on each tile.
#include "ops/box/cuda/methods.hpp"
#include "ops/box/cuda/sums.cuh"

namespace tamis::detail::gpu {

bool box_fused(const BoxSum& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Lanes lanes = lanes_for(job);
  const auto with = [&]<class First, class Second>() {
    return slide_fused(stencil, lanes, call, First(job), Second(job));
  };
  if (lanes.are_wide()) return with.template operator()<WordSums<double, double>, FinalSums<double, double>>();
  if (lanes.in == Type::u8 && lanes.out == Type::u8 && job.divisor == stencil.window.area() &&
      job.divisor <= max_byte_mean_area) {
    if (job.divisor % 2 == 0 && stencil.rounding == Rounding::nearest_even)
      return with.template operator()<ByteSums, ByteMeans<true>>();
    return with.template operator()<ByteSums, ByteMeans<false>>();
  }
  return dispatch_tuned(lanes.in, [&]<class T>() {
    using Sum = std::conditional_t<FloatSample<T>, float, int>;
    if constexpr (sizeof(T) == 1)
      return with.template operator()<ByteSums, FinalSums<std::uint16_t, int>>();
    else
      return with.template operator()<WordSums<T, Sum>, FinalSums<Sum, Sum>>();
  });
}

}  // namespace tamis::detail::gpu
