// Any size: a thread for each line, over as many slices at a time as the scratch bound allows.
#include "core/chain.hpp"
#include "ops/volume_distance/cuda/methods.hpp"
#include "ops/volume_distance/cuda/voxels.cuh"
#include "ops/volume_distance/envelope.hpp"

namespace tamis::detail::gpu {
namespace {

/// Some of the job's planes, and their memory. Each array has an element for each of their voxels.
template <class Number>
struct Slab {
  std::int64_t first;
  std::int64_t planes;
  std::uint8_t* flags;
  typename PlaneSolver<Number>::Found* found;
  Parabola<Number>* stacks;  ///< Those of all the lines take turns, so that a warp's lie together.

  __device__ PlaneSolver<Number> solver(const VolumeDistanceMap& job, std::int64_t plane) const {
    const Size size = job.src.front.size;
    return {job, first + plane, flags + plane * size.area(), found + plane * size.area(), size.width};
  }
};

template <class T>
__global__ void flag_voxels(const __grid_constant__ VolumeDistanceMap job, InRange<T> is_site, std::int64_t first_plane,
                            std::int64_t count, std::uint8_t* flags) {
  const auto [width, height] = job.src.front.size;
  for (std::int64_t i = first_index(); i < count; i += index_step()) {
    const std::int64_t plane = first_plane + i / width / height;
    const std::int64_t item = plane / job.region.depth;
    const volume::Point p{i % width, i / width % height, job.region.z + plane % job.region.depth};
    const T* voxel = voxel_at<T>(job.src, item, p);
    flags[i] = (is_site(*voxel) ? site_flag : 0) | changes_at(job, is_site, voxel, p);
  }
}

template <class Number>
__global__ void solve_columns(const __grid_constant__ VolumeDistanceMap job, Runs runs, Slab<Number> slab) {
  const std::int64_t width = job.src.size().width;
  const std::int64_t lines = slab.planes * width;
  for (std::int64_t i = first_index(); i < lines; i += index_step())
    slab.solver(job, i / width).solve_column(i % width, runs, {slab.stacks + i, lines});
}

template <class Number>
__global__ void solve_rows(const __grid_constant__ VolumeDistanceMap job, Slab<Number> slab) {
  const std::int64_t height = job.region.height;
  const std::int64_t lines = slab.planes * height;
  for (std::int64_t i = first_index(); i < lines; i += index_step())
    slab.solver(job, i / height).solve_row(job.region.y + i % height, {slab.stacks + i, lines});
}

template <class Number>
void solve(const VolumeDistanceMap& job, Call& call) {
  using Found = typename PlaneSolver<Number>::Found;
  const Size size = job.src.front.size;
  const Runs runs = find_runs(job, call);
  const auto room = static_cast<std::int64_t>(std::min<double>(0.99 * call.scratch_left(), most_band_bytes));
  const std::int64_t plane_bytes = size.area() * (1 + sizeof(Found) + sizeof(Parabola<Number>));
  const std::int64_t most = std::clamp<std::int64_t>(room / plane_bytes, 1, job.planes());
  const std::int64_t voxels = most * size.area();
  Slab<Number> slab{0, 0, call.scratch<std::uint8_t>(voxels), call.scratch<Found>(voxels),
                    call.scratch<Parabola<Number>>(voxels)};

  for (; slab.first < job.planes(); slab.first += most) {
    slab.planes = std::min(most, job.planes() - slab.first);
    dispatch(job.src.front.type, [&]<class T>() {
      const std::int64_t count = slab.planes * size.area();
      launch(call, flag_voxels<T>, grid_over(call, count), job, InRange<T>(job.sites), slab.first, count, slab.flags);
    });
    launch(call, solve_columns<Number>, grid_over(call, slab.planes * size.width, 64), job, runs, slab);
    launch(call, solve_rows<Number>, grid_over(call, slab.planes * job.region.height, 64), job, slab);
  }
}

}  // namespace

bool distance_by_envelopes(const VolumeDistanceMap& given, Call& call) {
  // No thread has to walk along z, so that is the place for the longer side of an image.
  const auto [width, height, depth] = given.src.size();
  const VolumeDistanceMap job = height == 1 && width > depth ? given.turned().with_x_and_z_swapped() : given;
  job.isotropic() ? solve<std::int64_t>(job, call) : solve<double>(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
