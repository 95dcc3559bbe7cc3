// A large box on an integer image in one pass. Integers can be subtracted exactly, so a block walks down a wide band
// and keeps its outputs' sums. Each step takes the rows that enter the window less those that leave it, and adds their
// sums along the row, which are differences of prefix sums. Channels are a longer row with a stride. Limited by memory:
// each row is read twice, and a band first sums a window's height.
#include "cuda/strip.cuh"
#include "cuda/tile_store.cuh"
#include "ops/box/cuda/mean.cuh"
#include "ops/box/cuda/methods.hpp"
#include "ops/box/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// The neighbouring samples that a thread takes, which are whole words and whole pixels.
constexpr int chunk = 12;
constexpr int span = running_threads * chunk;
/// An int holds the sum of this many rows of the widest window.
constexpr int max_piled_rows = INT32_MAX / (max_running_samples * UINT16_MAX);

constexpr int rows_for(int sample_bytes) { return sample_bytes == 1 ? 3 : 2; }

/// The chunks at the ends of the rows, which reach the border, are copied first. So all are read in the same way.
struct Margins {
  int chunks;  ///< In all that a row of windows covers.
  int left;    ///< Those before this one are copied, and those from the next on.
  int right;
  int rows;  ///< From that above the first window.
  std::byte* data;

  /// Each row ends with a chunk of the constant border.
  [[nodiscard]] TAMIS_HD int samples() const { return (left + chunks - right + 1) * chunk; }
  template <class T>
  [[nodiscard]] __device__ T* row(int y) const {
    return reinterpret_cast<T*>(data) + (std::int64_t{blockIdx.z} * rows + y) * samples();
  }
};

constexpr int margin_rows = 8;  ///< For each thread.

template <class T>
__global__ void copy_margins(const __grid_constant__ Strips frame, Margins margins) {
  const int i = static_cast<int>(blockIdx.y * blockDim.x + threadIdx.x);
  const int top = static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y) * margin_rows;
  wait_and_make_way();
  if (i >= margins.samples()) return;
  const int sample = i + (i < margins.left * chunk ? 0 : (margins.right - margins.left) * chunk);
  const int x = sample / frame.channels;
  const bool outside = sample >= margins.chunks * chunk || frame.along_x.outside(x);
  const T* from = source_image<T>(frame) + (frame.along_x.index(x) * frame.channels + sample % frame.channels);
  T values[margin_rows];
#pragma unroll
  for (int j = 0; j < margin_rows; ++j)
    values[j] = *moved(from, std::ptrdiff_t{frame.along_y.index(top + j - 1)} * frame.src_row_stride);
#pragma unroll
  for (int j = 0; j < margin_rows; ++j) {
    const bool filled = frame.filled && (outside || frame.along_y.outside(top + j - 1));
    if (top + j < margins.rows) margins.row<T>(top + j)[i] = filled ? static_cast<T>(frame.fill) : values[j];
  }
}

/// A thread's chunk of each row.
template <class T>
class ChunkReader {
 public:
  static constexpr int words = chunk * sizeof(T) / 4;

  /// The aligned words that hold it.
  struct Raw {
    std::uint32_t bits[words + 1];
    unsigned skew;

    /// A product with a one or a minus one among zeros picks a sample out of its word, and adds it.
    __device__ void add_to(int (&values)[chunk], int sign) const {
#pragma unroll
      for (int i = 0; i < chunk; ++i) {
        const int w = i / samples_per_word<T>;
        const std::uint32_t word = __funnelshift_r(bits[w], bits[w + 1], skew);
        const int picker = (sign & 0xff) << 8 * (i % samples_per_word<T>);
        if constexpr (sizeof(T) == 1)
          asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(values[i]) : "r"(word), "r"(picker));
        else if constexpr (std::is_signed_v<T>)
          asm("dp2a.lo.s32.s32 %0, %1, %2, %0;" : "+r"(values[i]) : "r"(word), "r"(picker));
        else
          asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(values[i]) : "r"(word), "r"(picker));
      }
    }
  };

  __device__ ChunkReader(const Strips& frame, const Margins& margins, int index) : frame_(frame), margins_(margins) {
    index = min(index, margins.chunks - 1);
    copied_ = index < margins.left || index >= margins.right;
    top_ = copied_ ? margins.row<T>(1) + (index - (index < margins.left ? 0 : margins.right - margins.left)) * chunk
                   : moved(source_image<T>(frame) + (frame.along_x.origin * frame.channels + index * chunk),
                           std::ptrdiff_t{frame.along_y.origin} * frame.src_row_stride);
    top_ = whole(top_);
    stride_ = copied_ ? margins.samples() * static_cast<int>(sizeof(T)) : frame.src_row_stride;
  }

  /// `Count` rows from `y` on, which counts from the first row of the first window.
  template <int Count>
  __device__ void read(Raw* lines, int y) const {
    const BorderLine& along_y = frame_.along_y;
    const T* rows[Count];
#pragma unroll
    for (int j = 0; j < Count; ++j) rows[j] = moved(top_, std::ptrdiff_t{y + j} * stride_);
    if (along_y.outside(y) || along_y.outside(y + Count - 1) || y + Count >= margins_.rows) {
#pragma unroll
      for (int j = 0; j < Count; ++j) {
        const int row = min(y + j, margins_.rows - 2);
        rows[j] = moved(top_, std::ptrdiff_t{copied_ ? row : along_y.index(row) - along_y.origin} * stride_);
        if (frame_.filled && along_y.outside(row)) rows[j] = margins_.row<T>(1) - chunk;
      }
    }
#pragma unroll
    for (int j = 0; j < Count; ++j) {
      const auto address = reinterpret_cast<std::uintptr_t>(rows[j]);
      lines[j].skew = 8 * static_cast<unsigned>(address);
#pragma unroll
      for (int w = 0; w <= words; ++w)
        lines[j].bits[w] = __ldca(reinterpret_cast<const std::uint32_t*>(address & ~std::uintptr_t{3}) + w);
    }
  }

 private:
  const Strips& frame_;
  const Margins& margins_;
  const T* top_;
  int stride_;
  bool copied_;
};

/// Replaces each value by the sum of those before it in its row and channel. Sums wrap around, which differences do not
/// notice. The block synchronises once.
template <int Channels, int Rows>
__device__ void sum_before(int (&values)[Rows][chunk], unsigned (*warp_totals)[16]) {
  const unsigned lane = threadIdx.x % 32;
  unsigned before[Rows * Channels];
#pragma unroll
  for (int k = 0; k < Rows * Channels; ++k) {
    unsigned total = 0;
#pragma unroll
    for (int i = k % Channels; i < chunk; i += Channels) total += values[k / Channels][i];
    unsigned through = total;
#pragma unroll
    for (int lanes = 1; lanes < 32; lanes *= 2) {
      const unsigned earlier = __shfl_up_sync(whole_warp, through, lanes);
      through += lane >= lanes ? earlier : 0;
    }
    if (lane == 31) warp_totals[threadIdx.x / 32][k] = through;
    before[k] = through - total;
  }
  __syncthreads();
  unsigned of_warps = 0;
#pragma unroll
  for (int warp = 0; warp < running_threads / 32 - 1; ++warp)
    of_warps += warp < threadIdx.x / 32 && lane < Rows * Channels ? warp_totals[warp][lane] : 0;
#pragma unroll
  for (int k = 0; k < Rows * Channels; ++k) {
    unsigned sum = before[k] + __shfl_sync(whole_warp, of_warps, k);
#pragma unroll
    for (int i = k % Channels; i < chunk; i += Channels) sum += std::exchange(values[k / Channels][i], sum);
  }
}

/// Replaces each prefix sum by how much greater that `distance` further on is. The block synchronises once.
template <int Rows>
__device__ void subtract_from_later(int (&values)[Rows][chunk], std::uint32_t* prefixes, int distance,
                                    bool has_outputs) {
  prefixes += chunk * threadIdx.x;
#pragma unroll
  for (int j = 0; j < Rows; ++j) store_words<chunk>(prefixes + j * span, reinterpret_cast<std::uint32_t*>(values[j]));
  __syncthreads();
  if (!has_outputs) return;
  with_constant<0, 3>(distance % 4, [&](auto skew) {
#pragma unroll
    for (int j = 0; j < Rows; ++j) {
      std::uint32_t later[chunk + 4];
      load_words<chunk + 4>(later, prefixes + j * span + distance / 4 * 4);
#pragma unroll
      for (int i = 0; i < chunk; ++i) values[j][i] = static_cast<int>(later[i + skew()] - values[j][i]);
    }
  });
}

struct Bands {
  int samples;  ///< Across one.
  int height;
  int result_bytes;
  bool aligned;  ///< Whether all rows of dst are whole vectors, with no channel skipped.
};

/// From shared memory to `rows` rows of this block's band.
template <int Rows>
__device__ void store_results(const Strips& frame, const Bands& bands, const std::byte* results, int y, int rows) {
  const int size = bands.result_bytes;
  const int first = static_cast<int>(blockIdx.x) * bands.samples;
  const int bytes = min(frame.width * frame.channels - first, bands.samples) * size;
  std::byte* to =
      frame.dst + blockIdx.z * frame.dst_batch_stride + std::ptrdiff_t{y} * frame.dst_row_stride + first * size;
  if (bands.aligned) {
#pragma unroll 1
    for (int at = 16 * static_cast<int>(threadIdx.x); at < bytes; at += 16 * static_cast<int>(blockDim.x)) {
#pragma unroll
      for (int j = 0; j < Rows; ++j) {
        if (j < rows)
          *reinterpret_cast<uint4*>(to + std::ptrdiff_t{j} * frame.dst_row_stride + at) =
              *reinterpret_cast<const uint4*>(results + j * span * size + at);
      }
    }
    return;
  }
  if (frame.written == frame.channels) return store_rows(to, frame.dst_row_stride, results, span * size, bytes, rows);
  if (threadIdx.x % 4 == 3) return;  // Its samples are all alpha.
  const auto store_as = [&]<class Sample>(Sample) {
#pragma unroll 2
    for (int at = size * static_cast<int>(threadIdx.x); at < bytes; at += size * static_cast<int>(blockDim.x)) {
#pragma unroll
      for (int j = 0; j < Rows; ++j) {
        if (j < rows)
          *reinterpret_cast<Sample*>(to + std::ptrdiff_t{j} * frame.dst_row_stride + at) =
              *reinterpret_cast<const Sample*>(results + j * span * sizeof(Sample) + at);
      }
    }
  };
  size == 1 ? store_as(std::uint8_t{}) : size == 2 ? store_as(std::uint16_t{}) : store_as(std::uint32_t{});
}

/// `Sum` is an int, or a double if that is too short.
template <class T, class Sum>
__global__ __launch_bounds__(running_threads,
                             running_blocks) void sum_running(const __grid_constant__ Strips frame,
                                                              const __grid_constant__ Margins margins,
                                                              const __grid_constant__ Bands bands,
                                                              const __grid_constant__ Quantiser quantiser) {
  constexpr int rows = rows_for(sizeof(T));
  auto* warp_totals = shared_at<unsigned[16]>(0);
  auto* prefixes = reinterpret_cast<std::uint32_t*>(warp_totals + running_threads / 32);
  auto* results = reinterpret_cast<std::byte*>(prefixes + rows * span + 4);
  const int x = chunk * static_cast<int>(threadIdx.x);
  const int top = static_cast<int>(blockIdx.y) * bands.height;
  const int bottom = min(top + bands.height, frame.height);
  const ChunkReader<T> reader(frame, margins, (static_cast<int>(blockIdx.x) * bands.samples + x) / chunk);
  wait_for_stream();

  // The first steps pile up the window of the row above the band.
  Sum sums[chunk] = {};
  typename ChunkReader<T>::Raw lines[2 * rows];
  int y = top;
#pragma unroll 1
  for (int piled = 0; y < bottom;) {
    int changes[rows][chunk] = {};
    const bool piling = piled < frame.window_height;
    if (piling) {
      const int end = min(sizeof(Sum) == 4 ? INT32_MAX : piled + rows * max_piled_rows, frame.window_height);
#pragma unroll 1
      for (; piled < end; piled += 2 * rows) {
        reader.template read<2 * rows>(lines, top - 1 + piled);
#pragma unroll
        for (int j = 0; j < 2 * rows; ++j) {
          if (piled + j < end) lines[j].add_to(changes[j % rows], 1);
        }
      }
    } else {
#pragma unroll
      for (int j = 0; j < 2 * rows; ++j) lines[j].add_to(changes[j % rows], j < rows ? 1 : -1);
    }
    const int next = piling ? y : y + rows;
    reader.template read<rows>(lines, next - 1 + frame.window_height);
    reader.template read<rows>(lines + rows, next - 1);

    with_constant<1, 4>(frame.channels, [&](auto channels) { sum_before<channels()>(changes, warp_totals); });
    if (y > top) store_results<rows>(frame, bands, results, y - rows, rows);
    subtract_from_later(changes, prefixes, frame.window_width * frame.channels, x < bands.samples);
    Sum finished[rows * chunk];
#pragma unroll
    for (int row = 0; row < rows; ++row) {
#pragma unroll
      for (int i = 0; i < chunk; ++i) finished[row * chunk + i] = sums[i] += changes[row][i];
    }
    if (!piling) {
      quantiser.store(finished, runs_at<4>([&](int run) { return results + run / 3 * span * bands.result_bytes; },
                                           [&](int run) { return x + run % 3 * 4; }));
    }
    y = next;
  }
  __syncthreads();
  store_results<rows>(frame, bands, results, y - rows, bottom - (y - rows));
}

Margins margins_of(const Stencil& stencil) {
  const int channels = stencil.src.channels;
  const std::int64_t first = stencil.origin.x * channels;
  const std::int64_t chunks = ceil_div((stencil.dst.size.width + stencil.window.width - 1) * channels, chunk);
  constexpr int spare = 4;  // For the words around a chunk.
  const std::int64_t left = std::clamp<std::int64_t>(ceil_div(spare - first, chunk), 0, chunks);
  const std::int64_t right = std::clamp((stencil.src.size.width * channels - spare - first) / chunk, left, chunks);
  return {static_cast<int>(chunks), static_cast<int>(left), static_cast<int>(right),
          static_cast<int>(stencil.dst.size.height + stencil.window.height)};
}

}  // namespace

bool box_running(const BoxSum& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const View& dst = stencil.dst;
  const int sample_bytes = size_of(stencil.src.type);
  const int rows = rows_for(sample_bytes);
  Margins margins = margins_of(stencil);
  const std::size_t margin_bytes = dst.batch * margins.rows * margins.samples() * sample_bytes + 4;
  const int shared_bytes = 2 * running_threads + rows * span * (4 + size_of(dst.type)) + 32;
  if (shared_bytes > call.card().shared_bytes || margin_bytes + 512 > call.scratch_left()) return false;
  margins.data = call.scratch<std::byte>(margin_bytes);

  constexpr int aligned = 4 * chunk;
  const std::int64_t samples = dst.size.width * dst.channels;
  const std::int64_t window = stencil.window.width * dst.channels;
  const std::int64_t across = ceil_div(samples, (span - window) / aligned * aligned);
  const std::int64_t band_samples = round_up(ceil_div(samples, across), aligned);
  const std::int64_t threads = round_up(ceil_div(band_samples + window, chunk), 32);
  // Each band has a window's height to sum before it starts, so there are no more than the card runs at once.
  const std::int64_t blocks = running_blocks * call.card().multiprocessors;
  const std::int64_t height =
      round_up(ceil_div(dst.size.height, std::max<std::int64_t>(blocks / (across * dst.batch), 1)), rows);
  const std::uintptr_t places =
      reinterpret_cast<std::uintptr_t>(dst.data) | dst.row_stride | dst.batch_stride | dst.row_bytes();
  const Bands bands{static_cast<int>(band_samples), static_cast<int>(height), size_of(dst.type),
                    places % 16 == 0 && stencil.channels == dst.channels};

  const Strips frame(stencil);
  dispatch_among<std::uint8_t, std::uint16_t, std::int16_t>(stencil.src.type, [&]<class T>() {
    auto kernel = sum_running<T, int>;
    if constexpr (sizeof(T) > 1) kernel = int_holds(job) ? kernel : sum_running<T, double>;
    launch(
        call, copy_margins<T>,
        {dim3(ceil_div(margins.rows, 8 * margin_rows), ceil_div(margins.samples(), 32), dst.batch), {32, 8}, 0, true},
        frame, margins);
    launch(call, kernel,
           {dim3(ceil_div(samples, band_samples), ceil_div(dst.size.height, height), dst.batch), dim3(threads),
            shared_bytes, true},
           frame, margins, bands, quantiser_for(job));
  });
  return true;
}

}  // namespace tamis::detail::gpu
