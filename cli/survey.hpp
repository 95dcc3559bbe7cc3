// What a chain will do with some inputs, found before any pixel is read.
#pragma once

#include "input.hpp"

namespace tamis::cli {

/// For each slot of a chain, its file. Those of results are null.
using Files = std::vector<Input*>;

/// For each slot, the voxels of its volumes that are wanted. They are none if it is not, and lie beyond its edges if
/// the chain wraps.
using Cuboids = std::vector<volume::Cuboid>;

/// Runs the chain on pictures with no pages, for which the library checks all as usual and then has nothing to do.
class Survey {
 public:
  /// Throws if a step refuses its flags, or is given pictures that do not go together.
  Survey(const Command& command, const Files& files);

  /// The slot's picture, with no pages.
  [[nodiscard]] const Picture& blank(Chain::Slot slot) const { return blanks_[slot]; }
  [[nodiscard]] io::RawLayout layout(Chain::Slot slot) const;
  [[nodiscard]] const Warnings& warnings() const { return warnings_; }
  /// That of every slot with more than one page.
  [[nodiscard]] const Stacking& stacking() const { return stacking_; }
  /// Those of the file that speaks for all, if a step works in three dimensions or makes a table.
  [[nodiscard]] const std::vector<io::Dimension>& axes() const { return axes_; }
  /// Of the chain's table, if it makes one.
  [[nodiscard]] const Line& header() const { return header_; }
  /// One volume of the slot's picture.
  [[nodiscard]] volume::Cuboid all_of(Chain::Slot slot) const;

  /// The step or flag that needs all pages at once, all slices of each volume, or all of each page. They are empty if
  /// there is none.
  [[nodiscard]] const std::string& needs_stack() const { return needs_stack_; }
  [[nodiscard]] const std::string& needs_volume() const { return needs_volume_; }
  [[nodiscard]] const std::string& needs_page() const { return needs_page_; }
  /// How far the whole chain can reach, to either side.
  [[nodiscard]] volume::Size halo() const;
  /// Whether a GPU would save more than it costs, over so many such inputs.
  [[nodiscard]] bool repays_gpu(std::size_t inputs, int cores) const;

  /// What it takes to make this part of the output.
  [[nodiscard]] Cuboids cuboids_for(volume::Cuboid output) const;

  /// A link's inputs are cut to `cuboid`, of which it filters the `selection`.
  struct Cut {
    volume::Cuboid cuboid;
    Selection selection;
  };
  /// For the voxels that `cuboids_for` wants of a link's results.
  [[nodiscard]] Cut cut_for(std::size_t link, volume::Cuboid results) const;
  /// What the slot has of `cuboid`: one page serves for all slices.
  [[nodiscard]] volume::Cuboid share_of(Chain::Slot slot, volume::Cuboid cuboid) const;

 private:
  /// How far a link reaches to either side. Each is empty if it needs all there is.
  struct Halo {
    std::optional<Size> in_page;
    std::optional<std::int64_t> slices;
  };

  void check_pages() const;
  void find_stacking(const Files& files);
  void run_links();
  void find_halos();
  void limit_pages();
  void limit_slices();

  const Command& command_;
  std::vector<Picture> blanks_;
  std::vector<std::int64_t> pages_;
  Stacking stacking_;
  std::vector<io::Dimension> axes_;
  Line header_;
  std::vector<Needs> needs_;  ///< Of each link.
  std::vector<Halo> halos_;
  Warnings warnings_;
  std::string needs_stack_;
  std::string needs_volume_;
  std::string needs_page_;
  // Every step that reaches along these axes wraps, so the inputs can be read as if they repeated.
  bool periodic_pages_ = false;
  bool periodic_slices_ = false;
};

}  // namespace tamis::cli
