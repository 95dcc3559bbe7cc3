// A threshold at the mean of 3x3 or 5x5 bytes; see cuda/vector_strip.hpp.
#include "core/steps/ordinals.hpp"
#include "cuda/centres.hpp"
#include "cuda/vector_sums.cuh"
#include "ops/moments/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

/// `AboveMean` in whole numbers.
struct Comparison {
  int margin;
  int above;
  int other;
};

template <class Shape>
__global__ __launch_bounds__(VectorStrips::most_threads) void compare_vectors(
    const __grid_constant__ VectorStrips frame, Comparison comparison) {
  constexpr int side = Shape::side;
  const float ones[] = {1, 1, 1, 1, 1};
  SeparableSums<Shape> window;
  typename Shape::Line earlier[side / 2] = {};
  Shape(frame).walk([&](const typename Shape::Line& line, std::uint32_t* results) {
    float sums[Shape::columns];
    window.add(line, ones, ones, sums);
    int verdicts[Shape::columns];
#pragma unroll
    for (int x = 0; x < Shape::columns; ++x) {
      const int excess = side * side * static_cast<int>(earlier[0][Shape::halo + x]) - __float_as_int(sums[x]);
      verdicts[x] = excess > comparison.margin ? comparison.above : comparison.other;
    }
    pack_words<std::uint8_t, Shape::columns>(verdicts, results);
    earlier[0] = earlier[side / 2 - 1];
    earlier[side / 2 - 1] = line;
  });
}

}  // namespace

Fit fit_vectors(const Moments& job, const Call& /*call*/) {
  const Stencil& stencil = job.stencil;
  return fit_if(std::holds_alternative<formulas::AboveMean>(job.formula) && stencil.src.type == Type::u8 &&
                stencil.channels == 1 && VectorStrips::take(with_bytes_for_bools(stencil)) &&
                is_middle_of_windows(job.centres, stencil));
}

bool threshold_in_vectors(const Moments& job, Call& call) {
  const auto& formula = std::get<formulas::AboveMean>(job.formula);
  const auto byte_of = [&](double value) { return to_sample<std::uint8_t>(value, job.stencil.rounding); };
  const Comparison comparison{static_cast<int>(std::clamp(std::floor(formula.margin), -1e6, 1e6)),
                              byte_of(formula.verdicts.above), byte_of(formula.verdicts.other)};
  const VectorStrips frame(job.stencil, call, 8);
  launch(call,
         job.stencil.window.width == 3 ? compare_vectors<VectorStrip<std::uint8_t, 3, 1, 2>>
                                       : compare_vectors<VectorStrip<std::uint8_t, 5, 1, 2>>,
         frame.grid(), frame, comparison);
  return true;
}

}  // namespace tamis::detail::gpu
