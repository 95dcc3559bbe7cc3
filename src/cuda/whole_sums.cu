// Weighted sums for whole.hpp. A table for each axis says where its border's cells are. Limited by the multiply-adds,
// and the looks at shared memory beside them.
#include <bit>

#include "cuda/quantiser.cuh"
#include "cuda/tile.cuh"
#include "cuda/whole.hpp"

namespace tamis::detail::gpu {
namespace {

/// A thread's outputs, along a line.
constexpr int run = 8;

/// Each thread has a place for the outputs beyond a line's end.
template <class Sum>
constexpr int nowhere_bytes = WholeImages::threads * sizeof(Sum);

/// One pass over the images.
template <class Sum>
struct Pass {
  /// Each weight is multiplied by `scale`.
  Pass(const Cells& factor, double scale, std::int64_t length, std::int64_t step, std::int64_t origin, Sum outside)
      : length(static_cast<int>(length)), step(static_cast<int>(step)), origin(origin), outside(outside) {
    factor.for_each_number([&](double weight) { weights[taps++] = static_cast<Sum>(weight * scale); });
  }

  [[nodiscard]] TAMIS_HD int places() const { return round_up(length, run) + round_up(taps, run); }

  /// What it makes of a line that is all constant border.
  [[nodiscard]] Sum of_outside() const {
    Sum sum = 0;
    for (int i = 0; i < taps; ++i) sum += weights[i] * outside;
    return sum;
  }

  /// How many bytes into a line each cell of its windows is; negative for the constant border.
  __device__ void list_places(int* table, Border border) const {
    for (int i = static_cast<int>(threadIdx.x); i < places() && threadIdx.y == 0; i += static_cast<int>(blockDim.x))
      table[i] = static_cast<int>(border_index(origin + i, length, border)) * step * static_cast<int>(sizeof(Sum));
  }

  /// `table` starts at the first output's first cell.
  __device__ void add_up(const Sum* line, const int* table, Sum (&sums)[run]) const {
    const auto read = [&](int first, Sum* cells) {
      std::uint32_t places[run];
      load_words<run>(places, table + first);
#pragma unroll
      for (int i = 0; i < run; ++i) {
        const auto* cell = reinterpret_cast<const std::byte*>(line) + static_cast<int>(places[i]);
        cells[i] = static_cast<int>(places[i]) < 0 ? outside : *reinterpret_cast<const Sum*>(cell);
      }
    };
    Sum cells[2 * run];
    read(0, cells + run);
#pragma unroll
    for (Sum& sum : sums) sum = 0;
#pragma unroll 1
    for (int first = 0; first < taps; first += run) {
#pragma unroll
      for (int i = 0; i < run; ++i) cells[i] = cells[run + i];
      read(first + run, cells + run);
#pragma unroll
      for (int k = 0; k < run && first + k < taps; ++k) {
#pragma unroll
        for (int i = 0; i < run; ++i) sums[i] = fma(weights[first + k], cells[k + i], sums[i]);
      }
    }
  }

  int length;
  int step;  ///< In samples.
  std::int64_t origin;
  int taps = 0;
  Sum outside;
  Sum weights[FactoredSum::most_taps] = {};
};

/// From sums in floats to results.
struct NarrowFinish {
  Quantiser quantiser;
  float factor;  ///< 0 for sums that are exact.

  template <class Where>
  __device__ void store(float (&sums)[run], const Where& where) const {
    if (factor != 0) {
#pragma unroll
      for (float& sum : sums) sum *= factor;
      return quantiser.store(sums, where);
    }
    int wholes[run];
#pragma unroll
    for (int i = 0; i < run; ++i) wholes[i] = __float2int_rn(sums[i]);
    quantiser.store(wholes, where);
  }
};

struct WideFinish {
  WideQuantiser quantiser;

  template <class Where>
  __device__ void store(double (&sums)[run], const Where& where) const {
    quantiser.divide(sums);
#pragma unroll
    for (int i = 0; i < run; ++i) *where.template at<double>(i) = sums[i];
  }
};

template <class Sum, class Finish>
__global__ __launch_bounds__(WholeImages::threads, sizeof(Sum) == 8 ? 2 : 3) void sum_tiny_images(
    const __grid_constant__ Tiling tiling, Planes between, int extra_bytes, const __grid_constant__ Pass<Sum> down,
    const __grid_constant__ Pass<Sum> along, const __grid_constant__ Finish finish) {
  std::byte* nowhere = shared_memory() + extra_bytes + (threadIdx.y * blockDim.x + threadIdx.x) * sizeof(Sum);
  int* rows = shared_at<int>(extra_bytes + nowhere_bytes<Sum>);
  int* columns = rows + down.places();
  down.list_places(rows, tiling.src.border);
  along.list_places(columns, tiling.src.border);
  const Tile tile(tiling);
  tile.load_lanes<Sum, true>(tile.inputs(), tile.whole_walk());

  const auto for_each_run = [&](const Pass<Sum>& pass, int lines, auto visit) {
    for_each_task(tile.height(), lines * ceil_div(pass.length, run), [&](int image, int task) {
      const int number = small_quotient(task, lines);
      visit(image, task - number * lines, run * number);
    });
  };
  const auto lanes_of = [](const Planes& planes, int image) {
    return reinterpret_cast<Sum*>(my_plane(planes) + image * planes.pitch);
  };
  for_each_run(down, along.length, [&](int image, int x, int y) {
    Sum sums[run];
    down.add_up(lanes_of(tiling.in, image) + x, rows + y, sums);
#pragma unroll
    for (int i = 0; i < run; ++i) {
      if (y + i < down.length) lanes_of(between, image)[(y + i) * down.step + x] = sums[i];
    }
  });
  __syncthreads();
  for_each_run(along, down.length, [&](int image, int y, int x) {
    Sum sums[run];
    along.add_up(lanes_of(between, image) + y * down.step, columns + x, sums);
    std::byte* first = my_plane(tiling.out) + image * tiling.out.pitch + (y * down.step + x) * tiling.sample_bytes;
    finish.store(sums,
                 runs_at<1>([&](int i) { return x + i < along.length ? first + i * tiling.sample_bytes : nowhere; },
                            [](int) { return 0; }));
  });
  tile.store<ResultLane<Sum>>();
}

/// The first pass multiplies by `scale`.
template <class Sum, class Finish>
bool start(const FactoredSum& sum, Lanes lanes, double scale, const Finish& finish, const Call& call) {
  const Stencil& stencil = sum.stencil;
  const auto [width, height] = stencil.src.size;
  const Pass<Sum> down(sum.along_y, scale, height, width, stencil.origin.y, static_cast<Sum>(stencil.border_value));
  const Pass<Sum> along(sum.along_x, 1, width, 1, stencil.origin.x, down.of_outside());
  const auto plan = plan_whole(stencil, lanes, call, images_for_lines(stencil),
                               nowhere_bytes<Sum> + (down.places() + along.places()) * sizeof(int));
  if (plan)
    launch_tiles(call, sum_tiny_images<Sum, Finish>, plan->tiling, plan->between, plan->extra_bytes, down, along,
                 finish);
  return plan.has_value();
}

}  // namespace

bool sum_whole_images(const FactoredSum& sum, Call& call) {
  const bool exact = sum.greatest_sum != 0;
  const auto magnitude = static_cast<std::uint64_t>(std::abs(sum.divisor));
  // A power of two goes in first, so that a finite mean has a finite sum.
  const double scale = std::copysign(exact ? 1 : 1.0 / static_cast<double>(std::bit_ceil(magnitude)), sum.divisor);
  const double rest = static_cast<double>(sum.divisor) * scale;
  const Lanes lanes = sum_lanes(sum.stencil, exact, [] { return false; });
  if (lanes.are_wide() || sum.greatest_sum >= 0x1p24 || magnitude >= 1 << 24)
    return start<double>(sum, wide_lanes, scale, WideFinish{WideQuantiser(rest)}, call);
  const Rounding rounding = sum.stencil.rounding;
  const NarrowFinish finish{{lanes.out, rounding, {exact ? static_cast<std::uint32_t>(magnitude) : 1, rounding}},
                            exact ? 0 : static_cast<float>(1 / rest)};
  return start<float>(sum, {Type::f32, lanes.out}, scale, finish, call);
}

}  // namespace tamis::detail::gpu
