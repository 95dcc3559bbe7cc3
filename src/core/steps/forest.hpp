#pragma once

#include "core/steps/step.hpp"

namespace tamis::detail {

/// Trees in which a parent is never later than its child. Any number of threads may work on them at once.
struct Forest {
  /// It halves the path as it goes. While others unite, the answer may have ceased to be a root.
  [[nodiscard]] TAMIS_HD std::uint32_t root(std::uint32_t node) const {
    // Most paths are short and end at a root that many want. On a long one it pays to see what others have halved.
    constexpr int most_glances = 3;
    std::uint32_t up = atomic::glance(parent[node]);
    for (int steps = 0; up != node; ++steps) {
      const std::uint32_t next = steps < most_glances ? atomic::glance(parent[up]) : atomic::load(parent[up]);
      if (next != up) atomic::lower(parent[node], next);
      node = up, up = next;
    }
    return node;
  }

  TAMIS_HD void unite(std::uint32_t a, std::uint32_t b) const {
    for (a = root(a), b = root(b); a != b; a = root(a)) {
      const std::uint32_t later = std::max(a, b);
      b = std::min(a, b);
      a = atomic::replace(parent[later], later, b);
      if (a == later) return;
    }
  }

  std::uint32_t* parent;
};

}  // namespace tamis::detail
