// A thread slides a block of outputs along each row of the window, with one load from shared memory for every sixteen
// weights. Limited by the unit that takes powers of two, or for doubles by the multiply-adds that do.
#include "core/steps/absent.hpp"
#include "cuda/cells.hpp"
#include "cuda/joint_tiling.hpp"
#include "ops/bilateral/cuda/means.cuh"
#include "ops/bilateral/cuda/methods.hpp"
#include "ops/bilateral/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// Makes the loaded samples that do not count `absent`.
template <class Value>
__device__ void mark_absent(const Tiling& tiling, const BilateralMean& job, const Patch& inputs) {
  const Size image = job.stencil.src.size;
  const bool ignores = job.stencil.border == Border::ignore;
  for_each_task(inputs.columns, inputs.rows, [&](int i, int j) {
    Value& sample = *cell_of<Value>(tiling.in, i, j, static_cast<int>(threadIdx.y));
    const std::int64_t x = inputs.x + i;
    const std::int64_t y = inputs.y + j;
    const bool outside = x < 0 || y < 0 || x >= image.width || y >= image.height;
    if ((ignores && outside) || job.absence.is_missing.of_number(sample)) sample = absent<Value>;
  });
}

/// Overwrites the outputs whose own samples are missing.
template <class Value>
__device__ void write_missing(const Tiling& tiling, const BilateralMean& job, const Patch& outputs) {
  const Stencil& stencil = job.stencil;
  const int plane = static_cast<int>(threadIdx.y);
  const int channel = outputs.channel + plane;
  if (channel >= stencil.channels) return;
  const int left = tiling.window_width / 2;
  const int top = tiling.window_height / 2;
  for_each_task(outputs.columns, outputs.rows, [&](int i, int j) {
    if (*cell_of<Value>(tiling.in, left + i, top + j, plane) != absent<Value>) return;
    const Place at{outputs.x + i, outputs.y + j, outputs.item, channel};
    const Place own{at.x + stencil.origin.x + left, at.y + stencil.origin.y + top, at.item, channel};
    if (is_missing_at(stencil.src.type, address_of(stencil.src, own), job.absence.is_missing))
      set_bits_at(stencil.dst, at, job.absence.out_bits);
  });
}

/// `table` is room for each cell's nearness. `falloff` is the job's, which a kernel would convert again for each cell.
template <class Value, int Joint, Norm Distance>
__global__ __launch_bounds__(bilateral_tile.threads, (Joint == 1 ? 3 : 2) - sizeof(Value) / 8) void bilateral_of_tile(
    const __grid_constant__ Tiling tiling, const __grid_constant__ BilateralMean job,
    const __grid_constant__ CellParameter mask, const __grid_constant__ Planes table, Value falloff) {
  for_each_joint_task(round_up(tiling.window_width, 4), tiling.window_height, [&](int i, int j) {
    *cell_of<Value>(table, i, j) = i < tiling.window_width ? static_cast<Value>(job.nearness(mask.get(), i, j, 1)) : 1;
  });
  const Tile tile(tiling);
  if constexpr (Joint == any_planes || Joint == 2) {
    load_any_values<Value>(tiling.src, tile.inputs(), tiling.in);
    __syncthreads();
  } else {
    load_reals<Value>(tiling, tile);
  }
  if (job.absence.matters) {
    mark_absent<Value>(tiling, job, tile.inputs());
    __syncthreads();
  }

  constexpr int rows = rows_for<Value>(Joint);
  const Patch outputs = tile.outputs();
  const int first = Joint == 1 ? static_cast<int>(threadIdx.y) : 0;
  const auto task = [&](int across, int down) {
    BlockOfMeans<Value, Joint, Distance> block(tiling, 4 * across, rows * down, first);
#pragma unroll 1
    for (int j = 0; j < tiling.window_height; ++j) block.add_row(j, cell_of<Value>(table, 0, j), falloff);
    block.store(outputs);
  };
  if constexpr (Joint != 1)
    for_each_joint_task(ceil_div(outputs.columns, 4), outputs.rows, task);
  else if (first < job.stencil.channels)
    for_each_task(ceil_div(outputs.columns, 4), ceil_div(outputs.rows, rows), task);
  if (job.absence.is_missing) {
    __syncthreads();
    write_missing<Value>(tiling, job, outputs);
  }
}

/// Those that have a kernel of their own, or else `any_planes`.
int planes_for(const BilateralMean& job) {
  const int joint = job.joint_channels;
  const bool is_usual = job.stencil.src.channels <= 4 && (joint == 3 || job.computes_in_floats());
  return joint == 1 || is_usual ? joint : any_planes;
}

template <class Value>
auto kernel_for(const BilateralMean& job) {
  const auto of = [&]<int Joint>(std::integral_constant<int, Joint>) {
    return job.norm == Norm::l1 ? bilateral_of_tile<Value, Joint, Norm::l1> : bilateral_of_tile<Value, Joint, Norm::l2>;
  };
  const int planes = planes_for(job);
  if constexpr (std::is_same_v<Value, float>) {
    if (planes == 2) return of(std::integral_constant<int, 2>{});
    if (planes == 4) return of(std::integral_constant<int, 4>{});
  }
  if (planes == 3) return of(std::integral_constant<int, 3>{});
  return planes == 1 ? bilateral_of_tile<Value, 1, Norm::l2> : of(std::integral_constant<int, any_planes>{});
}

template <class Value>
bool start(const BilateralMean& job, Call& call) {
  Planes table;
  const auto lay_out = [&](Tiling& t) {
    const int cells = round_up(t.window_width, 4);
    t.in = t.take((t.width + cells) * sizeof(Value), t.height + t.window_height - 1);
    table.pitch = cells * sizeof(Value);
    table.offset = t.take_bytes(table.pitch * t.window_height);
  };
  const TileSize size = planes_for(job) == any_planes ? bilateral_tile_of_many_planes : bilateral_tile;
  TileShape shape{size, 16, 2, bilateral_tile.threads};
  shape.outputs_per_thread = 8;
  const auto plan = job.joint_channels == 1 ? plan_tiles : plan_joint_tiles;
  const auto tiling = plan(job.stencil, Lanes{type_of<Value>, type_of<Value>}, call.card(), shape, lay_out);
  if (!tiling) return false;
  launch_tiles(call, kernel_for<Value>(job), *tiling, job, CellParameter(call, job.mask), table,
               static_cast<Value>(job.range_falloff));
  return true;
}

}  // namespace

Fit fit_tiled(const BilateralMean& job, const Call& /*call*/) {
  const int most = job.computes_in_floats() ? most_joint_planes<float> : most_joint_planes<double>;
  const auto [width, height] = job.stencil.dst.size;
  const bool suits_direct = std::min(width, height) < least_side_for_many_planes || job.joint_channels == 4;
  return fit_if(doubles_tell_the_missing(job) && job.joint_channels <= most,
                planes_for(job) != any_planes || !suits_direct);
}

bool bilateral_in_tiles(const BilateralMean& job, Call& call) {
  return (job.computes_in_floats() ? start<float> : start<double>)(job, call);
}

}  // namespace tamis::detail::gpu
