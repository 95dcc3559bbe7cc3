// The GPU's one method for renumbering. It sorts every sample, since the host cannot know how few are different.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include "cuda/processor.cuh"
#include "ops/relabel/steps.hpp"

namespace tamis::detail {
namespace gpu {

ValueList list_values(Processor& processor, const Renumbering& job, Lattice image, std::int64_t item) {
  Call& call = processor.call;
  const std::int64_t count = image.count() + 1;
  check_cub_count(call, count);
  auto* values = call.scratch<std::uint64_t>(count);
  cub::DoubleBuffer<std::uint64_t> keys(values, call.scratch<std::uint64_t>(count));
  auto* length = call.scratch<std::uint32_t>(1);
  const OrdinalView src = job.src;
  processor.each(count, [=] TAMIS_HD(std::int64_t i) {
    Voxel p = i > 0 ? image.voxel(i - 1) : Voxel{};
    p.item = item;
    values[i] = i > 0 ? src(p) : src.ordinals.zero;
  });
  const cudaStream_t stream = call.execution().stream;
  with_cub_scratch(call, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(memory, bytes, keys, static_cast<std::uint32_t>(count), 0,
                                          8 * size_of(src.view.front.type), stream);
  });
  with_cub_scratch(call, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceSelect::Unique(memory, bytes, keys.Current(), keys.Alternate(), length, count, stream);
  });
  return {keys.Alternate(), length};
}

}  // namespace gpu

template <>
Methods<Renumbering> cuda_methods() {
  return only_steps<Renumbering, gpu::Processor, renumber<gpu::Processor, gpu::list_values>>();
}

}  // namespace tamis::detail
