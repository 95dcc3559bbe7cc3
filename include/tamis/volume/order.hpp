// Morphology and order statistics of volumes. dst has src's sample type.
//
// morphology.hpp and median.hpp define the filters and the options of the same names.
#pragma once

#include <cstdint>
#include <optional>

#include "tamis/execution.hpp"
#include "tamis/missing.hpp"
#include "tamis/volume/mask.hpp"

namespace tamis::volume {

struct MorphologyOptions {
  Mask window = {3, 3, 3};
  std::optional<Point> anchor = {};  ///< The mask cell that lies on the output voxel; by default size / 2.
  Borders border = Border::ignore;
  double border_value = 0;
  std::optional<Cuboid> region = {};  ///< The part of src to filter, of dst's size; by default all of it.
  bool skip_alpha = false;            ///< Leave dst's last channel unwritten.
  bool reflect_dilation = true;
  Missing missing = {};
};

TAMIS_API void minimum(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});
TAMIS_API void maximum(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});
TAMIS_API void erode(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});
TAMIS_API void dilate(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});
TAMIS_API void open(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});
TAMIS_API void close(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});
TAMIS_API void top_hat(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});
TAMIS_API void black_hat(ConstView src, View dst, const MorphologyOptions& options = {},
                         const Execution& execution = {});
TAMIS_API void morphological_gradient(ConstView src, View dst, const MorphologyOptions& options = {},
                                      const Execution& execution = {});

struct RankOptions {
  Mask window = {3, 3, 3};
  std::optional<Point> anchor = {};
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;  ///< For the median of an even number of integers.
  std::optional<Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

TAMIS_API void median(ConstView src, View dst, const RankOptions& options = {}, const Execution& execution = {});
TAMIS_API void rank(ConstView src, View dst, std::int64_t index, const RankOptions& options = {},
                    const Execution& execution = {});
TAMIS_API void percentile(ConstView src, View dst, double percent, const RankOptions& options = {},
                          const Execution& execution = {});

}  // namespace tamis::volume
