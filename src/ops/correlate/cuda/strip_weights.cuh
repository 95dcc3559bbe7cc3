// Weights for the kernels for small images, as columns. A separable kernel has two: along y, and along x.
//
// As in tile_weights.cuh, the GPU finds out for itself whether 32 bits will do for weights that the host cannot see.
#pragma once

#include <new>

#include "cuda/strip.cuh"
#include "cuda/warp.cuh"
#include "ops/correlate/cuda/tile_weights.cuh"

namespace tamis::detail::gpu {

/// Each 256 bytes of parameters add a tenth of a microsecond to a launch, so most kernels have room for only as many
/// weights as fit in the place of the job, which they need instead if the weights are on the GPU.
inline constexpr int few_weights = sizeof(Correlation) / 4;

template <class T, class Sum>
__device__ __noinline__ void correlate_one(const Correlation& job, Place place) {
  const auto cells = [&](auto visit) { for_each_cell<T>(job.stencil, place, visit); };
  correlate_cells<T, Sum>(job, cells, address_of(job.stencil.dst, place));
}

/// A kernel parameter, declared `const __grid_constant__`.
template <class Sum, int Capacity>
class StripWeights {
 public:
  explicit StripWeights(const Correlation& job)
      : quantiser_(quantiser_for(job, job.stencil.result)), on_gpu_(job.weights.on_gpu) {
    if (on_gpu_) {
      new (&unseen_) Correlation(job);
      scale_ = scale_for(job);
      return;
    }
    Sum* next = ready_;
    const auto append = [&](const Cells& weights, double scale) {
      weights.for_each_number([&](auto weight) { *next++ = static_cast<Sum>(weight * scale); });
    };
    append(job.separable() ? job.along_y : job.weights.transposed(), scale_for(job));
    if (job.separable()) append(job.weights, 1);
  }

  [[nodiscard]] __device__ const Quantiser& quantiser() const { return quantiser_; }
  [[nodiscard]] __device__ bool on_gpu() const { return on_gpu_; }

  /// Gives each thread of a warp all the weights of a 3x3 or 5x5, in columns laid end to end. False as for `suffice`.
  template <class T, int Count, class Shape>
  __device__ bool load(Sum (&cells)[Count], const Shape& strip) const {
    if (!on_gpu_) {
#pragma unroll
      for (int i = 0; i < Count; ++i) cells[i] = ready_[i];
      return true;
    }
    const int lane = static_cast<int>(threadIdx.x % 32);
    float magnitude = 0;
    const Sum mine = lane < Count ? fetch(lane / Shape::side, lane % Shape::side, magnitude) : 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) cells[i] = __shfl_sync(whole_warp, mine, i);
    return suffice<T>(sum_in_warp(magnitude), strip, strip.has_outputs());
  }

  /// A host weight, where a warp's lanes want different ones, which the constant cache would serve one by one.
  [[nodiscard]] __device__ Sum ready_in_lanes(int index) const {
    const Sum* address = ready_;
    asm("" : "+l"(address));
    return address[index];
  }

  /// Reads a weight on the GPU, and adds to `magnitude`.
  __device__ Sum fetch(int column, int row, float& magnitude) const {
    const bool separable = unseen_.separable();
    const double weight = !separable    ? unseen_.weights.number(column, row)
                          : column == 0 ? unseen_.along_y.number(row)
                                        : unseen_.weights.number(row);
    magnitude += static_cast<float>(magnitude_of(weight));
    return static_cast<Sum>(separable && column != 0 ? weight : weight * scale_);
  }

  /// Whether 32 bits do for weights of this total magnitude. If not, computes the strip the general way.
  template <class T, class Shape>
  __device__ bool suffice(float magnitude, const Shape& strip, bool has_outputs) const {
    if (narrow_sums_hold(unseen_, fmax(magnitude * 1.001, 1.0))) return true;

#pragma unroll 1
    for (int i = 0; i < strip.output_count() && has_outputs; ++i) correlate_one<T, Sum>(unseen_, strip.place(i));
    return false;
  }

 private:
  Quantiser quantiser_;
  bool on_gpu_;
  double scale_ = 1;
  union {
    Correlation unseen_;
    Sum ready_[Capacity];
  };
};

}  // namespace tamis::detail::gpu
