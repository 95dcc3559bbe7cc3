// The GPU's one method for renumbering. It sorts every sample, since the host cannot know how few are different.
#include <cub/device/device_select.cuh>

#include "cuda/processor.cuh"
#include "cuda/sort.hpp"
#include "ops/relabel/steps.hpp"

namespace tamis::detail {
namespace gpu {

ValueList list_values(Processor& processor, const Renumbering& job, BatchKeys keys) {
  Call& call = processor.call;
  const Lattice pixels = job.pixels;
  const std::int64_t count = pixels.count() + pixels.items;
  auto* values = call.scratch<std::uint64_t>(count);
  auto* spare = call.scratch<std::uint64_t>(count);
  auto* length = call.scratch<std::uint32_t>(1);
  processor.each(count, [=, src = job.src, places = Places(pixels)] __device__(std::int64_t i) {
    const bool is_pixel = i < places.count();
    const Voxel p = is_pixel ? places.voxel(i) : Voxel{.item = i - places.count()};
    values[i] = keys(p.item, is_pixel ? src(p) : src.ordinals.zero);
  });
  const int bits = keys.value_bits + static_cast<int>(std::bit_width<std::uint64_t>(pixels.items - 1));
  const std::uint64_t* sorted = sort(call, values, spare, count, std::min(bits, 64));
  std::uint64_t* distinct = sorted == values ? spare : values;
  with_cub_scratch(call, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceSelect::Unique(memory, bytes, sorted, distinct, length, count, call.execution().stream);
  });
  return {distinct, length};
}

}  // namespace gpu

template <>
Methods<Renumbering> cuda_methods() {
  return only_steps<Renumbering, gpu::Processor, renumber<gpu::Processor, gpu::list_values>>();
}

}  // namespace tamis::detail
