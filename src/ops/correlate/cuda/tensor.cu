// Integer images on the integer tensor cores of banded.cuh, exactly. Wider kernels, 16-bit samples and large or
// fractional weights take one pass for each 32 columns, byte and digit. If an int cannot hold the sums of 16-bit
// samples, each byte has its own. Limited by memory to about 15x15, then by the tensor cores.
#include "ops/correlate/cuda/tensor.cuh"

#include "cuda/cells.hpp"
#include "cuda/warp.cuh"
#include "ops/correlate/cuda/sum_lanes.hpp"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int prepare_threads = 128;

/// Block j writes the matrices of kernel row j.
__global__ void write_matrices(Correlation job, const __grid_constant__ CellParameter weights,
                               const __grid_constant__ CellParameter along_y, DigitMatrices matrices, Gate gate) {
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
  totals = {sum_in_warp(totals.sum), sum_in_warp(totals.magnitude),
            fold_in_warp(totals.largest, [](double a, double b) { return fmax(a, b); })};
  if (double* mine = partial[thread / 32]; thread % 32 == 0)
    mine[0] = totals.sum, mine[1] = totals.magnitude, mine[2] = totals.largest;
  __syncthreads();
  totals = {};
  for (const double* part : partial) totals = totals + WeightTotals{part[0], part[1], part[2]};
  FixedPoint format(job, totals, matrices.by_bytes, matrices.proven_bits);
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

template <class T, bool ByBytes, int Blocks = ByBytes ? 1 : 2>
__global__ __launch_bounds__(roomy_threads, Blocks) void correlate_tensor(const __grid_constant__ Tiling tiling,
                                                                          DigitMatrices matrices) {
  if (is_closed(tiling.gate)) return;
  const FixedPoint& format = *matrices.format;
  const int digits = matrices.start_loading(tiling);
  const Tile tile(tiling);
  tile.load_lanes<T>();
  __pipeline_wait_prior(0);
  if (digits == 0) return;
  __syncthreads();

  for_each_task(ceil_div(tile.width(), warp_width) * 32, ceil_div(tile.height(), warp_height), [&](int task, int row) {
    const int x = task / 32 * warp_width;
    const std::byte* in = my_plane(tiling.in) + row * warp_height * tiling.in.pitch + x * sizeof(T);
    int sums[4 * warp_height] = {};
    matrices.multiply<T>(sums, tiling, digits, {in, tiling.in.pitch, ByBytes ? 1 : sizeof(T), 0, ByBytes ? 1 : 0});
    if constexpr (std::is_signed_v<T>) {
#pragma unroll
      for (int& sum : sums) sum = static_cast<int>(static_cast<unsigned>(sum) + format.bias);
    }

    const auto store = [&](auto& totals) {
      const Quantiser quantiser{tiling.lanes.out, tiling.rounding, format.divider};
      quantiser.store(totals, banded_outputs(tiling, x, row * warp_height));
    };
    if constexpr (ByBytes) {
      int lows[4 * warp_height] = {};
      matrices.multiply<T>(lows, tiling, digits, {in, tiling.in.pitch, 1});
      double totals[4 * warp_height];
#pragma unroll
      for (int i = 0; i < 4 * warp_height; ++i) totals[i] = fma(256.0, 1.0 * sums[i], 1.0 * lows[i]);
      store(totals);
    } else {
      store(sums);
    }
  });
  Tile(tiling).store<AnyNarrowLane, Finish::sixteen>();  // Worked out anew, since there are no registers to keep it in.
}

}  // namespace

DigitMatrices::DigitMatrices(const Correlation& job, const Call& call, bool by_bytes) : by_bytes(by_bytes) {
  if (job.has_gpu_weights())
    most_digits =
        job.exact() || job.weights.count() > for_card(correlate_tunings, call.card()).most_three_digit_taps ? 2 : 3;
  else
    choose_digits(job);
  bytes = most_digits * static_cast<int>(job.stencil.window.height * sizeof(uint2)) *
          pairs_per_row(static_cast<int>(job.stencil.window.width));
}

void DigitMatrices::choose_digits(const Correlation& job) {
  WeightTotals totals;
  for_each_weight(job, [&](double weight) { totals = totals + WeightTotals::of(weight); });
  totals.magnitude *= job.exact() ? 1 : 1 + 1e-9;  // The GPU adds in another order, and must not find it too large.
  most_digits = FixedPoint(job, totals, by_bytes).digits;
  // The sums of a large kernel may need bits that its weights can spare: most are out by far less than they could be.
  for (int spared = 1; spared <= 2 && most_digits == 0 && !job.exact(); ++spared) {
    const int bits = FixedPoint::bits_for_any_weights(job) - spared;
    if (const FixedPoint fewer(job, totals, by_bytes, bits); fewer.digits != 0 && fewer.is_close_for(job))
      most_digits = fewer.digits, proven_bits = bits;
  }
}

bool tensor_sums_fit(const Correlation& job, const Call& call) {
  if (job.exact()) return true;
  return (job.has_gpu_weights() ? FixedPoint(job, {.sum = 1, .magnitude = 1}, false).digits
                                : DigitMatrices(job, call).most_digits) != 0;
}

Gate DigitMatrices::prepare(const Correlation& job, Call& call, Gate gate) {
  const CellParameter weights(call, job.weights);
  const CellParameter along_y(call, job.along_y);
  constexpr int header = 128;
  static_assert(sizeof(FixedPoint) <= header && offsetof(FixedPoint, digits) == 0);
  auto* scratch = call.scratch<std::byte>(header + bytes);
  format = reinterpret_cast<FixedPoint*>(scratch);
  pairs = reinterpret_cast<uint2*>(advanced(scratch, header));
  launch(call, write_matrices, {static_cast<unsigned>(job.stencil.window.height), prepare_threads, 0, true}, job,
         weights, along_y, *this, gate);
  return {reinterpret_cast<const int*>(scratch)};
}

bool correlate_on_tensor_cores(const Correlation& job, Call& call, Gate gate) {
  const Lanes lanes = sum_lanes(job);
  DigitMatrices matrices(job, call);
  const bool overflow =
      job.has_gpu_weights() ? !narrow_sums_hold(job, likely_magnitude_of(job)) : matrices.most_digits == 0;
  if (overflow && job.exact() && size_of(lanes.in) == 2) matrices = DigitMatrices(job, call, true);
  if (matrices.most_digits == 0) return false;
  const TileSize size =
      look_up(for_card(correlate_tunings, call.card()).tensor_tile, job.stencil.window.height)[size_of(lanes.in)];
  std::optional<Tiling> tiling =
      plan_tiles(job.stencil, lanes, call.card(), {size, warp_width, warp_height, roomy_threads}, [&](Tiling& t) {
        t.take_in_and_out(32 * spans_of(t.window_width) - 15 - t.window_width);
        matrices.take_room(t);
      });
  if (!tiling) return false;

  const Gate has_digits = matrices.prepare(job, call, gate);
  const auto kernel = dispatch_among<std::uint8_t, std::uint16_t, std::int16_t>(lanes.in, [&]<class T>() {
    constexpr bool has_two_bytes = sizeof(T) == 2;
    return matrices.by_bytes ? correlate_tensor<T, has_two_bytes> : correlate_tensor<T, false>;
  });
  tiling->gate = gate.flag != nullptr ? gate : has_digits;
  // Weights on the GPU may turn out to need more digits than there is room for.
  const auto otherwise = [&] {
    if (job.has_gpu_weights()) correlate_tap_by_tap(job, call, {has_digits.flag, false, true});
  };
  call.rehearse(otherwise);
  launch_tiles(call, kernel, *tiling, matrices);
  otherwise();
  return true;
}

}  // namespace tamis::detail::gpu
