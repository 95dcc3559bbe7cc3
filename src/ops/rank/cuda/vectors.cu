// The 3x3 or 3x1 median of integers of 8 or 16 bits; see vector_strip.hpp and quad_strip.hpp. Each row's three are
// sorted once. The median is the middle one of the greatest least, the middle middle and the least greatest. Limited by
// memory, and for bytes nearly by the minimum and maximum instructions.
#include "cuda/quad_strip.cuh"
#include "cuda/vector_pairs.cuh"
#include "ops/rank/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

struct Sorted {
  std::uint32_t least;
  std::uint32_t middle;
  std::uint32_t greatest;

  static __device__ Sorted of(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const std::uint32_t least = lane_extremum<std::uint16_t, false>(a, b, c);
    const std::uint32_t greatest = lane_extremum<std::uint16_t, true>(a, b, c);
    return {least, a + b + c - least - greatest, greatest};
  }
};

template <class Shape, bool OneRow>
__global__ __launch_bounds__(VectorStrips::most_threads) void median_of_vectors(const __grid_constant__
                                                                                typename Shape::Frame frame,
                                                                                std::uint32_t flips) {
  using Pairs = KeyPairs<Shape>;
  Sorted rows[Pairs::count][2] = {};
  Shape(frame).walk([&](typename Shape::Line line, std::uint32_t* results) {
    for (std::uint32_t& word : line.bits) word ^= flips;
    std::uint32_t medians[Pairs::count];
#pragma unroll
    for (int pair = 0; pair < Pairs::count; ++pair) {
      const Sorted a = rows[pair][0];
      const Sorted b = rows[pair][0] = rows[pair][1];
      const Sorted c = rows[pair][1] =
          Sorted::of(Pairs::at(line, pair, 0), Pairs::at(line, pair, 1), Pairs::at(line, pair, 2));
      medians[pair] = OneRow ? b.middle
                             : Sorted::of(Sorted::of(a.least, b.least, c.least).greatest,
                                          Sorted::of(a.middle, b.middle, c.middle).middle,
                                          Sorted::of(a.greatest, b.greatest, c.greatest).least)
                                   .middle;
    }
#pragma unroll
    for (int w = 0; w < Shape::words; ++w) results[w] = Pairs::word(medians, w) ^ flips;
  });
}

}  // namespace

template <class Frame>
bool median_in_vectors(const Ranking& job, Call& call) {
  dispatch_frame<Frame, 3>(as_a_square(job.stencil), call, [&]<class Shape>(const Frame& frame) {
    launch(call, job.stencil.window.height == 1 ? median_of_vectors<Shape, true> : median_of_vectors<Shape, false>,
           frame.grid(), frame, key_flips(job.stencil.src.type));
  });
  return true;
}

template bool median_in_vectors<VectorStrips>(const Ranking&, Call&);
template bool median_in_vectors<QuadStrips>(const Ranking&, Call&);

}  // namespace tamis::detail::gpu
