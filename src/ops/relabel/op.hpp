// Numbers the different values of each image.
#pragma once

#include "core/steps/labels.hpp"
#include "core/steps/terrain.hpp"

namespace tamis::detail {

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
