// CUB's radix sort of a whole array, compiled once.
#pragma once

#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// Sorts the keys by their lowest `bits` bits. Returns where they then are: in `keys`, or in `spare`, which is as long.
std::uint64_t* sort(Call& call, std::uint64_t* keys, std::uint64_t* spare, std::int64_t count, int bits);

}  // namespace tamis::detail::gpu
