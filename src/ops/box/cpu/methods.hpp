// The CPU's methods for boxes. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cpu/present.hpp"
#include "cpu/quotient.hpp"
#include "ops/box/op.hpp"

namespace tamis::detail::cpu {

/// A mean of bytes that 16 bits hold, `with_narrow_result`. Any other job stays as it is.
BoxSum narrowed(const BoxSum& job);
/// With the narrowest lanes that hold the sums.
Division division_for(const BoxSum& job);
PresentSums present_sums(const OfPresent<BoxSum>& job);

bool has_strips(const BoxSum& job);
bool has_strips(const OfPresent<BoxSum>& job);

bool box_in_strips(const BoxSum& job, Call& call);
bool box_of_present_in_strips(const OfPresent<BoxSum>& job, Call& call);
bool box_by_blocks(const BoxSum& job, Call& call);
bool box_of_present(const OfPresent<BoxSum>& job, Call& call);
bool box_general(const BoxSum& job, Call& call);

}  // namespace tamis::detail::cpu
