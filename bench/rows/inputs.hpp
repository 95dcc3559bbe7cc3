// The images that rows are timed on, and the check of their results.
#pragma once

#include <optional>

#include "row.hpp"

namespace bench {

/// Uniform noise over the type's range, or over 0 to 1 for floats.
tamis::Image noise(tamis::Type type, tamis::Size size, int channels, std::int64_t batch);

/// Makes the row's share of the samples missing, at random.
void punch_holes(const Row& row, tamis::Image& image);

/// Copies of `picture` side by side, scaled to the type's range.
tamis::Image tiled(tamis::ConstView picture, tamis::Type type, tamis::Size size, int channels, std::int64_t batch);

/// Zeros at the sites that a distance row names; for "picture", where its first channel is in the lower half of its
/// range.
tamis::Image sites(const std::string& layout, const std::optional<tamis::Image>& picture, tamis::Size size,
                   std::int64_t batch);

/// Compares `result`, on any device, with the reference at the corners, on the edges and inside. Throws if it differs.
void check(const Row& row, tamis::ConstView src, tamis::ConstView result, tamis::Rounding rounding);

}  // namespace bench
