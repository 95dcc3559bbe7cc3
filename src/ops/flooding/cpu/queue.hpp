#pragma once

#include "ops/flooding/op.hpp"

namespace tamis::detail::cpu {

bool flood_by_queue(const Flooding& job, Call& call);

}  // namespace tamis::detail::cpu
