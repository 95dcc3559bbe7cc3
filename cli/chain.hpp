// The steps of a command, and which picture goes into which.
#pragma once

#include <filesystem>
#include <map>

#include "step.hpp"

namespace tamis::cli {

/// A step as the command gave it.
struct NamedStep {
  std::unique_ptr<Step> step;
  std::optional<std::string> from = {};  ///< What --from said: a name or a file.
  std::vector<std::string> names = {};   ///< What --as said: a name for each result.
};

/// Every picture that a chain handles has a slot: the command's input, each file that a flag names, and each result.
class Chain {
 public:
  using Slot = std::size_t;
  static constexpr Slot input_slot = 0;

  struct Link {
    std::unique_ptr<Step> step;
    std::vector<Slot> inputs = {};
    std::vector<Slot> results = {};
    std::vector<Slot> finished = {};  ///< The pictures that nothing needs after this step.
  };

  Chain() = default;
  /// Throws a UsageError for a name that is unknown, is used too early or is given twice.
  explicit Chain(std::vector<NamedStep> steps);

  [[nodiscard]] std::span<const Link> links() const { return links_; }
  [[nodiscard]] const std::map<std::filesystem::path, Slot>& files() const { return files_; }
  [[nodiscard]] std::size_t slot_count() const { return slot_count_; }
  [[nodiscard]] Slot output_slot() const { return links_.back().results.front(); }
  [[nodiscard]] const Step& last_step() const { return *links_.back().step; }

 private:
  void find_last_uses();

  std::vector<Link> links_;
  std::map<std::filesystem::path, Slot> files_;
  std::size_t slot_count_ = 1;
};

}  // namespace tamis::cli
