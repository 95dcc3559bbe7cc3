// An image as a landscape, with walls.
#pragma once

#include "core/steps/lattice.hpp"
#include "core/steps/ordinals.hpp"

namespace tamis::detail {

/// An image of one channel, of any type, as ordinals. An empty one stands for an argument that was not given.
struct OrdinalView {
  OrdinalView(const volume::ConstView& view = {}) : view(view), ordinals(view.front.type) {}

  TAMIS_HD std::uint64_t operator()(Voxel p) const { return ordinals(bits_at(view, p)); }
  [[nodiscard]] TAMIS_HD bool is_zero(Voxel p) const { return (bits_at(view, p) & ~ordinals.sign) == 0; }
  [[nodiscard]] TAMIS_HD bool is_nan(Voxel p) const { return ordinals.sign != 0 && ordinals.is_nan(bits_at(view, p)); }

  [[nodiscard]] TAMIS_HD bool stands_for_nan(std::uint64_t ordinal) const {
    return ordinals.sign != 0 && ordinal == ordinals.last;
  }
  [[nodiscard]] TAMIS_HD double number(std::uint64_t ordinal) const {
    return number_of(view.front.type, ordinals.bits(ordinal));
  }
  /// Exactly, if the cell's type allows.
  TAMIS_HD void write(const Cell& cell, std::uint64_t ordinal) const {
    ordinals.sign != 0 ? cell.set(number(ordinal)) : cell.set_whole(Int128{ordinal} - ordinals.zero);
  }

  volume::ConstView view;
  Ordinals<> ordinals;
};

struct Terrain {
  OrdinalView heights;
  OrdinalView mask = {};

  [[nodiscard]] TAMIS_HD bool is_wall(Voxel p) const {
    return (mask.view.depth > 0 && mask.is_zero(p)) || heights.is_nan(p);
  }
};

}  // namespace tamis::detail
