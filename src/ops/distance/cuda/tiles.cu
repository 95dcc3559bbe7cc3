// Distances with equal spacings, when the sites themselves are not wanted, by the search of tile_search.cuh. Limited by
// integer arithmetic, and among few sites by memory.
#include "cuda/epilogue.cuh"
#include "cuda/roots.cuh"
#include "ops/distance/cuda/methods.hpp"
#include "ops/distance/cuda/tile_search.cuh"

namespace tamis::detail::gpu {
namespace {

using namespace distance_tuning;
using Cost = std::uint32_t;

constexpr int side = tile_side;

__device__ Cost squared(int offset) { return offset * offset; }

/// The squared distances from one row's pixels to their nearest sites.
class RowCosts {
 public:
  explicit __device__ RowCosts(const TilePlace& tile) : tile_(tile) {}

  __device__ bool begin() {
    const std::uint32_t own_sites =
        BandColumn::at(tile_.columns + min(tile_.left + TilePlace::lane(), tile_.width - 1)).sites;
    if (__popc(__ballot_sync(whole_warp, __popc(own_sites) > 1)) >= least_dense_columns) {
      spread_own_columns();
      return true;
    }
    for (Cost& cost : lifted_) cost = ~Cost{0};
    return false;
  }

  __device__ void lower_by(int a, int b) {
    const auto line_of = [&](int x) {
      const int offset = tile_.left - x;
      const Cost start = height(x) + squared(offset) + lift;
      return [=](int i) { return start + 2 * i * offset; };
    };
    const auto first = line_of(a);
    const auto second = line_of(b);
#pragma unroll
    for (int i = 0; i < side; ++i) lifted_[i] = __vimin3_u32(lifted_[i], first(i), second(i));
  }

  [[nodiscard]] __device__ Cost cost(int i) const { return lifted_[i] - lift + squared(i); }

  [[nodiscard]] __device__ Cost worst() const {
    Cost worst = 0;
#pragma unroll
    for (int i = 0; i < side; ++i) worst = max(worst, cost(i));
    return worst;
  }

 private:
  /// Pixel i costs height + (offset + i)^2. Its own i^2 is the same for every column, and is left out until the end;
  /// this keeps the rest from going below zero meanwhile.
  static constexpr Cost lift = side * side;

  [[nodiscard]] __device__ Cost height(int x) const { return Metric<Cost>{}.down(tile_.rows_to_site(x)); }

  /// Among dense sites each of the tile's own columns counts, but only for its neighbours. A square is a sum of odd
  /// numbers, so costs spread a pixel at a time, for 1, 3, 5, ... more.
  __device__ void spread_own_columns() {
#pragma unroll
    for (int i = 0; i < side; ++i) lifted_[i] = height(min(tile_.left + i, tile_.width - 1));
#pragma unroll 1
    for (int step = 1; step < side; ++step) {
      const Cost more = 2 * step - 1;
      Cost before = lifted_[0];
      Cost worst = 0;
#pragma unroll
      for (int i = 0; i < side; ++i) {
        const Cost beside = min(std::exchange(before, lifted_[i]), lifted_[min(i + 1, side - 1)]);
        lifted_[i] = __viaddmin_u32(beside, more, lifted_[i]);
        worst = max(worst, lifted_[i]);
      }
      if (__all_sync(whole_warp, worst <= squared(step + 1))) break;
    }
#pragma unroll
    for (int i = 0; i < side; ++i) lifted_[i] += lift - squared(i);
  }

  const TilePlace& tile_;
  Cost lifted_[side];
};

/// Calls `write(address, cost)` for this thread's column of the warp's pixels in `view`, which is the region's.
template <int Unrolled, class Write>
__device__ void for_each_cost(const Rect& region, Part part, const Cost (*costs)[side + 1], Place corner,
                              const View& view, int sample_bytes, Write write) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const auto x = static_cast<int>(corner.x - region.x) + lane;
  if (x < 0 || x >= region.width) return;
  const auto first = static_cast<int>(corner.y - region.y);
  const int begin = max(-first, 0);
  const int end = min(static_cast<int>(region.height) - first, band_height);
  std::byte* out = row_of<std::byte>(view, first + begin, corner.item) + x * sample_bytes;
#pragma unroll Unrolled
  for (int y = begin; y < end; ++y, out += view.row_stride) {
    if (const Cost cost = costs[y][lane]; cost != 0 || part == Part::whole) write(out, cost);
  }
}

/// Gives what `DistanceMap::write` would. The usual request is `Plain`: f32 distances alone.
template <bool Plain>
__device__ void write_costs(const DistanceMap& job, Part part, Cost max_cost, const Cost (*costs)[side + 1],
                            Place corner) {
  const double unit = job.spacing.x * job.spacing.x;
  if constexpr (Plain) {
    const auto write = [&](auto distance_of) {
      for_each_cost<4>(job.region, part, costs, corner, job.distance, 4, [&](std::byte* out, Cost cost) {
        const float distance = distance_of(cost);
        *reinterpret_cast<float*>(out) = part == Part::inside ? -distance : distance;
      });
    };
    const auto slowly = [&](Cost cost) {
      return cost > max_cost ? HUGE_VALF : static_cast<float>(length_of(cost, unit));
    };
    const Cost most_usual = min(max_cost, (1U << 24) - 1);
    if (unit == 1) {
      return write([&](Cost cost) {
        const float root = root_of(static_cast<float>(cost));
        return cost <= most_usual ? root : slowly(cost);
      });
    }
    const ScaledRoots roots(job.spacing.x);
    const Cost past_usual = unit > 0x1p-120 && unit < 0x1p120 ? most_usual + 1 : 0;
    write([&](Cost cost) {
      const auto [low, high] = roots.bounds_for(static_cast<float>(cost));
      return cost < past_usual && low == high ? low : slowly(cost);
    });
  } else {
    const auto write = [&](const View& view, auto value_of) {
      if (view.empty()) return;
      for_each_cost<1>(job.region, part, costs, corner, view, bytes_of(view.type), [&](std::byte* out, Cost cost) {
        const double value = cost > max_cost ? HUGE_VAL : value_of(cost);
        SampleBlock<1, 1>{view.type, out, 0, 0}.store<double>({part == Part::inside ? -value : value}, job.rounding);
      });
    };
    write(job.distance, [&](Cost cost) { return length_of(cost, unit); });
    write(job.squared, [&](Cost cost) { return cost * unit; });
  }
}

template <bool Plain>
__global__ __launch_bounds__(32 * block_warps, 6) void fill_tiles(const __grid_constant__ Columns columns,
                                                                  const __grid_constant__ DistanceMap job,
                                                                  const __grid_constant__ Cover cover, Part part,
                                                                  Cost max_cost, std::int64_t first_item) {
  __shared__ Cost results[block_warps][side][side + 1];
  auto* costs = results[threadIdx.x / 32];
  const TilePlace tile(columns, cover, first_item);
  if (!tile.exists) return;
  RowCosts row(tile);
  if (TileSearch<Cost>(tile, {}).run(max_cost, row)) {
#pragma unroll
    for (int i = 0; i < side; ++i) costs[TilePlace::lane()][i] = row.cost(i);
  } else {
    for (int i = 0; i < side; ++i) costs[TilePlace::lane()][i] = ~Cost{0};
  }
  __syncwarp();
  write_costs<Plain>(job, part, max_cost, costs, {tile.left, tile.top, tile.item});
}

}  // namespace

bool distance_in_tiles(const DistanceMap& job, Call& call) {
  const Columns columns = make_columns(job, call);
  const double reach = job.max_distance / job.spacing.x;
  auto max_cost = static_cast<Cost>(std::min(reach * reach + 1, 0x1p31 - 1));
  while (std::sqrt(max_cost * (job.spacing.x * job.spacing.x)) > job.max_distance) --max_cost;
  const bool plain = job.squared.empty() && job.distance.type == Type::f32;
  for_each_grid(columns, job, call, [&](const Grid& grid, Part part, std::int64_t item) {
    launch(call, plain ? fill_tiles<true> : fill_tiles<false>, grid, columns, job, Cover(job.region), part, max_cost,
           item);
  });
  return true;
}

}  // namespace tamis::detail::gpu
