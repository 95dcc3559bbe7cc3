// The CPU's one method for renumbering. A small table of recent values keeps most repeats out of the sort.
#include "cpu/processor.hpp"
#include "ops/relabel/steps.hpp"

namespace tamis::detail {
namespace {

ValueList list_values(cpu::Processor& processor, const Renumbering& job, Lattice image, std::int64_t item) {
  const OrdinalView src = job.src;
  auto* values = processor.call.scratch<std::uint64_t>(image.count() + 1);
  std::uint64_t* end = values;
  constexpr int slot_bits = 12;
  std::vector<std::uint64_t> recent(1 << slot_bits, *end++ = src.ordinals.zero);
  job.pixels.walk(item * image.count(), (item + 1) * image.count(), [&](Voxel p, std::int64_t) {
    const std::uint64_t ordinal = src(p);
    if (std::exchange(recent[ordinal * 0x9e37'79b9'7f4a'7c15 >> (64 - slot_bits)], ordinal) != ordinal)
      *end++ = ordinal;
  });
  std::sort(values, end);
  auto* length = processor.call.scratch<std::uint32_t>(1);
  *length = std::unique(values, end) - values;
  job.goal.check_room(processor.call, *length - 1);
  return {values, length};
}

}  // namespace

template <>
Methods<Renumbering> cpu_methods() {
  return only_steps<Renumbering, cpu::Processor, renumber<cpu::Processor, list_values>>();
}

}  // namespace tamis::detail
