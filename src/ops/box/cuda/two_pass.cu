// A large box in two launches of slide.cuh, with the column sums transposed in scratch between them.
#include "ops/box/cuda/methods.hpp"
#include "ops/box/cuda/sums.cuh"

namespace tamis::detail::gpu {

/// Takes the narrowest sums that are exact. Any column that fits shared memory is short enough for an int.
bool box_in_two_passes(const BoxSum& job, Call& call) {
  const Lanes lanes = lanes_for(job);
  const auto with = [&]<class First, class Second>() {
    return slide_in_two_passes(job.stencil, lanes, call, First(job), Second(job));
  };
  if (lanes.are_wide()) return with.template operator()<WordSums<double, double>, FinalSums<double, double>>();
  return dispatch_tuned(lanes.in, [&]<class T>() {
    if constexpr (FloatSample<T>) {
      return with.template operator()<WordSums<T, float>, FinalSums<float, float>>();
    } else {
      if (!int_holds(job)) return with.template operator()<WordSums<T, int>, FinalSums<int, double>>();
      if (sizeof(T) == 1 && job.stencil.window.height <= max_short_byte_sum)
        return with.template operator()<ByteSums, FinalSums<std::uint16_t, int>>();
      return with.template operator()<WordSums<T, int>, FinalSums<int, int>>();
    }
  });
}

}  // namespace tamis::detail::gpu
