// Slides a sum, minimum or maximum over a tile, at a cost that barely grows with the window.
#pragma once

#include <functional>
#include <vector>

#include "core/cells.hpp"
#include "cpu/buffer.hpp"
#include "cpu/column_reduction.hpp"
#include "cpu/parallel.hpp"

namespace tamis::detail::cpu {

/// Neighbouring set cells in one row of a mask.
struct Chord {
  int x;
  int y;
  int length;
};

/// An absent mask has one chord for each row.
std::vector<Chord> chords_of(const Cells& mask, Size window);

/// Only whole numbers are ever subtracted, so a NaN or an outlier touches only the windows that hold it.
class WindowReduction {
 public:
  /// Takes one row of results, in a buffer that it may change.
  using Store = std::function<void(std::int64_t row, std::byte* results)>;

  /// Over a rectangle. Each sample takes `digits` lanes, which are reduced apart. A sum in f64 `is_exact` if all its
  /// samples and sums are whole numbers that a double holds.
  WindowReduction(const Stencil& stencil, Reduction reduction, Type lanes, int digits = 1, bool is_exact = false);
  /// Over a mask, if there is one. A window that spans slices must have one.
  WindowReduction(const Call& call, const Stencil& stencil, const Cells& mask, Reduction extremum, Type lanes);

  [[nodiscard]] ThreadTiling tiling() const;

  void run(const ThreadTile& tile, const LoadRow& load, const Store& store) const;

 private:
  void run_rectangle(const ThreadTile& tile, const LoadRow& load, const Store& store) const;
  void run_sums(const ThreadTile& tile, const LoadRow& load, const Store& store) const;
  void run_chords(const ThreadTile& tile, const LoadRow& load, const Store& store) const;
  void run_chords_by_scattering(const ThreadTile& tile, const LoadRow& load, const Store& store) const;

  /// Its length's place in `lengths_`.
  [[nodiscard]] std::int64_t level_of(const Chord& chord) const;
  [[nodiscard]] bool runs_along_rows() const;

  const Stencil& stencil_;
  Reduce reduce_;
  Slide slide_;       // Null unless the sums are exact.
  bool may_overlap_;  // Whether taking a cell twice does no harm.
  bool scatters_ = false;
  Type lanes_;
  int sample_;  // In bytes, as is a pixel.
  std::int64_t pixel_;
  std::vector<Chord> chords_;  // None for a rectangle.
  std::vector<std::vector<Chord>> chords_by_level_;
  std::vector<int> lengths_;  // Ascending from 1, with every chord's among them, and each a few times the last at most.
};

}  // namespace tamis::detail::cpu
