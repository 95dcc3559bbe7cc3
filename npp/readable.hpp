#pragma once

#include <cstdint>

namespace tamis::npp {

/// Whether the host could read this address, found without trying.
bool is_readable(std::int64_t address);

}  // namespace tamis::npp
