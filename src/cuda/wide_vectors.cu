// See wide_vectors.hpp. Limited by memory, and a full 5x5 by the multiply-adds on doubles.
#include "cuda/vector_strip.cuh"
#include "cuda/wide_vectors.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T>
using ResultOf = std::conditional_t<FloatSample<T>, double, T>;

/// A thread writes one vector of each row.
template <class T, int Side>
using WideVectorStrip = VectorStrip<T, Side, 1, 4 * sizeof(T) / sizeof(ResultOf<T>), ResultOf<T>>;

struct WideWeights {
  double cells[25];  ///< Row by row; or the factor along x, and then that along y.
  Cells unseen;      ///< Or else whole weights on the GPU.
  WideQuantiser quantiser;
  Rounding rounding;
};

template <class T, int Count>
__device__ void pack_quotients(const double (&quotients)[Count], Rounding rounding, std::uint32_t* words) {
  const bool nearest = rounding == Rounding::nearest_even;
  [[maybe_unused]] int wholes[Count];
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    const double quotient = quotients[i];
    if constexpr (FloatSample<T>)
      words[2 * i] = __double2loint(quotient), words[2 * i + 1] = __double2hiint(quotient);
    else if constexpr (std::is_same_v<T, std::uint32_t>)
      words[i] = nearest ? __double2uint_rn(quotient) : __double2uint_rz(quotient);
    else
      (sizeof(T) == 4 ? reinterpret_cast<int*>(words) : wholes)[i] =
          nearest ? __double2int_rn(quotient) : __double2int_rz(quotient);
  }
  if constexpr (sizeof(T) == 2) pack_words<T, Count>(wholes, words);
}

enum class Weighing { full, separable, unseen };

template <class T, int Side, Weighing Kind>
__global__ __launch_bounds__(VectorStrips::most_threads) void sum_wide_vectors(
    const __grid_constant__ VectorStrips frame, const __grid_constant__ WideWeights weights) {
  using Shape = WideVectorStrip<T, Side>;
  const Shape strip(frame);
  double cells[Side * Side];
#pragma unroll
  for (int i = 0; i < Side * Side; ++i)
    cells[i] = Kind == Weighing::unseen ? weights.unseen.at<std::int32_t>(i % Side, i / Side) : weights.cells[i];
  double begun[Side - 1][Shape::columns] = {};  // The sums of a window's rows up to each.
  strip.walk([&](const typename Shape::Line& line, std::uint32_t* results) {
    double samples[Shape::columns + Side - 1];
#pragma unroll
    for (int x = 0; x < Shape::columns + Side - 1; ++x) samples[x] = bits_as<T>(static_cast<Key<T>>(line[x]));
    double sums[Shape::columns];
#pragma unroll
    for (int x = 0; x < Shape::columns; ++x) {
      const auto with_row = [&](int j, double sum) {
#pragma unroll
        for (int i = 0; i < Side; ++i) sum = fma(cells[j * Side + i], samples[x + i], sum);
        return sum;
      };
#pragma unroll
      for (int j = Side - 1; j >= 0; --j) {
        const double above = j == 0 ? 0 : begun[j - 1][x];
        (j == Side - 1 ? sums : begun[j])[x] =
            Kind == Weighing::separable ? fma(cells[Side + j], with_row(0, 0), above) : with_row(j, above);
      }
    }
    weights.quantiser.divide(sums);
    pack_quotients<T>(sums, weights.rounding, results);
  });
}

template <int Side>
auto kernel_for(Type type, const Cells& weights, const Cells& along_y) {
  if (weights.on_gpu) return sum_wide_vectors<std::uint16_t, Side, Weighing::unseen>;
  return dispatch_among<std::uint16_t, std::int32_t, std::uint32_t, float>(type, [&]<class T>() {
    return along_y ? sum_wide_vectors<T, Side, Weighing::separable> : sum_wide_vectors<T, Side, Weighing::full>;
  });
}

}  // namespace

Fit fit_wide_vector_sums(const Stencil& stencil, const Call& call) {
  const Type type = stencil.src.type;
  const bool types_fit =
      type == Type::f32 ? stencil.dst.type == Type::f64
                        : (type == Type::u16 || type == Type::i32 || type == Type::u32) && stencil.dst.type == type;
  if (!types_fit || !stencil.has_plain_store()) return Fit::unable;
  Stencil stored = stencil;
  stored.src.type = stored.dst.type = stored.result = type == Type::u16 ? type : Type::f32;
  return fit_if(VectorStrips::take(stored), VectorStrips::are_sooner(stencil, call));
}

bool sum_in_wide_vectors(const Stencil& stencil, const Cells& weights, const Cells& along_y, std::int64_t divisor,
                         const Call& call) {
  WideWeights ready{{}, weights, WideQuantiser(static_cast<double>(divisor)), stencil.rounding};
  double* next = ready.cells;
  for (const Cells& cells : {weights, along_y}) {
    if (!cells.on_gpu) cells.for_each_number([&](double weight) { *next++ = weight; });
  }
  const auto kernel = stencil.window.width == 3 ? kernel_for<3>(stencil.src.type, weights, along_y)
                                                : kernel_for<5>(stencil.src.type, weights, along_y);
  const VectorStrips frame(stencil, call, 16);
  launch(call, kernel, frame.grid(), frame, ready);
  return true;
}

}  // namespace tamis::detail::gpu
