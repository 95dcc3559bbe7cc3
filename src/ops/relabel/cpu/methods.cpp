// The CPU's one method for renumbering. A small table of recent values keeps most repeats out of the sort.
#include "cpu/processor.hpp"
#include "ops/relabel/steps.hpp"

namespace tamis::detail {
namespace {

/// Writes the keys of the pixels from `begin` up to `end`, less most repeats. Returns where they stop.
std::uint64_t* gather(const Renumbering& job, BatchKeys keys, std::int64_t begin, std::int64_t end,
                      std::uint64_t* out) {
  constexpr int slot_bits = 12;
  std::vector<std::uint64_t> recent(1 << slot_bits, keys(0, job.src.ordinals.zero));
  while (begin < end) {
    const Voxel p = job.pixels.voxel(begin);
    const std::int64_t count = std::min(end - begin, job.pixels.width - p.x);
    with_words_at(job.src.view, p, [&](const auto* words) {
      for (std::int64_t i = 0; i < count; ++i) {
        if (words[i] == 0 || (i > 0 && words[i] == words[i - 1])) continue;
        const std::uint64_t key = keys(p.item, job.src.ordinals(words[i]));
        if (std::exchange(recent[key * 0x9e37'79b9'7f4a'7c15 >> (64 - slot_bits)], key) != key) *out++ = key;
      }
    });
    begin += count;
  }
  return out;
}

ValueList list_values(cpu::Processor& processor, const Renumbering& job, BatchKeys keys) {
  constexpr std::int64_t piece = 1 << 18;
  const std::int64_t count = job.pixels.count();
  auto* values = processor.call.scratch<std::uint64_t>(job.pixels.items + count);
  std::uint64_t* end = values;
  for (std::int64_t item = 0; item < job.pixels.items; ++item) *end++ = keys(item, job.src.ordinals.zero);
  const auto start_of = [first = end](std::int64_t i) { return first + i * piece; };
  std::vector<std::uint64_t*> stops(ceil_div(count, piece));
  cpu::parallel_for(processor.call, std::ssize(stops), 2.0 * count, [&](std::int64_t i) {
    stops[i] = gather(job, keys, i * piece, std::min(count, (i + 1) * piece), start_of(i));
  });
  for (std::int64_t i = 0; i < std::ssize(stops); ++i)
    end = end == start_of(i) ? stops[i] : std::copy(start_of(i), stops[i], end);
  std::sort(values, end);
  auto* length = processor.call.scratch<std::uint32_t>(1);
  *length = std::unique(values, end) - values;
  return {values, length};
}

}  // namespace

template <>
Methods<Renumbering> cpu_methods() {
  return only_steps<Renumbering, cpu::Processor, renumber<cpu::Processor, list_values>>();
}

}  // namespace tamis::detail
