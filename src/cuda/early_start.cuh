// For kernels that may start while the one before them ends. See `Grid::waits_itself`.
#pragma once

#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// Such a kernel may use `__ldg` only behind `is_closed`, or the compiler may move it ahead of this.
inline __device__ void wait_for_stream() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// In a chain of short kernels, this also lets the next one's blocks start, to wait in their turn.
inline __device__ void wait_and_make_way() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  wait_for_stream();
}

/// A kernel that has a gate asks this first. It then waits itself, and no load can move ahead of the answer.
inline __device__ bool is_closed(const Gate& gate) {
  if (gate.flag == nullptr) return false;
  wait_and_make_way();
  return (*gate.flag != 0) != gate.open_if;
}

}  // namespace tamis::detail::gpu
