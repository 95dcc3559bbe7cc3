// The shape of the GPU's strips for gradients. See core/tuning.hpp.
#pragma once

#include "core/tuning.hpp"

namespace tamis::detail::gpu {

/// A strip's rows are compiled into its kernel, so they are the same for every card.
constexpr int gradient_rows(int side) { return side == 3 ? 8 : 4; }

struct GradientTuning {
  int threads;  ///< At most 256.
};

inline constexpr Measured<GradientTuning> gradient_tunings[] = {{"H100 80GB HBM3", 90, {.threads = 128}}};

}  // namespace tamis::detail::gpu
