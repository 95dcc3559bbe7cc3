#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace tamis::detail {

/// Copies a kernel's weights, as `int32_t` if all are whole numbers that fit and else as doubles. Calls `use(pointer)`,
/// and returns the owner of that memory.
template <class Use>
std::shared_ptr<const void> copy_of_weights(std::span<const double> weights, Use use) {
  const auto copy_as = [&]<class T>(T) -> std::shared_ptr<const void> {
    const auto memory = std::make_shared<const std::vector<T>>(weights.begin(), weights.end());
    use(memory->data());
    return memory;
  };
  const auto fits = [](double weight) {
    return weight >= INT32_MIN && weight <= INT32_MAX && weight == std::trunc(weight);
  };
  return std::ranges::all_of(weights, fits) ? copy_as(std::int32_t{}) : copy_as(double{});
}

}  // namespace tamis::detail
