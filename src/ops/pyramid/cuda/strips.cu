// Going down, a thread takes four outputs of one column and channel straight from the image. With no tile to fill, that
// suits any shape and type. Limited by the rate of loads, and for 64 bits by memory.
#include "cuda/epilogue.cuh"
#include "cuda/lone_sample.cuh"
#include "cuda/processor.cuh"
#include "cuda/strip.cuh"
#include "ops/pyramid/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int outputs = 4;
constexpr int covered = 2 * outputs + 3;

/// A `BorderLine` crosses an edge once, which is too little for a mirror of two pixels. But that equals a wrap.
BorderLine windows_along(std::int64_t size, Border border, int side) {
  return {-(side / 2), size, size == 2 && border == Border::mirror ? Border::wrap : border};
}

/// Places along one axis of src.
template <int Count>
struct Neighbours {
  [[nodiscard]] __device__ std::ptrdiff_t offset(int i) const { return std::ptrdiff_t{indices[i]} * step; }

  int indices[Count];
  int step;             ///< In bytes.
  unsigned filled = 0;  ///< A bit for each that lies in a constant border.
};

/// In an image that is `OneColumn` wide, all of a window's columns are that one.
template <class Sum, bool OneColumn>
struct DownStrip {
  using Weights = Binomial<Sum>;
  static constexpr int side = OneColumn ? 1 : 5;

  /// The lattice counts channels, and then columns, strips and images.
  __device__ void operator()(Voxel strip, std::int64_t /*index*/) const {
    const ConstView& src = stencil.src;
    const std::int64_t top = outputs * strip.z;
    const Neighbours<covered> rows = cells_of<covered>(along_y, 2 * top, src.row_stride);
    const Neighbours<side> columns = cells_of<side>(along_x, 2 * strip.y, src.pixel_bytes());
    Sum sums[covered];
    dispatch(with_bool_as_u8(src.type), [&]<class T>() {
      if constexpr (!std::is_same_v<T, bool> && (sizeof(Sum) == 8 || fits_f32(type_of<T>)))
        weigh_rows(row_of<const T>(src, 0, strip.item) + strip.x, rows, columns, sums);
    });
#pragma unroll
    for (int j = 0; j < covered; ++j) sums[j] = rows.filled >> j & 1 ? outside : sums[j];
    Sum results[outputs];
#pragma unroll
    for (int j = 0; j < outputs; ++j)
      results[j] = Weights::down(sums[2 * j], sums[2 * j + 1], sums[2 * j + 2], sums[2 * j + 3], sums[2 * j + 4]);
    BlockPlace<outputs, 1> place{strip.y * src.channels + strip.x, top, strip.item};
    place.rows = static_cast<int>(min(stencil.dst.size.height - top, std::int64_t{outputs}));
    place.in(stencil.dst).store(results, stencil.rounding);
  }

  Stencil stencil;
  Sum outside = static_cast<Sum>(stencil.border_value);
  BorderLine along_x = windows_along(stencil.src.size.width, stencil.border, side);
  BorderLine along_y = windows_along(stencil.src.size.height, stencil.border, 5);

 private:
  template <int Count>
  [[nodiscard]] __device__ Neighbours<Count> cells_of(const BorderLine& line, std::int64_t first,
                                                      std::ptrdiff_t step) const {
    Neighbours<Count> cells{.step = static_cast<int>(step)};
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      cells.indices[i] = line.index(static_cast<int>(first) + i);
      cells.filled |= line.outside(static_cast<int>(first) + i) ? 1 << i : 0;
    }
    if (stencil.border != Border::constant) cells.filled = 0;
    return cells;
  }

  /// Every cell is loaded, even beyond a constant border: under a condition, each would work out its whole address.
  template <class T>
  __device__ void weigh_rows(const T* first, const Neighbours<covered>& rows, const Neighbours<side>& columns,
                             Sum* sums) const {
    const T* tops[side];
#pragma unroll
    for (int i = 0; i < side; ++i) tops[i] = whole(moved(first, columns.offset(i)));
#pragma unroll
    for (int j = 0; j < covered; ++j) {
      const auto at = [&](int i) {
        const Sum sample = load_converted<Sum>(moved(tops[i], rows.offset(j)));
        return columns.filled >> i & 1 ? outside : sample;
      };
      if constexpr (OneColumn)
        sums[j] = at(0);
      else
        sums[j] = Weights::down(at(0), at(1), at(2), at(3), at(4));
    }
  }
};

template <class Sum>
void start(const Stencil& stencil, const Processor& processor) {
  const View& dst = stencil.dst;
  const Lattice strips{dst.channels, dst.size.width, ceil_div(dst.size.height, outputs), dst.batch};
  if (stencil.src.size.width == 1 && stencil.border != Border::constant)
    return processor.each(strips, DownStrip<Sum, true>{stencil});
  processor.each(strips, DownStrip<Sum, false>{stencil});
}

/// A row, seen as a column.
template <class Void>
BasicView<Void> upright(BasicView<Void> row) {
  row.row_stride = row.pixel_bytes();
  std::swap(row.size.width, row.size.height);
  return row;
}

}  // namespace

Fit fit_strips(const PyramidStep& job, const Call& /*call*/) {
  const ConstView& src = job.stencil.src;
  const std::int64_t step = std::max(src.size.height > 1 ? std::abs(src.row_stride) : 0, src.pixel_bytes());
  return fit_if(!job.goes_up && std::max(src.size.width, src.size.height) <= BorderLine::most_size &&
                step <= INT32_MAX);
}

bool go_down_in_strips(const PyramidStep& job, Call& call) {
  Stencil stencil = job.stencil;
  if (stencil.src.size.height == 1) stencil.src = upright(stencil.src), stencil.dst = upright(stencil.dst);
  (job.computes_in_floats() ? start<float> : start<double>)(stencil, Processor(call));
  return true;
}

}  // namespace tamis::detail::gpu
