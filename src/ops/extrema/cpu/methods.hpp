// The CPU's methods for minima and maxima. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "ops/extrema/op.hpp"

namespace tamis::detail::cpu {

bool extremum_in_strips(const Extremum& job, Call& call);
bool extremum_by_sliding(const Extremum& job, Call& call);
bool extremum_by_grey_cells(const Extremum& job, Call& call);
bool extremum_general(const Extremum& job, Call& call);

}  // namespace tamis::detail::cpu
