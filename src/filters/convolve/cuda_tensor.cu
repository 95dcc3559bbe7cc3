// Integer images on the integer tensor cores, exactly.
//
// A kernel row, repeated down a diagonal, is a 16x32 matrix that takes 32 neighbouring bytes to 16 outputs. One mma
// applies it to 8 such stretches of an image row: 128 outputs. A warp works on 8 output rows, so each image row that
// it reads serves 8 mma. Wider kernels, 16-bit samples and large or fractional weights take one such pass for each
// 32 columns, byte and digit. Limited by memory to about 15x15, then by the tensor cores.
#include "cuda/cells.hpp"
#include "cuda/finish.cuh"
#include "cuda/tile.cuh"
#include "filters/convolve/cuda.hpp"
#include "filters/convolve/fixed_point.hpp"
#include "filters/convolve/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int warp_width = 128;
constexpr int warp_height = 8;
constexpr int prepare_threads = 128;

/// The matrices that cover a kernel row.
constexpr int spans_of(int window_width) { return ceil_div(window_width + 15, 32); }

/// Each lane's part of every matrix, by digit, span and kernel row; and one more, which is only prefetched.
struct Matrices {
  FixedPoint* format;
  uint4* lanes;
};

/// Block j writes the matrices of kernel row j.
__global__ void prepare(Correlation job, const __grid_constant__ CellParameter weights,
                        const __grid_constant__ CellParameter along_y, Matrices matrices) {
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
  const FixedPoint format(job, totals);
  if (blockIdx.x == 0 && thread == 0) *matrices.format = format;

  // Lane 4g + t holds rows g and g + 8, at columns 4t and 16 + 4t. Those rows are made to stand for outputs 2g and
  // 2g + 1, so that a lane's results are neighbours.
  const int lane = thread / 4;
  const int output = lane / 4 * 2 + thread % 2;
  const int column = lane % 4 * 4 + thread % 4 / 2 * 16;
  for (int span = 0; span < spans_of(width); ++span) {
    double four[4];
    for (int k = 0; k < 4; ++k) {
      const int x = 32 * span + column + k - output;
      four[k] = x >= 0 && x < width ? weight_at(job, x, static_cast<int>(blockIdx.x)) : 0;
    }
    for (int place = 0; place < format.digits; ++place) {
      std::uint32_t word = 0;
      for (int k = 0; k < 4; ++k) word |= format.digit(four[k], place) << 8 * k;
      uint4* matrix = matrices.lanes + ((place * spans_of(width) + span) * height + blockIdx.x) * 32;
      reinterpret_cast<std::uint32_t*>(matrix)[thread] = word;
    }
  }
}

__device__ void multiply_add([[maybe_unused]] int* sums, [[maybe_unused]] uint4 weights,
                             [[maybe_unused]] uint2 samples) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[2]), "+r"(sums[1]), "+r"(sums[3])
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(samples.x), "r"(samples.y));
#endif
}

/// One pass: byte `byte` of the samples from `in` on, times one matrix for each of `height` kernel rows.
template <class T>
__device__ void add_pass(int (&sums)[4 * warp_height], const std::byte* in, int pitch, int byte, const uint4* matrix,
                         int height) {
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

  uint2 ring[warp_height];
#pragma unroll
  for (int y = 0; y < warp_height - 1; ++y) ring[y] = next_row();
  uint4 coming = __ldg(matrix);
#pragma unroll 1
  for (;;) {
#pragma unroll
    for (int step = 0; step < warp_height; ++step) {
      const uint4 weights = coming;
      coming = __ldg(matrix += 32);
      ring[(step + warp_height - 1) % warp_height] = next_row();
#pragma unroll
      for (int y = 0; y < warp_height; ++y) multiply_add(sums + 4 * y, weights, ring[(step + y) % warp_height]);
      if (--height == 0) return;
    }
  }
}

template <class T>
__global__ __launch_bounds__(max_tile_threads) void correlate_tensor(const __grid_constant__ Tiling tiling,
                                                                     Matrices matrices, Rounding rounding) {
  const FixedPoint format = *matrices.format;
  const Tile tile(tiling);
  tile.load<sizeof(T)>();
  if (format.digits == 0) return;

  const int lane = static_cast<int>(threadIdx.x % 32);
  const int spans = spans_of(tiling.window_width);
  const Finisher finisher{tiling.dst.type, rounding, format.divider};
  for_each_task(ceil_div(tile.width(), warp_width) * 32, ceil_div(tile.height(), warp_height), [&](int task, int row) {
    const int x = task / 32 * warp_width;
    const std::byte* in = my_plane(tiling.in) + row * warp_height * tiling.in.pitch + (x + 4 * lane) * sizeof(T);

    // Horner's rule over the products of bytes and digits. It may wrap on the way, since the result fits.
    int sums[4 * warp_height] = {};
#pragma unroll 1
    for (int power = format.digits + static_cast<int>(sizeof(T)) - 2;; --power) {
#pragma unroll 1
      for (int byte = max(power - format.digits + 1, 0); byte <= min(power, static_cast<int>(sizeof(T)) - 1); ++byte) {
#pragma unroll 1
        for (int span = 0; span < spans; ++span) {
          const uint4* matrix = matrices.lanes + ((power - byte) * spans + span) * tiling.window_height * 32 + lane;
          add_pass<T>(sums, in + 32 * span * sizeof(T), tiling.in.pitch, byte, matrix, tiling.window_height);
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

    std::byte* out = my_plane(tiling.out) + row * warp_height * tiling.out.pitch;
    finisher.store(sums, runs_at<2>([&](int run) { return out + run / 2 * tiling.out.pitch; },
                                    [&](int run) { return x + lane % 4 * 32 + run % 2 * 16 + lane / 4 * 2; }));
  });
  tile.store();
}

std::optional<Tiling> plan(const Correlation& job, const Call& call) {
  const int sample_bytes = size_of(job.stencil.src.type);
  return plan_tiles(
      job.stencil, card_of(call), convolve_tuning::tensor_tile(sample_bytes, job.stencil.window), [&](Tiling& tiling) {
        tiling.take_in_and_out(sample_bytes, 32 * spans_of(tiling.window_width) - 15 - tiling.window_width);
      });
}

std::size_t matrix_count(Size window) {
  return FixedPoint::max_digits * spans_of(static_cast<int>(window.width)) * window.height + 1;
}

bool weights_on_gpu(const Correlation& job) { return job.weights.on_gpu || job.along_y.on_gpu; }

Fit fit(const Correlation& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const auto [width, height] = stencil.window;
  const bool rounded_bytes = stencil.src.type == Type::u8 && !is_float(stencil.dst.type);
  if (card_of(call).architecture < 80 || !is_tuned(stencil.src.type) || !is_tuned(stencil.dst.type) ||
      !(job.exact() || rounded_bytes) || (job.separable() && weights_on_gpu(job)) || width * height > 1 << 16 ||
      matrix_count(stencil.window) * 512 > call.scratch_left() / 2) {
    return Fit::unable;
  }
  using namespace convolve_tuning;
  const bool preferred = width * height >= least_tensor_taps && width > 1 &&
                         output_count(stencil) >= least_tensor_products / (width * height) &&
                         stencil.dst.size.width >= warp_width / 4 &&
                         (!job.separable() || (job.exact() && std::max(width, height) <= max_tensor_separable_side));
  if ((!preferred && forced_method().empty()) || !plan(job, call)) return Fit::unable;
  if (weights_on_gpu(job)) return fit_if(true, preferred);
  WeightTotals totals;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) totals = totals + WeightTotals::of(weight_at(job, x, y));
  }
  totals.magnitude *= job.exact() ? 1 : 1 + 1e-9;  // The GPU adds in another order, and must not find it too large.
  return fit_if(FixedPoint(job, totals).digits != 0, preferred);
}

void run(const Correlation& job, Call& call) {
  const CellParameter weights(call, job.weights);
  const CellParameter along_y(call, job.along_y);
  constexpr int header = 8;  // In vectors, so that the matrices start on a cache line.
  static_assert(sizeof(FixedPoint) <= header * sizeof(uint4) && offsetof(FixedPoint, digits) == 0);
  auto* scratch = call.scratch<uint4>(header + 32 * matrix_count(job.stencil.window));
  const Matrices matrices{reinterpret_cast<FixedPoint*>(scratch), scratch + header};

  launch(call, prepare, {static_cast<unsigned>(job.stencil.window.height), prepare_threads}, job, weights, along_y,
         matrices);
  const auto kernel = dispatch_among<std::uint8_t, std::uint16_t, std::int16_t>(
      job.stencil.src.type, [&]<class T>() { return correlate_tensor<T>; });
  launch_tiles(call, kernel, *plan(job, call), matrices, job.rounding);
  if (weights_on_gpu(job)) correlate_direct(job, call, {reinterpret_cast<const int*>(scratch), false});
}

}  // namespace

const Method<Correlation> convolve_tensor{"tensor", fit, run};

}  // namespace tamis::detail::gpu
