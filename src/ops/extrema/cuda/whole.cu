// A rectangle on a batch of tiny images, whose halos would be larger than they are.
//
// Each image is seen as one row of a tile, so there is no halo. A thread takes one of its columns, and then one of its
// rows, by van Herk's blocks. Limited by the looks at shared memory, a sample at a time.
#include "cuda/tile.cuh"
#include "ops/extrema/cuda/methods.hpp"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int max_threads = 256;

/// An axis of the images, and the window along it.
struct Axis {
  Axis(std::int64_t length, std::int64_t step, std::int64_t origin, std::int64_t side)
      : length(static_cast<int>(length)),
        step(static_cast<int>(step)),
        before(static_cast<int>(std::min(-origin, length - 1))),
        cells(before + static_cast<int>(std::min(origin + side, length))) {}

  int length;
  int step;    ///< In samples.
  int before;  ///< The cells before a pixel's own. Those that no image has are left out, here and in `cells`.
  int cells;
};

/// A maximum is the least of keys that `flip` complements.
template <class Lane>
__device__ void slide_along(const Lane* __restrict__ in, Lane* __restrict__ out, const Axis& axis, WordOf<Lane> flip) {
  const auto at = [&](int i) { return in[min(max(i, 0), axis.length - 1) * axis.step] ^ flip; };
#pragma unroll 1
  for (int first = 0; first < axis.length; first += axis.cells) {
    const int count = min(axis.cells, axis.length - first);
    const int start = first - axis.before;
    WordOf<Lane> least = ~WordOf<Lane>{0};
#pragma unroll 2
    for (int i = min(start + axis.cells, axis.length) - 1; i >= max(start + count, 0); --i)
      least = min(least, in[i * axis.step] ^ flip);
#pragma unroll 4
    for (int i = count - 1; i >= 0; --i) {
      least = min(least, at(start + i));
      out[(first + i) * axis.step] = least ^ flip;
    }
    least = ~WordOf<Lane>{0};
#pragma unroll 4
    for (int i = 1; i < count; ++i) {
      least = min(least, at(start + axis.cells - 1 + i));
      Lane& result = out[(first + i) * axis.step];
      result = min(result ^ flip, least) ^ flip;
    }
  }
}

template <class Lane>
__global__ __launch_bounds__(max_threads, 4) void extremum_of_whole_images(const __grid_constant__ Tiling tiling,
                                                                           Planes between, Axis along_x, Axis along_y,
                                                                           WordOf<Lane> flip) {
  const Tile tile(tiling);
  tile.load_lanes<Lane>();
#pragma unroll 1
  for (const bool down : {true, false}) {
    const Axis along = down ? along_y : along_x;
    const Axis across = down ? along_x : along_y;
    const Planes from = down ? tiling.in : between;
    const Planes to = down ? between : tiling.out;
    // Neighbouring threads take different images, which start in different banks.
    for_each_task(tile.height(), across.length, [&](int image, int line) {
      const auto line_in = [&](const Planes& planes) {
        return reinterpret_cast<Lane*>(my_plane(planes) + image * planes.pitch) + line * across.step;
      };
      slide_along(line_in(from), line_in(to), along, flip);
    });
    if (down) __syncthreads();
  }
  tile.store<Lane>();
}

/// Whether the cells beyond an edge bring a window nothing that it lacks.
bool border_adds_nothing(const Extremum& job) {
  const Stencil& stencil = job.stencil;
  const auto [x, y] = stencil.origin;
  const auto [width, height] = stencil.window;
  if (x > 0 || y > 0 || x + width < 1 || y + height < 1) return false;
  if (stencil.border == Border::constant) {
    return stencil.border_value == job.identity() || (std::isnan(stencil.border_value) && std::isnan(job.identity()));
  }
  return stencil.border == Border::replicate ||
         (stencil.border != Border::wrap && stencil.window == Size{1 - 2 * x, 1 - 2 * y});
}

/// The batch as one image, with a row for each of its own.
template <class Void>
BasicView<Void> as_rows(BasicView<Void> view) {
  view.size = {view.size.area(), view.batch};
  view.row_stride = view.batch > 1 ? view.batch_stride : view.row_bytes();
  view.batch = 1;
  return view;
}

}  // namespace

Fit fit_whole(const Extremum& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const ConstView& src = stencil.src;
  const ExtremaTuning& limits = for_card(extrema_tunings, call.card());
  if (src.size.area() > limits.most_whole_pixels) return Fit::unable;
  const auto is_a_row = [](const ConstView& view) {
    const std::int64_t bytes = view.row_bytes() * view.size.height;
    return view.empty() || (view.row_stride == view.row_bytes() && (view.batch == 1 || view.batch_stride >= bytes));
  };
  return fit_if(!job.mask && !job.heights && src.size == stencil.dst.size && src.batch <= max_image_side &&
                    is_a_row(src) && is_a_row(stencil.dst) && is_a_row(stencil.epilogue.other) &&
                    border_adds_nothing(job),
                src.batch >= call.card().multiprocessors && src.channels <= 4);
}

bool extremum_of_whole(const Extremum& job, Call& call) {
  const auto [width, height] = job.stencil.src.size;
  const Axis along_x(width, 1, job.stencil.origin.x, job.stencil.window.width);
  const Axis along_y(height, width, job.stencil.origin.y, job.stencil.window.height);
  Stencil rows = job.stencil;
  rows.src = as_rows(rows.src);
  rows.dst = as_rows(rows.dst);
  if (rows.epilogue.reads_other()) rows.epilogue.other = as_rows(rows.epilogue.other);
  rows.window = {1, 1};
  rows.origin = {};

  const Type lane = key_lane(rows.src.type);
  const int samples = round_up(static_cast<int>(width * height), 16);
  const int images = std::max(max_threads / static_cast<int>(std::max(width, height)) / 8, 1) * 8;
  Planes between;
  const auto tiling = plan_tiles(rows, job.missing ? lanes_for(job) : Lanes{lane, lane, job.maximum}, call.card(),
                                 {{samples, images, max_threads}, samples, 1, max_threads}, [&](Tiling& t) {
                                   t.in = t.take(t.width * size_of(lane), t.height);
                                   t.out = t.take_out(t.in.offset);
                                   between = t.take_out();
                                   t.spare_at(between.offset);
                                 });
  if (!tiling) return false;
  dispatch_size(lane, [&]<class Lane>() {
    launch_tiles(call, extremum_of_whole_images<Lane>, *tiling, between, along_x, along_y,
                 job.maximum ? std::numeric_limits<Lane>::max() : 0);
  });
  return true;
}

}  // namespace tamis::detail::gpu
