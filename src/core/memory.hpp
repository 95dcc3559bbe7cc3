// The memory behind views.
#pragma once

#include "core/checks.hpp"
#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis::detail {

struct Located {
  Allocation allocation;
  Extent mapping;  ///< The part of the address space, around the address, that is known to be mapped.
};

/// `locate`, and what else the same question to the driver tells.
Located locate_mapping(const void* address) noexcept;

/// Checks that the memory is where `view` says and that the view fits its allocation. Returns the view's device,
/// with the GPU's index if the memory belongs to one GPU.
Device check_memory(const char* function, const char* argument, const ConstView& view, Stream stream);

/// Between checked views of one type and shape that do not overlap.
void copy_samples(const char* function, const ConstView& src, const View& dst, Stream stream);

}  // namespace tamis::detail
