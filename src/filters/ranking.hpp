// What the rank filters of images and of volumes share.
#pragma once

#include "core/mask_cells.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail {

/// Checks the mask and the statistic. The job has no stencil yet.
template <class AnyCall, class AnyMask>
Ranking checked_ranking(AnyCall& call, const AnyMask& window, Statistic statistic) {
  if (window.heights()) call.refuse(ErrorCode::bad_window, "the mask has heights; it must be flat");
  const auto [mask, count] = check_mask(call, window);
  check_window(call.function(), "window", window.size());
  const auto [kind, argument] = statistic;
  if (kind == Statistic::Kind::rank && (argument < 0 || (count > 0 && argument >= static_cast<double>(count)))) {
    call.refuse(ErrorCode::bad_value, "rank is ", argument, "; it must be 0 to ",
                (count > 0 ? count : cell_count(window.size())) - 1, ", one less than the mask's set cells");
  }
  if (kind == Statistic::Kind::percentile) call.check_number("percent", argument, {0, 100});
  return {{}, mask, static_cast<int>(count), statistic};
}

}  // namespace tamis::detail
