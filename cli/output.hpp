#pragma once

#include "plan.hpp"
#include "survey.hpp"

namespace tamis::cli {

/// Starts the job's output, so that whatever is wrong with it shows before any work. A TIFF is tiled as the input is.
io::Writer open_output(const Command& command, const Job& job, const Survey& survey, std::optional<Size> input_tile);

/// What the output will lack, or what lies beside it and no longer fits it.
Warnings output_warnings(const Job& job, const io::Writer& writer);

}  // namespace tamis::cli
