// Gradients of a batch of small images of one channel. A thread takes a few rows of one column, and finds all their
// cells for itself, so a warp may span several images. Limited by the instructions around each load.
#include "cuda/lone_sample.cuh"
#include "cuda/processor.cuh"
#include "cuda/strip.hpp"
#include "ops/gradient/cuda/methods.hpp"
#include "ops/gradient/cuda/slopes.cuh"

namespace tamis::detail::gpu {
namespace {

using strips::rows;

template <int Side>
struct SlopesOfColumn {
  /// The lattice's y counts strips.
  __device__ void operator()(Voxel strip, std::int64_t /*index*/) const {
    const auto x = static_cast<int>(strip.x);
    const auto y = static_cast<int>(rows * strip.y);
    float samples[rows + Side - 1][Side];
    const std::byte* image = frame.src + strip.item * frame.src_batch_stride;
    dispatch_tuned(type, [&]<class T>() {
#pragma unroll
      for (int j = 0; j < rows + Side - 1; ++j) {
        const auto* row =
            reinterpret_cast<const T*>(image + std::int64_t{frame.along_y.index(y + j)} * frame.src_row_stride);
#pragma unroll
        for (int i = 0; i < Side; ++i) samples[j][i] = load_converted<float>(row + frame.along_x.index(x + i));
      }
    });
    Slopes<float, rows, 1> slopes;
#pragma unroll
    for (int j = 0; j < rows + Side - 1; ++j) {
#pragma unroll
      for (int i = 0; i < Side && frame.filled; ++i) {
        if (frame.along_y.outside(y + j) || frame.along_x.outside(x + i)) samples[j][i] = frame.fill;
      }
      slopes.add_row(weights, j, samples[j]);
    }
    slopes.scale(outputs);
    slopes.store(outputs, {.sample = x, .y = y, .item = strip.item, .rows = min(frame.height - y, rows)});
  }

  Type type;
  Strips frame;
  SlopeOutputs outputs;
  SlopeWeights<Side> weights;
};

template <int Side>
void start(const Gradient& job, Call& call) {
  const View& dst = job.stencil.dst;
  Processor(call).each(Lattice{dst.size.width, ceil_div(dst.size.height, rows), 1, dst.batch},
                       SlopesOfColumn<Side>{job.stencil.src.type, Strips(job.stencil), SlopeOutputs(job),
                                            SlopeWeights<Side>(job.weights)});
}

}  // namespace

bool gradient_in_columns(const Gradient& job, Call& call) {
  (job.weights.side == 3 ? start<3> : start<5>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
