// Gets host weights and masks to a kernel. They travel as launch parameters, which the driver copies before a launch
// returns and a graph keeps, so nothing waits and the caller may free them at once.
#pragma once

#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// `cells` if they are absent or on the GPU; else a dense copy in scratch.
Cells upload(Call& call, const Cells& cells);

/// A kernel parameter that holds a few host cells itself, and saves the launch that an upload takes.
/// The kernel declares it `const __grid_constant__`.
class CellParameter {
 public:
  CellParameter(Call& call, const Cells& cells);

  [[nodiscard]] TAMIS_HD Cells get() const {
    Cells cells = cells_;
    if (!cells.on_gpu) cells.data = bytes_;
    return cells;
  }

 private:
  Cells cells_;
  alignas(8) std::byte bytes_[512];
};

}  // namespace tamis::detail::gpu
