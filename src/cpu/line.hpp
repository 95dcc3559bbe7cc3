// The method of core/line.hpp, on the CPU.
#pragma once

#include "core/line.hpp"

namespace tamis::detail::cpu {

/// Merged rows round otherwise, so a line of any length comes this way, and a part of it gives the whole's results.
template <auto Run, class Job>
inline constexpr Method<Job> line_method{
    "line", [](const Job& job, const Call& /*call*/) { return fit_if(is_line(job)); }, Run};

}  // namespace tamis::detail::cpu
