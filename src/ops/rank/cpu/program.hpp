// A selection network as data. Beyond 7x7 few of its values fit in registers anyway, and one small loop that runs any
// network over slots in the cache replaces megabytes of unrolled code.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/rank/op.hpp"

namespace tamis::detail::cpu {

struct Program {
  /// Enough samples that decoding a step costs little beside doing it.
  static constexpr int slot_bytes = 128;

  /// Into a slot, from an input: cell (x, y) of the padded rows, or for a sorter the mask's set cell x.
  struct Load {
    std::uint16_t slot;
    std::uint16_t x;
    std::uint16_t y;
  };
  /// All are slots. A result that nothing needs goes to slot 0.
  struct Exchange {
    std::uint16_t a;
    std::uint16_t b;
    std::uint16_t min;
    std::uint16_t max;
  };
  /// So many loads, then so many exchanges.
  struct Phase {
    int loads = 0;
    int exchanges = 0;
  };

  std::vector<Load> loads;
  std::vector<Exchange> exchanges;
  std::vector<Phase> phases;
  std::vector<Ranks> outputs;  ///< The slots of each output row's two values.
  int slots = 1;
};

/// The medians of a square, for a column of outputs. Programs are built once and kept.
const Program& median_program(int side);

/// Two ranks among `count` inputs.
const Program& sorter_program(int count, Ranks ranks);

}  // namespace tamis::detail::cpu
