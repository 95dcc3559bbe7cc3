// Weighted sums over volumes with a separable kernel, in one pass.
#pragma once

#include "core/volume/stencil.hpp"
#include "ops/correlate/op.hpp"

namespace tamis::detail {

struct SeparableCorrelation {
  VolumeStencil stencil;
  volume::PerAxis<Cells> factors;  ///< Each is one row.
  std::int64_t divisor = 1;

  /// Integer weights and samples, whose sum must be exact.
  [[nodiscard]] bool exact() const {
    const auto [x, y, z] = factors;
    return !is_float(stencil.src.front.type) && x.type == Type::i32 && y.type == Type::i32 && z.type == Type::i32;
  }
  [[nodiscard]] Type unrounded_type() const {
    return unrounded_sum_type(stencil.src.front.type, stencil.dst.front.type);
  }
};

// Neither list has a general method: what they leave becomes a chain of `Correlation`s.
template <>
inline Methods<SeparableCorrelation> cpu_methods() {
  return {};
}
template <>
Methods<SeparableCorrelation> cuda_methods();

/// False, with nothing done, if no method takes the job.
inline bool run_at_once(const SeparableCorrelation& job, Call& call) {
  return run_best(methods_on<SeparableCorrelation>(call.device()), job, call);
}

}  // namespace tamis::detail
