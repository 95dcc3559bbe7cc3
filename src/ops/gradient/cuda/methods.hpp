// The GPU's methods for gradients. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cuda/runtime.hpp"
#include "ops/gradient/op.hpp"

namespace tamis::detail::gpu {

Fit fit_line(const Gradient& job, const Call& call);
bool gradient_on_line(const Gradient& job, Call& call);
Fit fit_bytes(const Gradient& job, const Call& call);
bool gradient_of_bytes(const Gradient& job, Call& call);
bool gradient_in_columns(const Gradient& job, Call& call);
bool gradient_in_strips(const Gradient& job, Call& call);
bool gradient_in_tiles(const Gradient& job, Call& call);
bool gradient_general(const Gradient& job, Call& call);

}  // namespace tamis::detail::gpu
