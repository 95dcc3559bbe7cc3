// The CPU's methods for connected areas. In `general` all threads work on one forest, as a GPU's do. In `bands` each
// joins the runs of its own rows, with no atomic operation, and one then joins the seams and walks the forest in order.
#include "ops/components/cpu/paint.hpp"
#include "ops/components/line.hpp"
#include "ops/components/steps.hpp"

namespace tamis::detail {
namespace {

using cpu::Processor;

void make_each_run_a_tree(Processor& processor, const Runs& runs) {
  processor.each_up_to(runs.last(), [=](std::int64_t run) { runs.parent[run] = run; });
}

void join_all_at_once(Processor& processor, const Contacts& contacts) {
  make_each_run_a_tree(processor, contacts.runs);
  processor.each(contacts.runs.words, [=](Voxel at, std::int64_t word) {
    const auto unite = [&](Contacts::Row, std::uint32_t a, std::uint32_t b) { contacts.runs.forest().unite(a, b); };
    contacts(at, word, unite, [](Contacts::Row) { return true; });
  });
}

/// Rem's union: it climbs from both runs at once, and hangs each that it passes under the other's parent.
void splice(std::uint32_t* parent, std::uint32_t a, std::uint32_t b) {
  for (std::uint32_t above_b = parent[b]; parent[a] != above_b;) {
    if (parent[a] < above_b) std::swap(a, b), above_b = parent[b];
    const std::uint32_t above_a = std::exchange(parent[a], above_b);
    if (above_a == a) return;
    a = above_a;
  }
}

/// Joins the words from `begin` up to `end` to those from `low` up to `high`.
void join_range(const Contacts& shared, std::int64_t begin, std::int64_t end, std::int64_t low, std::int64_t high) {
  cpu::at_full_speed([&] {
    shared.runs.words.walk(begin, end, [=, contacts = shared](Voxel at, std::int64_t word) {
      const auto unite = [&](Contacts::Row, std::uint32_t a, std::uint32_t b) { splice(contacts.runs.parent, a, b); };
      contacts(at, word, unite, [=](Contacts::Row row) { return row.word >= low && row.word < high; });
    });
  });
}

void join_in_bands(Processor& processor, const Contacts& contacts) {
  const Lattice& words = contacts.runs.words;
  const std::int64_t count = words.count();
  make_each_run_a_tree(processor, contacts.runs);
  if (count == 0) return;
  const double cycles = 15.0 * count + 30.0 * *contacts.runs.last();
  const std::int64_t seam = words.width * (words.depth > 1 ? words.height + 1 : 1);
  const int threads = cpu::threads_for(processor.call, cycles);
  const std::int64_t bands = std::clamp<std::int64_t>(count / (16 * seam), threads > 1 ? 2 : 1, 4 * threads - 3);
  const std::int64_t length = round_up(ceil_div(count, bands), words.width);
  cpu::parallel_for(processor.call, ceil_div(count, length), cycles, [&](std::int64_t band) {
    join_range(contacts, band * length, std::min(count, (band + 1) * length), band * length, count);
  });
  for (std::int64_t top = length; top < count; top += length)
    join_range(contacts, top, std::min(count, top + std::min(seam, length)), 0, top);
}

void flatten_in_order(Processor& /*processor*/, const Runs& runs) {
  std::uint32_t* parent = runs.parent;
  for (std::uint32_t run = 1, last = *runs.last(); run <= last; ++run) parent[run] = parent[parent[run]];
}

/// The labels take the parents' places.
void label_in_order(Processor& processor, const Runs& runs, const Labels& goal) {
  std::uint32_t* tags = runs.parent;
  std::vector<std::uint32_t> counts(runs.words.items);
  for (std::int64_t item = 0, run = 1; item < runs.words.items; ++item) {
    std::uint32_t count = 0;
    for (const std::uint32_t last = runs.before[(item + 1) * runs.words.per_item()]; run <= last; ++run) {
      const std::uint32_t parent = std::exchange(tags[run], count + 1);  // So a root needs no branch.
      count += parent == run ? 1 : 0;
      tags[run] = tags[parent];
    }
    goal.check_room(processor.call, counts[item] = count);
  }
  for (std::int64_t item = 0; item < runs.words.items; ++item) Cell{goal.count, {.item = item}}.set_whole(counts[item]);
  dispatch_size(goal.labels.front.type, [&]<class Word>() { cpu::paint_labels<Word>(processor, runs, tags, goal); });
}

template <bool InBands>
bool find(const Components& job, Call& call) {
  Processor processor(call);
  find_components(job, processor,
                  {number_runs<Processor>, InBands ? join_in_bands : join_all_at_once,
                   InBands ? flatten_in_order : flatten<Processor>, label_in_order, cpu::look_up, cpu::paint});
  return true;
}

}  // namespace

template <>
Methods<Components> cpu_methods() {
  static constexpr Method<Components> methods[] = {
      {"line", fit_column, find_in_row}, {"bands", nullptr, find<true>}, {"general", nullptr, find<false>}};
  return methods;
}

}  // namespace tamis::detail
