// Where labels go, and what happens when there are too many.
#pragma once

#include "core/steps/ordinals.hpp"
#include "core/steps/step.hpp"

namespace tamis::detail {

struct Labels {
  volume::View labels;
  View count = {};

  /// The greatest label that can be written.
  [[nodiscard]] std::uint32_t most() const { return to_sample<std::uint32_t>(limits_of(labels.front.type).high); }

  /// For the CPU, which can look at a count before it writes.
  void check_room(const Call& call, std::int64_t wanted) const {
    if (wanted <= most()) return;
    call.refuse(ErrorCode::bad_type, "there are ", wanted, " labels, but ", labels.front.type, " holds only ", most(),
                "; use a wider type");
  }
};

}  // namespace tamis::detail
