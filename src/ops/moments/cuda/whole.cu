// A batch of tiny images, whose halos would be as large as they are. A block keeps a few planes whole in shared memory,
// and two tables say which row or column stands for each beyond them. Limited by the loads from shared memory.
#include "core/line.hpp"
#include "cuda/block.cuh"
#include "cuda/epilogue.cuh"
#include "ops/moments/cuda/methods.hpp"
#include "ops/moments/cuda/runs.cuh"
#include "ops/moments/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 256;
constexpr int run = 4;

/// Where things lie in shared memory, counted in `Sum`s after the tables. A plane is one channel of one image. It has
/// its inputs, with a row and a column more for a constant border, and then the sums down its columns for each term.
struct Layout {
  static constexpr int table_size = most_whole_side + most_whole_window + run;

  Layout(const Stencil& stencil, int inputs, int terms)
      : extra(rows_repeat(stencil) ? 0 : 1),
        pitch(round_up(static_cast<int>(stencil.src.size.width) + extra, run) + 1),
        input(pitch * (static_cast<int>(stencil.src.size.height) + extra)),
        term(pitch * round_up(static_cast<int>(stencil.dst.size.height), run)),
        plane(inputs * input + terms * term),
        by_channels(stencil.channels, Rounding::toward_zero),
        all_planes(static_cast<int>(stencil.dst.batch * stencil.channels)) {}

  int extra;
  int pitch;
  int input;
  int term;
  int plane;
  Divider by_channels;
  int all_planes;
  int planes = 1;  ///< For each block.
};

template <class Formula, class Sum>
class WholePlanes {
 public:
  using Terms = std::array<Sum, Formula::terms>;

  __device__ WholePlanes(const MomentImages& job, const Layout& layout)
      : job_(job),
        stencil_(job.stencil),
        layout_(layout),
        first_(static_cast<int>(blockIdx.x) * layout.planes),
        planes_(min(layout.planes, layout.all_planes - first_)) {}

  __device__ void load() const {
    const auto [width, height] = stencil_.src.size;
    for_each_task(Layout::table_size, 2, [&](int i, int axis) {
      const std::int64_t size = axis == 0 ? width : height;
      const std::int64_t index =
          map_index((axis == 0 ? stencil_.origin.x : stencil_.origin.y) + i, size, stencil_.border);
      table(axis)[i] = static_cast<int>(index < 0 ? size : index) * (axis == 0 ? 1 : layout_.pitch);
    });
#pragma unroll 1
    for (int k = 0; k < Formula::inputs; ++k) {
      const ConstView& image = k == 0 ? stencil_.src : job_.second;
      const auto outside = static_cast<Sum>(k == 0 ? stencil_.border_value : job_.second_border_value);
      for_each_place(ceil_div(width + layout_.extra, run), height + layout_.extra, [&](int across, int y, int plane) {
        const int x = run * across;
        const bool is_inside = x < width && y < height;
        Sum samples[run];
        if (is_inside) block_in(image, x, y, plane).load(samples);
#pragma unroll
        for (int i = 0; i < run; ++i)
          input(plane, k)[y * layout_.pitch + x + i] = is_inside && x + i < width ? samples[i] : outside;
      });
    }
  }

  __device__ void sum_columns() const {
    const std::int64_t columns = stencil_.src.size.width + layout_.extra;
    for_each_place(columns, ceil_div(stencil_.dst.size.height, run), [&](int x, int down, int plane) {
      const auto next = [rows = table(1) + run * down, a = input(plane, 0) + x,
                         b = input(plane, Formula::inputs - 1) + x]() mutable {
        const int row = *rows++;
        return Formula::terms_of(a[row], b[row]);
      };
      Terms sums[run];
      sum_run<run>(static_cast<int>(stencil_.window.height), next, sums);
#pragma unroll
      for (int i = 0; i < run * Formula::terms; ++i)
        column_sums(plane)[i / run * layout_.term + (run * down + i % run) * layout_.pitch + x] =
            sums[i % run][i / run];
    });
  }

  __device__ void sum_rows_and_finish(const Formula& formula) const {
    const auto count = static_cast<Sum>(static_cast<int>(stencil_.window.area()));
    for_each_place(ceil_div(stencil_.dst.size.width, run), stencil_.dst.size.height, [&](int across, int y, int plane) {
      const int x = run * across;
      Sum centres[run] = {};
      if constexpr (Formula::has_centre) block_in(job_.centres, x, y, plane).load(centres);
      const auto next = [columns = table(0) + x, row = column_sums(plane) + y * layout_.pitch,
                         term = layout_.term]() mutable {
        const Sum* first = row + *columns++;
        Terms own;
#pragma unroll
        for (int k = 0; k < Formula::terms; ++k) own[k] = first[k * term];
        return own;
      };
      Terms sums[run];
      sum_run<run>(static_cast<int>(stencil_.window.width), next, sums);
      Sum results[2][run];
#pragma unroll
      for (int i = 0; i < run; ++i) {
        const auto finished = in_channel(formula, channel_of(plane)).finish(sums[i], count, centres[i]);
        results[0][i] = finished.front(), results[1][i] = finished.back();
      }
      block_in(stencil_.dst, x, y, plane).store(results[0], stencil_.rounding);
      if constexpr (Formula::outputs == 2) block_in(job_.second_dst, x, y, plane).store(results[1], stencil_.rounding);
    });
  }

 private:
  static __device__ int* table(int axis) { return shared_at<int>(0) + axis * Layout::table_size; }
  [[nodiscard]] __device__ Sum* input(int plane, int k) const {
    return reinterpret_cast<Sum*>(table(2)) + plane * layout_.plane + k * layout_.input;
  }
  [[nodiscard]] __device__ Sum* column_sums(int plane) const { return input(plane, Formula::inputs); }

  [[nodiscard]] __device__ int item_of(int plane) const {
    return static_cast<int>(layout_.by_channels.of_index(first_ + plane));
  }
  [[nodiscard]] __device__ int channel_of(int plane) const {
    return first_ + plane - item_of(plane) * stencil_.channels;
  }

  /// A run of one row, in an image that may have one channel for all.
  template <class Void>
  [[nodiscard]] __device__ SampleBlock<1, run> block_in(const BasicView<Void>& image, int x, int y, int plane) const {
    BlockPlace<1, run> place{x * image.channels + min(channel_of(plane), image.channels - 1), y, item_of(plane),
                             image.channels};
    place.columns = min(static_cast<int>(image.size.width) - x, run);
    return place.in(image);
  }

  /// Calls `task(column, row, plane)` for such a grid in each of the block's planes.
  template <class Task>
  __device__ void for_each_place(std::int64_t columns, std::int64_t rows, Task task) const {
    const auto each = static_cast<int>(rows);
    for_each_task(static_cast<int>(columns), each * planes_, [&](int column, int line) {
      const int plane = small_quotient(line, each);
      task(column, line - plane * each, plane);
    });
  }

  const MomentImages& job_;
  const Stencil& stencil_;
  const Layout& layout_;
  int first_;
  int planes_;
};

template <class Formula, class Sum>
__global__ __launch_bounds__(threads) void moments_of_planes(const __grid_constant__ MomentImages job,
                                                             const __grid_constant__ Layout layout,
                                                             const __grid_constant__ Formula formula) {
  const WholePlanes<Formula, Sum> planes(job, layout);
  planes.load();
  __syncthreads();
  planes.sum_columns();
  __syncthreads();
  planes.sum_rows_and_finish(formula);
}

template <class Sum, class Formula>
bool start(const Moments& job, const Formula& formula, const Call& call) {
  Layout layout(job.stencil, Formula::inputs, Formula::terms);
  const int plane_bytes = layout.plane * static_cast<int>(sizeof(Sum));
  const int share = ceil_div(layout.all_planes, call.card().multiprocessors);
  layout.planes = std::clamp(whole_block_bytes / plane_bytes, 1, share);
  const Grid grid{static_cast<unsigned>(ceil_div(layout.all_planes, layout.planes)), threads,
                  2 * Layout::table_size * static_cast<int>(sizeof(int)) + layout.planes * plane_bytes};
  if (grid.shared_bytes > call.card().shared_bytes) return false;
  launch(call, moments_of_planes<Formula, Sum>, grid, job, layout, formula);
  return true;
}

}  // namespace

Fit fit_whole(const Moments& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const auto longer = [](Size size) { return std::max(size.width, size.height); };
  const double planes = 1.0 * stencil.dst.batch * stencil.channels;
  return fit_if(longer(stencil.src.size) <= most_whole_side && longer(stencil.dst.size) <= most_whole_side &&
                    longer(stencil.window) <= most_whole_window && planes <= Divider::max_divisor &&
                    !job.skips_absent(),
                stencil.dst.batch >= call.card().multiprocessors);
}

bool moments_of_whole_images(const Moments& job, Call& call) {
  const auto run_with = [&]<class Formula>(const Formula& formula) {
    if constexpr (!Formula::skips_absent)
      return job.computes_in_floats() ? start<float>(job, formula, call) : start<double>(job, formula, call);
    else
      return false;
  };
  return std::visit(run_with, job.formula);
}

}  // namespace tamis::detail::gpu
