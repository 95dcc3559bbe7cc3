// Fourier transforms, by cuFFT. That is a large library which few calls want, so it is loaded on first use.
#pragma once

#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// Whether cuFFT is installed.
bool has_fourier();

/// Transforms, in place and with no scaling, of a batch of planes of complex floats with no padding.
class Fourier {
 public:
  enum class Direction : bool { forward, backward };

  /// For up to `most_planes` at a time. It takes its work area from the call's scratch.
  Fourier(Call& call, Size size, int most_planes);

  void operator()(float2* planes, int count, Direction direction) const;

 private:
  const Call& call_;
  Size size_;
  void* work_area_;
};

}  // namespace tamis::detail::gpu
