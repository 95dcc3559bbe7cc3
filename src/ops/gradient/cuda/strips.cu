// Gradients of an image of any size. A thread takes a few rows of one sample's column straight from the image, and the
// first-level cache gives it its neighbours' columns. Limited by memory.
#include "cuda/strip.cuh"
#include "ops/gradient/cuda/methods.hpp"
#include "ops/gradient/cuda/slopes.cuh"
#include "ops/gradient/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

template <int Side>
struct Weights {
  float at[Side][Side];
};

template <class T, int Side>
__global__ __launch_bounds__(strips::max_threads) void gradient_of_strips(
    const __grid_constant__ Strips frame, const __grid_constant__ Gradient job,
    const __grid_constant__ Weights<Side> weights) {
  constexpr int rows = gradient_rows(Side);
  const int sample = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int x = small_quotient(sample, frame.written);
  const int first_channel = sample - x * frame.written;
  const int y = min(static_cast<int>(blockIdx.y) * rows, frame.height - rows);
  wait_for_stream();

  const Slopes<float, rows> slopes(job, first_channel, [&](int channel, float* xs, float* ys) {
    float samples[rows + Side - 1][Side];
    Strip<rows>(frame, x, y, channel).template load<T>(samples);
#pragma unroll
    for (int row = 0; row < rows; ++row) {
#pragma unroll
      for (int cell = 0; cell < Side * Side; ++cell) {
        const int i = cell % Side;
        const int j = cell / Side;
        xs[row] = fmaf(weights.at[j][i], samples[row + j][i], xs[row]);
        ys[row] = fmaf(weights.at[i][j], samples[row + j][i], ys[row]);
      }
    }
  });
  if (x < frame.width) slopes.store({x, y, blockIdx.z, first_channel});
}

template <int Side>
void start(const Gradient& job, const Call& call) {
  Weights<Side> weights{};
  for (int cell = 0; cell < Side * Side; ++cell)
    weights.at[cell / Side][cell % Side] = static_cast<float>(job.weights.at(cell % Side, cell / Side));
  const View& dst = job.stencil.dst;
  const int threads = for_card(gradient_tunings, call.card()).threads;
  const dim3 blocks(ceil_div(dst.size.width * job.stencil.channels, threads),
                    ceil_div(dst.size.height, gradient_rows(Side)), dst.batch);
  const auto kernel = dispatch_tuned(job.stencil.src.type, [&]<class T>() { return gradient_of_strips<T, Side>; });
  launch(call, kernel, {blocks, static_cast<unsigned>(threads), 0, true}, Strips(job.stencil), job, weights);
}

}  // namespace

bool gradient_in_strips(const Gradient& job, Call& call) {
  (job.weights.side == 3 ? start<3> : start<5>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
