// Histograms and Otsu's levels of pictures, without their missing samples.
#pragma once

#include <algorithm>

#include "missing.hpp"
#include "volumes.hpp"

namespace tamis::cli {

/// For each run of `depth` pages, a row of `width` pixels with the picture's channels and device, which
/// `summarise(volumes, rows)` fills.
template <class Summarise>
Image summaries(const io::Picture& picture, std::int64_t depth, Type type, std::int64_t width,
                const Execution& execution, Summarise summarise) {
  const volume::ConstView src = as_volumes(picture.image.view(), depth);
  Image rows(type, {width, 1}, src.front.channels, src.front.device, src.front.batch);
  const Image missing = find_missing(picture, execution);
  if (missing.view().empty()) {
    summarise(src, rows.view());
    return rows;
  }
  Image row(type, {width, 1});
  const int size = size_of(type);
  for (std::int64_t item = 0; item < rows.batch(); ++item) {
    for (int channel = 0; channel < rows.channels(); ++channel) {
      const Image present = present_samples(src.slices(item), as_volumes(missing.view(), depth).slices(item), channel);
      summarise(volume::stack(present.view()), row.view());
      for (std::int64_t x = 0; x < width; ++x) {
        std::copy_n(row.view().row(0) + x * size, size,
                    rows.view().row(0, item) + (x * rows.channels() + channel) * size);
      }
    }
  }
  return rows;
}

inline Image otsu_levels(const io::Picture& picture, std::int64_t depth, const Execution& execution) {
  return summaries(picture, depth, Type::f64, 1, execution,
                   [&](volume::ConstView src, View level) { volume::otsu(src, level, execution); });
}

}  // namespace tamis::cli
