// The minimum of 3x3 or 5x5 integers of 8 or 16 bits, or of floats; see vector_strip.hpp and quad_strip.hpp. A
// maximum is that of complements. Limited by memory.
#include <functional>

#include "cuda/key_code.cuh"
#include "cuda/quad_strip.cuh"
#include "cuda/vector_pairs.cuh"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

template <class Lane, int Side, bool Maximum = false, class At>
__device__ std::uint32_t best_of(At at) {
  const std::uint32_t three = lane_extremum<Lane, Maximum>(at(0), at(1), at(2));
  if constexpr (Side == 3) return three;
  return lane_extremum<Lane, Maximum>(three, at(Side - 2), at(Side - 1));
}

/// A hole amid 16-bit keys leaves no instructions to spare for flips. Its cycles take samples as they are, and for a
/// maximum they are mirrored, and the greatest key is found.
struct Cycles {
  explicit Cycles(const Extremum& job)
      : in(PairCycle::moving(lanes_for(job).hole.key, key_flips(job.stencil.src.type))),
        out(PairCycle::restoring(lanes_for(job).hole.key, key_flips(job.stencil.src.type))),
        are_mirrored(job.maximum) {
    if (are_mirrored) in = in.mirrored(), out = out.mirrored();
  }

  PairCycle in;
  PairCycle out;
  bool are_mirrored;
};

template <class Shape>
__global__ __launch_bounds__(VectorStrips::most_threads) void least_of_vectors(const __grid_constant__
                                                                               typename Shape::Frame frame,
                                                                               std::uint32_t flips, Hole hole,
                                                                               Cycles cycles) {
  using Pairs = KeyPairs<Shape>;
  constexpr int side = Shape::side;
  const HoleCode<Pairs::bytes> holes(hole, false);
  std::uint32_t rows[side][Pairs::count] = {};
  Shape(frame).walk([&](typename Shape::Line line, std::uint32_t* results) {
    const auto step = [&](auto maximum, auto to_keys, auto to_samples) {
      for (std::uint32_t& word : line.bits) word = to_keys(word);
      std::uint32_t best[Pairs::count];
#pragma unroll
      for (int pair = 0; pair < Pairs::count; ++pair) {
#pragma unroll
        for (int j = 1; j < side; ++j) rows[j - 1][pair] = rows[j][pair];
        rows[side - 1][pair] = best_of<std::uint16_t, side, maximum()>([&](int i) { return Pairs::at(line, pair, i); });
        best[pair] = best_of<std::uint16_t, side, maximum()>([&](int j) { return rows[j][pair]; });
      }
#pragma unroll
      for (int w = 0; w < Shape::words; ++w) results[w] = to_samples(Pairs::word(best, w));
    };
    const auto with_flips = [&](auto move, auto restore) {
      step(
          std::false_type{}, [&](std::uint32_t word) { return move(word ^ flips); },
          [&](std::uint32_t word) { return restore(word) ^ flips; });
    };
    if (!hole.moves_in) {
      with_flips(std::identity{}, std::identity{});
    } else if (holes.only_turns()) {
      with_flips([&](std::uint32_t word) { return holes.template turned<true>(word); },
                 [&](std::uint32_t word) { return holes.template turned<false>(word); });
    } else if constexpr (Pairs::bytes == 1) {
      with_flips([&](std::uint32_t word) { return holes.moved(word); },
                 [&](std::uint32_t word) { return holes.restored(word); });
    } else {
      cycles.are_mirrored ? step(std::true_type{}, cycles.in, cycles.out)
                          : step(std::false_type{}, cycles.in, cycles.out);
    }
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
      rows[side - 1][x] = best_of<std::uint32_t, side>([&](int i) { return line[x + i * Shape::tap_stride]; });
      const std::uint32_t key = best_of<std::uint32_t, side>([&](int j) { return rows[j][x]; }) ^ flips;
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
          launch(call, least_of_vectors<Shape>, frame.grid(), frame, flips, lanes.hole, Cycles(job));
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
