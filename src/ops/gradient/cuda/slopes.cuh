// A thread's derivatives for a block of outputs, on their way out.
#pragma once

#include <numbers>

#include "core/reciprocal.hpp"
#include "cuda/epilogue.cuh"
#include "ops/gradient/op.hpp"

namespace tamis::detail::gpu {

/// `atan2` within 3 units in the last place, in half its instructions. Flat areas would take its slow division.
inline __device__ float angle_of(float x, float y) {
  struct Rare {
    static __device__ __noinline__ float angle(float x, float y) { return atan2f(y, x); }
  };
  const float sum = fabsf(x) + fabsf(y);
  if (sum != 0 && !(sum > 0x1p-60F && sum < 0x1p60F)) return Rare::angle(x, y);
  const float lesser = fminf(fabsf(x), fabsf(y));
  const float greater = fmaxf(fmaxf(fabsf(x), fabsf(y)), 0x1p-70F);
  const float tangent = tame_quotient(lesser, greater);
  // The polynomial with the least relative error on [0, 1].
  float series = 0.00292068766F;
  for (const float term :
       {-0.0163679104F, 0.0432118326F, -0.0755221248F, 0.106660038F, -0.142110556F, 0.199937731F, -0.333331525F})
    series = fmaf(series, tangent * tangent, term);
  float angle = fmaf(series * (tangent * tangent), tangent, tangent);
  if (fabsf(y) > fabsf(x)) angle = std::numbers::pi_v<float> / 2 - angle;
  return copysignf(signbit(x) ? std::numbers::pi_v<float> - angle : angle, y);
}
inline __device__ double angle_of(double x, double y) { return atan2(y, x); }

/// A kernel parameter, so that each weight is an operand of its multiply-adds.
template <int Side, class Value = float>
struct SlopeWeights {
  explicit SlopeWeights(const DerivativeWeights& weights) {
    for (int cell = 0; cell < Side * Side; ++cell)
      at[cell / Side][cell % Side] = static_cast<Value>(weights.at(cell % Side, cell / Side));
  }

  Value at[Side][Side];
};

/// What a `Gradient` says of the way from sums to outputs. The whole job would make a launch longer.
struct SlopeOutputs {
  struct Plane {
    void* data;
    std::ptrdiff_t row_stride;
    std::ptrdiff_t batch_stride;
  };

  explicit SlopeOutputs(const Gradient& job)
      : scale(job.scale),
        channels(job.stencil.dst.channels),
        compared_channels(job.compared_channels),
        norm(job.norm),
        rounding(job.stencil.rounding) {
    for (int i = 0; const View& view : job.outputs) {
      types[i] = view.type;
      planes[i++] = {view.data, view.row_stride, view.batch_stride};
    }
  }

  [[nodiscard]] __device__ View operator[](int output) const {
    const auto [data, row_stride, batch_stride] = planes[output];
    return {.data = data, .type = types[output], .row_stride = row_stride, .batch_stride = batch_stride};
  }

  Spacing scale;
  int channels;
  int compared_channels;
  Norm norm;
  Rounding rounding;
  Type types[4];
  Plane planes[4];
};

template <class Value, int Rows, int Columns>
struct Slopes {
  static constexpr int count = Rows * Columns;
  Value xs[count] = {};
  Value ys[count] = {};

  /// Adds row `row` of the samples under the block's windows to the sums that it belongs to. Rows come in order.
  template <int Side>
  __device__ void add_row(const SlopeWeights<Side, Value>& weights, int row, const Value* samples) {
#pragma unroll
    for (int output = 0; output < count; ++output) {
      const int j = row - output / Columns;
#pragma unroll
      for (int i = 0; i < Side; ++i) {
        if (j < 0 || j >= Side) continue;
        xs[output] = fma(weights.at[j][i], samples[output % Columns + i], xs[output]);
        ys[output] = fma(weights.at[i][j], samples[output % Columns + i], ys[output]);
      }
    }
  }

  /// Turns sums into slopes.
  __device__ void scale(const SlopeOutputs& outputs) {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      xs[i] = fma(xs[i], static_cast<Value>(outputs.scale.x), Value{0});
      ys[i] = fma(ys[i], static_cast<Value>(outputs.scale.y), Value{0});
    }
  }

  /// The slopes of the steepest of the compared channels from `first` on. `sums_of(channel)` gives one's sums.
  template <class SumsOf>
  static __device__ Slopes steepest(const SlopeOutputs& outputs, int first, SumsOf sums_of) {
    Slopes best;
#pragma unroll 1
    for (int channel = first; channel < first + outputs.compared_channels; ++channel) {
      Slopes next = sums_of(channel);
      next.scale(outputs);
      if (channel == first) {
        best = next;
        continue;
      }
#pragma unroll
      for (int i = 0; i < count; ++i) {
        if (Gradient::is_steeper(next.xs[i], next.ys[i], best.xs[i], best.ys[i]))
          best.xs[i] = next.xs[i], best.ys[i] = next.ys[i];
      }
    }
    return best;
  }

  /// With all 4 outputs `Unrolled`, the code is larger and a small image done sooner.
  template <int Unrolled = 1>
  __device__ void store(const SlopeOutputs& outputs, const BlockPlace<Rows, Columns>& place) const {
    const auto evaluate = [&](auto& values, auto formula) {
#pragma unroll
      for (int i = 0; i < count; ++i) values[i] = formula(xs[i], ys[i]);
    };
#pragma unroll Unrolled
    for (int output = Gradient::x; output <= Gradient::angle; ++output) {
      if (outputs[output].data == nullptr || (output == Gradient::magnitude && outputs.norm == Norm::l2)) continue;
      Value values[count];
      if (output == Gradient::angle)
        evaluate(values, [](Value x, Value y) { return angle_of(x, y); });
      else if (output == Gradient::magnitude)
        evaluate(values, Gradient::manhattan<Value>);
      else
        evaluate(values, [&](Value x, Value y) { return output == Gradient::x ? x : y; });
      place.in(outputs[output]).store(values, outputs.rounding);
    }
    // These come last, since they need the slopes' registers.
    const View magnitude = outputs[Gradient::magnitude];
    if (magnitude.data != nullptr && outputs.norm == Norm::l2) {
      double lengths[count];
      evaluate(lengths, Gradient::euclidean<Value>);
      place.in(magnitude).store(lengths, outputs.rounding);
    }
  }
};

}  // namespace tamis::detail::gpu
