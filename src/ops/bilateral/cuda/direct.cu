// The bilateral filter straight from the image, for what no tile holds: many joint channels, and volumes. A
// few lanes share a pixel's joint channels, and add up their parts of each distance. Limited by instructions.
#include <bit>

#include "core/steps/absent.hpp"
#include "cuda/cells.hpp"
#include "cuda/processor.cuh"
#include "cuda/sample_block.cuh"
#include "cuda/tile.cuh"
#include "ops/bilateral/cuda/methods.hpp"
#include "ops/bilateral/cuda/powers.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 256;
constexpr int most_channels_in_a_lane = 16;
/// Each has its nearness in shared memory.
constexpr std::int64_t most_cells = 6'000;

/// One lane's share of an output pixel: up to `Count` channels, which lie `lanes` apart.
template <class Value, int Count>
class Share {
 public:
  __device__ Share(const BilateralMean& job, const Depth& depth, const Place& place, int lanes)
      : job_(job),
        stencil_(job.stencil),
        place_(place),
        lanes_(lanes),
        channels_(Count == 1 ? 1 : small_quotient(job.joint_channels - place.channel + lanes - 1, lanes)),
        pixel_bytes_(stencil_.src.channels * bytes_of(stencil_.src.type)),
        outside_(outside_or_absent<Value>(depth.has(Border::ignore, stencil_), stencil_.border_value,
                                          job.absence.is_missing)) {}

  /// The pixel at column `x` of a `row`, which points to this lane's first channel. Beyond a `constant` or `ignore`
  /// border, the row is null or the column negative.
  __device__ void load(const std::byte* row, int x, Value (&samples)[Count]) const {
    if (row == nullptr || x < 0) {
#pragma unroll
      for (int c = 0; c < Count; ++c) samples[c] = c < channels_ ? outside_ : 0;
      return;
    }
    const std::byte* first = row + std::int64_t{x} * pixel_bytes_;
    // A type that is known here leaves only its own conversion.
    const Type type = stencil_.src.type;
    type == type_of<Value> ? block_at(type_of<Value>, first).load(samples)
    : type == Type::u8     ? block_at(Type::u8, first).load(samples)
    : type == Type::u16    ? block_at(Type::u16, first).load(samples)
                           : block_at(type, first).load(samples);
    if (!job_.absence.is_missing) return;
#pragma unroll
    for (int c = 0; c < Count; ++c)
      samples[c] = c < channels_ && job_.absence.is_missing.of_number(samples[c]) ? absent<Value> : samples[c];
  }

  /// The square of the distance that all the pixel's lanes make up.
  [[nodiscard]] __device__ Value squared(const Value (&differences)[Count]) const {
    if constexpr (Count == 1) return differences[0] * differences[0];
    const bool adds = job_.norm == Norm::l1;
    Value sum = 0;
#pragma unroll
    for (const Value difference : differences) sum += abs(difference) * (adds ? 1 : abs(difference));
    const unsigned members = whole_warp >> (32 - lanes_) << (threadIdx.x % 32 & -lanes_);
    for (int step = 1; step < lanes_; step *= 2) sum += __shfl_xor_sync(members, sum, step);
    return adds ? sum * sum : sum;
  }

  /// `own` is as a `row`, at the output's own pixel.
  __device__ void store(const Value (&means)[Count], const std::byte* own) const {
    const View& dst = stencil_.dst;
    block_at(dst.type, address_of(dst, place_)).store(means, stencil_.rounding);
    for (int c = 0; c < channels_ && job_.absence.is_missing; ++c) {
      if (is_missing_at(stencil_.src.type, own + c * lanes_ * bytes_of(stencil_.src.type), job_.absence.is_missing))
        set_bits_at(dst, {place_.x, place_.y, place_.item, place_.channel + c * lanes_}, job_.absence.out_bits);
    }
  }

 private:
  [[nodiscard]] __device__ SampleBlock<Count, 1> block_at(Type type, const void* first) const {
    return {type, static_cast<std::byte*>(const_cast<void*>(first)), lanes_ * bytes_of(type), 0, channels_};
  }

  const BilateralMean& job_;
  const Stencil& stencil_;
  const Place& place_;
  int lanes_;
  int channels_;
  int pixel_bytes_;
  Value outside_;
};

template <class Value, int Count>
__device__ void weigh(const BilateralMean& job, const Depth& depth, const Place& place, int lanes, Value falloff) {
  const Stencil& stencil = job.stencil;
  const ConstView& src = stencil.src;
  const Share<Value, Count> share(job, depth, place, lanes);
  const Depth::Slices slices(depth, stencil, place.item);
  const std::ptrdiff_t channel_offset = place.channel * bytes_of(src.type);
  const auto row_at = [&](const std::byte* slice, int j) -> const std::byte* {
    const std::int64_t y = map_index(place.y + stencil.origin.y + j, src.size.height, depth.border_y);
    return slice == nullptr || y < 0 ? nullptr : slice + y * src.row_stride + channel_offset;
  };
  const int width = static_cast<int>(stencil.window.width);
  const int height = static_cast<int>(stencil.window.height) / depth.window;
  const std::int64_t left = place.x + stencil.origin.x;
  const bool within_row = left >= 0 && left + width <= src.size.width;
  const std::byte* own_row = row_at(slices[depth.window / 2], height / 2);
  Value centres[Count];
  share.load(own_row, static_cast<int>(left) + width / 2, centres);
  Value sums[Count];
#pragma unroll
  for (int c = 0; c < Count; ++c) sums[c] = centres[c] * 0;
  Value total = 1;

#pragma unroll 1
  for (int k = 0; k < depth.window; ++k) {
    const std::byte* slice = slices[k];
#pragma unroll 1
    for (int j = 0; j < height; ++j) {
      const std::byte* row = row_at(slice, j);
      const Value* nearness = shared_at<Value>(0) + (j * depth.window + k) * width;
#pragma unroll 1
      for (int i = 0; i < width; ++i, ++nearness) {
        if (*nearness > 0) continue;
        const int x = within_row ? static_cast<int>(left) + i
                                 : static_cast<int>(map_index(left + i, src.size.width, stencil.border));
        Value differences[Count];
        share.load(row, x, differences);
#pragma unroll
        for (int c = 0; c < Count; ++c) differences[c] -= centres[c];
        const Value weight = power_of_two(*nearness - falloff * share.squared(differences));
#pragma unroll
        for (int c = 0; c < Count; ++c) sums[c] += weight * differences[c];
        total += weight;
      }
    }
  }
#pragma unroll
  for (int c = 0; c < Count; ++c) sums[c] = centres[c] + sums[c] / total;
  share.store(sums, own_row + (left + width / 2) * src.channels * bytes_of(src.type));
}

/// `places` counts a pixel's lanes or its separate channels, and then columns, rows and images.
template <class Value, int Count>
__global__ __launch_bounds__(threads) void bilateral_of_pixels(const __grid_constant__ BilateralMean job,
                                                               const __grid_constant__ Depth depth,
                                                               const __grid_constant__ CellParameter mask,
                                                               const __grid_constant__ Places places, int lanes,
                                                               Value falloff) {
  const int width = static_cast<int>(job.stencil.window.width);
  for (int cell = static_cast<int>(threadIdx.x); cell < job.stencil.window.area(); cell += threads)
    shared_at<Value>(0)[cell] = static_cast<Value>(job.nearness(mask.get(), cell % width, cell / width, depth.window));
  __syncthreads();
  for (std::int64_t i = first_index(); i < places.count(); i += index_step()) {
    const auto [channel, x, y, item] = places.voxel(i);
    weigh<Value, Count>(job, depth, {x, y, item, static_cast<int>(channel)}, lanes, falloff);
  }
}

template <class Value>
void start(const BilateralMean& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const int joint = job.joint_channels;
  const int lanes = std::min(static_cast<int>(std::bit_ceil<unsigned>(ceil_div(joint, 4))), 32);
  const auto kernel = joint == 1           ? bilateral_of_pixels<Value, 1>
                      : joint <= 4 * lanes ? bilateral_of_pixels<Value, 4>
                                           : bilateral_of_pixels<Value, most_channels_in_a_lane>;
  const Lattice places{joint == 1 ? stencil.channels : lanes, stencil.dst.size.width, stencil.dst.size.height,
                       stencil.dst.batch};
  Grid grid = grid_over(call, places.count(), threads);
  grid.shared_bytes = static_cast<int>(stencil.window.area() * sizeof(Value));
  launch(call, kernel, grid, job, Depth::of(stencil), CellParameter(call, job.mask), Places(places), lanes,
         static_cast<Value>(job.range_falloff));
}

}  // namespace

Fit fit_direct(const BilateralMean& job, const Call& /*call*/) {
  return fit_if(doubles_tell_the_missing(job) && job.stencil.src.pixel_bytes() <= INT32_MAX &&
                job.joint_channels <= 32 * most_channels_in_a_lane && job.stencil.window.area() <= most_cells);
}

bool bilateral_directly(const BilateralMean& job, Call& call) {
  (job.computes_in_floats() ? start<float> : start<double>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
