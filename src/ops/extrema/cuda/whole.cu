// A rectangle on a batch of tiny images; see cuda/whole.hpp. A thread takes one line, by van Herk's blocks. Limited by
// the looks at shared memory, a sample at a time.
#include "cuda/tile.cuh"
#include "cuda/whole.hpp"
#include "ops/extrema/cuda/methods.hpp"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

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
__global__ __launch_bounds__(WholeImages::threads,
                             4) void extremum_of_whole_images(const __grid_constant__ Tiling tiling, Planes between,
                                                              Axis along_x, Axis along_y, WordOf<Lane> flip) {
  const Tile tile(tiling);
  tile.load_lanes<Lane>();
#pragma unroll 1
  for (const bool down : {true, false}) {
    const Axis along = down ? along_y : along_x;
    const Axis across = down ? along_x : along_y;
    const Planes from = down ? tiling.in : between;
    const Planes to = down ? between : tiling.out;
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
  if (stencil.border == Border::constant) return job.ignores_border();
  return stencil.border == Border::replicate || (stencil.border != Border::wrap && job.is_centred());
}

}  // namespace

Fit fit_whole(const Extremum& job, const Call& call) {
  if (job.mask || job.heights || !border_adds_nothing(job)) return Fit::unable;
  const std::int64_t side = std::max(job.stencil.window.width, job.stencil.window.height);
  return fit_whole(job.stencil, call, side <= for_card(extrema_tunings, call.card()).most_side_for_byte_mosaics);
}

bool extremum_of_whole(const Extremum& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Lanes lanes = key_lanes_for(job);
  const auto plan = plan_whole(stencil, lanes, call, images_for_lines(stencil));
  if (!plan) return false;
  const auto [width, height] = stencil.src.size;
  const Axis along_x(width, 1, stencil.origin.x, stencil.window.width);
  const Axis along_y(height, width, stencil.origin.y, stencil.window.height);
  dispatch_size(lanes.in, [&]<class Lane>() {
    launch_tiles(call, extremum_of_whole_images<Lane>, plan->tiling, plan->between, along_x, along_y,
                 job.maximum ? std::numeric_limits<Lane>::max() : 0);
  });
  return true;
}

}  // namespace tamis::detail::gpu
