// Weights for the tiled kernels.
//
// Whether 32 bits will do depends on the weights. The host decides for its own; for weights on the GPU each block
// decides as it reads them, and if they will not do it computes its tile the general way.
#pragma once

#include "cuda/cells.hpp"
#include "cuda/quantiser.cuh"
#include "cuda/tile.cuh"
#include "ops/correlate/cuda/general.cuh"
#include "ops/correlate/cuda/narrow_sums.hpp"

namespace tamis::detail::gpu {

/// An exact sum is divided by the divisor's magnitude. The weights take its sign, or for a float sum all of it.
inline Quantiser quantiser_for(const Correlation& job) {
  return {job.stencil.result,
          job.stencil.rounding,
          {job.exact() ? static_cast<std::uint32_t>(std::abs(job.divisor)) : 1, job.stencil.rounding}};
}
inline double scale_for(const Correlation& job) {
  return job.exact() ? (job.divisor < 0 ? -1 : 1) : 1 / static_cast<double>(job.divisor);
}

/// Calls `function.operator()<T, Sum>()`.
template <class Function>
void dispatch_sums(const Correlation& job, Function function) {
  dispatch_tuned(job.stencil.src.type, [&]<class T>() {
    if constexpr (!FloatSample<T>) {
      if (job.exact()) return function.template operator()<T, int>();
    }
    function.template operator()<T, float>();
  });
}

/// A kernel parameter, declared `const __grid_constant__`.
class TileWeights {
 public:
  TileWeights(Call& call, const Correlation& job, const Tiling& tiling)
      : job_(job), quantiser_(quantiser_for(job)), scale_(scale_for(job)), verdict_(tiling.shared_bytes - bytes(job)) {
    const int words = (bytes(job) - 16) / 4;
    if (job.has_gpu_weights() || words > max_ready) {
      job_.weights = upload(call, job.weights);
      job_.along_y = upload(call, job.along_y);
      return;
    }
    ready_words_ = words;
    const auto make_ready = [&](const Cells& weights, double scale, std::uint32_t* to) {
      for (int y = 0; y < weights.height; ++y) {
        for (int x = 0; x < weights.width; ++x) {
          const double weight = weights.number(x, y) * scale;
          to[y * pitch_of(weights) + x] =
              job.exact() ? static_cast<int>(weight) : bits_as<int>(static_cast<float>(weight));
        }
      }
    };
    make_ready(job.weights, scale_, ready_);
    make_ready(job.along_y, 1, ready_ + pitch_of(job.weights));
  }

  /// The shared memory that the weights take, which is the last of a tiling's.
  static int bytes(const Correlation& job) {
    return 16 + 4 * (pitch_of(job.weights) * job.weights.height + pitch_of(job.along_y));
  }

  /// Rows are padded to whole vectors.
  TAMIS_HD static int pitch_of(const Cells& weights) { return round_up(weights.width, 4); }

  [[nodiscard]] __device__ const Quantiser& quantiser() const { return quantiser_; }
  template <class Sum>
  [[nodiscard]] __device__ Sum* rows() const {
    return shared_at<Sum>(verdict_ + 16);
  }
  template <class Sum>
  [[nodiscard]] __device__ Sum* along_y() const {
    return rows<Sum>() + pitch_of(job_.weights);
  }

  /// Loads the weights and the tile. False if the tile had to be computed the general way, and so is done.
  template <class T, class Sum>
  __device__ bool load(const Tile& tile, const Tiling& tiling) const {
    // The last warp has the least of the tile to load.
    if (threadIdx.x >= blockDim.x - 32 && threadIdx.y == blockDim.y - 1) {
      if (ready_words_ != 0) {
#pragma unroll 1
        for (int i = 4 * static_cast<int>(threadIdx.x % 32); i < ready_words_; i += 128)
          store_words<4>(rows<Sum>() + i, ready_ + i);
      } else {
        stage<Sum>();
      }
    }
    tile.load<sizeof(T)>();
    if (ready_words_ != 0 || *shared_at<bool>(verdict_)) return true;
    compute_generally<T>(tiling);
    return false;
  }

 private:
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
      rows<Sum>()[(second ? 1 : y) * pitch_of(first) + x] = static_cast<Sum>(second ? weight : weight * scale_);
      magnitudes[0] += second ? 0 : magnitude_of(weight);
      magnitudes[1] += second ? magnitude_of(weight) : 0;
    }
    // Floats hold any finite magnitude, so only ints need the total.
    if constexpr (std::is_same_v<Sum, int>) {
      for (int lanes = 16; lanes > 0; lanes /= 2) {
        for (double& magnitude : magnitudes) magnitude += __shfl_xor_sync(whole_warp, magnitude, lanes);
      }
    }
    const bool holds =
        __all_sync(whole_warp, narrow_sums_hold(job_, fmax(magnitudes[0], 1.0) * fmax(magnitudes[1], 1.0)));
    if (threadIdx.x % 32 == 0) *shared_at<bool>(verdict_) = holds;
  }

  template <class T>
  __device__ __noinline__ void compute_generally(const Tiling& tiling) const {
    const Patch patch = Tile(tiling).outputs();
    for_each_task(patch.columns, patch.rows, [&](int x, int y) {
      const Place place{patch.x + x, patch.y + y, patch.item, patch.channel + static_cast<int>(threadIdx.y)};
      write_output(job_.stencil, place, [&](void* out) { correlate_sample<T>(job_, place, out); });
    });
  }

  static constexpr int max_ready = 256;

  Correlation job_;
  Quantiser quantiser_;
  double scale_;
  int verdict_;
  int ready_words_ = 0;  ///< If not 0, `ready_` has a few host weights, just as shared memory wants them.
  alignas(16) std::uint32_t ready_[max_ready] = {};
};

}  // namespace tamis::detail::gpu
