// The whole operation: pack, join, and then do what the goal asks with the areas.
#pragma once

#include "ops/components/summits.hpp"

namespace tamis::detail {

/// Joins to run 0 the areas that touch the edge, or that hold the seed or a mark.
template <class Processor>
void mark(Processor& processor, const Runs& runs, const Choice& choice) {
  if (choice.areas == Choice::Areas::at_seed) {
    const volume::Point seed = choice.seed;
    processor.each(runs.pixels.items, [=] TAMIS_HD(std::int64_t item) {
      const Voxel p{seed.x, seed.y, seed.z, item};
      if (runs.has(p)) runs.forest().unite(0, runs.run_at(runs.word_of(p), static_cast<int>(p.x & 63)));
    });
    return;
  }
  if (choice.areas == Choice::Areas::touched || choice.areas == Choice::Areas::untouched) {
    auto* marks = processor.call.template scratch<std::uint64_t>(runs.words.count());
    pack_members(processor, runs, choice.marks, marks);
    processor.each(runs.words.count(), [=] TAMIS_HD(std::int64_t word) {
      runs.for_each_part(word, [&](std::uint32_t run, std::uint64_t part) {
        if ((part & marks[word]) != 0) runs.forest().unite(0, run);
      });
    });
    return;
  }
  processor.each(runs.words, [=] TAMIS_HD(Voxel at, std::int64_t word) {
    const Lattice& all = runs.pixels;
    const bool outer_slice = all.axes == 3 && (at.z == 0 || at.z == all.depth - 1);
    std::uint64_t edge = outer_slice || at.y == 0 || at.y == all.height - 1 ? runs.starts[word] : 0;
    if (at.x == 0) edge |= 1;
    if (at.x == runs.words.width - 1) edge |= std::uint64_t{1} << ((all.width - 1) & 63);
    for (edge &= runs.set[word]; edge != 0; edge &= edge - 1)
      runs.forest().unite(0, runs.run_at(word, first_bit(edge)));
  });
}

/// Each root's number of pixels. It stops counting beyond `enough`, which spares the threads a fight over large areas.
template <class Processor>
const std::uint32_t* count_pixels(Processor& processor, const Runs& runs, std::int64_t enough) {
  auto* areas = processor.call.template scratch<std::uint32_t>(runs.room);
  processor.each_up_to(runs.last(), [=] TAMIS_HD(std::int64_t run) { areas[run] = 0; });
  processor.each(runs.words, [=] TAMIS_HD(Voxel, std::int64_t word) {
    runs.for_each_part(word, [&](std::uint32_t run, std::uint64_t part) {
      std::uint32_t& area = areas[runs.parent[run]];
      if (atomic::load(area) <= enough) atomic::add(area, count_bits(part));
    });
  });
  return areas;
}

/// Leaves only the chosen pixels in `set`.
template <class Processor>
void choose(Processor& processor, const Runs& runs, const Choice& choice) {
  const std::int64_t max_area = choice.max_area;
  const std::uint32_t* areas = max_area < max_region_pixels ? count_pixels(processor, runs, max_area) : nullptr;
  const bool wants_marked = choice.areas == Choice::Areas::on_edge || choice.areas == Choice::Areas::at_seed ||
                            choice.areas == Choice::Areas::touched;
  const bool with_the_rest = choice.with_the_rest;
  processor.each(runs.words, [=] TAMIS_HD(Voxel, std::int64_t word) {
    std::uint64_t chosen = with_the_rest ? ~runs.set[word] : 0;
    runs.for_each_part(word, [&](std::uint32_t run, std::uint64_t part) {
      const std::uint32_t root = runs.parent[run];
      chosen |= (root == 0) == wants_marked && (areas == nullptr || areas[root] <= max_area) ? part : 0;
    });
    runs.set[word] = chosen;
  });
}

/// Makes each run's parent its root, and returns for each root the index of its first pixel in its image.
template <class Processor>
const std::uint32_t* locate_roots(Processor& processor, const Runs& runs) {
  constexpr int length = Processor::on_gpu ? 4 : 64;
  auto* places = processor.call.template scratch<std::uint32_t>(runs.room);
  processor.each(runs.pixels.blocks(length), [=] TAMIS_HD(Voxel p, std::int64_t) {
    p.x *= length;
    const std::int64_t word = runs.word_of(p);
    const auto bit = static_cast<int>(p.x & 63);
    for (std::uint64_t starts = runs.starts[word] >> bit << (64 - length) >> (64 - length); starts != 0;
         starts &= starts - 1) {
      const int k = first_bit(starts);
      const std::uint32_t run = runs.run_at(word, bit + k);
      const std::uint32_t root = runs.forest().root(run);
      if (root == run)
        places[run] = runs.pixels.index({p.x + k, p.y, p.z});
      else if (root != atomic::glance(runs.parent[run]))
        atomic::lower(runs.parent[run], root);
    }
  });
  return places;
}

/// The stages that each back end does in its own way.
template <class Processor>
struct ComponentStages {
  /// Finds and numbers the runs; by value, if that is true.
  void (*number)(Processor&, const Runs&, bool);
  /// Gives each run a parent, so that areas are trees.
  void (*join)(Processor&, const Contacts&);
  void (*flatten)(Processor&, const Runs&);
  /// Numbers the trees, and writes the labels and their counts.
  void (*label)(Processor&, const Runs&, const Labels&);
  /// Writes each member the number that its run's parent has in a table, and the other pixels all ones.
  void (*look_up)(Processor&, const Runs&, const std::uint32_t*, const volume::View&);
  /// Writes the choice's colour where a plane of bits is set.
  void (*paint)(Processor&, const Runs&, const std::uint64_t*, const Choice&);
};

template <class Processor>
void find_components(const Components& job, Processor& processor, const ComponentStages<Processor>& stages) {
  const Runs runs(job, processor.call);
  const auto* choice = std::get_if<Choice>(&job.goal);
  const auto* summits = std::get_if<Summits>(&job.goal);
  if (summits != nullptr) {
    pack_unsurpassed(processor, job, runs, summits->terrain);
  } else {
    pack_members(processor, runs, job.members, runs.set, choice != nullptr ? choice->seed : volume::Point{});
    if (job.by_value) pack_changes(processor, runs, job.members.src);
  }
  stages.number(processor, runs, job.by_value);
  stages.join(processor, Contacts(job, runs));

  if (const auto* labels = std::get_if<Labels>(&job.goal)) return stages.label(processor, runs, *labels);
  if (const auto* first = std::get_if<FirstPixels>(&job.goal))
    return stages.look_up(processor, runs, locate_roots(processor, runs), first->dst);
  if (choice != nullptr && choice->areas != Choice::Areas::all) mark(processor, runs, *choice);
  stages.flatten(processor, runs);
  if (choice != nullptr) {
    choose(processor, runs, *choice);
    return stages.paint(processor, runs, runs.set, *choice);
  }
  find_summits(processor, job, runs, *summits);
  stages.paint(processor, runs, runs.starts,
               Choice{.dst = summits->dst, .colour = {bits_of(summits->dst.front.type, 1)}});
}

}  // namespace tamis::detail
