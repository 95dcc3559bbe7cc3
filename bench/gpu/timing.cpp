#include "timing.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>

namespace bench {
namespace {

double to_completion(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  cudaStreamSynchronize(nullptr);
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

void time_on_the_gpu(const std::vector<Contender>& contenders) {
  for (const auto& [work, report] : contenders) {
    cudaStreamSynchronize(nullptr);
    const double first = to_completion(work);
    if (first > 100) {
      report(first);
      continue;
    }
    std::vector<double> times(first > 20 ? 3 : first > 0.05 ? 9 : 99);
    std::vector<cudaEvent_t> events(times.size() + 1);
    for (cudaEvent_t& event : events) cudaEventCreate(&event);
    for (cudaEvent_t event : events) {
      if (event != events.front()) work();
      cudaEventRecord(event);
    }
    cudaStreamSynchronize(nullptr);
    for (std::size_t i = 0; i < times.size(); ++i) {
      float elapsed = 0;
      cudaEventElapsedTime(&elapsed, events[i], events[i + 1]);
      times[i] = elapsed;
    }
    for (cudaEvent_t event : events) cudaEventDestroy(event);
    report(median_of(times));
  }
}

void time_on_the_host(const std::vector<Contender>& contenders) {
  constexpr int turns = 50;
  constexpr int calls_in_a_turn = 20;
  constexpr double most_ms = 50;
  std::vector<std::vector<double>> times(contenders.size());
  std::vector<double> spent(contenders.size());
  cudaStreamSynchronize(nullptr);
  for (std::size_t turn = 0; turn < turns * contenders.size(); ++turn) {
    const std::size_t i = turn % contenders.size();
    for (int call = 0; call < calls_in_a_turn && spent[i] < most_ms; ++call)
      spent[i] += times[i].emplace_back(to_completion(contenders[i].work));
  }
  for (std::size_t i = 0; i < contenders.size(); ++i) contenders[i].report(median_of(times[i]));
}

}  // namespace bench
