#pragma once

#include <cstdint>
#include <functional>

namespace tamis::io {

/// The number of workers that an option `threads` allows.
int worker_count(int threads);

/// Calls `work(i, worker)` for each i below `count`. No two calls with the same worker overlap.
void parallel_for(std::int64_t count, int workers, const std::function<void(std::int64_t, int)>& work);

}  // namespace tamis::io
