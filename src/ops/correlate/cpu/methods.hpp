// The CPU's methods for correlation. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include <optional>

#include "ops/correlate/op.hpp"

namespace tamis::detail::cpu {

/// No sum of integer samples, partial or whole, is larger in magnitude.
double largest_sum(const Correlation& job);

/// The taps that a direct method would do in the time that the transforms take; none if they cannot do the job.
std::optional<double> taps_as_slow_as_fft(const Correlation& job, const Call& call);

bool has_strips(const Correlation& job);
bool has_strips(const OfPresent<Correlation>& job);

bool correlate_in_strips(const Correlation& job, Call& call);
bool correlate_present_in_strips(const OfPresent<Correlation>& job, Call& call);
bool correlate_by_fft(const Correlation& job, Call& call);
bool correlate_taps(const Correlation& job, Call& call);
bool correlate_present(const OfPresent<Correlation>& job, Call& call);
bool correlate_general(const Correlation& job, Call& call);

}  // namespace tamis::detail::cpu
