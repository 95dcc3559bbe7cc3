// Square roots for distances, many of which are 0.
#pragma once

#include <cstdint>

namespace tamis::detail::gpu {

inline __device__ float rough_inverse_root(float whole) {
  float inverse = 0;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(whole, 1)));
  return inverse;
}

/// The correctly rounded root of a whole number, without the general routine's tests, whose slow path 0 would take.
inline __device__ float root_of(float whole) {
  const float inverse = rough_inverse_root(whole);
  const float estimate = __fmul_rn(whole, inverse);
  return fmaf(fmaf(-estimate, estimate, whole), inverse / 2, estimate);
}

/// Roots of whole numbers times a factor from 2^-60 to 2^60, in pairs of floats that are good to 42 bits.
class ScaledRoots {
 public:
  explicit __device__ ScaledRoots(double factor)
      : high_(static_cast<float>(factor)),
        lows_{static_cast<float>(factor - high_ - factor * 0x1p-40),
              static_cast<float>(factor - high_ + factor * 0x1p-40)} {}

  /// The floats nearest to a lower and an upper bound. They differ about once in 2^16 times.
  [[nodiscard]] __device__ float2 bounds_for(float whole) const {
    const float inverse = rough_inverse_root(whole);
    const float estimate = __fmul_rn(whole, inverse);
    const float rest = fmaf(-estimate, estimate, whole) * inverse * (high_ / 2);
    return {fmaf(estimate, high_, fmaf(estimate, lows_.x, rest)), fmaf(estimate, high_, fmaf(estimate, lows_.y, rest))};
  }

 private:
  float high_;
  float2 lows_;
};

/// A root in doubles, which keeps 0 from its slow path.
inline __device__ double length_of(std::uint32_t cost, double unit) {
  return cost == 0 ? 0 : sqrt(max(cost, 1U) * unit);
}

}  // namespace tamis::detail::gpu
