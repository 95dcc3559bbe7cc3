#include "ops/distance/cuda/columns.cuh"

#include <bit>

#include "ops/distance/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

/// A thread packs `Count` neighbouring columns of a band, which it reads as one word if that is more than one.
template <class T, int Count>
__global__ void pack_sites(Columns columns, ConstView src, InRange<T> is_site, bool inverted) {
  struct alignas(Count * sizeof(T)) Samples {
    T at[Count];
  };
  const std::ptrdiff_t x_step = columns.turned ? src.row_stride : std::ptrdiff_t{sizeof(T)};
  const std::ptrdiff_t y_step = columns.turned ? std::ptrdiff_t{sizeof(T)} : src.row_stride;
  const int across = columns.width / Count;
  for (std::int64_t i = first_index(); i < columns.batch * columns.bands * across; i += index_step()) {
    const std::int64_t line = i / across;
    const std::int64_t item = line / columns.bands;
    const std::int64_t top = (line - item * columns.bands) * band_height;
    const int rows = static_cast<int>(min(columns.height - top, std::int64_t{band_height}));
    const std::byte* from = row_of<const std::byte>(src, 0, item) + (i - line * across) * Count * x_step + top * y_step;
    std::uint32_t sites[Count] = {};
#pragma unroll 16
    for (int y = 0; y < band_height; ++y) {
      const Samples samples = *reinterpret_cast<const Samples*>(from + min(y, rows - 1) * y_step);
#pragma unroll
      for (int x = 0; x < Count; ++x) sites[x] |= (is_site(samples.at[x]) ? 1U : 0U) << y;
    }
#pragma unroll
    for (int x = 0; x < Count; ++x) {
      const std::uint32_t bits = (inverted ? ~sites[x] : sites[x]) & ~0U >> (band_height - rows);
      columns.columns[i * Count + x] = {bits, __brev(bits), BandColumn::none_above, BandColumn::none_below};
    }
  }
}

constexpr int link_threads = 1024;

/// Finds the sites above and below each band. A block takes `blockDim.x` columns, each cut into `blockDim.y` stretches
/// of bands, and passes the stretches' first and last sites along through shared memory. If `gridDim.y` blocks share
/// those columns, a launch that `only_tells` first puts the first and last sites of each in `columns.sections`.
__global__ __launch_bounds__(link_threads) void link_bands(Columns columns, bool only_tells) {
  __shared__ int last_of[link_threads];
  __shared__ std::uint32_t first_of[link_threads];
  const int across = static_cast<int>(blockDim.x);
  const int thread = static_cast<int>(threadIdx.y) * across + static_cast<int>(threadIdx.x);
  const int threads = static_cast<int>(blockDim.y) * across;
  const int stretch = ceil_div(columns.bands, static_cast<int>(gridDim.y * blockDim.y));
  const int begin = min(static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y) * stretch, columns.bands);
  const int end = min(begin + stretch, columns.bands);
  const auto last_site = [](int band, std::uint32_t sites) {
    return band * band_height + 31 - __clz(static_cast<int>(sites));
  };
  const auto first_site = [](int band, std::uint32_t sites) {
    return band * band_height + __ffs(static_cast<int>(sites)) - 1;
  };

  const std::int64_t total = columns.batch * columns.width;
  for (std::int64_t first = std::int64_t{blockIdx.x} * across; first < total;
       first += std::int64_t{gridDim.x} * across) {
    const std::int64_t index = first + threadIdx.x;
    const int stop = index < total ? end : begin;
    BandColumn* column = columns.band(index / columns.width, 0) + index % columns.width;
    const auto at = [&](int band) -> BandColumn& { return column[std::int64_t{band} * columns.width]; };
    int above = static_cast<int>(BandColumn::none_above);
    std::uint32_t below = BandColumn::none_below;
    const auto section = [&](unsigned number) -> BandColumn& { return columns.sections[number * total + index]; };
    if (!only_tells && index < total) {
#pragma unroll 8
      for (unsigned i = 0; i < (threadIdx.y == 0 ? blockIdx.y : 0); ++i)
        above = max(above, static_cast<int>(section(i).above));
#pragma unroll 8
      for (unsigned i = threadIdx.y + 1 == blockDim.y ? blockIdx.y + 1 : gridDim.y; i < gridDim.y; ++i)
        below = min(below, section(i).below);
    }
    const int outer_above = above;
    const std::uint32_t outer_below = below;
#pragma unroll 4
    for (int band = begin; band < stop; ++band) {
      const std::uint32_t sites = at(band).sites;
      if (sites != 0) above = last_site(band, sites), below = min(below, first_site(band, sites));
    }
    // Inclusive scans, down for the last site and up for the first, and then one more step to make them exclusive.
    for (int step = across;; step *= 2) {
      __syncthreads();
      last_of[thread] = above, first_of[thread] = below;
      __syncthreads();
      if (step >= threads) break;
      if (thread >= step) above = max(above, last_of[thread - step]);
      if (thread + step < threads) below = min(below, first_of[thread + step]);
    }
    if (only_tells) {
      if (threadIdx.y == 0 && index < total)
        section(blockIdx.y) = {.above = static_cast<std::uint32_t>(last_of[threads - across + thread]), .below = below};
      continue;
    }
    above = thread >= across ? last_of[thread - across] : outer_above;
    below = thread + across < threads ? first_of[thread + across] : outer_below;
#pragma unroll 4
    for (int down = begin, up = stop - 1; down < stop; ++down, --up) {
      const std::uint32_t upper = at(down).sites;
      const std::uint32_t lower = at(up).sites;
      at(down).above = above;
      at(up).below = below;
      if (upper != 0) above = last_site(down, upper);
      if (lower != 0) below = first_site(up, lower);
    }
  }
}

/// Eight threads for each group.
__global__ void merge_groups(Columns columns) {
  constexpr int team = 8;
  const std::int64_t total = columns.batch * columns.bands * columns.group_count;
  for (std::int64_t i = first_index(); i < round_up(total * team, 32); i += index_step()) {
    const std::int64_t index = min(i / team, total - 1);
    const std::int64_t line = index / columns.group_count;
    const std::int64_t left = (index - line * columns.group_count) * group_width + i % team;
    std::uint32_t sites = 0;
    int above = static_cast<int>(BandColumn::none_above);
    std::uint32_t below = BandColumn::none_below;
#pragma unroll
    for (int x = 0; x < group_width; x += team) {
      const BandColumn column = columns.columns[line * columns.width + min(left + x, std::int64_t{columns.width - 1})];
      sites |= column.sites, above = max(above, static_cast<int>(column.above)), below = min(below, column.below);
    }
    for (int lanes = team / 2; lanes > 0; lanes /= 2) {
      sites |= __shfl_xor_sync(whole_warp, sites, lanes);
      above = max(above, __shfl_xor_sync(whole_warp, above, lanes));
      below = min(below, __shfl_xor_sync(whole_warp, below, lanes));
    }
    if (i == index * team) columns.groups[index] = {sites, __brev(sites), static_cast<std::uint32_t>(above), below};
  }
}

/// Where there are too few columns to fill the GPU, several blocks share each.
Grid grid_to_link(const Columns& columns, const Call& call) {
  constexpr int least_stretch = 4;
  constexpr int most_blocks = 128;
  const std::int64_t total = columns.batch * columns.width;
  const auto across = std::bit_ceil(static_cast<unsigned>(std::min<std::int64_t>(total, 32)));
  const auto stretches = static_cast<unsigned>(ceil_div(columns.bands, least_stretch));
  const unsigned down = std::min(link_threads / across, std::bit_ceil(stretches));
  const unsigned blocks = grid_over(call, total, static_cast<int>(across)).blocks.x;
  // A second launch must repay itself.
  const unsigned sections = stretches > 4 * down ? std::clamp(most_blocks / blocks, 1U, stretches / down) : 1;
  return {{blocks, sections}, {across, down}};
}

}  // namespace

Columns make_columns(const DistanceMap& job, Call& call) {
  const auto [width, height] = job.src.size;
  Columns columns{};
  columns.turned = is_turned(job);
  columns.width = static_cast<int>(columns.turned ? height : width);
  columns.height = static_cast<int>(columns.turned ? width : height);
  columns.bands = static_cast<int>(ceil_div(std::int64_t{columns.height}, band_height));
  columns.group_count =
      columns.width > group_width ? static_cast<int>(ceil_div(std::int64_t{columns.width}, group_width)) : 0;
  columns.batch = job.src.batch;
  const std::int64_t lines = columns.batch * columns.bands;
  const std::int64_t sections = grid_to_link(columns, call).blocks.y;
  const std::int64_t bands_and_groups = lines * (std::int64_t{columns.width} + columns.group_count);
  columns.columns =
      call.scratch<BandColumn>(bands_and_groups + (sections > 1 ? sections * columns.batch * columns.width : 0));
  if (call.is_query()) return columns;
  columns.groups = columns.columns + lines * columns.width;
  columns.sections = columns.columns + bands_and_groups;
  return columns;
}

void find_columns(const Columns& columns, const DistanceMap& job, bool inverted, const Call& call) {
  const ConstView& src = job.src;
  const std::int64_t lines = columns.batch * columns.bands;
  dispatch(src.type, [&]<class T>() {
    constexpr int count = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
    const bool in_words =
        !columns.turned &&
        (reinterpret_cast<std::uintptr_t>(src.data) | src.row_stride | src.batch_stride | src.row_bytes()) % 4 == 0;
    launch(call, in_words ? pack_sites<T, count> : pack_sites<T, 1>,
           grid_over(call, lines * columns.width / (in_words ? count : 1), 128), columns, src, InRange<T>(job.sites),
           inverted);
  });
  const Grid grid = grid_to_link(columns, call);
  if (grid.blocks.y > 1) launch(call, link_bands, grid, columns, true);
  if (columns.bands > 1) launch(call, link_bands, grid, columns, false);
  if (columns.group_count > 0) launch(call, merge_groups, grid_over(call, lines * columns.group_count * 8), columns);
}

}  // namespace tamis::detail::gpu
