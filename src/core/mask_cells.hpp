#pragma once

#include "core/call.hpp"
#include "tamis/mask.hpp"

namespace tamis::detail {

/// The set cells of a checked mask.
struct MaskCells {
  Cells cells;         ///< Absent if the host can see that every cell is set.
  std::int64_t count;  ///< How many are set; -1 if they are on the GPU.
};

/// Refuses a host mask with no cell set.
MaskCells check_mask(Call& call, const Mask& mask);

}  // namespace tamis::detail
