// Integer images on the integer tensor cores of banded.cuh, exactly. Wider kernels, 16-bit samples and large or
// fractional weights take one pass for each 32 columns, byte and digit. Limited by memory to about 15x15, then by the
// tensor cores.
#include <cuda_pipeline.h>

#include "cuda/cells.hpp"
#include "ops/correlate/cuda/banded.cuh"
#include "ops/correlate/cuda/fixed_point.hpp"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/sum_lanes.hpp"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int prepare_threads = 128;

/// The matrices that cover a kernel row.
constexpr int spans_of(int window_width) { return ceil_div(window_width + 15, 32); }

/// A matrix's rows are shifts of each other, so it is kept as the 4 digits that start at each offset into the kernel
/// row, zero-padded, two offsets to a pair. A lane's part of a matrix is then two pairs.
constexpr int pairs_before = 7;
constexpr int pairs_per_row(int window_width) { return 16 * spans_of(window_width) + 8; }

struct Matrices {
  FixedPoint* format;
  uint2* pairs;     ///< By digit, kernel row and offset.
  int most_digits;  ///< How many digits `pairs` has room for.
  int shared;       ///< The offset in shared memory at which a block keeps its copy.
};

/// Block j writes the matrices of kernel row j.
__global__ void prepare(Correlation job, const __grid_constant__ CellParameter weights,
                        const __grid_constant__ CellParameter along_y, Matrices matrices, Gate gate) {
  wait_and_make_way();
  if (is_closed(gate)) {
    matrices.format->digits = 1;  // With none, the direct method would step in.
    return;
  }
  job.weights = weights.get();
  job.along_y = along_y.get();
  const int width = static_cast<int>(job.stencil.window.width);
  const int height = static_cast<int>(job.stencil.window.height);
  const int thread = static_cast<int>(threadIdx.x);

  __shared__ double partial[prepare_threads / 32][3];
  WeightTotals totals;
  for (int i = thread; i < width * height; i += prepare_threads)
    totals = totals + WeightTotals::of(weight_at(job, i % width, i / width));
  for (int lanes = 16; lanes > 0; lanes /= 2) {
    const auto other = [&](double value) { return __shfl_xor_sync(whole_warp, value, lanes); };
    totals = totals + WeightTotals{other(totals.sum), other(totals.magnitude), other(totals.largest)};
  }
  if (double* mine = partial[thread / 32]; thread % 32 == 0)
    mine[0] = totals.sum, mine[1] = totals.magnitude, mine[2] = totals.largest;
  __syncthreads();
  totals = {};
  for (const double* part : partial) totals = totals + WeightTotals{part[0], part[1], part[2]};
  FixedPoint format(job, totals);
  if (format.digits > matrices.most_digits) format.digits = 0;
  if (blockIdx.x == 0 && thread == 0) *matrices.format = format;

  for (int word = thread; word < 2 * pairs_per_row(width); word += prepare_threads) {
    double four[4];
    for (int k = 0; k < 4; ++k) {
      const int x = 2 * (word / 2 - pairs_before) - word % 2 + k;
      four[k] = x >= 0 && x < width ? weight_at(job, x, static_cast<int>(blockIdx.x)) : 0;
    }
    for (int place = 0; place < format.digits; ++place) {
      std::uint32_t digits = 0;
      for (int k = 0; k < 4; ++k) digits |= format.digit(four[k], place) << 8 * k;
      reinterpret_cast<std::uint32_t*>(matrices.pairs + (place * height + blockIdx.x) * pairs_per_row(width))[word] =
          digits;
    }
  }
}

/// One pass: byte `byte` of the samples from `in` on, times one matrix for each of `height` kernel rows.
template <class T>
__device__ void add_pass(int (&sums)[4 * warp_height], const std::byte* in, int pitch, int byte, const uint2* pairs,
                         int row_pairs, int height) {
  const auto four_at = [&](int column) {
    std::uint32_t words[sizeof(T)];
    load_words<sizeof(T)>(words, in + column * sizeof(T));
    if constexpr (sizeof(T) == 1)
      return words[0];
    else
      return __byte_perm(words[0], words[1], 0x6420 + 0x1111 * byte) ^ (std::is_signed_v<T> ? 0x8080'8080 * byte : 0);
  };
  const auto next_row = [&] {
    const uint2 samples{four_at(0), four_at(16)};
    in += pitch;
    return samples;
  };
  add_banded_rows(sums, height, next_row, [&] {
    const uint2* own = std::exchange(pairs, pairs + row_pairs);
    return uint4{own[0].x, own[0].y, own[8].x, own[8].y};
  });
}

template <class T>
__global__ __launch_bounds__(roomy_threads, 2) void correlate_tensor(const __grid_constant__ Tiling tiling,
                                                                     Matrices matrices) {
  if (is_closed(tiling.gate)) return;
  const FixedPoint& format = *matrices.format;
  const int digits = format.digits;
  const int row_pairs = pairs_per_row(tiling.window_width);
  const int threads = static_cast<int>(blockDim.x * blockDim.y);
  const int vectors = digits * tiling.window_height * row_pairs / 2;
  for (int i = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); i < vectors; i += threads) {
    __pipeline_memcpy_async(shared_at<uint4>(matrices.shared) + i, reinterpret_cast<const uint4*>(matrices.pairs) + i,
                            sizeof(uint4));
  }
  __pipeline_commit();
  const Tile tile(tiling);
  tile.load_lanes<T>();
  __pipeline_wait_prior(0);
  if (digits == 0) return;
  __syncthreads();

  const int lane = static_cast<int>(threadIdx.x % 32);
  const int spans = spans_of(tiling.window_width);
  const uint2* my_pairs = shared_at<uint2>(matrices.shared) + pairs_before + lane % 4 * 2 - lane / 4;
  for_each_task(ceil_div(tile.width(), warp_width) * 32, ceil_div(tile.height(), warp_height), [&](int task, int row) {
    const int x = task / 32 * warp_width;
    const std::byte* in = my_plane(tiling.in) + row * warp_height * tiling.in.pitch + (x + 4 * lane) * sizeof(T);

    // Horner's rule over the products of bytes and digits. It may wrap on the way, since the result fits.
    int sums[4 * warp_height] = {};
#pragma unroll 1
    for (int power = digits + static_cast<int>(sizeof(T)) - 2;; --power) {
#pragma unroll 1
      for (int byte = max(power - digits + 1, 0); byte <= min(power, static_cast<int>(sizeof(T)) - 1); ++byte) {
#pragma unroll 1
        for (int span = 0; span < spans; ++span) {
          const uint2* pairs = my_pairs + (power - byte) * tiling.window_height * row_pairs + 16 * span;
          add_pass<T>(sums, in + 32 * span * sizeof(T), tiling.in.pitch, byte, pairs, row_pairs, tiling.window_height);
        }
      }
      if (power == 0) break;
#pragma unroll
      for (int& sum : sums) sum <<= 8;
    }
    if constexpr (std::is_signed_v<T>) {
#pragma unroll
      for (int& sum : sums) sum = static_cast<int>(static_cast<unsigned>(sum) + format.bias);
    }

    const Quantiser quantiser{tiling.lanes.out, tiling.rounding, format.divider};
    quantiser.store(sums, banded_outputs(tiling, x, row * warp_height));
  });
  Tile(tiling).store();  // Worked out anew, since there are no registers to keep it in.
}

/// The digits to make room for: those that host weights need, or that nearly all others do. 0 if sums would overflow.
int most_digits(const Correlation& job, const CorrelateTuning& tuning) {
  if (job.has_gpu_weights()) return job.exact() || job.weights.count() > tuning.most_three_digit_taps ? 2 : 3;
  WeightTotals totals;
  for (int y = 0; y < job.stencil.window.height; ++y) {
    for (int x = 0; x < job.stencil.window.width; ++x) totals = totals + WeightTotals::of(weight_at(job, x, y));
  }
  totals.magnitude *= job.exact() ? 1 : 1 + 1e-9;  // The GPU adds in another order, and must not find it too large.
  return FixedPoint(job, totals).digits;
}

int matrix_bytes(Size window, int digits) {
  return digits * static_cast<int>(window.height * sizeof(uint2)) * pairs_per_row(static_cast<int>(window.width));
}

}  // namespace

bool correlate_on_tensor_cores(const Correlation& job, Call& call, Gate gate) {
  const CorrelateTuning& tuning = for_card(correlate_tunings, call.card());
  const int digits = most_digits(job, tuning);
  if (digits == 0) return false;
  const Lanes lanes = sum_lanes(job);
  const int bytes = matrix_bytes(job.stencil.window, digits);
  const TileSize size = look_up(tuning.tensor_tile, job.stencil.window.height)[size_of(lanes.in)];
  std::optional<Tiling> tiling =
      plan_tiles(job.stencil, lanes, call.card(), {size, warp_width, warp_height, roomy_threads}, [&](Tiling& t) {
        t.take_in_and_out(32 * spans_of(t.window_width) - 15 - t.window_width);
        t.take_bytes(bytes);
      });
  if (!tiling) return false;

  const CellParameter weights(call, job.weights);
  const CellParameter along_y(call, job.along_y);
  constexpr int header = 128;
  static_assert(sizeof(FixedPoint) <= header && offsetof(FixedPoint, digits) == 0);
  auto* scratch = call.scratch<std::byte>(header + bytes);
  const Matrices matrices{reinterpret_cast<FixedPoint*>(scratch), reinterpret_cast<uint2*>(advanced(scratch, header)),
                          digits, tiling->shared_bytes - bytes};
  launch(call, prepare, {static_cast<unsigned>(job.stencil.window.height), prepare_threads, 0, true}, job, weights,
         along_y, matrices, gate);
  const auto kernel = dispatch_among<std::uint8_t, std::uint16_t, std::int16_t>(
      lanes.in, [&]<class T>() { return correlate_tensor<T>; });
  const auto* has_digits = reinterpret_cast<const int*>(scratch);
  tiling->gate = gate.flag != nullptr ? gate : Gate{has_digits};
  launch_tiles(call, kernel, *tiling, matrices);
  // Weights on the GPU may turn out to need more digits than there is room for.
  if (job.has_gpu_weights()) correlate_directly_or_generally(job, call, {has_digits, false, true});
  return true;
}

}  // namespace tamis::detail::gpu
