// A flat mask on a small image; see strip.hpp.
#include "cuda/small_tile.cuh"
#include "cuda/wide_strip.cuh"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

/// A mask as a kernel parameter: one on the host travels as bits.
class SmallMask {
 public:
  explicit SmallMask(const Cells& mask) : cells_(mask) {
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
  std::uint32_t columns_[small_tiles::max_side] = {};
};

/// Strips take only the epilogues of `Stencil::stores_a_like_difference`, which their own registers can compute.
template <class T, class Shape, int Count>
__device__ void finish_strip(const Shape& strip, Widened<T> (&values)[Count], const Epilogue& epilogue) {
  if (epilogue.is_difference()) {
    Widened<T> others[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i)
      others[i] = __ldca(static_cast<const T*>(address_of(epilogue.other, strip.place(i))));
    epilogue.with_difference<Widened<T>>([&](auto formula) {
#pragma unroll
      for (int i = 0; i < Count; ++i) values[i] = formula(values[i], others[i]);
    });
  }
  store_strip<T>(strip, values);
}

template <class T, bool Maximum>
constexpr auto identity = static_cast<Widened<T>>(Maximum ? limits_of(type_of<T>).low : limits_of(type_of<T>).high);

template <class T, bool Maximum, class Shape>
__global__ __launch_bounds__(strips::max_threads, Shape::resident_blocks) void extremum_of_strips(
    const __grid_constant__ Strips frame, const __grid_constant__ Epilogue epilogue) {
  using Value = Widened<T>;
  const Shape strip(frame);
  Value extrema[Shape::rows * Shape::columns] = {};
  const auto fold = [](Value a, Value b, int i) { return i == 0 ? b : value_extremum<Maximum>(a, b); };
  fold_both_ways<T>(strip, extrema, fold, fold);
  if (strip.has_outputs()) finish_strip<T>(strip, extrema, epilogue);
}

template <class T, bool Maximum>
__global__ __launch_bounds__(small_tiles::max_threads) void extremum_of_small_tile(
    const __grid_constant__ Strips frame, const __grid_constant__ Epilogue epilogue,
    const __grid_constant__ SmallMask mask) {
  using Value = Widened<T>;
  const SmallTile<Value> tile(frame);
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
  if (tile.has_outputs()) finish_strip<T>(tile.strip(), extrema, epilogue);
}

}  // namespace

bool extremum_in_strips(const Extremum& job, Call& call) {
  dispatch_extremum(job, [&]<class T, bool Maximum>() {
    dispatch_strips<T>(job.stencil, call, [&]<class Shape>(const Grid& grid) {
      launch(call, extremum_of_strips<T, Maximum, Shape>, grid, Strips(job.stencil), job.stencil.epilogue);
    });
  });
  return true;
}

bool extremum_small_image(const Extremum& job, Call& call) {
  const auto kernel =
      dispatch_extremum(job, [&]<class T, bool Maximum>() { return extremum_of_small_tile<T, Maximum>; });
  launch(call, kernel, small_tiles::grid(job.stencil), Strips(job.stencil), job.stencil.epilogue, SmallMask(job.mask));
  return true;
}

}  // namespace tamis::detail::gpu
