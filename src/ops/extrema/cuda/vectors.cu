// The minimum of 3x3 or 5x5 integers of 8 or 16 bits, or floats with holes; see vector_strip.hpp and quad_strip.hpp. A
// maximum is that of complements. Limited by memory.
#include "cuda/key_code.cuh"
#include "cuda/quad_strip.cuh"
#include "cuda/vector_pairs.cuh"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

template <class Lane, int Side, class At>
__device__ std::uint32_t least_of(At at) {
  const std::uint32_t three = lane_extremum<Lane, false>(at(0), at(1), at(2));
  if constexpr (Side == 3) return three;
  return lane_extremum<Lane, false>(three, at(Side - 2), at(Side - 1));
}

/// For 16 bits with holes, which fill the pipe for minima. A multiply-add takes their complement, and the flip of a
/// sign is the cycle's bias.
struct PairsWithHoles {
  explicit PairsWithHoles(const Extremum& job)
      : cycle(lanes_for(job).hole.key, key_flips(job.stencil.src.type)), complement(job.maximum ? ~0U : 0) {}

  PairCycle cycle;
  std::uint32_t complement;
  std::uint32_t sign = complement | 1;
};

template <class Shape>
__global__ __launch_bounds__(VectorStrips::most_threads) void least_of_vectors(const __grid_constant__
                                                                               typename Shape::Frame frame,
                                                                               std::uint32_t flips, Hole hole,
                                                                               PairsWithHoles pairs) {
  using Pairs = KeyPairs<Shape>;
  constexpr int side = Shape::side;
  const HoleCode<Pairs::bytes> holes(hole, false);
  std::uint32_t rows[side][Pairs::count] = {};
  Shape(frame).walk([&](typename Shape::Line line, std::uint32_t* results) {
    if (!hole.moves_in) {
      for (std::uint32_t& word : line.bits) word ^= flips;
    } else if (holes.only_turns()) {
      for (std::uint32_t& word : line.bits) word = holes.template turned<true>(word ^ flips);
    } else {
      for (std::uint32_t& word : line.bits)
        word = Pairs::bytes == 1 ? holes.moved(word ^ flips) : pairs.cycle.moved(word * pairs.sign + pairs.complement);
    }
    std::uint32_t least[Pairs::count];
#pragma unroll
    for (int pair = 0; pair < Pairs::count; ++pair) {
#pragma unroll
      for (int j = 1; j < side; ++j) rows[j - 1][pair] = rows[j][pair];
      rows[side - 1][pair] = least_of<std::uint16_t, side>([&](int i) { return Pairs::at(line, pair, i); });
      least[pair] = least_of<std::uint16_t, side>([&](int j) { return rows[j][pair]; });
    }
#pragma unroll
    for (int w = 0; w < Shape::words; ++w) results[w] = Pairs::word(least, w);
    if (hole.moves_out && holes.only_turns()) {
#pragma unroll
      for (int w = 0; w < Shape::words; ++w) results[w] = holes.template turned<false>(results[w]);
    } else if (hole.moves_out) {
#pragma unroll
      for (int w = 0; w < Shape::words; ++w)
        results[w] = Pairs::bytes == 1 ? holes.restored(results[w]) : pairs.cycle.restored(results[w]);
    }
#pragma unroll
    for (int w = 0; w < Shape::words; ++w) results[w] ^= flips;
  });
}

template <class Shape>
__global__ __launch_bounds__(VectorStrips::most_threads) void least_of_floats(const __grid_constant__
                                                                              typename Shape::Frame frame,
                                                                              std::uint32_t flips, Lanes lanes) {
  constexpr int side = Shape::side;
  const KeyCode<sizeof(typename Shape::Sample)> code{Type::f32, lanes.nan_last};
  const HoleCode<sizeof(typename Shape::Sample)> holes(lanes.hole, lanes.nan_last);
  std::uint32_t rows[side][Shape::columns] = {};
  Shape(frame).walk([&](typename Shape::Line line, std::uint32_t* results) {
    for (std::uint32_t& word : line.bits) {
      word = code.template of_floats<true>(word);
      word = (lanes.hole.moves_in ? holes.template swapped<true>(word) : word) ^ flips;
    }
#pragma unroll
    for (int x = 0; x < Shape::columns; ++x) {
#pragma unroll
      for (int j = 1; j < side; ++j) rows[j - 1][x] = rows[j][x];
      rows[side - 1][x] = least_of<std::uint32_t, side>([&](int i) { return line[x + i * Shape::tap_stride]; });
      const std::uint32_t key = least_of<std::uint32_t, side>([&](int j) { return rows[j][x]; }) ^ flips;
      results[x] = code.template of_floats<false>(lanes.hole.moves_out ? holes.template swapped<false>(key) : key);
    }
  });
}

template <class Frame, int Side>
void start(const Extremum& job, const Call& call) {
  const std::uint32_t flips = key_flips(job.stencil.src.type) ^ (job.maximum ? ~0U : 0);
  const Lanes lanes = lanes_for(job);
  dispatch_frame<Frame, Side, float>(
      job.stencil, call,
      [&]<class Shape>(const Frame& frame) {
        if constexpr (FloatSample<typename Shape::Sample>)
          launch(call, least_of_floats<Shape>, frame.grid(), frame, flips, lanes);
        else
          launch(call, least_of_vectors<Shape>, frame.grid(), frame, flips, lanes.hole, PairsWithHoles(job));
      },
      !lanes.hole.moves_in);
}

}  // namespace

template <class Frame>
bool extremum_in_vectors(const Extremum& job, Call& call) {
  (job.stencil.window.width == 3 ? start<Frame, 3> : start<Frame, 5>)(job, call);
  return true;
}

template bool extremum_in_vectors<VectorStrips>(const Extremum&, Call&);
template bool extremum_in_vectors<QuadStrips>(const Extremum&, Call&);

}  // namespace tamis::detail::gpu
