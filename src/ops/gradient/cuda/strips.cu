// Gradients of a small image, or of several channels. A thread takes a few rows of one sample's column straight from
// the image, and the first-level cache gives it its neighbours' columns. Limited by the instructions around each load.
#include "cuda/strip.cuh"
#include "ops/gradient/cuda/methods.hpp"
#include "ops/gradient/cuda/slopes.cuh"

namespace tamis::detail::gpu {
namespace {

using strips::rows;
constexpr int threads = 128;

template <class T, int Side>
__global__ __launch_bounds__(threads) void gradient_of_strips(const __grid_constant__ Strips frame,
                                                              const __grid_constant__ SlopeOutputs outputs,
                                                              const __grid_constant__ SlopeWeights<Side> weights) {
  using Column = Slopes<float, rows, 1>;
  const int sample = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  const int x = small_quotient(sample, frame.written);
  const int first_channel = sample - x * frame.written;
  const int y = min(static_cast<int>(blockIdx.y) * rows, frame.height - rows);
  wait_for_stream();

  const Column slopes = Column::steepest(outputs, first_channel, [&](int channel) {
    float samples[rows + Side - 1][Side];
    Strip<rows>(frame, x, y, channel).template load<T>(samples);
    Column sums;
#pragma unroll
    for (int row = 0; row < rows + Side - 1; ++row) sums.add_row(weights, row, samples[row]);
    return sums;
  });
  if (x < frame.width) slopes.store(outputs, {x * outputs.channels + first_channel, y, blockIdx.z});
}

/// For one channel, whose neighbouring columns the warp lends.
template <class T, int Side>
__global__ __launch_bounds__(strips::max_threads) void gradient_of_narrow_strips(
    const __grid_constant__ Strips frame, const __grid_constant__ SlopeOutputs outputs,
    const __grid_constant__ SlopeWeights<Side> weights) {
  const NarrowStrip<Side> strip(frame);
  Slopes<float, rows, 1> slopes;
  strip.template scan<T, float>([&](int row, const float* line) { slopes.add_row(weights, row, line); });
  slopes.scale(outputs);
  const Place first = strip.place(0);
  if (strip.has_outputs()) slopes.template store<4>(outputs, {first.x, first.y, first.item});
}

template <int Side>
void start(const Gradient& job, const Call& call) {
  const bool is_narrow = job.stencil.src.channels == 1;
  const View& dst = job.stencil.dst;
  const dim3 blocks(ceil_div(dst.size.width * job.stencil.channels, threads), ceil_div(dst.size.height, rows),
                    dst.batch);
  const auto kernel = dispatch_tuned(job.stencil.src.type, [&]<class T>() {
    return is_narrow ? gradient_of_narrow_strips<T, Side> : gradient_of_strips<T, Side>;
  });
  launch(call, kernel, is_narrow ? strips::narrow_grid(job.stencil, call) : Grid{blocks, threads, 0, true},
         Strips(job.stencil), SlopeOutputs(job), SlopeWeights<Side>(job.weights));
}

}  // namespace

bool gradient_in_strips(const Gradient& job, Call& call) {
  (job.weights.side == 3 ? start<3> : start<5>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
