// The GPU's methods for moments. In `fused`, each thread sums runs of windows down one column, straight from the image
// into shared memory. The threads then sum runs along the rows, and finish them. Limited by instructions.
#include "cuda/float_tile.cuh"
#include "cuda/processor.cuh"
#include "ops/moments/steps.hpp"
#include "ops/moments/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

/// The sums of `Run` neighbouring windows along a line. Each is its own end of the first cells, the cells that they all
/// share, and its own start of the last cells, so nothing is subtracted.
template <int Run, int Terms, class Sum>
struct RunOfSums {
  using Cell = std::array<Sum, Terms>;

  /// `load(first, count, cells)` gives the terms of `count` cells, up to `Run`. It may leave anything in the rest.
  template <class Load>
  __device__ RunOfSums(int length, Load load) {
    Cell cells[Run];
    if (length < Run - 1) {
#pragma unroll 1
      for (int first = 0; first < length; ++first) {
        load(first, Run, cells);
#pragma unroll
        for (int n = 0; n < Run; ++n) add(sums[n], cells[n]);
      }
      return;
    }
    Cell so_far{};
#pragma unroll 1
    for (int first = Run - 1; first < length; first += Run) {
      load(first, min(length - first, Run), cells);
#pragma unroll
      for (int n = 0; n < Run; ++n) {
        if (first + n < length) add(so_far, cells[n]);
      }
    }
    load(0, Run - 1, cells);
    sums[Run - 1] = so_far;
#pragma unroll
    for (int n = Run - 2; n >= 0; --n) sums[n] = add(so_far, cells[n]);
    load(length, Run - 1, cells);
#pragma unroll
    for (int n = 1; n < Run; ++n) add(sums[n], n == 1 ? so_far = cells[0] : add(so_far, cells[n - 1]));
  }

  static __device__ const Cell& add(Cell& to, const Cell& terms) {
#pragma unroll
    for (int k = 0; k < Terms; ++k) to[k] += terms[k];
    return to;
  }

  Cell sums[Run] = {};
};

/// One channel of one column of the endless image that a border makes.
class Column {
 public:
  __device__ Column(const ConstView& image, const Place& place, Border border, double border_value)
      : image_(image), place_(place), border_(border), border_value_(border_value) {
    place_.x = map_index(place.x, image.size.width, border);
    place_.channel = min(place.channel, image.channels - 1);
  }

  /// Up to `Count` samples from `row` on, all of whose loads are in flight at once unless they cross the image's edge.
  template <int Count, class Sum>
  __device__ void load(int row, int count, Sum (&samples)[Count]) const {
    const std::int64_t y = place_.y + row;
    if (place_.x >= 0 && y >= 0 && y + count <= image_.size.height) {
      const BlockPlace<Count, 1> block{
          place_.x * image_.channels + place_.channel, y, place_.item, 1, Point{0, 1}, count};
      return block.in(image_).load(samples);
    }
#pragma unroll
    for (int n = 0; n < Count; ++n)
      samples[n] =
          static_cast<Sum>(number_at(image_, {place_.x, y + n, place_.item, place_.channel}, border_, border_value_));
  }

 private:
  const ConstView& image_;
  Place place_;  // Its x is -1 beyond a constant border, and so stays beyond.
  Border border_;
  double border_value_;
};

/// A block's outputs, and the sums of the columns under their windows.
template <class Formula, class Sum>
class Ribbon {
 public:
  static constexpr int run = run_for<Formula>;
  static constexpr int terms = Formula::terms;
  static constexpr int rows = std::max(run, terms * sizeof(Sum) > 12 ? 8 : 16);
  /// It is odd, so that `run` rows of neighbouring runs use all banks.
  static constexpr int pitch = moment_columns + 1;
  static constexpr int shared_bytes = terms * rows * pitch * sizeof(Sum);
  using Sums = RunOfSums<run, terms, Sum>;

  static constexpr int width_for(Size window) {
    return (moment_columns + 1 - static_cast<int>(window.width)) / 16 * 16;
  }

  /// The grid's x counts channels and then ribbons, and its z images.
  explicit __device__ Ribbon(const MomentImages& job) : job_(job) {
    const Stencil& stencil = job.stencil;
    const int width = width_for(stencil.window);
    const unsigned across = blockIdx.x / stencil.channels;
    outputs_ = {std::int64_t{across} * width, std::int64_t{blockIdx.y} * rows, blockIdx.z};
    outputs_.columns = min(width, static_cast<int>(stencil.dst.size.width - outputs_.x));
    outputs_.rows = min(rows, static_cast<int>(stencil.dst.size.height - outputs_.y));
    outputs_.channel = static_cast<int>(blockIdx.x - across * stencil.channels);
  }

  __device__ void sum_columns() const {
    const Stencil& stencil = job_.stencil;
    const int columns = outputs_.columns + static_cast<int>(stencil.window.width) - 1;
    for (int x = static_cast<int>(threadIdx.x); x < columns; x += static_cast<int>(blockDim.x)) {
      const Place top{outputs_.x + x + stencil.origin.x, outputs_.y + stencil.origin.y, outputs_.item,
                      outputs_.channel};
      const Column first(stencil.src, top, stencil.border, stencil.border_value);
      const Column second(Formula::inputs == 2 ? job_.second : stencil.src, top, stencil.border,
                          job_.second_border_value);
#pragma unroll 1
      for (int y = 0; y < outputs_.rows; y += run) {
        const Sums down(static_cast<int>(stencil.window.height), [&](int row, int count, auto& cells) {
          Sum a[run];
          Sum b[run] = {};
          first.load(y + row, count, a);
          if constexpr (Formula::inputs == 2) second.load(y + row, count, b);
#pragma unroll
          for (int n = 0; n < run; ++n) cells[n] = Formula::terms_of(a[n], b[n]);
        });
#pragma unroll
        for (int i = 0; i < run * terms; ++i) sum_at(x, y + i / terms, i % terms) = down.sums[i / terms][i % terms];
      }
    }
  }

  __device__ void finish_rows(const Formula& formula) const {
    const int runs = ceil_div(outputs_.columns, run);
    for_each_task(runs * run, ceil_div(outputs_.rows, run), [&](int index, int group) {
      const int y = group * run + index % run;
      if (y < outputs_.rows) finish_run(formula, index / run * run, y);
    });
  }

 private:
  static __device__ Sum& sum_at(int x, int y, int term) { return shared_at<Sum>(0)[(term * rows + y) * pitch + x]; }

  /// Four outputs from (x, y) of the ribbon on, in an image of dst's size.
  template <class Void>
  [[nodiscard]] __device__ SampleBlock<1, 4> four_in(const BasicView<Void>& image, int x, int y) const {
    const std::int64_t sample = (outputs_.x + x) * image.channels + min(outputs_.channel, image.channels - 1);
    const BlockPlace<1, 4> place{
        sample, outputs_.y + y, outputs_.item, image.channels, Point{0, 1}, 1, min(outputs_.columns - x, 4)};
    return place.in(image);
  }

  __device__ void finish_run(const Formula& formula, int x, int y) const {
    const Stencil& stencil = job_.stencil;
    Sum centres[run / 4][4] = {};
#pragma unroll
    for (int n = 0; n < run && Formula::has_centre; n += 4) four_in(job_.centres, x + n, y).load(centres[n / 4]);
    const Sums across(static_cast<int>(stencil.window.width), [&](int column, int count, auto& cells) {
#pragma unroll
      for (int i = 0; i < run * terms; ++i)
        cells[i / terms][i % terms] = i / terms < count ? sum_at(x + column + i / terms, y, i % terms) : 0;
    });
    const auto count = static_cast<Sum>(static_cast<int>(stencil.window.area()));
#pragma unroll
    for (int n = 0; n < run; n += 4) {
      Sum results[Formula::outputs][4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const auto own = formula.finish(across.sums[n + i], count, centres[n / 4][i]);
        results[0][i] = own.front();
        results[Formula::outputs - 1][i] = own.back();
      }
      four_in(stencil.dst, x + n, y).store(results[0], stencil.rounding);
      if constexpr (Formula::outputs == 2) four_in(job_.second_dst, x + n, y).store(results[1], stencil.rounding);
    }
  }

  const MomentImages& job_;
  Patch outputs_;
};

template <class Formula, class Sum>
__global__ __launch_bounds__(moment_columns,
                             sizeof(Sum) == 4 ? 3 : 2) void moments_of_ribbon(const __grid_constant__ MomentImages job,
                                                                              const __grid_constant__ Formula formula) {
  const Ribbon<Formula, Sum> ribbon(job);
  ribbon.sum_columns();
  __syncthreads();
  ribbon.finish_rows(formula);
}

template <class Sum, class Formula>
bool start(const Moments& job, const Formula& formula, const Call& call) {
  using Shape = Ribbon<Formula, Sum>;
  constexpr std::int64_t most = 65'535;
  const View& dst = job.stencil.dst;
  const std::int64_t across = ceil_div(dst.size.width, Shape::width_for(job.stencil.window)) * job.stencil.channels;
  if (Shape::shared_bytes > call.card().shared_bytes || across > INT32_MAX) return false;
  for (std::int64_t item = 0; item < dst.batch; item += most) {
    for (std::int64_t y = 0; y < dst.size.height; y += most * Shape::rows) {
      const Rect part{0, y, dst.size.width, std::min(most * Shape::rows, dst.size.height - y)};
      const Band band{part, item, std::min(most, dst.batch - item)};
      const Grid grid{dim3(across, ceil_div(part.height, Shape::rows), band.items), moment_columns,
                      Shape::shared_bytes};
      launch(call, moments_of_ribbon<Formula, Sum>, grid, job.in(band), formula);
    }
  }
  return true;
}

Fit fit_fused(const Moments& job, const Call& /*call*/) {
  const Size window = job.stencil.window;
  return fit_if(window.width <= most_fused_window.width && window.height <= most_fused_window.height);
}

bool moments_fused(const Moments& job, Call& call) {
  const auto run = [&](const auto& formula) {
    return job.computes_in_floats() ? start<float>(job, formula, call) : start<double>(job, formula, call);
  };
  return std::visit(run, job.formula);
}

}  // namespace
}  // namespace gpu

template <>
Methods<Moments> cuda_methods() {
  static constexpr Method<Moments> methods[] = {{"fused", gpu::fit_fused, gpu::moments_fused},
                                                in_steps<Moments, gpu::Processor, sum_in_blocks>};
  return methods;
}

}  // namespace tamis::detail
