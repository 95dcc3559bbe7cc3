#include "ops/rank/cpu/program.hpp"

#include <pthread.h>

#include <bit>
#include <mutex>

#include "ops/rank/network.hpp"

namespace tamis::detail::cpu {
namespace {

using Op = Network::Op;

/// How many times each node is read on the way to the outputs.
std::vector<int> count_uses(const Network& network) {
  std::vector<int> uses(network.nodes.size());
  for (const Network::Output& output : network.outputs) ++uses[output.low], ++uses[output.high];
  for (std::size_t i = uses.size(); i-- > 0;) {
    const auto [op, a, b] = network.nodes[i];
    if (uses[i] > 0 && op != Op::load) ++uses[a], ++uses[b];
  }
  return uses;
}

/// Pairs each minimum with its maximum, and reuses a slot as soon as its value is dead.
Program compile(const Network& network) {
  const std::vector<Network::Node>& nodes = network.nodes;
  std::vector<int> uses = count_uses(network);
  std::vector<std::uint16_t> slot_of(nodes.size());
  std::vector<std::uint16_t> free_slots;
  Program program;
  const auto place = [&](std::size_t node) {
    if (free_slots.empty()) free_slots.push_back(program.slots++);
    slot_of[node] = free_slots.back();
    free_slots.pop_back();
    return slot_of[node];
  };

  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (uses[i] == 0) continue;
    const auto [op, a, b] = nodes[i];
    if (op == Op::load) {
      if (program.phases.empty() || program.phases.back().exchanges > 0) program.phases.emplace_back();
      ++program.phases.back().loads;
      program.loads.push_back({place(i), static_cast<std::uint16_t>(a), static_cast<std::uint16_t>(b)});
      continue;
    }
    const bool both = op == Op::min && i + 1 < nodes.size() && uses[i + 1] > 0 && nodes[i + 1].op == Op::max &&
                      nodes[i + 1].a == a && nodes[i + 1].b == b;
    Program::Exchange exchange{slot_of[a], slot_of[b], 0, 0};
    for (const int operand : {a, b}) {
      uses[operand] -= both ? 2 : 1;
      if (uses[operand] == 0) free_slots.push_back(slot_of[operand]);
    }
    (op == Op::min ? exchange.min : exchange.max) = place(i);
    if (both) exchange.max = place(++i);
    ++program.phases.back().exchanges;
    program.exchanges.push_back(exchange);
  }
  program.outputs.resize(network.outputs.size());
  for (const Network::Output& output : network.outputs)
    program.outputs[output.y] = {slot_of[output.low], slot_of[output.high]};
  return program;
}

std::mutex mutex;
/// No other thread may hold the lock through a fork.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });

template <class Build>
const Program& kept(std::array<int, 3> key, Build build) {
  const std::scoped_lock lock(mutex);
  static auto& programs = *new std::map<std::array<int, 3>, Program>;  // A thread may still run one at exit.
  const auto found = programs.find(key);
  return found != programs.end() ? found->second : programs[key] = compile(build());
}

}  // namespace

const Program& median_program(int side) {
  const auto height = static_cast<int>(std::bit_floor(side + 1U));
  return kept({side}, [&] { return NetworkBuilder::medians({side, 1, height}); });
}

const Program& sorter_program(int count, Ranks ranks) {
  return kept({count, ranks.low, ranks.high}, [&] { return NetworkBuilder::selector(count, ranks.low, ranks.high); });
}

}  // namespace tamis::detail::cpu
