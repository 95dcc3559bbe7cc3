#include "cpu/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <new>
#include <thread>

#include "core/depth.hpp"
#include "cpu/buffer.hpp"
#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

using namespace tuning;

/// oneTBB's locks and threads do not survive a fork, and ThreadSanitizer cannot see its synchronisation.
#ifdef __SANITIZE_THREAD__
bool avoids_tbb = true;
#else
bool avoids_tbb = false;
#endif
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { avoids_tbb = true; });

template <class Worker>
void run_workers(int count, const Worker& worker) {
  if (avoids_tbb) {
    std::vector<std::future<void>> others(count - 1);
    for (std::future<void>& other : others) other = std::async(std::launch::async | std::launch::deferred, worker);
    worker();
    for (std::future<void>& other : others) other.get();
    return;
  }
  // Isolated, so that while it waits this thread does not pick up one of the caller's own tasks.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(0, count, [&](int) { worker(); }, tbb::simple_partitioner{}); });
}

}  // namespace

int thread_limit(const Call& call) {
  const int wanted = call.execution().threads;
  if (wanted == 1) return 1;
  const int all = avoids_tbb ? static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U))
                             : tbb::this_task_arena::max_concurrency();
  return wanted == 0 ? all : std::min(wanted, all);
}

int threads_for(const Call& call, double cycles) {
  if (cycles < 2 * cycles_per_thread) return 1;  // Without starting oneTBB.
  return static_cast<int>(std::min<double>(thread_limit(call), cycles / cycles_per_thread));
}

double affordable_cycles(const Call& call, double cycles, double bytes) {
  return std::min(cycles, static_cast<double>(call.scratch_left()) / bytes * cycles_per_thread);
}

void parallel_for(const Call& call, std::int64_t count, double cycles, const std::function<void(std::int64_t)>& work) {
  std::atomic<std::int64_t> next = 0;
  const auto worker = [&] {
    try {
      for (std::int64_t i = next++; i < count; i = next++) {
        call.poll();
        work(i);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  try {
    const auto threads = static_cast<int>(std::min<std::int64_t>(threads_for(call, cycles), count));
    threads > 1 ? run_workers(threads, worker) : worker();
  } catch (const std::bad_alloc&) {
    call.refuse(ErrorCode::out_of_memory, "no room on the host for working memory");
  }
}

void for_each_tile(const Call& call, const Stencil& stencil, const ThreadTiling& tiling,
                   const std::function<void(const ThreadTile&)>& work) {
  const View& dst = stencil.dst;
  const Size size = dst.size;
  const double cycles =
      affordable_cycles(call, tiling.cycles * static_cast<double>(size.area() * dst.channels * dst.batch),
                        static_cast<double>(tiling.bytes));
  const int threads = threads_for(call, cycles);

  // Equal widths, in whole cache lines where that is allowed.
  const std::int64_t equal = ceil_div(size.width, ceil_div(size.width, tiling.max_width));
  const std::int64_t width = std::min(round_up(equal, cache_line), tiling.max_width);
  const std::int64_t columns = ceil_div(size.width, width);
  const auto height_for = [&](std::int64_t tiles) {
    return ceil_div(size.height, ceil_div(tiles, columns * dst.batch));
  };
  std::int64_t height = size.height;
  if (threads > 1) {
    height = std::clamp(16 * (stencil.window.height / row_step(stencil) - 1), height_for(tiles_per_thread * threads),
                        height_for(threads));
  }
  if (call.execution().watcher != nullptr) {
    const double rows = cycles_per_poll / (tiling.cycles * static_cast<double>(width * dst.channels));
    height = static_cast<std::int64_t>(std::clamp<double>(rows, 1, height));
  }
  height = ceil_div(size.height, ceil_div(size.height, std::min(height, tiling.max_height)));
  height = round_up(height, tiling.row_multiple);
  const std::int64_t bands = ceil_div(size.height, height);

  parallel_for(call, dst.batch * bands * columns, cycles, [&](std::int64_t index) {
    const std::int64_t x = index % columns * width;
    const std::int64_t y = index / columns % bands * height;
    work({{x, y, std::min(width, size.width - x), std::min(height, size.height - y)}, index / columns / bands});
  });
}

bool for_each_tile_if_room(const Call& call, const Stencil& stencil, const ThreadTiling& tiling,
                           const std::function<void(const ThreadTile&)>& work) {
  if (static_cast<std::size_t>(tiling.bytes) > call.scratch_left()) return false;
  for_each_tile(call, stencil, tiling, work);
  return true;
}

bool for_each_tile_if_one_fits(const Call& call, const Stencil& stencil, const ThreadTiling& tiling,
                               const std::function<void(const ThreadTile&)>& work) {
  if (tiling.bytes > most_bytes_for_a_lone_thread) return for_each_tile_if_room(call, stencil, tiling, work);
  for_each_tile(call, stencil, tiling, work);
  return true;
}

std::int64_t tile_width(const Stencil& stencil, std::int64_t samples) {
  return std::min(std::max(samples / stencil.src.channels, 2 * stencil.window.width), stencil.dst.size.width);
}

ThreadTiling ring_tiling(const Stencil& stencil, std::int64_t rows, int sample_bytes, double cycles,
                         std::int64_t most_row_bytes) {
  const std::int64_t row_bytes = std::clamp(ring_bytes / rows, least_ring_row_bytes, most_ring_row_bytes);
  const std::int64_t width = tile_width(stencil, std::min(row_bytes, most_row_bytes) / sample_bytes);
  return {width, cycles, rows * Rows::stride_for((width + stencil.window.width) * stencil.src.channels * sample_bytes)};
}

}  // namespace tamis::detail::cpu
