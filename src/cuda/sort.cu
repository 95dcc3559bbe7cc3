#include <cub/device/device_radix_sort.cuh>

#include "cuda/scan.hpp"
#include "cuda/sort.hpp"

namespace tamis::detail::gpu {

std::uint64_t* sort(Call& call, std::uint64_t* keys, std::uint64_t* spare, std::int64_t count, int bits) {
  check_cub_count(call, count);
  cub::DoubleBuffer<std::uint64_t> both(keys, spare);
  with_cub_scratch(call, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(memory, bytes, both, static_cast<std::uint32_t>(count), 0, bits,
                                          call.execution().stream);
  });
  return both.Current();
}

}  // namespace tamis::detail::gpu
