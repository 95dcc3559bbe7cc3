// Ridges and their hysteresis in one job, so that a small image on a GPU takes fewer launches.
#pragma once

#include "ops/ridges/op.hpp"

namespace tamis::detail {

/// Writes `colour` on the chains of ridges that have a strong pixel, and 0 elsewhere.
struct Edges {
  Ridges ridges;  ///< Its dst has any type.
  std::uint64_t colour = 0;
};

/// It has no general method: what it leaves becomes `Ridges` and `Components`.
template <>
Methods<Edges> cuda_methods();

/// False, with nothing done, if no method takes the job, or one of `Ridges` or `Components` is forced.
inline bool run_at_once(const Edges& job, Call& call) {
  if constexpr (with_cuda)
    return call.on_gpu() && forced_method().empty() && run_best(cuda_methods<Edges>(), job, call);
  return false;
}

}  // namespace tamis::detail
