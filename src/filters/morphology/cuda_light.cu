// A flat mask on a small image; see strip.hpp.
#include "cuda/light_tile.cuh"
#include "cuda/wide_strip.cuh"
#include "filters/morphology/cuda.hpp"

namespace tamis::detail::gpu {
namespace {

/// Measured on an H100 80GB HBM3, in samples for each multiprocessor. Other methods list a mask's runs first, and queue
/// two kernels for one on the GPU.
constexpr std::int64_t most_for_mask(const Cells& mask) {
  return (mask.on_gpu ? 1'200'000 : 700'000) / (mask.width * mask.height + 60);
}

/// A mask as a kernel parameter: one on the host travels as bits.
class LightMask {
 public:
  explicit LightMask(const Cells& mask) : cells_(mask) {
    for (int x = 0; x < mask.width && !mask.on_gpu; ++x) {
      std::uint32_t column = 0;
      for (int y = mask.height - 1; y >= 0; --y) column = 2 * column + (mask.at<std::uint8_t>(x, y) != 0 ? 1 : 0);
      columns_[x] = column;
    }
  }

  [[nodiscard]] __device__ bool is_given() const { return static_cast<bool>(cells_); }
  [[nodiscard]] __device__ bool is_set(int x, int y) const {
    return cells_.on_gpu ? cells_.is_set(x, y) : columns_[x] >> y & 1;
  }

 private:
  Cells cells_;
  std::uint32_t columns_[light::max_side] = {};
};

/// What a job does with its extrema.
struct Result {
  Store mode;
  ConstView other;

  template <class T, class Shape, int Count>
  __device__ void store(Widened<T> (&values)[Count], const Shape& strip) const {
    if (mode != Store::extremum) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const T sample = __ldca(static_cast<const T*>(address_of(other, strip.place(i))));
        values[i] = mode == Store::other_minus_extremum ? sample - values[i] : values[i] - sample;
      }
    }
    store_strip<T>(strip, values);
  }
};

template <class T, bool Maximum>
constexpr auto identity = static_cast<Widened<T>>(Maximum ? limits_of(type_of<T>).low : limits_of(type_of<T>).high);

template <class T, bool Maximum, class Shape>
__global__ __launch_bounds__(strips::max_threads,
                             Shape::resident_blocks) void extremum_of_strips(const __grid_constant__ Strips frame,
                                                                             const __grid_constant__ Result result) {
  using Value = Widened<T>;
  const Shape strip(frame);
  Value extrema[Shape::rows * Shape::columns] = {};
  const auto fold = [](Value a, Value b, int i) { return i == 0 ? b : value_extremum<Maximum>(a, b); };
  fold_both_ways<T>(strip, extrema, fold, fold);
  if (strip.has_outputs()) result.store<T>(extrema, strip);
}

template <class T, bool Maximum>
__global__ __launch_bounds__(light::max_threads) void extremum_of_light(const __grid_constant__ Strips frame,
                                                                        const __grid_constant__ Result result,
                                                                        const __grid_constant__ LightMask mask) {
  using Value = Widened<T>;
  const LightTile<Value> tile(frame);
  bool full = true;
  tile.template load<T>(mask.is_given() ? frame.window_width : 0, [&](int x, int y) {
    const bool set = y >= frame.window_height || mask.is_set(x, y);
    full &= set;
    return bits_as<Value>(set ? 1 : 0);
  });
  Value extrema[tile.rows];
  const auto fold = [](Value a, Value b, Value) { return value_extremum<Maximum>(a, b); };
  if (__syncthreads_and(full)) {
    tile.fold_both_ways(extrema, identity<T, Maximum>, fold, fold);
  } else {
    tile.fold(extrema, identity<T, Maximum>,
              [&](Value a, Value b, Value set) { return bits_as<int>(set) != 0 ? fold(a, b, set) : a; });
  }
  if (tile.has_outputs()) result.store<T>(extrema, tile.strip());
}

Fit fit_strips(const Extremum& job, const Call& call) {
  return fit_if(!job.mask && !job.heights && strips::take(job.stencil),
                strips::are_sooner(job.stencil, call, strips::Work::rectangle));
}

void run_strips(const Extremum& job, Call& call) {
  dispatch_extremum(job, [&]<class T, bool Maximum>() {
    dispatch_strips<T>(job.stencil, call, [&]<class Shape>(const Grid& grid) {
      launch(call, extremum_of_strips<T, Maximum, Shape>, grid, Strips(job.stencil), {job.store, job.other});
    });
  });
}

Fit fit_light(const Extremum& job, const Call& call) {
  return fit_if(!job.heights && light::take(job.stencil), job.mask
                                                              ? has_at_most(job.stencil, call, most_for_mask(job.mask))
                                                              : light::is_sooner_for_rectangle(job.stencil, call));
}

void run_light(const Extremum& job, Call& call) {
  const auto kernel = dispatch_extremum(job, [&]<class T, bool Maximum>() { return extremum_of_light<T, Maximum>; });
  launch(call, kernel, light::grid(job.stencil), Strips(job.stencil), {job.store, job.other}, LightMask(job.mask));
}

}  // namespace

const Method<Extremum> extremum_strips{"strips", fit_strips, run_strips};
const Method<Extremum> extremum_light{"light", fit_light, run_light};

}  // namespace tamis::detail::gpu
