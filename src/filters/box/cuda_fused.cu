// A box filter in one launch: slide.cuh's two passes on each tile.
#include "filters/box/cuda.hpp"
#include "filters/box/cuda_sums.cuh"

namespace tamis::detail::gpu {
namespace {

/// Calls `function(slide, first_pass, second_pass)`.
template <class Function>
auto with_slide(const BoxSum& job, const Call& call, Function function) {
  const Stencil& stencil = job.stencil;
  const auto with = [&]<class First, class Second>() {
    const TileShape shape = slide_tuning::fused_tile(First::out_bytes, stencil);
    return function(FusedSlide<First, Second>(stencil, call, shape), First(job), Second(job));
  };
  if (stencil.src.type == Type::u8 && stencil.dst.type == Type::u8 && job.divisor == stencil.window.area() &&
      job.divisor <= max_byte_mean_area) {
    if (job.divisor % 2 == 0 && job.rounding == Rounding::nearest_even)
      return with.template operator()<ByteSums, ByteMeans<true>>();
    return with.template operator()<ByteSums, ByteMeans<false>>();
  }
  return dispatch_tuned(stencil.src.type, [&]<class T>() {
    using Sum = std::conditional_t<FloatSample<T>, float, int>;
    using First = std::conditional_t<sizeof(T) == 1, ByteSums, WideSums<T, Sum>>;
    return with.template operator()<First, FinalSums<typename First::Out, Sum>>();
  });
}

Fit fit(const BoxSum& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const Type type = stencil.src.type;
  if (!is_tuned(type) || !is_tuned(stencil.dst.type) || !(is_float(type) || int_holds(job)) ||
      (type == Type::u8 && stencil.window.height > ByteSums::max_length)) {
    return Fit::unable;
  }
  return fit_if(with_slide(job, call, [](const auto& slide, const auto&, const auto&) { return slide.fits(); }),
                slide_tuning::prefer_fused(type == Type::u8 ? 2 : 4, stencil.window));
}

void run(const BoxSum& job, Call& call) {
  with_slide(job, call, [&](auto slide, const auto& first, const auto& second) { slide.run(call, first, second); });
}

}  // namespace

const Method<BoxSum> box_fused{"fused", fit, run};

}  // namespace tamis::detail::gpu
