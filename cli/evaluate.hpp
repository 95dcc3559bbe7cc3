// Puts one picture through a chain.
#pragma once

#include "command.hpp"
#include "report.hpp"

namespace tamis::cli {

class Evaluator {
 public:
  /// Reads the files that the steps' flags name, once for all of the command's inputs.
  Evaluator(const Command& command, Times& times);

  /// Throws, without touching a pixel, if a step would be given pictures that do not go together.
  void check(const Picture& input) const;

  /// Each picture goes to `device` when a step first needs it there, and is freed after its last use. The result is
  /// on the host.
  [[nodiscard]] Picture evaluate(const Picture& input, Device device) const;

 private:
  using Slots = std::vector<std::shared_ptr<const Picture>>;

  [[nodiscard]] Slots starting_slots(const Picture& input) const;
  void check_pages(const Picture& input) const;
  [[nodiscard]] Picture run_steps(Slots slots, Device device, Times& times) const;

  const Command& command_;
  Times& times_;
  std::map<Chain::Slot, Picture> files_;
};

}  // namespace tamis::cli
