// Splits a separable filter into a pass down the columns and a pass along the rows, through scratch.
#pragma once

#include <functional>

#include "core/stencil.hpp"

namespace tamis::detail::gpu {

/// The two passes for one band of dst. The first also covers the columns beyond the image's edge, so only it meets
/// the border.
struct Passes {
  Stencil columns;
  Stencil rows;
  Rect band;
  std::int64_t first_item;
  std::int64_t items;

  /// This band of a view that is shaped like dst, or is empty.
  template <class Void>
  [[nodiscard]] BasicView<Void> band_of(const BasicView<Void>& view) const {
    return view.empty() ? view : view.item(first_item).crop(band).batched(items, view.batch_stride);
  }
};

enum class Between : bool {
  upright,
  transposed,  ///< Both passes run down columns, and each writes its result transposed.
};

/// Calls `run` for each band, of as many as the scratch bound requires.
void for_each_band(Call& call, const Stencil& stencil, Type between_type, Between between,
                   const std::function<void(const Passes&)>& run);

}  // namespace tamis::detail::gpu
