// Which of the CPU's methods measures distances in volumes.
#include "ops/volume_distance/cpu/methods.hpp"

#include "cpu/parallel.hpp"
#include "cpu/simd.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_line(const VolumeDistanceMap& job, const Call& /*call*/) {
  const auto [width, height, depth] = job.src.size();
  const auto has_no_gaps = [](const volume::ConstView& view) {
    return view.empty() || view.slice_stride == view.front.pixel_bytes();
  };
  const bool is_line =
      height == 1 &&
      (depth == 1 || (width == 1 && has_no_gaps(job.src) && has_no_gaps(job.distance) && has_no_gaps(job.squared)));
  return fit_if(has_simd() && is_line && width * depth <= longest_side_for_doubles && job.nearest.empty());
}

/// A vector's lanes are neighbouring columns. A thread keeps about a kilobyte for each, and doubles hold the squares.
Fit fit_bisection(const VolumeDistanceMap& job, const Call& /*call*/) {
  const auto [width, height, depth] = job.src.size();
  return fit_if(has_simd() && std::max(width, height) <= 1 << 17 && depth <= longest_side_for_doubles, width >= 4);
}

}  // namespace

void for_each_run_of_planes(const VolumeDistanceMap& job, const Call& call, std::int64_t group, std::int64_t bytes,
                            const std::function<void(std::int64_t, std::int64_t)>& work) {
  // Each run pays for fresh memory, so there are only enough to keep the threads busy.
  const auto room = std::max<std::int64_t>(static_cast<std::int64_t>(call.scratch_left()) / bytes, 1);
  const std::int64_t planes = job.planes();
  const std::int64_t length = round_up(ceil_div(planes, std::min<std::int64_t>(room, 4 * thread_limit(call))), group);
  const double cycles = 10.0 * static_cast<double>(planes * job.src.front.size.area());
  parallel_for(call, ceil_div(planes, length), cycles,
               [&](std::int64_t run) { work(run * length, std::min(length, planes - run * length)); });
}

}  // namespace cpu

template <>
Methods<VolumeDistanceMap> cpu_methods() {
  using namespace cpu;
  static constexpr Method<VolumeDistanceMap> methods[] = {
      {"line", fit_line, distance_along_line},
      {"bisection", fit_bisection, distance_by_bisection},
      {"general", nullptr, distance_by_envelopes},
  };
  return methods;
}

}  // namespace tamis::detail
