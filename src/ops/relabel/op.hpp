// Numbers the different values of each image.
#pragma once

#include "core/steps/labels.hpp"
#include "core/steps/terrain.hpp"

namespace tamis::detail {

/// Small images go into one job until they have this many pixels, which repay a GPU's launches.
inline constexpr std::int64_t pixels_renumbered_together = 1 << 22;

struct Renumbering {
  Lattice pixels;
  OrdinalView src;
  Labels goal;
};

template <>
Methods<Renumbering> cpu_methods();
template <>
Methods<Renumbering> cuda_methods();

}  // namespace tamis::detail
