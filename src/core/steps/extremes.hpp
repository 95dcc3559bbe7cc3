#pragma once

#include "core/steps/step.hpp"

namespace tamis::detail {

/// The least and the greatest of some ordinals. All zeros stand for none.
struct Extremes {
  [[nodiscard]] TAMIS_HD std::uint64_t least() const { return ~inverted_least; }
  [[nodiscard]] TAMIS_HD bool empty() const { return least() > greatest; }

  TAMIS_HD void add(std::uint64_t ordinal) {
    inverted_least = std::max(inverted_least, ~ordinal);
    greatest = std::max(greatest, ordinal);
  }
  /// Many threads may do this at once.
  TAMIS_HD void merge(const Extremes& part) {
    atomic::raise(inverted_least, part.inverted_least);
    atomic::raise(greatest, part.greatest);
  }

  std::uint64_t inverted_least;
  std::uint64_t greatest;
};

}  // namespace tamis::detail
