// Fills in the runs along z. Limited by the loads of single samples.
#include "core/steps/lattice.hpp"
#include "ops/volume_distance/cuda/methods.hpp"
#include "ops/volume_distance/cuda/voxels.cuh"

namespace tamis::detail::gpu {
namespace {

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

/// As `Runs::link`, but what it carries from band to band stays in registers.
__device__ void link_column(const Runs& runs, Voxel p) {
  Runs::Ends carried{-1, -1};
#pragma unroll 4
  for (std::int64_t band = 0; band < runs.bands(); ++band) {
    const Runs::Row forward = runs.row(p.item, band, p.y);
    const Runs::Row backward = runs.row(p.item, runs.bands() - 1 - band, p.y);
    std::int32_t bits[] = {__ldg(forward.bits + p.x), __ldg(backward.bits + p.x)};
    forward.before[p.x] = carried.before;
    backward.after[p.x] = carried.after;
    carried = {Runs::Row{bits, &carried.before, &carried.after, forward.first_z}.ends(0, Runs::band_depth - 1).before,
               Runs::Row{bits + 1, &carried.before, &carried.after, backward.first_z}.ends(0, -1).after};
  }
}

__global__ void link_bands(Lattice columns, Runs runs) {
  for (std::int64_t i = first_index(); i < columns.count(); i += index_step()) {
    const Voxel p = columns.voxel(i);
    link_column(runs, p);
  }
}

}  // namespace

Runs find_runs(const VolumeDistanceMap& job, Call& call) {
  const Runs runs(job.src, call);
  const Lattice columns{job.src.size().width, job.src.size().height, 1, job.src.front.batch};
  dispatch(job.src.front.type, [&]<class T>() {
    launch(call, find_bits<T>, grid_over(call, columns.count() * runs.bands()), job, InRange<T>(job.sites), runs);
  });
  launch(call, link_bands, grid_over(call, columns.count(), 64), columns, runs);
  return runs;
}

}  // namespace tamis::detail::gpu
