// A large kernel, for a job with a tolerance, by Fourier transforms of overlapping blocks. Limited by memory.
//
// The weights are real, so two blocks share a transform, as its real and its imaginary part. A transform would spread a
// NaN or an infinity over its block, and floats have no room for the sums of huge samples nor digits for tiny ones. So
// each image's largest sample is noted on the way in, and a gate has the job done again, directly, if any is such.
#include <bit>
#include <cub/block/block_reduce.cuh>

#include "cuda/cells.hpp"
#include "cuda/fourier.hpp"
#include "cuda/lanes.cuh"
#include "cuda/samples.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 64;  ///< Every side of a block is a multiple of this.
constexpr int thread_rows = 8;
constexpr int weighing_threads = 1024;
constexpr std::int64_t most_planes = 1 << 15;

/// What the kernels tell each other.
struct Notes {
  double* magnitude;  ///< Of all the weights together.
  int* redo;
  std::uint32_t* largest;  ///< For each image, the bits of its largest |sample| as a float, rounded up.
};

/// A thread's column of the two blocks in its plane. A grid has planes along z, by image, channel and pair.
struct Column {
  Place places[2];  ///< In dst. If the number of blocks is odd, the last one's partner lies below the image.
  int x;
  int y;
  float2* first;

  __device__ Column(const FftBlocks& blocks, int channels, std::int64_t first_plane, float2* planes)
      : x(static_cast<int>(blockIdx.x * threads + threadIdx.x)),
        y(static_cast<int>(blockIdx.y) * thread_rows),
        first(planes + (blockIdx.z * blocks.size.height + y) * blocks.size.width + x) {
    const std::int64_t plane = first_plane + blockIdx.z;
    const std::int64_t layer = plane / blocks.pairs;
    const std::int64_t item = layer / channels;
    for (int part = 0; part < 2; ++part) {
      const std::int64_t block = 2 * (plane - layer * blocks.pairs) + part;
      const std::int64_t row = block / blocks.across;
      places[part] = {(block - row * blocks.across) * blocks.outputs.width + x, row * blocks.outputs.height + y, item,
                      static_cast<int>(layer - item * channels)};
    }
  }
};

template <class T>
__global__ __launch_bounds__(threads) void gather_blocks(const __grid_constant__ Stencil stencil, FftBlocks blocks,
                                                         std::int64_t first_plane, float2* planes, Notes notes) {
  const Column column(blocks, stencil.channels, first_plane, planes);
  const ConstView& src = stencil.src;
  T samples[2][thread_rows];
  const T outside = to_sample<T>(stencil.border_value);
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const Place& place = column.places[part];
    const std::int64_t x = map_index(place.x + stencil.origin.x, src.size.width, stencil.border);
    const std::int64_t top = place.y + stencil.origin.y;
    const auto sample_in = [&](std::int64_t y) {
      return row_of<const T>(src, y, place.item)[x * src.channels + place.channel];
    };
    if (x >= 0 && top >= 0 && top + thread_rows <= src.size.height) {
#pragma unroll
      for (int j = 0; j < thread_rows; ++j) samples[part][j] = sample_in(top + j);
    } else {
#pragma unroll
      for (int j = 0; j < thread_rows; ++j) {
        const std::int64_t y = map_index(top + j, src.size.height, stencil.border);
        samples[part][j] = x >= 0 && y >= 0 ? sample_in(y) : outside;
      }
    }
  }
  std::uint32_t largest = 0;
#pragma unroll
  for (int j = 0; j < thread_rows; ++j) {
    const auto real = value_of(samples[0][j]);
    const auto imaginary = value_of(samples[1][j]);
    column.first[j * blocks.size.width] = {static_cast<float>(real), static_cast<float>(imaginary)};
    for (const auto value : {real, imaginary}) {
      if constexpr (FloatSample<T>)
        largest = max(largest, __float_as_uint(sizeof(T) == 8 ? __double2float_ru(fabs(value)) : value) << 1 >> 1);
    }
  }
  std::uint32_t* known = notes.largest + column.places[0].item;
  if (FloatSample<T> && largest > __ldcg(known)) atomicMax(known, largest);
}

template <class T>
__global__ __launch_bounds__(threads) void scatter_blocks(const __grid_constant__ Stencil stencil, FftBlocks blocks,
                                                          std::int64_t first_plane, float2* planes, Notes notes,
                                                          double reciprocal) {
  const Column column(blocks, stencil.channels, first_plane, planes);
  if (column.x >= blocks.outputs.width || column.y >= blocks.outputs.height) return;
  float2 results[thread_rows];
#pragma unroll
  for (int j = 0; j < thread_rows; ++j) results[j] = column.first[j * blocks.size.width];
  const double gain = *notes.magnitude * reciprocal;
  const View& dst = stencil.dst;
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const Place& place = column.places[part];
    const std::int64_t rows =
        place.x < dst.size.width ? min(dst.size.height - place.y, blocks.outputs.height - column.y) : 0;
#pragma unroll
    for (int j = 0; j < thread_rows; ++j) {
      if (j >= rows) break;
      row_of<T>(dst, place.y + j, place.item)[place.x * dst.channels + place.channel] =
          to_sample<T>(gain * (part == 0 ? results[j].x : results[j].y), stencil.rounding);
    }
  }
}

/// One block, before all else.
__global__ void weigh(Cells weights, std::int64_t batch, Notes notes) {
  using Reduce = cub::BlockReduce<double, weighing_threads>;
  __shared__ Reduce::TempStorage storage;
  double sum = 0;
  for (int i = static_cast<int>(threadIdx.x); i < weights.count(); i += weighing_threads)
    sum += fabs(weights.number(i % weights.width, i / weights.width));
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) *notes.magnitude = sum, *notes.redo = !(sum < 0x1p900);
  for (std::int64_t item = threadIdx.x; item < batch; item += weighing_threads) notes.largest[item] = 0;
}

/// Scaled so that the results of the backward transform are no larger than the samples.
__global__ void lay_weights(Cells weights, Size size, float2* plane, Notes notes) {
  const double magnitude = *notes.magnitude;
  for (std::int64_t i = first_index(); i < size.area(); i += index_step()) {
    const auto x = static_cast<int>(i % size.width);
    const auto y = static_cast<int>(i / size.width);
    const bool counts = x < weights.width && y < weights.height && magnitude > 0;
    plane[i] = {counts ? static_cast<float>(weights.number(x, y) / magnitude / static_cast<double>(size.area())) : 0,
                0};
  }
}

/// By the conjugate, since this is a correlation. A thread takes two frequencies, of plane `blockIdx.y`.
__global__ void multiply(float4* planes, const float4* spectrum) {
  const std::int64_t i = first_index();
  const float4 w = spectrum[i];
  float4& both = planes[blockIdx.y * index_step() + i];
  const float4 v = both;
  both = {v.x * w.x + v.y * w.y, v.y * w.x - v.x * w.y, v.z * w.z + v.w * w.w, v.w * w.z - v.z * w.w};
}

__global__ void judge(std::int64_t batch, Notes notes) {
  for (std::int64_t item = first_index(); item < batch; item += index_step()) {
    const float largest = __uint_as_float(notes.largest[item]);
    if (largest != 0 && !(largest > 0x1p-60F && largest < 0x1p80F)) *notes.redo = 1;
  }
}

/// The planes that the scratch has room for, beside the weights' spectrum and cuFFT's work area, which is no larger
/// than they are.
std::int64_t planes_that_fit(const Stencil& stencil, Size block, const Call& call) {
  const std::int64_t room =
      static_cast<std::int64_t>(call.scratch_left()) - 8 * (stencil.window.area() + stencil.dst.batch) - 4096;
  return (room / (8 * block.area()) - 1) / 2;
}

}  // namespace

std::optional<FftBlocks> plan_fft(const Stencil& stencil, const Call& call) {
  const auto& sides = for_card(correlate_tunings, call.card()).fft_sides;
  std::optional<FftBlocks> best;
  double least = HUGE_VAL;
  for (const auto& [width, cost_along_x] : sides) {
    for (const auto& [height, cost_along_y] : sides) {
      FftBlocks blocks{{width, height}, {width - stencil.window.width + 1, height - stencil.window.height + 1}};
      if (blocks.outputs.width < 1 || blocks.outputs.height < 1 || planes_that_fit(stencil, blocks.size, call) < 1)
        continue;
      blocks.across = ceil_div(stencil.dst.size.width, blocks.outputs.width);
      blocks.pairs = ceil_div(blocks.across * ceil_div(stencil.dst.size.height, blocks.outputs.height), 2);
      const double work = cost_along_x * cost_along_y * static_cast<double>(blocks.pairs * blocks.size.area());
      if (work < least) best = blocks, least = work;
    }
  }
  return best;
}

bool correlate_by_fft(const Correlation& given, Call& call) {
  const Stencil& stencil = given.stencil;
  const FftBlocks blocks = *plan_fft(stencil, call);
  const std::int64_t batch = stencil.dst.batch;
  const std::int64_t total = blocks.pairs * stencil.channels * batch;
  const std::int64_t area = blocks.size.area();
  const std::int64_t band_bytes = for_card(correlate_tunings, call.card()).fft_band_bytes;
  const std::int64_t fitting =
      std::clamp<std::int64_t>(band_bytes / (8 * area), 1, planes_that_fit(stencil, blocks.size, call));
  const auto whole_plan = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(fitting));
  const auto each = static_cast<int>(std::min({whole_plan, total, most_planes}));

  Correlation job = given;
  job.weights = upload(call, job.weights);
  const Fourier transform(call, blocks.size, each);
  auto* spectrum = call.scratch<float2>((each + 1) * area);
  float2* planes = advanced(spectrum, area);
  auto* numbers = call.scratch<double>(2 + batch / 2);
  auto* flags = reinterpret_cast<int*>(advanced(numbers, 1));
  const Notes notes{numbers, flags, reinterpret_cast<std::uint32_t*>(advanced(flags, 1))};

  const auto redo = [&] { correlate_tap_by_tap(job, call, {notes.redo, true, true}); };
  call.rehearse(redo);
  launch(call, weigh, {1, weighing_threads}, job.weights, batch, notes);
  launch(call, lay_weights, grid_over(call, area), job.weights, blocks.size, spectrum, notes);
  transform(spectrum, 1, Fourier::Direction::forward);
  const auto gather = dispatch(stencil.src.type, [&]<class T>() { return gather_blocks<T>; });
  const auto scatter = dispatch(stencil.dst.type, [&]<class T>() { return scatter_blocks<T>; });
  for (std::int64_t first = 0; first < total; first += each) {
    const auto count = static_cast<int>(std::min<std::int64_t>(each, total - first));
    const Grid columns{dim3(blocks.size.width / threads, blocks.size.height / thread_rows, count), threads};
    launch(call, gather, columns, stencil, blocks, first, planes, notes);
    transform(planes, count, Fourier::Direction::forward);
    launch(call, multiply, {dim3(area / 2 / 256, count), 256}, reinterpret_cast<float4*>(planes),
           reinterpret_cast<const float4*>(spectrum));
    transform(planes, count, Fourier::Direction::backward);
    launch(call, scatter, columns, stencil, blocks, first, planes, notes, 1 / static_cast<double>(job.divisor));
  }
  launch(call, judge, grid_over(call, batch), batch, notes);
  redo();
  return true;
}

}  // namespace tamis::detail::gpu
