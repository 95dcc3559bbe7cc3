// The GPU's tile for gradients, and the point where it takes over from strips. See core/tuning.hpp.
#pragma once

#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

struct GradientTuning {
  Load most_for_strips;
  BySampleSize<TileSize> tile;
};

inline constexpr Measured<GradientTuning> gradient_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.most_for_strips = 20'000, .tile = {{256, 32, 128}, {256, 32, 128}, {128, 32, 128}, {128, 16, 128}}}},
};

}  // namespace tamis::detail::gpu
