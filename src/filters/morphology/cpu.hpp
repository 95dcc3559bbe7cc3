#pragma once

#include "filters/morphology/morphology.hpp"

namespace tamis::detail::cpu {

Fit sliding_fit(const Extremum& job, const Call& call);
void sliding(const Extremum& job, Call& call);

}  // namespace tamis::detail::cpu
