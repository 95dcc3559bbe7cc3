// The method `mosaic`. A tile takes as long to set up for 8x8 pixels as for 128x128, so small images are laid side by
// side, each with its border, and filtered as one. Limited by the halos, whose outputs are computed and thrown away.
#include "cuda/block.cuh"
#include "cuda/mosaic.hpp"
#include "cuda/rearranged.hpp"
#include "cuda/sample_block.cuh"
#include "cuda/samples.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 128;
constexpr int thread_rows = 8;
constexpr std::int64_t mosaic_width = 2'048;
constexpr std::int64_t most_cell_area = 1 << 24;

/// Some pieces of an image, and their mosaic. A thread moves four samples of each of a few rows of one cell.
struct Move {
  Pieces pieces;
  std::int64_t first;
  std::int64_t count;
  int cells_across;
  int rows;       ///< How many of a cell's are moved,
  int stretches;  ///< by this many threads, one above the other.
  View mosaic;

  struct Share {
    std::int64_t piece;  ///< Among all; it is past the end in the empty cells of the last row.
    int sample;          ///< The first, in a row of the cell.
    int row;
    int rows;
    std::byte* in_mosaic;
  };

  /// False if this thread has none.
  __device__ bool find(Share& share, int sample_bytes) const {
    const auto cell_samples = static_cast<unsigned>(pieces.cell.width * mosaic.channels);
    const unsigned sample = 4 * (blockIdx.y * threads + threadIdx.x);
    const unsigned column = sample / cell_samples;
    const unsigned line = blockIdx.x / stretches;
    const int each = ceil_div(rows, stretches);
    share.piece = first + std::int64_t{line} * cells_across + column;
    share.sample = static_cast<int>(sample - column * cell_samples);
    share.row = static_cast<int>(blockIdx.x - line * stretches) * each;
    share.rows = min(rows - share.row, each);
    share.in_mosaic =
        row_of<std::byte>(mosaic, line * pieces.cell.height + share.row, 0) + std::size_t{sample} * sample_bytes;
    return column < static_cast<unsigned>(cells_across);
  }

  /// A piece's first pixel.
  [[nodiscard]] __device__ Place corner_of(std::int64_t piece) const {
    if (pieces.across * pieces.down == 1) return {0, 0, piece};
    const std::int64_t line = piece / pieces.across;
    const std::int64_t item = line / pieces.down;
    return {(piece - line * pieces.across) * pieces.size.width, (line - item * pieces.down) * pieces.size.height, item};
  }
};

/// Fills every cell, so that no result depends on what the scratch held.
template <class Sample>
__global__ __launch_bounds__(threads) void gather_pieces(const __grid_constant__ Move move,
                                                         const __grid_constant__ ConstView image, Point origin,
                                                         Border border, Sample outside) {
  Move::Share share{};
  if (!move.find(share, sizeof(Sample))) return;
  const Place corner = move.corner_of(min(share.piece, move.first + move.count - 1));
  std::int64_t columns[4];  // Negative for the constant border.
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int sample = share.sample + i;
    const int pixel = image.channels == 1 ? sample : image.channels == 3 ? sample / 3 : sample / 4;
    columns[i] =
        (border_index(corner.x + origin.x + pixel, image.size.width, border) - pixel) * image.channels + sample;
  }
  const Sample* rows[thread_rows];
#pragma unroll
  for (int j = 0; j < thread_rows; ++j) {
    const std::int64_t y = border_index(corner.y + origin.y + share.row + j, image.size.height, border);
    rows[j] = y >= 0 && j < share.rows ? row_of<const Sample>(image, y, corner.item) : nullptr;
  }
  WordOf<Sample> bits[thread_rows * 4];
#pragma unroll
  for (int i = 0; i < thread_rows * 4; ++i)
    bits[i] = rows[i / 4] != nullptr && columns[i % 4] >= 0 ? __ldg(rows[i / 4] + columns[i % 4]) : outside;
  const SampleBlock<thread_rows, 4> block{image.type, share.in_mosaic, move.mosaic.row_stride, sizeof(Sample),
                                          share.rows};
  block.template store_bits<sizeof(Sample)>(bits);
}

/// Writes at most `written` of each four samples, which leaves alpha alone.
template <class Sample>
__global__ __launch_bounds__(threads) void scatter_pieces(const __grid_constant__ Move move,
                                                          const __grid_constant__ View image, int written) {
  Move::Share share{};
  if (!move.find(share, sizeof(Sample)) || share.piece >= move.first + move.count) return;
  const Place corner = move.corner_of(share.piece);
  const std::int64_t samples = min(image.size.width - corner.x, move.pieces.size.width) * image.channels - share.sample;
  const auto rows = static_cast<int>(min(image.size.height - corner.y - share.row, std::int64_t{share.rows}));
  if (samples <= 0 || rows <= 0) return;
  WordOf<Sample> bits[thread_rows * 4];
  SampleBlock<thread_rows, 4> block{image.type, share.in_mosaic, move.mosaic.row_stride, sizeof(Sample), rows};
  block.template load_bits<sizeof(Sample), true>(bits);
  block.first = row_of<std::byte>(image, corner.y + share.row, corner.item) +
                (corner.x * image.channels + share.sample) * sizeof(Sample);
  block.row_step = image.row_stride;
  block.columns = static_cast<int>(min(samples, std::int64_t{written}));
  block.template store_bits<sizeof(Sample)>(bits);
}

/// `count` pieces from `first` on. See `run_rearranged`.
class Mosaic {
 public:
  static constexpr bool keeps_places = false;

  Mosaic(const Call& call, const Stencil& stencil, const Pieces& pieces, std::int64_t first, std::int64_t count)
      : call_(call), stencil_(stencil), pieces_(pieces), first_(first), count_(count) {
    down_ = ceil_div(count, std::max<std::int64_t>(mosaic_width / pieces.cell.width, 1));
    across_ = ceil_div(count, down_);
  }

  /// Every twin has room for whole cells, but only src's shows the last halo.
  [[nodiscard]] View twin_of(const ConstView& image, bool is_src) const {
    View twin{nullptr, image.type, {across_ * pieces_.cell.width, down_ * pieces_.cell.height}, image.channels};
    twin.device = image.device;
    twin.row_stride = round_up(twin.row_bytes(), 16);
    twin.batch_stride = twin.row_stride * twin.size.height;
    if (is_src) return twin;
    const auto [width, height] = stencil_.window;
    return twin.crop({0, 0, twin.size.width - (width - 1) / 4 * 4, twin.size.height - (height - 1)});
  }

  void gather(const ConstView& image, const View& twin, std::optional<double> border_value) const {
    const Move move = move_of(twin, pieces_.cell.height);
    const std::uint64_t outside = dispatch(image.type, [&]<class T>() -> std::uint64_t {
      return bits_as<Key<T>>(to_sample<T>(border_value.value_or(0)));
    });
    dispatch_size(image.type, [&]<class Sample>() {
      launch(call_, gather_pieces<Sample>, grid_of(move), move, image, border_value ? stencil_.origin : Point{},
             border_value ? stencil_.border : Border::replicate, static_cast<Sample>(outside));
    });
  }

  void scatter(const View& twin, const View& image) const {
    const Move move = move_of(twin, pieces_.size.height);
    dispatch_size(image.type, [&]<class Sample>() {
      launch(call_, scatter_pieces<Sample>, grid_of(move), move, image, stencil_.channels < image.channels ? 3 : 4);
    });
  }

  static void adapt(Stencil& stencil) {
    stencil.origin = {};
    stencil.channels = stencil.src.channels;
  }

 private:
  [[nodiscard]] Move move_of(const View& twin, std::int64_t rows) const {
    const auto moved = static_cast<int>(rows);
    return {pieces_, first_, count_, static_cast<int>(across_), moved, ceil_div(moved, thread_rows), twin};
  }

  [[nodiscard]] Grid grid_of(const Move& move) const {
    const std::int64_t samples = across_ * pieces_.cell.width * move.mosaic.channels;
    return {dim3(down_ * move.stretches, ceil_div(samples, 4 * threads)), threads};
  }

  const Call& call_;
  const Stencil& stencil_;
  const Pieces& pieces_;
  std::int64_t first_;
  std::int64_t count_;
  std::int64_t across_;  ///< In cells.
  std::int64_t down_;
};

}  // namespace

bool in_mosaic(const JobImages& images, Call& call, const ImageWork& work) {
  const Pieces pieces(images.stencil);
  if (pieces.cell.area() > most_cell_area) return false;
  const auto layout_for = [&](std::int64_t first, std::int64_t count) {
    return Mosaic(call, images.stencil, pieces, first, count);
  };
  return run_in_parts(pieces.count, layout_for, images, call, rearranged_share, work);
}

}  // namespace tamis::detail::gpu
