// The GPU's one method for renumbering. It sorts every sample, since the host cannot know how few are different.
#include <cub/device/device_select.cuh>

#include "cuda/processor.cuh"
#include "cuda/sort.hpp"
#include "ops/relabel/steps.hpp"

namespace tamis::detail {
namespace gpu {

ValueList list_values(Processor& processor, const Renumbering& job, Lattice image, std::int64_t item) {
  Call& call = processor.call;
  const std::int64_t count = image.count() + 1;
  auto* values = call.scratch<std::uint64_t>(count);
  auto* spare = call.scratch<std::uint64_t>(count);
  auto* length = call.scratch<std::uint32_t>(1);
  const OrdinalView src = job.src;
  processor.each(count, [=] TAMIS_HD(std::int64_t i) {
    Voxel p = i > 0 ? image.voxel(i - 1) : Voxel{};
    p.item = item;
    values[i] = i > 0 ? src(p) : src.ordinals.zero;
  });
  const std::uint64_t* sorted = sort(call, values, spare, count, 8 * size_of(src.view.front.type));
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
