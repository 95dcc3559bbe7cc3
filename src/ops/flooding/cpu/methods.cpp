// The CPU's methods for floods. `general` is the GPU's algorithm, with teams of one thread.
#include "cpu/processor.hpp"
#include "ops/flooding/cpu/queue.hpp"
#include "ops/flooding/steps.hpp"

namespace tamis::detail {
namespace {

struct LoneTeam {
  template <class Step>
  bool any(int count, Step step) const {
    bool passed = false;
    for (int i = 0; i < count; ++i) passed |= step(i);
    return passed;
  }
};

struct Rounds {
  template <class Work>
  static void run(cpu::Processor& processor, const Work& work) {
    for (std::uint32_t round = 0; work.length(round) > 0; ++round) {
      cpu::parallel_for(processor.call, work.length(round), 3e5 * work.length(round), [&](std::int64_t place) {
        typename Work::Tile tile;
        work.settle(LoneTeam{}, tile, round, place);
      });
    }
  }
};

}  // namespace

template <>
Methods<Flooding> cpu_methods() {
  static constexpr Method<Flooding> methods[] = {{"queue", nullptr, cpu::flood_by_queue},
                                                 in_steps<Flooding, cpu::Processor, flood_in_rounds<Rounds>>};
  return methods;
}

}  // namespace tamis::detail
