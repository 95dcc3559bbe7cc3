// Connected areas: their labels, and the filters that keep, remove or fill them whole.
//
// Images have one channel unless a function says otherwise, and at most `max_region_pixels` each. -0 equals +0. CPU and
// GPU give the same bits.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis {

inline constexpr std::int64_t max_region_pixels = 4'000'000'000;

/// What makes an area.
struct RegionOptions {
  /// Along how many axes at once a neighbour may be one step away: 1 for 4 neighbours and 2 for 8; in a volume, 1 for
  /// 6, 2 for 18 and 3 for 26.
  int connectivity = 1;
  std::optional<Range> range = {};  ///< The samples that belong to areas; by default all but 0.
  bool by_value = false;            ///< Join only equal samples. All NaNs are one value.
};

struct LabelOutputs {
  View labels;                     ///< Of an integer type.
  std::optional<View> count = {};  ///< How many labels each image has: 1x1, `i32` (saturating) or `i64`.
};

/// Numbers each image's areas from 1, in the order of their first pixels. Other pixels get 0.
///
/// If there are more areas than the labels' type can number, a CPU call throws `bad_type`. A GPU call cannot, since it
/// does not wait: its labels saturate, and `count` shows it.
TAMIS_API void label(ConstView src, const LabelOutputs& outputs, const RegionOptions& options = {},
                     const Execution& execution = {});

/// Gives each area the index of its first pixel, y x width + x, so that its label depends on no other area. Other
/// pixels get all bits set. dst has an integer type that holds the number of an image's pixels.
TAMIS_API void first_pixels(ConstView src, View dst, const RegionOptions& options = {},
                            const Execution& execution = {});

/// Numbers the different values of an integer image from 1, in rising order. 0 stays 0. Too many are treated as in
/// `label`.
TAMIS_API void relabel(ConstView src, const LabelOutputs& outputs, const Execution& execution = {});

/// dst = src, but 0 in each area of fewer than `min_area` pixels. dst has src's type.
TAMIS_API void remove_small(ConstView src, View dst, std::int64_t min_area, const RegionOptions& options = {},
                            const Execution& execution = {});

/// dst = src, but 0 in each area that has a pixel on the image's edge. dst has src's type.
TAMIS_API void clear_border(ConstView src, View dst, const RegionOptions& options = {},
                            const Execution& execution = {});

struct FillHolesOptions {
  int connectivity = 1;                       ///< Of the background, so a greater one lets more of it escape.
  std::optional<Range> range = {};            ///< The foreground; by default all but 0.
  std::optional<std::int64_t> max_area = {};  ///< Holes of more pixels than this stay open.
};

/// dst = 1 on the foreground and in each area of background that does not reach the image's edge, and 0 elsewhere. dst
/// has any type.
TAMIS_API void fill_holes(ConstView src, View dst, const FillHolesOptions& options = {},
                          const Execution& execution = {});

struct FloodOptions {
  int connectivity = 1;
  double tolerance = 0;  ///< How far each channel may be from the seed's. A NaN seed spreads through NaN.
  std::optional<Range> range =
      {};  ///< Instead: the values that each channel may have. A seed outside it fills nothing.
  std::vector<Range> channel_ranges = {};  ///< Instead: a range for each of up to four channels.
  bool relative = false;  ///< The ranges are of differences from the seed, such as -5 to 20. Each must hold 0.
};

/// dst = 1 in the seed's area and 0 elsewhere. src has any number of channels, and dst one, of any type.
TAMIS_API void flood(ConstView src, View dst, Point seed, const FloodOptions& options = {},
                     const Execution& execution = {});

/// dst = src, but `colour` in the seed's area. That is one number for all channels, or one for each of up to four,
/// which an integer type must hold exactly. dst has src's type and channels.
TAMIS_API void flood_fill(ConstView src, View dst, Point seed, const std::vector<double>& colour,
                          const FloodOptions& options = {}, const Execution& execution = {});

}  // namespace tamis
