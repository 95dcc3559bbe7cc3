// The memory behind views.
#pragma once

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis::detail {

/// Checks that the memory is where `view` says and that the view fits its allocation. Returns the view's device,
/// with the GPU's index if the memory belongs to one GPU.
Device check_memory(const char* function, const char* argument, ConstView view, Stream stream);

/// Between checked views of one type and shape that do not overlap.
void copy_samples(const char* function, ConstView src, View dst, Stream stream);

}  // namespace tamis::detail
