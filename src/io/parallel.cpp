#include "io/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "io/fail.hpp"

namespace tamis::io {

int worker_count(int threads) {
  if (threads < 0) fail_with(ErrorCode::bad_value, "`threads` is ", threads, "; use 0 for all");
  return threads == 1 ? 1 : std::min(threads == 0 ? INT32_MAX : threads, tbb::this_task_arena::max_concurrency());
}

void parallel_for(std::int64_t count, int workers, const std::function<void(std::int64_t, int)>& work) {
  std::atomic<std::int64_t> next = 0;
  const auto run = [&](int worker) {
    try {
      for (std::int64_t i = next++; i < count; i = next++) work(i, worker);
    } catch (...) {
      next = count;
      throw;
    }
  };
  workers = static_cast<int>(std::min<std::int64_t>(workers, count));
  if (workers <= 1) return run(0);
  // Isolated, so that while it waits this thread does not pick up one of the caller's own tasks.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, workers, run, tbb::simple_partitioner{}); });
}

}  // namespace tamis::io
