// A thread's derivatives for some rows of one column, on their way to the outputs.
#pragma once

#include "cuda/epilogue.cuh"
#include "ops/gradient/op.hpp"

namespace tamis::detail::gpu {

template <class Value, int Rows>
class Slopes {
 public:
  /// `sum(channel, xs, ys)` adds up the windows of one channel of src.
  template <class Sum>
  __device__ Slopes(const Gradient& job, int first_channel, Sum sum) : job_(job) {
#pragma unroll 1
    for (int channel = first_channel; channel < first_channel + job.compared_channels; ++channel) {
      Value xs[Rows] = {};
      Value ys[Rows] = {};
      sum(channel, xs, ys);
#pragma unroll
      for (int i = 0; i < Rows; ++i) {
        xs[i] = Gradient::slope(xs[i], job.scale.x);
        ys[i] = Gradient::slope(ys[i], job.scale.y);
      }
      channel == first_channel
          ? keep(xs, ys, [](int) { return true; })
          : keep(xs, ys, [&](int i) { return Gradient::squared(xs[i], ys[i]) > Gradient::squared(xs_[i], ys_[i]); });
    }
  }

  /// From `top` down.
  __device__ void store(const Place& top) const {
    write(Gradient::x, top, [](Value x, Value) { return x; });
    write(Gradient::y, top, [](Value, Value y) { return y; });
    if (job_.norm == Norm::l1)
      write(Gradient::magnitude, top, [](Value x, Value y) { return Gradient::manhattan(x, y); });
    else
      write(Gradient::magnitude, top, [](Value x, Value y) { return Gradient::euclidean(x, y); });
    write(Gradient::angle, top, [](Value x, Value y) { return atan2(y, x); });
  }

 private:
  template <class Test>
  __device__ void keep(const Value* xs, const Value* ys, Test is_steeper) {
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      if (is_steeper(i)) xs_[i] = xs[i], ys_[i] = ys[i];
    }
  }

  template <class Formula>
  __device__ void write(Gradient::Output output, const Place& top, Formula formula) const {
    const View& view = job_.outputs[output];
    if (view.data == nullptr) return;
    decltype(formula(Value{}, Value{})) values[Rows];
#pragma unroll
    for (int i = 0; i < Rows; ++i) values[i] = formula(xs_[i], ys_[i]);
    line_in(view, top, {0, 1}, Rows).store(values, job_.stencil.rounding);
  }

  const Gradient& job_;
  Value xs_[Rows] = {};
  Value ys_[Rows] = {};
};

}  // namespace tamis::detail::gpu
