// The method `planar`. A block for each of many channels would use only a sliver of every sector that it reads and
// writes, so they are first transposed into planes, through shared memory. Limited by memory.
#include "cuda/block.cuh"
#include "cuda/processor.cuh"
#include "cuda/rearranged.hpp"
#include "cuda/vector_strip.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 256;
constexpr int tile_bytes = 16 << 10;
constexpr int tile_channels = 64;

/// Between `channels` channels of `woven`, from its first on, and that many planes for each of its images. Rows of the
/// planes are padded to whole words.
struct Transposition {
  View woven;
  View planes;
  int channels;
  int tile_pixels;
  int pitch;      ///< Of a plane's row in shared memory: an odd number of words.
  bool in_words;  ///< Whether a pixel's channels are whole, aligned words.
};

/// Copies a thread's share of a grid, with `depth` loads in flight. Each place is `first + column + row * step`.
template <class T>
__device__ void copy_grid(int columns, int rows, const T* from, std::ptrdiff_t from_column, std::ptrdiff_t from_row,
                          T* to, std::ptrdiff_t to_column, std::ptrdiff_t to_row) {
  constexpr int depth = 8;
  for_each_column(walk_over(columns), [&](int column, int row, int row_step) {
    const T* in = from + column * from_column + row * from_row;
    T* out = to + column * to_column + row * to_row;
#pragma unroll 1
    for (; row + (depth - 1) * row_step < rows; row += depth * row_step) {
      T values[depth];
#pragma unroll
      for (int i = 0; i < depth; ++i, in += row_step * from_row) values[i] = *in;
#pragma unroll
      for (int i = 0; i < depth; ++i, out += row_step * to_row) *out = values[i];
    }
#pragma unroll 1
    for (; row < rows; row += row_step, in += row_step * from_row, out += row_step * to_row) *out = *in;
  });
}

/// Copies a tile's rows of `words`, one for each plane. However few those are, a thread has `depth` loads in flight.
template <class Word>
__device__ void copy_rows(int words, int rows, const Word* from, std::ptrdiff_t from_row, Word* to,
                          std::ptrdiff_t to_row) {
  constexpr int depth = 8;
#pragma unroll 1
  for (int first = static_cast<int>(threadIdx.x); first < words * rows; first += depth * threads) {
    const auto for_each_word = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < depth; ++i) {
        const int row = small_quotient(first + i * threads, words);
        if (row < rows) visit(i, first + i * threads - row * words, row);
      }
    };
    Word values[depth];
    for_each_word([&](int i, int word, int row) { values[i] = from[word + row * from_row]; });
    for_each_word([&](int i, int word, int row) { to[word + row * to_row] = values[i]; });
  }
}

/// Moves squares of as many pixels and channels as a word has samples, and transposes each in registers.
template <class Sample, bool ToPlanes>
__device__ void copy_squares(int channels, int pixels, Sample* woven, int pixel_step, int pitch) {
  constexpr int side = samples_per_word<Sample>;
  for_each_column(walk_over(channels / side), [&](int column, int first, int step) {
#pragma unroll 4
    for (int square = first; square * side < pixels; square += step) {
      const auto in_pixel = [&](int i) {
        const std::ptrdiff_t pixel = min(square * side + i, pixels - 1);
        return reinterpret_cast<std::uint32_t*>(woven + pixel * pixel_step) + column;
      };
      const auto in_plane = [&](int i) { return shared_at<std::uint32_t>(0) + (column * side + i) * pitch + square; };
      std::uint32_t words[side];
#pragma unroll
      for (int i = 0; i < side; ++i) words[i] = *(ToPlanes ? in_pixel(i) : in_plane(i));
#pragma unroll
      for (int i = 0; i < side; ++i) {
        if (ToPlanes || square * side + i < pixels)
          *(ToPlanes ? in_plane(i) : in_pixel(i)) =
              gather_word<sizeof(Sample)>(words, [&](int k) { return k * side + i; });
      }
    }
  });
}

/// `tiles` counts groups of channels, and then runs of pixels, rows and images.
template <class Sample, bool ToPlanes>
__global__ __launch_bounds__(threads) void transpose(const __grid_constant__ Transposition job,
                                                     const __grid_constant__ Places tiles) {
  using Word = WordOf<Sample>;
  wait_for_stream();
  for (std::int64_t tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    const auto [group, run, y, item] = tiles.voxel(tile);
    const std::int64_t x = run * job.tile_pixels;
    const int first = static_cast<int>(group) * tile_channels;
    const int channels = min(job.channels - first, tile_channels);
    const int pixels = static_cast<int>(min(job.woven.size.width - x, std::int64_t{job.tile_pixels}));
    const int words = ceil_div(pixels, samples_per_word<Sample>);

    Sample* woven = row_of<Sample>(job.woven, y, item) + x * job.woven.channels + first;
    Word* planes = row_of<Word>(job.planes, y, item * job.channels + first) + x / samples_per_word<Sample>;
    const std::ptrdiff_t plane_step = job.planes.batch_stride / sizeof(Word);
    const int pitch = job.pitch * samples_per_word<Sample>;
    const auto copy_woven = [&] {
      if constexpr (sizeof(Sample) < 4) {
        if (job.in_words) return copy_squares<Sample, ToPlanes>(channels, pixels, woven, job.woven.channels, job.pitch);
      }
      if constexpr (ToPlanes)
        copy_grid(channels, pixels, woven, 1, job.woven.channels, shared_at<Sample>(0), pitch, 1);
      else
        copy_grid(channels, pixels, shared_at<Sample>(0), pitch, 1, woven, 1, job.woven.channels);
    };
    if constexpr (ToPlanes) {
      copy_woven();
      __syncthreads();
      copy_rows(words, channels, shared_at<Word>(0), job.pitch, planes, plane_step);
    } else {
      copy_rows(words, channels, planes, plane_step, shared_at<Word>(0), job.pitch);
      __syncthreads();
      copy_woven();
    }
    __syncthreads();
  }
}

bool has_no_gaps(const ConstView& image) { return image.row_stride == image.row_bytes(); }

/// The channels from `first` on. See `run_rearranged`.
struct Planar {
  static constexpr bool keeps_places = true;

  const Call& call;
  int first;
  int channels;

  [[nodiscard]] View twin_of(const ConstView& image, bool /*is_src*/) const {
    View twin{nullptr, image.type, image.size, 1, 0, image.batch * channels, 0, image.device};
    twin.row_stride = round_up(twin.row_bytes(), has_no_gaps(image) ? 1 : 16);
    twin.batch_stride = round_up(twin.row_stride * twin.size.height, 16);
    return twin;
  }

  void gather(const ConstView& image, const View& twin, std::optional<double> /*border_value*/) const {
    start<true>(image, twin);
  }
  void scatter(const View& twin, const View& image) const { start<false>(image, twin); }
  static void adapt(Stencil& stencil) { stencil.channels = 1; }

  template <bool ToPlanes>
  void start(const ConstView& image, const View& twin) const {
    const int bytes = size_of(image.type);
    const int word_bytes = std::max(bytes, 4);
    const int rows = std::min(channels, tile_channels);
    Transposition job{{const_cast<std::byte*>(advanced(static_cast<const std::byte*>(image.data), first * bytes)),
                       image.type, image.size, image.channels, image.row_stride, image.batch, image.batch_stride},
                      twin,
                      channels};
    if (has_no_gaps(image)) job.woven.size = {image.size.area(), 1};
    job.in_words = (places_in(job.woven, 0) | image.pixel_bytes() | channels * bytes) % 4 == 0;
    job.tile_pixels = tile_bytes / (rows * bytes) / 32 * 32;
    job.pitch = job.tile_pixels * bytes / word_bytes + 1;
    const Size size = job.woven.size;
    const Places tiles(
        {ceil_div(channels, tile_channels), ceil_div(size.width, job.tile_pixels), size.height, image.batch});
    Grid grid = grid_over(call, tiles.count() * threads, threads);
    grid.waits_itself = true;
    grid.shared_bytes = rows * job.pitch * word_bytes;
    dispatch_size(image.type, [&]<class Sample>() { launch(call, transpose<Sample, ToPlanes>, grid, job, tiles); });
  }
};

}  // namespace

bool in_planes(const JobImages& images, Call& call, double share, const ImageWork& work) {
  const auto layout_for = [&](std::int64_t first, std::int64_t count) {
    return Planar{call, static_cast<int>(first), static_cast<int>(count)};
  };
  return run_in_parts(images.stencil.channels, layout_for, images, call, share, work);
}

}  // namespace tamis::detail::gpu
