// The functions of regions.hpp, watershed.hpp, measure.hpp and threshold.hpp, for volumes. Counts, levels, histograms
// and a table's columns stay images.
#pragma once

#include "tamis/measure.hpp"
#include "tamis/threshold.hpp"
#include "tamis/volume/view.hpp"
#include "tamis/watershed.hpp"

namespace tamis::volume {

using tamis::FillHolesOptions;
using tamis::FloodOptions;
using tamis::HistogramOptions;
using tamis::HistogramOutputs;
using tamis::MeasureOutputs;
using tamis::OtsuOptions;
using tamis::ReconstructOptions;
using tamis::RegionOptions;
using tamis::ThresholdOptions;

struct LabelOutputs {
  View labels;
  std::optional<tamis::View> count = {};
};

struct LocalMaximaOptions {
  std::optional<int> connectivity = {};
  double prominence = 0;
  double min_distance = 0;
  Spacing spacing = {};
  std::optional<ConstView> mask = {};
};

struct WatershedOptions {
  int connectivity = 1;
  bool invert = false;
  std::optional<ConstView> mask = {};
};

struct MeasureOptions {
  std::optional<ConstView> image = {};
  Spacing spacing = {};
  std::vector<double> percentiles = {};
  std::optional<long double> missing = {};
};

TAMIS_API void label(ConstView src, const LabelOutputs& outputs, const RegionOptions& options = {},
                     const Execution& execution = {});
TAMIS_API void first_pixels(ConstView src, View dst, const RegionOptions& options = {},
                            const Execution& execution = {});
TAMIS_API void relabel(ConstView src, const LabelOutputs& outputs, const Execution& execution = {});
TAMIS_API void remove_small(ConstView src, View dst, std::int64_t min_area, const RegionOptions& options = {},
                            const Execution& execution = {});
TAMIS_API void clear_border(ConstView src, View dst, const RegionOptions& options = {},
                            const Execution& execution = {});
TAMIS_API void fill_holes(ConstView src, View dst, const FillHolesOptions& options = {},
                          const Execution& execution = {});
TAMIS_API void flood(ConstView src, View dst, Point seed, const FloodOptions& options = {},
                     const Execution& execution = {});
TAMIS_API void flood_fill(ConstView src, View dst, Point seed, const std::vector<double>& colour,
                          const FloodOptions& options = {}, const Execution& execution = {});

TAMIS_API void reconstruct(ConstView marker, ConstView mask, View dst, const ReconstructOptions& options = {},
                           const Execution& execution = {});
TAMIS_API void local_maxima(ConstView src, View dst, const LocalMaximaOptions& options = {},
                            const Execution& execution = {});
TAMIS_API void watershed(ConstView src, ConstView markers, View dst, const WatershedOptions& options = {},
                         const Execution& execution = {});

TAMIS_API void measure(ConstView labels, const MeasureOutputs& outputs, const MeasureOptions& options = {},
                       const Execution& execution = {});

TAMIS_API void histogram(ConstView src, const HistogramOutputs& outputs, const HistogramOptions& options = {},
                         const Execution& execution = {});
TAMIS_API void otsu(ConstView src, tamis::View level, const OtsuOptions& options = {}, const Execution& execution = {});
TAMIS_API void threshold(ConstView src, View dst, const ThresholdOptions& options = {},
                         const Execution& execution = {});

}  // namespace tamis::volume
