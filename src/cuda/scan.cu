#include <cub/device/device_scan.cuh>

#include "cuda/scan.hpp"

namespace tamis::detail::gpu {

void sum_before(Call& call, std::uint32_t* numbers, std::int64_t count) {
  check_cub_count(call, count);
  with_cub_scratch(call, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, numbers, numbers, static_cast<std::uint32_t>(count),
                                         call.execution().stream);
  });
}

}  // namespace tamis::detail::gpu
