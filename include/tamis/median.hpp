// Order statistics of src(p - anchor + i) over the set cells i of a flat mask. dst has src's sample type.
//
// A NaN in the window gives NaN, and -0 is below +0. The host cannot see a mask in GPU memory, so there a mask with
// no cell set gives 0, and a rank beyond the last gives the last.
#pragma once

#include <cstdint>
#include <optional>

#include "tamis/execution.hpp"
#include "tamis/mask.hpp"
#include "tamis/missing.hpp"

namespace tamis {

struct RankOptions {
  Mask window = {3, 3};
  std::optional<Point> anchor = {};  ///< The mask cell that lies on the output pixel; by default size / 2.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;  ///< For the median of an even number of integers.
  std::optional<Rect> region = {};             ///< The part of src to filter, of dst's size; by default all of it.
  bool skip_alpha = false;                     ///< Leave dst's last channel unwritten.
  Missing missing = {};
};

/// The middle value, or the mean of the two middle values.
TAMIS_API void median(ConstView src, View dst, const RankOptions& options = {}, const Execution& execution = {});

/// The value at `index` in ascending order; 0 is the least.
TAMIS_API void rank(ConstView src, View dst, std::int64_t index, const RankOptions& options = {},
                    const Execution& execution = {});

/// The rank min(floor(cells x `percent` / 100), cells - 1), for `percent` from 0 to 100.
TAMIS_API void percentile(ConstView src, View dst, double percent, const RankOptions& options = {},
                          const Execution& execution = {});

}  // namespace tamis
