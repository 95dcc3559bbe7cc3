// The GPU's methods for order statistics.
#pragma once

#include "filters/median/median.hpp"

namespace tamis::detail::gpu {

extern const Method<Ranking> median_strips;
extern const Method<Ranking> median_network;
extern const Method<Ranking> median_bits;
extern const Method<Ranking> median_sort;
extern const Method<Ranking> median_ranks;

}  // namespace tamis::detail::gpu
