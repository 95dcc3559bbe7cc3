// Any size and outputs: each thread takes whole slices, and solves their lines one by one.
#include <vector>

#include "ops/volume_distance/cpu/kinds.hpp"
#include "ops/volume_distance/cpu/methods.hpp"
#include "ops/volume_distance/envelope.hpp"

namespace tamis::detail::cpu {
namespace {

template <class Number>
void solve_planes(const VolumeDistanceMap& job, const Runs& runs, std::int64_t first, std::int64_t count) {
  const auto [width, height, depth] = job.src.size();
  const std::int64_t pitch = width | 8;  // So that a column does not crowd into a few of the cache's sets.
  std::vector<std::uint8_t> flags(height * pitch);
  std::vector<typename PlaneSolver<Number>::Found> found(height * pitch);
  std::vector<Parabola<Number>> stack(std::max(width, height));
  const volume::Cuboid& region = job.region;
  for (std::int64_t plane = first; plane < first + count; ++plane) {
    for (std::int64_t y = 0; y < height; ++y)
      flag_row(job, plane / region.depth, y, region.z + plane % region.depth, &flags[y * pitch]);
    const PlaneSolver<Number> solver(job, plane, flags.data(), found.data(), pitch);
    for (std::int64_t x = 0; x < width; ++x) solver.solve_column(x, runs, {stack.data(), 1});
    for (std::int64_t y = region.y; y < region.y + region.height; ++y) solver.solve_row(y, {stack.data(), 1});
  }
}

}  // namespace

bool distance_by_envelopes(const VolumeDistanceMap& job, Call& call) {
  const Runs runs = find_runs(job, call);
  const auto solve = job.isotropic() ? solve_planes<std::int64_t> : solve_planes<double>;
  for_each_run_of_planes(job, call, 1, 9 * job.src.front.size.area() + 16 * job.src.size().width,
                         std::bind_front(solve, std::cref(job), std::cref(runs)));
  return true;
}

}  // namespace tamis::detail::cpu
