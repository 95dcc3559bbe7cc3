// CUB's scan over a whole array, compiled once.
#pragma once

#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// Older versions of CUB count in an int.
inline void check_cub_count(const Call& call, std::int64_t count) {
  if (CUDART_VERSION < 13'000 && count > INT32_MAX)
    call.refuse(ErrorCode::bad_size, "an image this large needs a build with CUDA 13");
}

/// Runs one of CUB's algorithms, `algorithm(memory, bytes)`, with scratch from the call.
template <class Algorithm>
void with_cub_scratch(Call& call, Algorithm algorithm) {
  const Call::ScratchScope scope(call);
  std::size_t bytes = 0;
  check(call.function(), algorithm(nullptr, bytes));
  void* memory = call.scratch(bytes);
  if (!call.is_query()) check(call.function(), algorithm(memory, bytes));
}

/// Replaces each number by the sum of those before it. There are fewer than 2^32.
void sum_before(Call& call, std::uint32_t* numbers, std::int64_t count);

}  // namespace tamis::detail::gpu
