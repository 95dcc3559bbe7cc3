// Going up, a thread walks down four neighbouring samples of dst's rows, whatever their channels, so that it stores
// whole vectors. Each row of src, read straight from the image, gives two of dst. Limited by instructions.
#include "cuda/epilogue.cuh"
#include "cuda/lone_sample.cuh"
#include "cuda/processor.cuh"
#include "ops/pyramid/cuda/methods.hpp"
#include "ops/pyramid/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int outputs = 4;
/// The rows of src whose loads are in flight at once.
constexpr int turn = 2;

/// The index in src of what lies before or after `index`.
__device__ int before(int index, int size) { return index > 0 ? index - 1 : min(1, size - 1); }
__device__ int after(int index, int size) { return min(index + 1, size - 1); }

/// The three samples of a row of src that an output is made of. One that lies between two takes the first twice.
template <class Sum>
struct Taps {
  Taps() = default;
  __device__ Taps(const ConstView& src, int x, int channel) : is_between(x % 2 == 1) {
    const auto width = static_cast<int>(src.size.width);
    const auto offset = [&](int column) { return (column * src.channels + channel) * bytes_of(src.type); };
    offsets[0] = offset(is_between ? x / 2 : before(x / 2, width));
    offsets[1] = offset(x / 2);
    offsets[2] = offset(after(x / 2, width));
  }

  template <class T>
  [[nodiscard]] __device__ Sum weigh(const std::byte* row) const {
    const auto at = [&](int i) { return load_converted<Sum>(reinterpret_cast<const T*>(row + offsets[i])); };
    const Sum side = is_between ? 8 / 16.0 : 2 / 16.0;
    const Sum first = is_between ? 4 / 16.0 : 2 / 16.0;
    const Sum middle = is_between ? 4 / 16.0 : 12 / 16.0;
    return first * at(0) + side * at(2) + middle * at(1);
  }

  unsigned offsets[3];
  bool is_between;
};

template <class Sum>
struct RisingColumn {
  using Row = std::array<Sum, outputs>;

  /// The lattice counts a row's fours, and then stretches of `rows` rows of src, and images.
  __device__ void operator()(Voxel place, std::int64_t /*index*/) const {
    const View& dst = stencil.dst;
    const auto samples = static_cast<int>(dst.size.width * dst.channels);
    const int first = outputs * static_cast<int>(place.x);
    Taps<Sum> taps[outputs];
#pragma unroll
    for (int i = 0; i < outputs; ++i) {
      const int sample = min(first + i, samples - 1);
      const auto x = static_cast<int>(by_channels.of_index(sample));
      taps[i] = {stencil.src, x, sample - x * dst.channels};
    }
    const auto height = static_cast<int>(stencil.src.size.height);
    const int top = rows * static_cast<int>(place.y);
    Row window[2 * turn] = {};  // From the row before y on.
#pragma unroll 1
    for (int y = top - turn; y < min(top + rows, height); y += turn) {
      window[0] = window[2], window[1] = window[3];
      widen(taps, {y < 0 ? before(0, height) : after(y, height), after(y + 1, height)}, place.item, window + turn);
      if (y < top) continue;
      Sum results[2 * turn * outputs];
#pragma unroll
      for (int n = 0; n < turn * outputs; ++n) {
        const auto at = [&](int j) { return window[n / outputs + j][n % outputs]; };
        Sum* result = results + n / outputs * 2 * outputs + n % outputs;
        result[0] = Binomial<Sum>::on(at(0), at(1), at(2));
        result[outputs] = Binomial<Sum>::between(at(1), at(2));
      }
      BlockPlace<2 * turn, outputs> block{first, std::int64_t{2} * y, place.item};
      block.rows = static_cast<int>(dst.size.height - block.y);
      block.columns = min(samples - first, outputs);
      block.in(dst).store(results, stencil.rounding);
    }
  }

  Stencil stencil;
  int rows;
  Divider by_channels{static_cast<std::uint32_t>(stencil.dst.channels), Rounding::toward_zero};

 private:
  __device__ void widen(const Taps<Sum> (&taps)[outputs], std::array<int, turn> ys, std::int64_t item, Row* to) const {
    const ConstView& src = stencil.src;
    dispatch(with_bool_as_u8(src.type), [&]<class T>() {
      if constexpr (!std::is_same_v<T, bool> && (sizeof(Sum) == 8 || fits_f32(type_of<T>))) {
#pragma unroll
        for (int n = 0; n < turn * outputs; ++n)
          to[n / outputs][n % outputs] =
              taps[n % outputs].template weigh<T>(row_of<const std::byte>(src, ys[n / outputs], item));
      }
    });
  }
};

}  // namespace

Fit fit_columns(const PyramidStep& job, const Call& /*call*/) {
  const Stencil& stencil = job.stencil;
  return fit_if(job.goes_up && job.distinct() == stencil.dst.size &&
                    std::max({stencil.src.row_bytes(), stencil.dst.row_bytes(), stencil.src.size.height}) < 1 << 29,
                stencil.dst.size.width * stencil.dst.channels >= least_rising_samples);
}

bool go_up_in_columns(const PyramidStep& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const std::int64_t fours = ceil_div(stencil.dst.size.width * stencil.dst.channels, outputs);
  const std::int64_t height = stencil.src.size.height;
  const std::int64_t share = fours * height * stencil.dst.batch / (least_rising_threads * call.card().multiprocessors);
  const auto rows = static_cast<int>(std::clamp<std::int64_t>(round_up(share, turn), turn, most_rising_rows));
  const Lattice columns{fours, ceil_div(height, rows), 1, stencil.dst.batch};
  if (job.computes_in_floats())
    Processor(call).each(columns, RisingColumn<float>{stencil, rows});
  else
    Processor(call).each(columns, RisingColumn<double>{stencil, rows});
  return true;
}

}  // namespace tamis::detail::gpu
