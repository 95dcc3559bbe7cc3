// Fills in the runs along z. Limited by the loads of single samples.
#include "core/steps/lattice.hpp"
#include "ops/volume_distance/cuda/methods.hpp"
#include "ops/volume_distance/cuda/voxels.cuh"
#include "ops/volume_distance/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

using volume_distance_tuning::least_bands_in_a_stretch;

template <class T>
__global__ void find_bits(const __grid_constant__ VolumeDistanceMap job, InRange<T> is_site, Runs runs) {
  const auto [width, height, depth] = job.src.size();
  const Lattice bands{width, height, runs.bands(), job.src.front.batch};
  for (std::int64_t i = first_index(); i < bands.count(); i += index_step()) {
    const auto [x, y, band, item] = bands.voxel(i);
    const T* next = voxel_at<T>(job.src, item, {x, y, band * Runs::band_depth});
    const auto count = static_cast<int>(min(depth - band * Runs::band_depth, std::int64_t{Runs::band_depth}));
    T samples[Runs::band_depth + 1];
    samples[0] = *moved(next, band > 0 ? -job.src.slice_stride : 0);
#pragma unroll
    for (int k = 1; k <= Runs::band_depth; ++k) {
      samples[k] = *next;
      if (k < count) next = moved(next, job.src.slice_stride);
    }
    std::int32_t bits = 0;
#pragma unroll
    for (int k = 0; k < Runs::band_depth; ++k)
      bits |= int{differ_in_kind(samples[k + 1], samples[k], is_site, job.by_value)} << k;
    runs.row(item, band, y).bits[x] = bits;
  }
}

/// A thread links the bands of one stretch of a column, and the `stretches` have a slice for each of those.
struct Links {
  Runs runs;
  Lattice stretches;
  std::int64_t length;

  [[nodiscard]] __device__ Runs::Row row(Voxel p, std::int64_t band) const { return runs.row(p.item, band, p.y); }
  [[nodiscard]] __device__ std::int64_t first_band(std::int64_t stretch) const { return stretch * length; }
  [[nodiscard]] __device__ std::int64_t last_band(std::int64_t stretch) const {
    return min((stretch + 1) * length, runs.bands()) - 1;
  }
};

/// As `Runs::link`, but what it carries from band to band stays in registers.
__global__ void link_within_stretches(Links links) {
  for (std::int64_t i = first_index(); i < links.stretches.count(); i += index_step()) {
    const Voxel p = links.stretches.voxel(i);
    const std::int64_t first = links.first_band(p.z);
    const std::int64_t last = links.last_band(p.z);
    Runs::Ends carried{-1, -1};
#pragma unroll 4
    for (std::int64_t done = 0; done <= last - first; ++done) {
      const Runs::Row forward = links.row(p, first + done);
      const Runs::Row backward = links.row(p, last - done);
      std::int32_t bits[] = {__ldg(forward.bits + p.x), __ldg(backward.bits + p.x)};
      forward.before[p.x] = carried.before;
      backward.after[p.x] = carried.after;
      carried = {Runs::Row{bits, &carried.before, &carried.after, forward.first_z}.ends(0, Runs::band_depth - 1).before,
                 Runs::Row{bits + 1, &carried.before, &carried.after, backward.first_z}.ends(0, -1).after};
    }
  }
}

/// Finds the ends of the runs that leave each stretch. What it reads of another is either -1 or final.
__global__ void link_across_stretches(Links links) {
  for (std::int64_t i = first_index(); i < links.stretches.count(); i += index_step()) {
    const Voxel p = links.stretches.voxel(i);
    Runs::Ends found{-1, -1};
    for (std::int64_t other = p.z - 1; other >= 0 && found.before < 0; --other)
      found.before = links.row(p, links.last_band(other)).ends(p.x, Runs::band_depth - 1).before;
    for (std::int64_t other = p.z + 1; other < links.stretches.depth && found.after < 0; ++other)
      found.after = links.row(p, links.first_band(other)).ends(p.x, -1).after;
    const std::int64_t first = links.first_band(p.z);
    const std::int64_t last = links.last_band(p.z);
    for (std::int64_t band = first; band <= last && links.row(p, band).before[p.x] < 0; ++band)
      links.row(p, band).before[p.x] = found.before;
    for (std::int64_t band = last; band >= first && links.row(p, band).after[p.x] < 0; --band)
      links.row(p, band).after[p.x] = found.after;
  }
}

}  // namespace

Runs find_runs(const VolumeDistanceMap& job, Call& call) {
  const Runs runs(job.src, call);
  const Lattice columns{job.src.size().width, job.src.size().height, 1, job.src.front.batch};
  dispatch(job.src.front.type, [&]<class T>() {
    launch(call, find_bits<T>, grid_over(call, columns.count() * runs.bands()), job, InRange<T>(job.sites), runs);
  });
  const auto length = std::max(static_cast<std::int64_t>(std::sqrt(runs.bands())), least_bands_in_a_stretch);
  const Links links{runs, {columns.width, columns.height, ceil_div(runs.bands(), length), columns.items}, length};
  const Grid grid = grid_over(call, links.stretches.count(), 64);
  launch(call, link_within_stretches, grid, links);
  if (links.stretches.depth > 1) launch(call, link_across_stretches, grid, links);
  return runs;
}

}  // namespace tamis::detail::gpu
