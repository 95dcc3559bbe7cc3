// A 3x3 or 5x5 kernel on bytes, u16 or floats of up to 32 bits; see vector_strip.hpp and quad_strip.hpp. Limited by
// memory, and a full 5x5 on integers by the multiply-adds.
#include "cuda/quad_strip.cuh"
#include "cuda/vector_sums.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/strip_weights.cuh"
#include "ops/correlate/factor.hpp"

namespace tamis::detail::gpu {
namespace {

/// Integers that are taken for floats are tiny. Their weights are this much larger, so that sums keep their fractions.
template <class T>
constexpr float lift = FloatSample<T> ? 1 : 0x1p64F;

/// A strip of f16 or bf16, whose lines give the bits of floats.
template <class T, int Side>
struct ShortFloatStrip : VectorStrip<std::uint16_t, Side, 1> {
  using Stored = VectorStrip<std::uint16_t, Side, 1>;
  using Sample = T;
  using Stored::Stored;

  struct Line : Stored::Line {
    [[nodiscard]] __device__ std::uint32_t operator[](int i) const {
      const std::uint32_t word = this->bits[this->place(i) / 2];
      const bool is_high = this->place(i) % 2 == 1;
      if constexpr (std::is_same_v<T, BFloat16>) return is_high ? word & 0xffff'0000 : word << 16;
      const __half2 both = bits_as<__half2_raw>(word);
      return __float_as_uint(is_high ? __high2float(both) : __low2float(both));
    }
  };

  template <class Step>
  __device__ void walk(Step step) const {
    Stored::walk([&](const typename Stored::Line& line, std::uint32_t* results) { step(Line{line}, results); });
  }
};

/// From bytes to i16, as for a derivative.
using WideningStrip = VectorStrip<std::uint8_t, 3, 1, 2, std::int16_t>;

template <int Rows, class Shape, class Sum>
__device__ void weigh_fully(const Shape& strip, const Sum* cells, const Quantiser& quantiser, bool are_signed) {
  using T = typename Shape::Sample;
  FullSums<Shape, Sum, Rows> window(cells);
  // Shuffled, so that it is not worked out again for each row.
  const float reciprocal = __shfl_sync(whole_warp, quantiser.float_reciprocal(), 0);
  walk_keys(strip, are_signed, [&](const typename Shape::Line& line, std::uint32_t* results) {
    Sum sums[Shape::columns];
    window.add(line, sums);
    if constexpr (std::is_same_v<Shape, WideningStrip>) {
      if (quantiser.divider.divisor != 1) quantiser.divide<true>(sums);
      pack_words<std::int16_t, Shape::columns>(sums, results);
    } else if constexpr (std::is_same_v<Sum, int>) {
      reciprocal != 0 ? products_as_wholes(sums, reciprocal, quantiser.rounding, sums) : quantiser.divide<false>(sums);
      pack_words<T, Shape::columns>(sums, results);
    } else {
      pack_products<T>(sums, 1 / lift<T>, quantiser.rounding, results);
    }
  });
}

template <class Shape, class Sum, bool Separable>
__global__ __launch_bounds__(VectorStrips::most_threads, Shape::side == 3 ? 4 : 3) void correlate_vectors(
    const __grid_constant__ typename Shape::Frame frame, const __grid_constant__ StripWeights<Sum, few_weights> weights,
    bool are_signed) {
  using T = typename Shape::Sample;
  constexpr int side = Shape::side;
  const Shape strip(frame);
  Sum cells[Separable ? 2 * side : side * side];
  if (!weights.template load<T>(cells, strip)) return;
  const Quantiser& quantiser = weights.quantiser();

  if constexpr (std::is_same_v<Sum, int>) {
    int bits = 0;  // Of any weight, apart from its sign.
    for (const int cell : cells) bits |= cell ^ cell >> 31;
    if (bits <= INT8_MAX) return weigh_fully<samples_per_word<T>>(strip, cells, quantiser, are_signed);
    if constexpr (sizeof(T) == 1 && side == 3) {
      if (bits <= INT16_MAX) return weigh_fully<2>(strip, cells, quantiser, are_signed);
    }
    weigh_fully<1>(strip, cells, quantiser, are_signed);
  } else {
#pragma unroll
    for (int i = Separable ? side : 0; i < std::size(cells); ++i) cells[i] *= lift<T>;
    if constexpr (Separable) {
      const float factor = FloatSample<T> ? 1 : static_cast<float>(quantiser.divider.reciprocal) / lift<T>;
      SeparableSums<Shape> window;
      walk_keys(strip, are_signed, [&](const typename Shape::Line& line, std::uint32_t* results) {
        float sums[Shape::columns];
        window.add(line, cells + side, cells, sums);
        pack_products<T>(sums, factor, quantiser.rounding, results);
      });
    } else {
      weigh_fully<1>(strip, cells, quantiser, are_signed);
    }
  }
}

template <class Frame, int Side>
void start(const Correlation& given, const Call& call) {
  const bool are_signed = given.stencil.src.type == Type::i8;
  Correlation job = given;
  job.stencil = with_bytes_as_u8(given.stencil);
  const auto start_with = [&]<class Shape>(const Frame& frame) {
    if constexpr (!FloatSample<typename Shape::Sample>) {
      if (job.exact() && !job.separable()) {
        return launch(call, correlate_vectors<Shape, int, false>, frame.grid(), frame,
                      StripWeights<int, few_weights>(job), are_signed);
      }
    }
    launch(call, job.separable() ? correlate_vectors<Shape, float, true> : correlate_vectors<Shape, float, false>,
           frame.grid(), frame, StripWeights<float, few_weights>(job), are_signed);
  };
  if constexpr (std::is_same_v<Frame, VectorStrips>) {
    if (const Type type = given.stencil.src.type; type == Type::f16 || type == Type::bf16) {
      return dispatch_among<Half, BFloat16>(type, [&]<class T>() {
        start_with.template operator()<ShortFloatStrip<T, Side>>(Frame(given.stencil, call, 16));
      });
    }
  }
  dispatch_frame<Frame, Side, float>(given.stencil, call, start_with);
}

void start_widening(const Correlation& job, const Call& call) {
  std::vector<std::int32_t> products;
  const VectorStrips frame(job.stencil, call, 16);
  launch(call, correlate_vectors<WideningStrip, int, false>, frame.grid(), frame,
         StripWeights<int, few_weights>(multiplied_out(job, products)), false);
}

}  // namespace

template <class Frame>
bool correlate_in_vectors(const Correlation& job, Call& call) {
  if (job.stencil.dst.type != job.stencil.src.type)
    start_widening(job, call);
  else
    (job.stencil.window.width == 3 ? start<Frame, 3> : start<Frame, 5>)(job, call);
  return true;
}

template bool correlate_in_vectors<VectorStrips>(const Correlation&, Call&);
template bool correlate_in_vectors<QuadStrips>(const Correlation&, Call&);

}  // namespace tamis::detail::gpu
