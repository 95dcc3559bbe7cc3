// The CUDA runtime as the back end uses it: checked calls, the card's limits, and launches.
#pragma once

#include <cuda_runtime_api.h>

#include <type_traits>

#include "core/call.hpp"
#include "core/method.hpp"

namespace tamis::detail::gpu {

/// Throws unless `status` is success.
void check(const char* function, cudaError_t status);

/// A kernel that does nothing, by which to ask about the code that this build has for a card.
const void* probe_kernel();

struct Grid {
  dim3 blocks;
  dim3 threads;
  int shared_bytes = 0;
  /// The kernel calls `wait_for_stream` before it touches memory, so it may start while the one before it ends.
  /// That also takes 0.4 microseconds off a launch.
  bool waits_itself = false;
};

/// For a kernel that strides over `count` elements.
Grid grid_over(const Call& call, std::int64_t count, int threads = 256);

void launch_untyped(const Call& call, const void* kernel, const Grid& grid, void** arguments);

/// Queues a kernel on the call's stream, unless the call is a query.
template <class... Parameters>
void launch(const Call& call, void (*kernel)(Parameters...), const Grid& grid,
            const std::type_identity_t<Parameters>&... arguments) {
  void* pointers[] = {const_cast<void*>(static_cast<const void*>(&arguments))...};
  launch_untyped(call, reinterpret_cast<const void*>(kernel), grid, pointers);
}

/// Lets the GPU choose between queued kernels, by weights or masks that the host cannot see.
struct Gate {
  const int* flag = nullptr;
  bool open_if = true;
  bool rarely_open = false;
};

/// For a kernel behind `gate`. Few blocks are the sooner done with finding it closed.
Grid grid_over(const Call& call, std::int64_t count, Gate gate);

/// A method that can run behind a gate, as a `Method::run` with none.
template <auto Run, class Job>
bool ungated(const Job& job, Call& call) {
  return Run(job, call, Gate{});
}

}  // namespace tamis::detail::gpu
