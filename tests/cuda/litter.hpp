#pragma once

#include <cstdint>

namespace tamis::test {

/// Fills the shared memory of every multiprocessor with noise, and waits. A kernel that reads what it has not written
/// would otherwise find plausible values there, left by its last run.
void litter_shared_memory(std::uint32_t seed);

}  // namespace tamis::test
