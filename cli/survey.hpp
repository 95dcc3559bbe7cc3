// What a chain will do with some inputs, found before any pixel is read.
#pragma once

#include "input.hpp"

namespace tamis::cli {

/// For each slot of a chain, its file. Those of results are null.
using Files = std::vector<Input*>;

/// For each slot, the pixels of its picture that are wanted. They are none if it is not, and lie beyond its edges if
/// the chain wraps.
using Rects = std::vector<Rect>;

/// Runs the chain on pictures with no pages, for which the library checks all as usual and then has nothing to do.
class Survey {
 public:
  /// Throws if a step refuses its flags, or is given pictures that do not go together.
  Survey(const Command& command, const Files& files);

  /// The slot's picture, with no pages.
  [[nodiscard]] const Picture& blank(Chain::Slot slot) const { return blanks_[slot]; }
  [[nodiscard]] io::RawLayout layout(Chain::Slot slot) const;
  [[nodiscard]] const Warnings& warnings() const { return warnings_; }

  /// The step or flag that needs all pages at once, or all of each page. They are empty if there is none.
  [[nodiscard]] const std::string& needs_stack() const { return needs_stack_; }
  [[nodiscard]] const std::string& needs_page() const { return needs_page_; }
  /// How far the whole chain can reach, to either side.
  [[nodiscard]] Size halo() const;
  /// Whether a GPU would save more than it costs, over so many such inputs.
  [[nodiscard]] bool repays_gpu(std::size_t inputs, int cores) const;

  /// What it takes to make this part of the output.
  [[nodiscard]] Rects rects_for(Rect output) const;

  /// A link's inputs are cut to `rect`, of which it filters `region`.
  struct Cut {
    Rect rect;
    std::optional<Rect> region;
  };
  /// For these pixels of a link's results. It is empty if the link needs whole pages.
  [[nodiscard]] std::optional<Cut> cut_for(std::size_t link, Rect results) const;

 private:
  void check_pages() const;
  void run_links();
  void find_limits();

  const Command& command_;
  std::vector<Picture> blanks_;
  std::vector<std::int64_t> pages_;
  std::vector<Needs> needs_;  ///< Of each link.
  Warnings warnings_;
  std::string needs_stack_;
  std::string needs_page_;
  bool periodic_ = false;  ///< Every step that reaches wraps, so the inputs can be read as if they repeated.
};

}  // namespace tamis::cli
