// A 3x3 or 5x5 kernel on u8, u16 or f32; see vector_strip.hpp. Limited by memory, and a full 5x5 on integers by the
// multiply-adds.
#include "cuda/vector_sums.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/strip_weights.cuh"

namespace tamis::detail::gpu {
namespace {

/// Integers that are taken for floats are tiny. Their weights are this much larger, so that sums keep their fractions.
template <class T>
constexpr float lift = FloatSample<T> ? 1 : 0x1p64F;

/// The sums of a full kernel. A word holds a column's last `Rows` samples, and one instruction weighs them all, if the
/// weights fit signed bytes.
template <class Shape, class Sum, int Rows>
class FullSums {
 public:
  /// `cells` are the weights, column by column.
  explicit __device__ FullSums(const Sum* cells) {
#pragma unroll
    for (int cell = 0; cell < side * side; ++cell) {
      const int j = cell % side;
      Sum& weights = weights_[j / Rows][cell / side];
      if constexpr (Rows == 1)
        weights = cells[cell];
      else
        weights |= (cells[cell] & 0xff) << 8 * (Rows - 1 - (last_of_group(j) - j));
    }
  }

  /// Takes in a row, and gives the sums of the windows that end with it.
  __device__ void add(const typename Shape::Line& line, Sum (&sums)[Shape::columns]) {
#pragma unroll
    for (int x = 0; x < Shape::columns + 2 * Shape::halo; ++x) {
      const int place = Shape::Line::place(x);
      if constexpr (Rows == 1)
        columns_[x] = line[x];
      else
        columns_[x] = __byte_perm(columns_[x], line.bits[place / Rows],
                                  Rows == 4 ? 0x4321 + 0x1000 * (place % 4) : 0x5432 + 0x2200 * (place % 2));
    }
#pragma unroll
    for (int j = side - 1; j >= last_of_group(0); --j) {
      Sum* into = j == side - 1 ? sums : begun_[j];
#pragma unroll
      for (int x = 0; x < Shape::columns; ++x) into[x] = j == last_of_group(0) ? 0 : begun_[j - 1][x];
#pragma unroll
      for (int i = 0; i < side && j == last_of_group(j); ++i) {
#pragma unroll
        for (int x = 0; x < Shape::columns; ++x)
          into[x] = weighed(columns_[x + i * Shape::tap_stride], weights_[j / Rows][i], into[x]);
      }
    }
  }

 private:
  static constexpr int side = Shape::side;

  static constexpr int last_of_group(int j) { return std::min((j / Rows + 1) * Rows, int{side}) - 1; }

  static __device__ Sum weighed(std::uint32_t samples, Sum weights, Sum sum) {
    if constexpr (Rows == 4)
      asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples), "r"(weights));
    else if constexpr (Rows == 2)
      asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples), "r"(weights));
    else
      sum += weights * bits_as<Sum>(samples);
    return sum;
  }

  Sum weights_[ceil_div(side, Rows)][side] = {};
  std::uint32_t columns_[Shape::columns + 2 * Shape::halo] = {};
  Sum begun_[side - 1][Shape::columns] = {};  ///< The sums of a window's rows up to each.
};

template <int Rows, class Shape, class Sum>
__device__ void weigh_fully(const Shape& strip, const Sum* cells, const Quantiser& quantiser) {
  using T = typename Shape::Sample;
  FullSums<Shape, Sum, Rows> window(cells);
  // Shuffled, so that it is not worked out again for each row.
  const float reciprocal = __shfl_sync(whole_warp, quantiser.float_reciprocal(), 0);
  strip.walk([&](const typename Shape::Line& line, std::uint32_t* results) {
    Sum sums[Shape::columns];
    window.add(line, sums);
    if constexpr (std::is_same_v<Sum, int>) {
      reciprocal != 0 ? products_as_wholes(sums, reciprocal, quantiser.rounding, sums) : quantiser.divide<false>(sums);
      pack_words<T, Shape::columns>(sums, results);
    } else {
      pack_products<T>(sums, 1 / lift<T>, quantiser.rounding, results);
    }
  });
}

template <class Shape, class Sum, bool Separable>
__global__ __launch_bounds__(VectorStrips::most_threads, Shape::side == 3 ? 4 : 3) void correlate_vectors(
    const __grid_constant__ VectorStrips frame, const __grid_constant__ StripWeights<Sum, few_weights> weights) {
  using T = typename Shape::Sample;
  constexpr int side = Shape::side;
  const Shape strip(frame);
  Sum cells[Separable ? 2 * side : side * side];
  if (!weights.template load<T>(cells, strip)) return;
  const Quantiser& quantiser = weights.quantiser();

  if constexpr (std::is_same_v<Sum, int>) {
    bool small = true;
    for (const int cell : cells) small &= cell == static_cast<std::int8_t>(cell);
    small ? weigh_fully<samples_per_word<T>>(strip, cells, quantiser) : weigh_fully<1>(strip, cells, quantiser);
  } else {
#pragma unroll
    for (int i = Separable ? side : 0; i < std::size(cells); ++i) cells[i] *= lift<T>;
    if constexpr (Separable) {
      const float factor = FloatSample<T> ? 1 : static_cast<float>(quantiser.divider.reciprocal) / lift<T>;
      SeparableSums<Shape> window;
      strip.walk([&](const typename Shape::Line& line, std::uint32_t* results) {
        float sums[Shape::columns];
        window.add(line, cells + side, cells, sums);
        pack_products<T>(sums, factor, quantiser.rounding, results);
      });
    } else {
      weigh_fully<1>(strip, cells, quantiser);
    }
  }
}

template <int Side>
void start(const Correlation& job, const Call& call) {
  dispatch_vectors<Side, float>(job.stencil, call, [&]<class Shape>(const VectorStrips& frame) {
    if constexpr (!FloatSample<typename Shape::Sample>) {
      if (job.exact() && !job.separable()) {
        return launch(call, correlate_vectors<Shape, int, false>, frame.grid(), frame,
                      StripWeights<int, few_weights>(job));
      }
    }
    launch(call, job.separable() ? correlate_vectors<Shape, float, true> : correlate_vectors<Shape, float, false>,
           frame.grid(), frame, StripWeights<float, few_weights>(job));
  });
}

}  // namespace

bool correlate_in_vectors(const Correlation& job, Call& call) {
  (job.stencil.window.width == 3 ? start<3> : start<5>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
