// What the kernels want to know of src's voxels.
#pragma once

#include "cuda/samples.cuh"
#include "ops/volume_distance/op.hpp"

namespace tamis::detail::gpu {

template <class T>
__device__ const T* voxel_at(const volume::ConstView& src, std::int64_t item, volume::Point p) {
  return reinterpret_cast<const T*>(row_of<const std::byte>(src.front, p.y, item) + p.z * src.slice_stride) + p.x;
}

template <class T>
__device__ const T* moved(const T* sample, std::ptrdiff_t bytes) {
  return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(sample) + bytes);
}

/// The `VoxelFlag`s that say where the voxel at `p` starts a new kind.
template <class T>
__device__ unsigned changes_at(const VolumeDistanceMap& job, const InRange<T>& is_site, const T* voxel,
                               volume::Point p) {
  const auto differs_from = [&](const T* other) { return differ_in_kind(*voxel, *other, is_site, job.by_value); };
  return (differs_from(p.x > 0 ? voxel - 1 : voxel) ? new_kind_along_x : 0) |
         (differs_from(moved(voxel, p.y > 0 ? -job.src.front.row_stride : 0)) ? new_kind_along_y : 0);
}

}  // namespace tamis::detail::gpu
