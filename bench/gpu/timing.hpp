// Each time is the median of several calls, in milliseconds; of fewer, the longer they take.
#pragma once

#include <functional>
#include <vector>

namespace bench {

using Work = std::function<void()>;

struct Contender {
  Work work;  ///< Has run before, so that its kernels are loaded.
  std::function<void(double)> report;
};

/// Between CUDA events.
void time_on_the_gpu(const std::vector<Contender>& contenders);

/// From each call to its completion. They take turns, since the host's speed drifts by more than they differ.
void time_on_the_host(const std::vector<Contender>& contenders);

}  // namespace bench
