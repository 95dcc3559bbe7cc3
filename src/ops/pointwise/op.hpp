// Work on single samples. In these jobs the window is 1x1 at the origin, and an input may be dst itself.
#pragma once

#include <initializer_list>
#include <utility>

#include "core/method.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// A copy, whose results are src's own samples. All of its work is in the store.
struct Pointwise {
  Stencil stencil;
};

/// dst = `inside` where src is in the range, and else `outside`. src has dst's channels, or one that serves them all.
struct Selection {
  struct Choice {
    ConstView image = {};      ///< It has dst's type and shape, or is empty.
    std::uint64_t sample = 0;  ///< If there is no image, the bits of the one sample that stands for it.
  };

  Stencil stencil;
  Range range;
  Choice inside;
  Choice outside;
};

/// Where no view has padding between its rows, or between its images, makes those one long row. An empty view is passed
/// over. Small images then cost what one large image does.
inline void join_rows(View& dst, std::initializer_list<ConstView*> inputs) {
  const auto join = [&](auto count_of, auto stride_of) {
    const auto is_dense = [&](auto* view) { return view->empty() || stride_of(*view) == view->row_bytes(); };
    if (!is_dense(&dst) || !std::ranges::all_of(inputs, is_dense)) return;
    for (ConstView* view : inputs) view->size.width *= std::exchange(count_of(*view), 1);
    dst.size.width *= std::exchange(count_of(dst), 1);
  };
  join([](auto& view) -> auto& { return view.size.height; }, [](auto& view) { return view.row_stride; });
  if (dst.size.height == 1)
    join([](auto& view) -> auto& { return view.batch; }, [](auto& view) { return view.batch_stride; });
}

inline Pointwise with_long_rows(Pointwise job) {
  join_rows(job.stencil.dst, {&job.stencil.src, &job.stencil.epilogue.other});
  return job;
}

inline Selection with_long_rows(Selection job) {
  join_rows(job.stencil.dst, {&job.stencil.src, &job.inside.image, &job.outside.image});
  return job;
}

template <>
Methods<Pointwise> cpu_methods();
template <>
Methods<Pointwise> cuda_methods();
template <>
Methods<Selection> cpu_methods();
template <>
Methods<Selection> cuda_methods();

}  // namespace tamis::detail
