// Chains of jobs on volumes, as core/chain.hpp has them for images, and the passes of a separable window.
#pragma once

#include <vector>

#include "core/chain.hpp"
#include "core/volume/call.hpp"

namespace tamis::detail {

template <class Job>
concept JobOnVolumes = std::is_same_v<decltype(Job::stencil), VolumeStencil>;

/// The same cuboid of some of dst's volumes.
struct VolumeBand {
  volume::Cuboid part;
  std::int64_t first_item;
  std::int64_t items;

  /// This band of a view that has dst's size and batch, or is empty.
  template <class Void>
  [[nodiscard]] volume::BasicView<Void> of(const volume::BasicView<Void>& view) const {
    return view.empty() ? view : view.item(first_item).crop(part).batched(items, view.front.batch_stride);
  }

  /// The stencil that writes just this band.
  [[nodiscard]] VolumeStencil of(VolumeStencil stencil) const;

  /// The job that writes just this band.
  template <JobOnVolumes Job>
  [[nodiscard]] Job of(Job job) const {
    job.stencil = of(job.stencil);
    return job;
  }
};

/// A part of src that holds every voxel which a part of dst depends on, and on which the borders work out the same.
volume::Cuboid source_of(const VolumeStencil& stencil, volume::Cuboid part);

/// A volume that lies between the jobs of a chain. It has dst's channels.
struct Intermediate {
  Type type;
  /// Its size for a band.
  std::function<volume::Size(volume::Cuboid)> size_for = &volume::Cuboid::size;
};
using Intermediates = std::vector<Intermediate>;

/// Calls `work(band, between)` for as few bands of `stencil`'s dst as the scratch bound, or the CPU's cache, allows.
void for_each_band(Call& call, const VolumeStencil& stencil, const Intermediates& intermediates,
                   const std::function<void(const VolumeBand&, std::span<const volume::View> between)>& work);

/// Runs `job` with an intermediate volume in place of its dst.
template <JobOnVolumes Job>
void run_into(const volume::View& intermediate, Job job, Call& call) {
  job.stencil.write_to(intermediate);
  run(job, call);
}

/// `job`, which has no epilogue yet, with `combine(other)` applied to its results before they are rounded.
template <JobOnVolumes Job, class Combine>
Job with(Job job, Combine combine, const volume::ConstView& other) {
  job.stencil.result = job.unrounded_type();
  job.stencil.epilogue = combine(other.front);
  job.stencil.other_slice_stride = other.slice_stride;
  return job;
}

/// Makes `first` write, in scratch, the part of its result that `second` needs, and `second` read it there.
void connect(VolumeStencil& first, VolumeStencil& second, VolumeCall& call);

/// Runs `first`, and returns `second` as a job on its result. Both must come straight from the call.
template <JobOnVolumes Second, JobOnVolumes First>
Second after(Second second, First first, VolumeCall& call) {
  connect(first.stencil, second.stencil, call);
  run(first, call);
  return second;
}

/// Writes `combine` of two jobs' results.
template <JobOnVolumes Job>
void run_both(const Job& job, Epilogue (*combine)(const ConstView& other), const Job& other, Call& call) {
  for_each_band(call, job.stencil, Intermediates{{other.unrounded_type()}}, [&](const VolumeBand& band, auto between) {
    run_into(between[0], band.of(other), call);
    run(with(band.of(job), combine, between[0]), call);
  });
}

/// The first pass of a separable window: along y or z.
struct FirstPass {
  volume::Axis axis;
  Type result;
  double border_value;  ///< What it makes of a line that has the stencil's `border_value` throughout.
};

/// The axis that needs a pass of its own before a separable window is one for images.
std::optional<volume::Axis> axis_for_first_pass(const VolumeStencil& stencil);

/// For each band, calls `first` with stencils whose window is a column, which runs along the pass's axis, and then
/// `rest` with the stencil that is left when that side of the window is 1. That may need a first pass of its own,
/// along y, whose bands then lie within this one's.
void in_two_passes(Call& call, const VolumeStencil& stencil, const FirstPass& pass,
                   const std::function<void(const Stencil&)>& first,
                   const std::function<void(const VolumeStencil&)>& rest);

}  // namespace tamis::detail
