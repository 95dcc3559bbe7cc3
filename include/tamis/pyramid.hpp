// The steps of a Gaussian pyramid, as OpenCV takes them. dst has src's channels and batch, and any sample type.
#pragma once

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis {

struct PyramidDownOptions {
  Border border = Border::mirror;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
};

/// Blurs by (1, 4, 6, 4, 1) / 16 along both axes, and keeps the even columns and rows. Each side of dst is half of
/// src's, rounded up.
TAMIS_API void pyramid_down(ConstView src, View dst, const PyramidDownOptions& options = {},
                            const Execution& execution = {});

struct PyramidUpOptions {
  Rounding rounding = Rounding::nearest_even;
};

/// Along each axis, dst(2i) = (src(i - 1) + 6 src(i) + src(i + 1)) / 8 and dst(2i + 1) = (src(i) + src(i + 1)) / 2. src
/// is mirrored before its start and replicated after its end. Each side of dst is twice src's, or one less, or one
/// more: such a column repeats the one before it, and such a row the one two before it.
TAMIS_API void pyramid_up(ConstView src, View dst, const PyramidUpOptions& options = {},
                          const Execution& execution = {});

}  // namespace tamis
