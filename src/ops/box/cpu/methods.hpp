// The CPU's methods for boxes. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "ops/box/op.hpp"

namespace tamis::detail::cpu {

bool box_by_blocks(const BoxSum& job, Call& call);
bool box_of_present(const OfPresent<BoxSum>& job, Call& call);
bool box_general(const BoxSum& job, Call& call);

}  // namespace tamis::detail::cpu
