// Histograms, and thresholds that are found and applied without leaving the device.
//
// Each channel of each image is treated alone. Samples count as doubles, and those that are not finite are in no bin.
// CPU and GPU give the same bits.
#pragma once

#include <optional>

#include "tamis/execution.hpp"
#include "tamis/pointwise.hpp"

namespace tamis {

/// At least one of these. They have src's channels and batch.
struct HistogramOutputs {
  std::optional<View> counts = {};  ///< One row with a pixel for each bin, `i32` (saturating) or `i64`.
  std::optional<View> limits = {};  ///< 2x1, of any type: the least and the greatest finite sample, or NaN.
};

struct HistogramOptions {
  /// What the bins cover; by default from the least finite sample to the greatest. If the ends are equal, it reaches
  /// 0.5 to either side.
  std::optional<Range> range = {};
  std::optional<long double> missing = {};  ///< Samples that equal this are left out; see tamis/missing.hpp.
};

/// Counts samples in bins of equal width. A bin includes its lower edge, and the last its upper edge too.
TAMIS_API void histogram(ConstView src, const HistogramOutputs& outputs, const HistogramOptions& options = {},
                         const Execution& execution = {});

struct OtsuOptions {
  std::optional<long double> missing = {};  ///< As in a histogram.
};

/// The level that splits the samples into two classes with the greatest variance between them, by Otsu's method.
/// `level` is 1x1, of any type, with src's channels and batch.
///
/// It is the middle of `otsu_bin`'s bin. Integers that span at most 65,536 values have a bin for each, and other images
/// 256 bins between their limits. An image with one finite value gives that, and one with none NaN.
TAMIS_API void otsu(ConstView src, View level, const OtsuOptions& options = {}, const Execution& execution = {});

/// Otsu's method on a histogram, such as the sum of many images': the index of the lower class's last bin. Of equally
/// good bins it is the first, and 0 if there is no split. `counts` is as `histogram` writes it, and `bin` as `otsu`'s
/// level.
TAMIS_API void otsu_bin(ConstView counts, View bin, const Execution& execution = {});

struct ThresholdOptions {
  /// A number, or a 1x1 image with src's channels and batch. By default `otsu`'s.
  std::optional<ImageOrNumber> level = {};
  bool below = false;                       ///< Choose the samples up to the level instead. NaN is never chosen.
  std::optional<long double> missing = {};  ///< Nor are samples that equal this, and they do not count for the level.
};

/// dst = 1 where src is above the level, and 0 elsewhere. The comparison is exact. dst has any type.
TAMIS_API void threshold(ConstView src, View dst, const ThresholdOptions& options = {},
                         const Execution& execution = {});

}  // namespace tamis
