// The mean of 3x3 or 5x5 samples of u8 or u16, or in quads of f32; see vector_strip.hpp and quad_strip.hpp. Floats hold
// the integers' sums exactly, and an odd divisor this small leaves no quotient near a half. Limited by memory.
#include "cuda/quad_strip.cuh"
#include "cuda/vector_sums.cuh"
#include "ops/box/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

template <class Shape>
__global__ __launch_bounds__(VectorStrips::most_threads) void mean_of_vectors(const __grid_constant__
                                                                              typename Shape::Frame frame,
                                                                              float weight, float factor,
                                                                              Rounding rounding, bool are_signed) {
  const float ones[] = {1, 1, 1, 1, 1};
  const float weights[] = {weight, weight, weight, weight, weight};
  SeparableSums<Shape> window;
  walk_keys(Shape(frame), are_signed, [&](const typename Shape::Line& line, std::uint32_t* results) {
    float sums[Shape::columns];
    window.add(line, FloatSample<typename Shape::Sample> ? weights : ones, ones, sums);
    pack_products<typename Shape::Sample>(sums, factor, rounding, results);
  });
}

template <class Frame, int Side>
void start(const BoxSum& job, const Call& call) {
  const auto start_with = [&]<class Shape>(const Frame& frame) {
    const auto weight = static_cast<float>(job.float_scale());
    const float factor = FloatSample<typename Shape::Sample>
                             ? 1 / (weight * Side * Side)
                             : std::nextafter(1.0F / (Side * Side), 1.0F);  // A whole quotient must not fall short.
    launch(call, mean_of_vectors<Shape>, frame.grid(), frame, weight, factor, job.stencil.rounding,
           job.stencil.src.type == Type::i8);
  };
  if constexpr (std::is_same_v<Frame, QuadStrips>)
    dispatch_frame<Frame, Side, float>(job.stencil, call, start_with);
  else
    dispatch_frame<Frame, Side>(job.stencil, call, start_with);
}

}  // namespace

template <class Frame>
bool box_in_vectors(const BoxSum& job, Call& call) {
  (job.stencil.window.width == 3 ? start<Frame, 3> : start<Frame, 5>)(job, call);
  return true;
}

template bool box_in_vectors<VectorStrips>(const BoxSum&, Call&);
template bool box_in_vectors<QuadStrips>(const BoxSum&, Call&);

}  // namespace tamis::detail::gpu
