// The whole operation. Settling gives the levels. For basins it then gives the steps since the level rose; those two
// choose each pixel's parent, and the parents lead to a marker.
#pragma once

#include "ops/flooding/op.hpp"
#include "ops/flooding/settle.hpp"

namespace tamis::detail {

/// A back end's `Rounds::run(processor, settling)` runs the rounds.
template <class Rounds, class Rule, class Processor, class Word>
void settle(Processor& processor, const Flooding& job, Word* values, const Word* guides) {
  if (job.pixels.depth == 1)
    Rounds::run(processor, Settling<Word, Rule, 2>(processor, job.pixels, job.connectivity, values, guides));
  else
    Rounds::run(processor, Settling<Word, Rule, 3>(processor, job.pixels, job.connectivity, values, guides));
}

template <class Rounds, class Processor, class Word>
void find_levels(Processor& processor, const Flooding& job, Word* levels) {
  const Call::ScratchScope scope(processor.call);
  Word* heights = processor.call.template scratch<Word>(job.pixels.count());
  processor.each(job.pixels, [=] TAMIS_HD(Voxel p, std::int64_t i) { job.load(p, heights[i], levels[i]); });
  settle<Rounds, LevelRule>(processor, job, levels, heights);
}

template <class Rounds, class Processor, class Word>
void write_basins(Processor& processor, const Flooding& job, const Word* levels) {
  constexpr std::uint32_t never = UINT32_MAX;
  auto* steps = processor.call.template scratch<std::uint32_t>(job.pixels.count());
  auto* links = processor.call.template scratch<std::uint32_t>(job.pixels.count());
  processor.each(job.pixels, [=] TAMIS_HD(Voxel p, std::int64_t i) {
    std::uint32_t level_with = 0;
    const auto is_lower = [&](Voxel q, int direction) {
      const Word level = levels[job.pixels.index(q)];
      level_with |= std::uint32_t{level == levels[i]} << direction;
      return level < levels[i];
    };
    const bool starts =
        !job.is_wall(p) && (!job.markers.is_zero(p) || job.pixels.any_neighbour(p, job.connectivity, is_lower));
    steps[i] = starts ? 0 : never;
    links[i] = starts ? 0 : level_with;
  });
  settle<Rounds, StepRule>(processor, job, steps, links);

  std::uint32_t* parents = links;
  processor.each(job.pixels, [=] TAMIS_HD(Voxel p, std::int64_t i) {
    std::int64_t best = i;
    const auto compare = [&](Voxel q, int) {
      const std::int64_t j = job.pixels.index(q);
      if (levels[j] < levels[best] || (levels[j] == levels[best] && steps[j] < steps[best])) best = j;
      return false;
    };
    if (steps[i] != never && job.markers.is_zero(p)) job.pixels.any_neighbour(p, job.connectivity, compare);
    parents[i] = best;
  });
  processor.each(job.pixels, [=] TAMIS_HD(Voxel p, std::int64_t i) {
    // Each thread publishes how far it has come, and those behind it jump there.
    std::uint32_t root = atomic::load(parents[i]);
    for (std::uint32_t next = 0; (next = atomic::load(parents[root])) != root;) {
      const std::uint32_t beyond = atomic::load(parents[next]);
      atomic::replace(parents[root], next, beyond);
      atomic::store(parents[i], root = beyond);
    }
    set_bits_at(job.dst, p, steps[i] == never ? 0 : bits_at(job.markers.view, job.pixels.voxel(root)));
  });
}

template <class Rounds, class Word, class Processor>
void flood_in_words(const Flooding& job, Processor& processor) {
  Word* levels = processor.call.template scratch<Word>(job.pixels.count());
  find_levels<Rounds>(processor, job, levels);
  if (job.goal == Flooding::Goal::basins) return write_basins<Rounds>(processor, job, levels);
  processor.each(job.pixels, [=] TAMIS_HD(Voxel p, std::int64_t i) { job.store(p, levels[i]); });
}

template <class Rounds, class Processor>
void flood_in_rounds(const Flooding& job, Processor& processor) {
  job.needs_wide_words() ? flood_in_words<Rounds, std::uint64_t>(job, processor)
                         : flood_in_words<Rounds, std::uint32_t>(job, processor);
}

}  // namespace tamis::detail
