// 3x3 and 5x5 sums of the samples present, in floats; see vector_strip.hpp and quad_strip.hpp. Limited by instructions,
// and for floats by memory.
#include "cuda/present.cuh"
#include "cuda/present.hpp"
#include "cuda/quad_strip.cuh"
#include "cuda/vector_sums.cuh"

namespace tamis::detail::gpu {
namespace {

/// Column by column; or the factor along x, and then that along y.
struct Weights {
  float cells[25];
};

template <class Shape, bool Separable>
struct Window : FullSums<Shape, float, 1> {
  explicit __device__ Window(const Weights& weights) : FullSums<Shape, float, 1>(weights.cells) {}
};

template <class Shape>
struct Window<Shape, true> {
  explicit __device__ Window(const Weights& weights) : factors(weights.cells) {}
  __device__ void add(const std::uint32_t* line, float (&sums)[Shape::columns]) {
    separable.add(line, factors, factors + Shape::side, sums);
  }

  const float* factors;
  SeparableSums<Shape> separable;
};

template <class Shape, bool Separable>
__global__ __launch_bounds__(VectorStrips::most_threads,
                             3) void sum_present(const __grid_constant__ typename Shape::Frame frame,
                                                 const __grid_constant__ Weights weights,
                                                 const __grid_constant__ PresentMeans means) {
  using T = typename Shape::Sample;
  constexpr int covered = Shape::columns + 2 * Shape::halo;
  Window<Shape, Separable> of_samples(weights);
  Window<Shape, Separable> of_presence(weights);
  Shape(frame).walk([&](const typename Shape::Line& line, std::uint32_t* results) {
    std::uint32_t samples[covered];
    std::uint32_t presence[covered];
#pragma unroll
    for (int x = 0; x < covered; ++x) {
      const float value = sample_at<float, T>(line.bits, Shape::Line::place(x));
      const bool is_missing = means.is_missing<T>(value);
      samples[x] = __float_as_uint(is_missing ? 0 : value);
      presence[x] = __float_as_uint(means.presence(is_missing));
    }
    float sums[Shape::columns];
    float present[Shape::columns];
    of_samples.add(samples, sums);
    of_presence.add(presence, present);
    means.divide_quickly<T>(sums, present);
    if constexpr (std::is_same_v<T, std::int16_t>)
      Quantiser{Type::i16, means.rounding()}.store(sums,
                                                   run_at<Shape::columns>(reinterpret_cast<std::byte*>(results), 0));
    else
      pack_products<T>(sums, FloatSample<T> ? 1 : 0x1p-149F, means.rounding(), results);
  });
}

/// None unless they are far from the limits of floats, floats hold an exact sum, and the means can be taken.
std::optional<Weights> weights_of(const PresentSum& sum) {
  Weights weights{};
  float* next = weights.cells;
  bool moderate = true;
  double magnitude = 1;
  const auto append = [&](const Cells& cells, double scale) {
    double total = 0;
    cells.for_each_number([&](double weight) {
      const double size = std::abs(weight * scale);
      moderate &= size == 0 || (size > 0x1p-40 && size < 0x1p40);
      total += size;
      *next++ = static_cast<float>(weight * scale);
    });
    magnitude *= std::max(total, 1.0);
  };
  append(sum.weights.transposed(), sum.scale);
  if (sum.along_y) append(sum.along_y, 1);
  const Type type = sum.stencil.src.type;
  const bool holds = !sum.gain.exact || magnitude * (greatest_in_lane(type) + 1) <= 0x1p24;
  return moderate && holds && PresentMeans::takes(sum.absence, sum.gain, {type, type}) ? std::optional(weights)
                                                                                       : std::nullopt;
}

/// Two digits fill the registers, so a strip is at most eight samples wide.
template <class T, int Channels>
void start(const PresentSum& sum, const Weights& weights, const Call& call) {
  constexpr int words = sizeof(T) == 1 ? 2 : 4;
  using Small = VectorStrip<T, 3, Channels, words>;
  using Large = VectorStrip<T, 5, Channels, words>;
  const auto small = sum.along_y ? sum_present<Small, true> : sum_present<Small, false>;
  const auto large = sum.along_y ? sum_present<Large, true> : sum_present<Large, false>;
  const VectorStrips frame(sum.stencil, call, 4 * words);
  launch(call, frame.window_width == 3 ? small : large, frame.grid(), frame, weights,
         {sum.absence, sum.gain, type_of<T>, sum.stencil.rounding});
}

}  // namespace

bool sum_present_in_vectors(const PresentSum& sum, Call& call) {
  const Type type = sum.stencil.src.type;
  const std::optional<Weights> weights = weights_of(sum);
  if (!weights) return false;
  if (sum.stencil.channels == 3)
    start<std::uint8_t, 3>(sum, *weights, call);
  else
    dispatch_tuned(type, [&]<class T>() { start<T, 1>(sum, *weights, call); });
  return true;
}

bool sum_present_in_quads(const PresentSum& sum, Call& call) {
  const Stencil& stencil = sum.stencil;
  const std::optional<Weights> weights = weights_of(sum);
  if (!weights) return false;
  const auto kernel = dispatch_tuned(stencil.src.type, [&]<class T>() {
    return QuadStrips::are_split(stencil) ? sum_present<QuadStrip<T, 3, true>, true>
                                          : sum_present<QuadStrip<T, 3, false>, true>;
  });
  const QuadStrips frame(stencil);
  launch(call, kernel, frame.grid(), frame, *weights, {sum.absence, sum.gain, stencil.src.type, stencil.rounding});
  return true;
}

}  // namespace tamis::detail::gpu
