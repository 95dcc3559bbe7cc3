// Chains: several jobs in one call, with the images between them in the call's scratch.
//
// They work for any job that has a `stencil`, and an `unrounded_type()`: the type that holds its results when they are
// not yet final. A scratch query and a description walk the same code as the real call.
#pragma once

#include <functional>

#include "core/method.hpp"
#include "core/stencil_call.hpp"

namespace tamis::detail {

/// More than this in one band would save no time.
inline constexpr double most_band_bytes = 1 << 30;

struct IndexRange {
  std::int64_t begin;
  std::int64_t end;
};

/// A part of an axis that holds every pixel that `reach` stands for, and on which the border works out the same. It
/// is as long as `reach` if the axis is, since methods count on a src that is no smaller than dst.
IndexRange source_of(IndexRange reach, std::int64_t size, Border border);

/// The reach of two passes, of which the second has this border.
Reach joint_reach(const Reach& first, Reach second, volume::Borders border);

/// The same rectangle of some of dst's images.
struct Band {
  Rect part;
  std::int64_t first_item;
  std::int64_t items;

  /// This band of a view that has dst's size and batch, or is empty.
  template <class Void>
  [[nodiscard]] BasicView<Void> of(const BasicView<Void>& view) const {
    return view.empty() ? view : view.item(first_item).crop(part).batched(items, view.batch_stride);
  }

  /// The stencil that writes just this band.
  [[nodiscard]] Stencil of(Stencil stencil) const;
};

/// Calls `work(band, between)` for as few bands of `stencil`'s dst as the scratch bound allows. `layout_for(size)` lays
/// out the intermediate image for one band of one image, and `between` is a batch of those. They may take `share` of
/// the scratch that is left; `work` has the rest. Bands get narrower before they get lower than `least_rows`.
void for_each_band(Call& call, const Stencil& stencil, double share, const std::function<View(Size)>& layout_for,
                   const std::function<void(const Band&, const View& between)>& work, std::int64_t least_rows = 256);

/// Makes `first` write, in scratch, the part of its result that `second` needs, and `second` read it there.
void connect(Stencil& first, Stencil& second, StencilCall& call);

/// `job`, which has no epilogue yet, with `epilogue` applied to its results before they are rounded.
template <class Job>
Job with(Job job, const Epilogue& epilogue) {
  job.stencil.result = job.unrounded_type();
  job.stencil.epilogue = epilogue;
  return job;
}

/// Runs `first`, and returns `second` as a job on its result. Both must come straight from the call, laid from src to
/// dst, and the image between them has src's type. src is not read again, so it may overlap dst.
template <class Second, class First>
Second after(Second second, First first, StencilCall& call) {
  connect(first.stencil, second.stencil, call);
  run(first, call);
  return second;
}

/// Writes `combine` of two jobs' results, as in `run_both(dilation, Epilogue::minus, erosion, call)`.
template <class Job, class Other>
void run_both(const Job& job, Epilogue (*combine)(const ConstView& other), const Other& other, Call& call) {
  const View& dst = job.stencil.dst;
  const auto layout_for = [&](Size size) {
    return packed_like(ConstView{nullptr, other.unrounded_type(), size, dst.channels, 0, 1, 0, dst.device}, nullptr);
  };
  for_each_band(call, job.stencil, 0.75, layout_for, [&](const Band& band, const View& between) {
    Other first = other;
    first.stencil = band.of(other.stencil);
    first.stencil.write_to(between);
    run(first, call);
    Job second = job;
    second.stencil = band.of(job.stencil);
    run(with(second, combine(between)), call);
  });
}

}  // namespace tamis::detail
