#pragma once

#include <cstdint>
#include <span>

namespace tamis::detail {

/// Checks both, and returns `taps`, or for 0 as many as reach 4 sigma to either side.
std::int64_t gaussian_taps(double sigma, std::int64_t taps);

/// Centred weights that sum to 1.
void fill_gaussian(std::span<double> weights, double sigma);

}  // namespace tamis::detail
