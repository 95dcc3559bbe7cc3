// Minimum, maximum and morphology. dst has src's sample type.
//
// A NaN in the window gives NaN, and -0 is below +0. A window in which no cell counts gives the identity: the
// type's largest value (+Inf) for a minimum, its smallest (-Inf) for a maximum. Integer sums and differences saturate.
#pragma once

#include <optional>

#include "tamis/execution.hpp"
#include "tamis/mask.hpp"
#include "tamis/missing.hpp"

namespace tamis {

struct MorphologyOptions {
  Mask window = {3, 3};
  std::optional<Point> anchor = {};  ///< The mask cell that lies on the output pixel; by default size / 2.
  Border border = Border::ignore;
  double border_value = 0;
  std::optional<Rect> region = {};  ///< The part of src to filter, of dst's size; by default all of it.
  bool skip_alpha = false;          ///< Leave dst's last channel unwritten.
  /// If false, every dilation is a `maximum`, as in NPP and OpenCV; an opening by an asymmetric mask then shifts.
  bool reflect_dilation = true;
  Missing missing = {};
};

/// dst(p) = the least, or greatest, over set cells i of src(p - anchor + i) + height(i).
TAMIS_API void minimum(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});
TAMIS_API void maximum(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});

/// dst(p) = the least over set cells i of src(p - anchor + i) - height(i).
TAMIS_API void erode(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});

/// dst(p) = the greatest over set cells i of src(p + anchor - i) + height(i).
TAMIS_API void dilate(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});

/// dilate(erode(src)). The border applies to each pass, and a region is that part of the whole image's result.
TAMIS_API void open(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});

/// erode(dilate(src)).
TAMIS_API void close(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});

/// src - open(src).
TAMIS_API void top_hat(ConstView src, View dst, const MorphologyOptions& options = {}, const Execution& execution = {});

/// close(src) - src.
TAMIS_API void black_hat(ConstView src, View dst, const MorphologyOptions& options = {},
                         const Execution& execution = {});

/// dilate(src) - erode(src).
TAMIS_API void morphological_gradient(ConstView src, View dst, const MorphologyOptions& options = {},
                                      const Execution& execution = {});

}  // namespace tamis
