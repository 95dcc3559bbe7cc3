// Which of the CPU's methods measures distances.
#include "ops/distance/cpu/methods.hpp"

#include "cpu/simd.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_search(const DistanceMap& job, const Call& /*call*/) {
  const auto [width, height] = job.src.size;
  return fit_if(has_simd() && job.spacing.x == 1 && job.spacing.y == 1 && job.nearest.empty() &&
                width * width + height * height < INT32_MAX);
}

}  // namespace
}  // namespace cpu

template <>
Methods<DistanceMap> cpu_methods() {
  using namespace cpu;
  static constexpr Method<DistanceMap> methods[] = {
      {"search", fit_search, distance_by_search},
      {"general", nullptr, distance_general},
  };
  return methods;
}

}  // namespace tamis::detail
