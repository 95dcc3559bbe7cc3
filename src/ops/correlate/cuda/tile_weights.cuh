// Weights for the tiled kernels.
//
// Whether the lanes will do depends on the weights. The host decides for its own; for weights on the GPU each block
// decides as it reads them, and if they will not do it computes its tile the general way.
#pragma once

#include "cuda/cells.hpp"
#include "cuda/quantiser.cuh"
#include "cuda/tile.cuh"
#include "cuda/warp.cuh"
#include "ops/correlate/cuda/general.cuh"
#include "ops/correlate/cuda/sum_lanes.hpp"

namespace tamis::detail::gpu {

/// An exact sum is divided by the divisor's magnitude. The weights take its sign, or for a float sum all of it.
inline Quantiser quantiser_for(const Correlation& job, Type lane) {
  return {lane,
          job.stencil.rounding,
          {job.exact() ? static_cast<std::uint32_t>(std::abs(job.divisor)) : 1, job.stencil.rounding}};
}
inline double scale_for(const Correlation& job) {
  return job.exact() ? (job.divisor < 0 ? -1 : 1) : 1 / static_cast<double>(job.divisor);
}

/// Calls `function.operator()<T, Sum>()` for a lane of up to 32 bits.
template <class Function>
void dispatch_narrow_sums(const Correlation& job, Type lane, Function function) {
  dispatch_tuned(lane, [&]<class T>() {
    if constexpr (!FloatSample<T>) {
      if (job.exact()) return function.template operator()<T, int>();
    }
    function.template operator()<T, float>();
  });
}

template <class Function>
void dispatch_sums(const Correlation& job, Lanes lanes, Function function) {
  lanes.are_wide() ? function.template operator()<double, double>() : dispatch_narrow_sums(job, lanes.in, function);
}

/// How many blocks of `roomy_threads` have the registers for such sums.
template <class Sum>
inline constexpr int roomy_blocks = sizeof(Sum) == 8 ? 1 : 2;

/// A kernel parameter, declared `const __grid_constant__`.
class TileWeights {
 public:
  /// Float weights are multiplied by their `lift`: the first, or those along y.
  TileWeights(Call& call, const Correlation& job, const Tiling& tiling, std::array<double, 2> lift = {1, 1})
      : job_(job),
        quantiser_(tiling.lanes.are_wide() ? Quantiser{} : quantiser_for(job, tiling.lanes.out)),
        wide_quantiser_(static_cast<double>(job.divisor)),
        scale_((tiling.lanes.are_wide() ? 1 : scale_for(job)) * lift[0]),
        scale_along_y_(lift[1]),
        verdict_(tiling.shared_bytes - bytes(job, tiling.lanes)) {
    const int words = (bytes(job, tiling.lanes) - 16) / 4;
    if (job.has_gpu_weights() || words > max_ready) {
      job_.weights = upload(call, job.weights);
      job_.along_y = upload(call, job.along_y);
      are_floats_ =
          job.weights.type == Type::f32 && (!job.separable() || job.along_y.type == Type::f32) && job.divisor == 1;
      return;
    }
    ready_words_ = words;
    const auto make_ready = [&](const Cells& weights, double scale, int first) {
      for (int y = 0; y < weights.height; ++y) {
        for (int x = 0; x < weights.width; ++x) {
          const double weight = weights.number(x, y) * scale;
          const int cell = first + y * pitch_of(weights) + x;
          if (tiling.lanes.are_wide())
            std::memcpy(ready_ + 2 * cell, &weight, sizeof weight);
          else
            ready_[cell] = job.exact() ? static_cast<int>(weight) : bits_as<int>(static_cast<float>(weight));
        }
      }
    };
    make_ready(job.weights, scale_, 0);
    make_ready(job.along_y, scale_along_y_, pitch_of(job.weights));
  }

  /// The shared memory that the weights take, which is the last of a tiling's.
  static int bytes(const Correlation& job, Lanes lanes) {
    return 16 + (lanes.are_wide() ? 8 : 4) * (pitch_of(job.weights) * job.weights.height + pitch_of(job.along_y));
  }

  /// Rows are padded to whole vectors.
  TAMIS_HD static int pitch_of(const Cells& weights) { return round_up(weights.width, 4); }

  template <class Sum, int Count, class Where>
  __device__ void store(Sum (&sums)[Count], const Where& where) const {
    if constexpr (sizeof(Sum) == 8)
      wide_quantiser_.store(sums, where);
    else
      quantiser_.store(sums, where);
  }

  template <class Sum>
  [[nodiscard]] __device__ Sum* rows() const {
    return shared_at<Sum>(verdict_ + 16);
  }
  template <class Sum>
  [[nodiscard]] __device__ Sum* along_y() const {
    return rows<Sum>() + pitch_of(job_.weights);
  }

  /// Loads the weights. The block synchronises before it reads them.
  template <class Sum>
  __device__ void load_alone() const {
    // The last warp has the least of the tile to load.
    if (threadIdx.x >= blockDim.x - 32 && threadIdx.y == blockDim.y - 1) {
      if (ready_words_ != 0) {
#pragma unroll 1
        for (int i = 4 * static_cast<int>(threadIdx.x % 32); i < ready_words_; i += 128)
          store_words<4>(rows<std::uint32_t>() + i, ready_ + i);
      } else {
        stage<Sum>();
      }
    }
  }

  /// Once they are loaded.
  [[nodiscard]] __device__ bool fit_the_lanes() const { return ready_words_ != 0 || *shared_at<bool>(verdict_); }

  /// Loads the weights and the tile. False if the tile had to be computed the general way, and so is done.
  template <class T, class Sum>
  __device__ bool load(const Tile& tile, const Tiling& tiling) const {
    // Floats on the GPU are just copied, while the tile is on its way too.
    const bool copies = std::is_same_v<Sum, float> && are_floats_;
    if (copies) {
      for_each_float([](const std::byte* from, float* to) { __pipeline_memcpy_async(to, from, sizeof(float)); });
      __pipeline_commit();
    } else {
      load_alone<Sum>();
    }
    tile.load_lanes<T>();
    bool tame = true;
    if (copies) {
      __pipeline_wait_prior(0);
      for_each_float([&](const std::byte*, float* weight) {
        tame &= is_tame(*weight);
        *weight *= static_cast<float>(job_.separable() && weight >= along_y<float>() ? scale_along_y_ : scale_);
      });
    }
    if (copies ? __syncthreads_and(tame) : fit_the_lanes()) return true;
    compute_generally<T>(tiling);
    return false;
  }

 private:
  /// Calls `visit(address on the GPU, address in shared memory)` for this thread's share of the weights.
  template <class Visit>
  __device__ void for_each_float(Visit visit) const {
    const Cells& first = job_.weights;
    if (threadIdx.y != 0) return;
#pragma unroll 1
    for (int i = static_cast<int>(threadIdx.x); i < first.count() + job_.along_y.width;
         i += static_cast<int>(blockDim.x)) {
      const int y = job_.separable() ? (i >= first.width ? 1 : 0) : small_quotient(i, first.width);
      const int x = i - y * first.width;
      visit(y < first.height ? first.address(x, y) : job_.along_y.address(x, 0),
            rows<float>() + y * pitch_of(first) + x);
    }
  }

  /// Run by one warp: converts the weights on the GPU, and gives the verdict.
  template <class Sum>
  __device__ void stage() const {
    const Cells& first = job_.weights;
    double magnitudes[2] = {};
#pragma unroll 2
    for (int i = static_cast<int>(threadIdx.x % 32); i < first.count() + job_.along_y.width; i += 32) {
      const bool second = i >= first.count();
      const int y = second ? 0 : small_quotient(i, first.width);
      const int x = i - (second ? first.count() : y * first.width);
      const double weight = (second ? job_.along_y : first).number(x, y);
      rows<Sum>()[(second ? 1 : y) * pitch_of(first) + x] =
          static_cast<Sum>(weight * (second ? scale_along_y_ : scale_));
      magnitudes[0] += second ? 0 : magnitude_of(weight);
      magnitudes[1] += second ? magnitude_of(weight) : 0;
    }
    // Floats hold any finite magnitude, so only exact sums need the total.
    if constexpr (!std::is_same_v<Sum, float>) {
      for (double& magnitude : magnitudes) magnitude = sum_in_warp(magnitude);
    }
    const double magnitude = fmax(magnitudes[0], 1.0) * fmax(magnitudes[1], 1.0);
    const bool holds =
        __all_sync(whole_warp, sizeof(Sum) == 8 ? wide_sums_hold(job_, magnitude) : narrow_sums_hold(job_, magnitude));
    if (threadIdx.x % 32 == 0) *shared_at<bool>(verdict_) = holds;
  }

  template <class T>
  __device__ __noinline__ void compute_generally(const Tiling& tiling) const {
    if (tiling.skips_alpha && threadIdx.y == 3) return;
    const Patch patch = Tile(tiling).outputs();
    for_each_task(patch.columns, patch.rows, [&](int x, int y) {
      const Place place{patch.x + x, patch.y + y, patch.item, patch.channel + static_cast<int>(threadIdx.y)};
      const auto for_each_cell = [&](auto visit) {
        for (int j = 0; j < tiling.window_height; ++j) {
          const T* row = reinterpret_cast<const T*>(my_plane(tiling.in) + (y + j) * tiling.in.pitch) + x;
#pragma unroll 1
          for (int i = 0; i < tiling.window_width; ++i) visit(i, j, row[i]);
        }
      };
      write_output(job_.stencil, place, [&](void* out) { correlate_cells<T>(job_, for_each_cell, out); });
    });
  }

  static constexpr int max_ready = 256;

  Correlation job_;
  Quantiser quantiser_;
  WideQuantiser wide_quantiser_;
  double scale_;
  double scale_along_y_;
  int verdict_;
  bool are_floats_ = false;  ///< On the GPU, with no divisor.
  int ready_words_ = 0;      ///< If not 0, `ready_` has a few host weights, just as shared memory wants them.
  alignas(16) std::uint32_t ready_[max_ready] = {};
};

}  // namespace tamis::detail::gpu
