// The nearest sites themselves, or distances with unequal spacings, by the search of tile_search.cuh. Limited by the
// comparisons for each column and pixel, which for unequal spacings are of doubles.
#include "ops/distance/cuda/methods.hpp"
#include "ops/distance/cuda/outputs.cuh"
#include "ops/distance/cuda/tile_search.cuh"

namespace tamis::detail::gpu {
namespace {

using distance_tuning::block_warps;
constexpr int side = tile_side;

/// The costs of one row's pixels, and the columns that have them.
template <class Cost>
class RowSites {
 public:
  __device__ RowSites(const TilePlace& tile, Metric<Cost> metric) : tile_(tile), metric_(metric) {
#pragma unroll
    for (int i = 0; i < side; ++i) costs_[i] = Metric<Cost>::none() + lift(i), columns_[i] = ~0U;
  }

  static __device__ bool begin() { return false; }

  __device__ void lower_by(int a, int b) {
#pragma unroll 1
    for (int x = a;; x = b) {
      const Cost height = metric_.down(tile_.rows_to_site(x));
      const int offset = tile_.left - x;
#pragma unroll
      for (int i = 0; i < side; ++i) {
        if constexpr (std::is_integral_v<Cost>) {
          bool stays = false;
          costs_[i] = __vibmin_u32(costs_[i], height + offset * offset + lift(0) + 2 * i * offset, &stays);
          if (!stays) columns_[i] = x;
        } else if (const double along = static_cast<double>(offset) + i, cost = fma(along, along, height);
                   cost < costs_[i]) {
          costs_[i] = cost, columns_[i] = x;
        }
      }
      if (x == b) break;
    }
  }

  [[nodiscard]] __device__ auto worst() const {
    std::uint32_t worst = 0;
#pragma unroll
    for (int i = 0; i < side; ++i) {
      if constexpr (std::is_integral_v<Cost>)
        worst = max(worst, costs_[i] - lift(i));
      else
        worst = max(worst, __double2hiint(costs_[i]));
    }
    if constexpr (std::is_integral_v<Cost>)
      return worst;
    else
      return __double2float_ru(__hiloint2double(static_cast<int>(worst), -1));
  }

  __device__ void write(std::uint32_t* row) const {
#pragma unroll
    for (int i = 0; i < side; ++i) row[i] = columns_[i];
  }

 private:
  /// A whole cost is kept this much higher, which makes it linear in the pixel.
  static constexpr Cost lift(int i) { return std::is_integral_v<Cost> ? side * side - i * i : 0; }

  const TilePlace& tile_;
  Metric<Cost> metric_;
  Cost costs_[side];
  std::uint32_t columns_[side];
};

template <class Cost, class Rough>
__global__ __launch_bounds__(32 * block_warps, sizeof(Cost) == 4 ? 4 : 3) void fill_sites(
    const __grid_constant__ Columns columns, const __grid_constant__ DistanceMap job,
    const __grid_constant__ Cover cover, Part part, double row_ratio, Rough limit, std::int64_t first_item) {
  __shared__ std::uint32_t results[block_warps][side][side + 1];
  auto* found = results[threadIdx.x / 32];
  const TilePlace tile(columns, cover, first_item);
  if (!tile.exists) return;
  RowSites<Cost> row(tile, {static_cast<Cost>(row_ratio)});
  TileSearch<Rough>(tile, {static_cast<Rough>(row_ratio)}).run(limit, row);
  row.write(found[TilePlace::lane()]);
  __syncwarp();
  write_outputs(job, part, columns, found, tile.item, tile.left, tile.top);
}

}  // namespace

bool distance_with_sites(const DistanceMap& job, Call& call) {
  const Columns columns = make_columns(job, call);
  const double ratio = job.spacing.y / job.spacing.x;
  const double reach = job.max_distance / job.spacing.x;
  const double limit = reach * reach * (1 + 0x1p-20) + 1;
  for_each_grid(columns, job, call, [&](const Grid& grid, Part part, std::int64_t item) {
    if (job.isotropic()) {
      launch(call, fill_sites<std::uint32_t, std::uint32_t>, grid, columns, job, Cover(job.region), part, 1,
             static_cast<std::uint32_t>(std::min(limit, 0x1p31 - 1)), item);
    } else {
      launch(call, fill_sites<double, float>, grid, columns, job, Cover(job.region), part, ratio * ratio,
             static_cast<float>(std::min(limit, 0x1p100)), item);
    }
  });
  return true;
}

}  // namespace tamis::detail::gpu
