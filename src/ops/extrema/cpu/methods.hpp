// The CPU's methods for minima and maxima. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cpu/parallel.hpp"
#include "ops/extrema/op.hpp"

namespace tamis::detail::cpu {

bool extremum_in_strips(const Extremum& job, Call& call);
bool extremum_by_sliding(const Extremum& job, Call& call);
bool extremum_by_grey_cells(const Extremum& job, Call& call);
bool extremum_general(const Extremum& job, Call& call);

/// One tile of the general method, for samples of 64 bits.
void extremum_of_long_integers(const Extremum& job, const ThreadTile& tile);

}  // namespace tamis::detail::cpu
