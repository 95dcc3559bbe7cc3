// A thread slides a block of outputs along each row of the window, with one load from shared memory for every sixteen
// weights. Limited by the unit that takes powers of two, or for doubles by the multiply-adds that do.
#include "core/steps/absent.hpp"
#include "cuda/cells.hpp"
#include "cuda/float_tile.cuh"
#include "cuda/joint_tiling.hpp"
#include "ops/bilateral/cuda/methods.hpp"
#include "ops/bilateral/cuda/powers.cuh"
#include "ops/bilateral/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// The rows of a thread's block, which is four outputs wide.
template <class Value>
constexpr int rows_for(int joint_channels) {
  return joint_channels == 1 && sizeof(Value) == 4 ? 2 : 1;
}

__device__ float quotient(float a, float b) { return __fdividef(a, b); }
__device__ double quotient(double a, double b) { return a / b; }

/// The outputs from (x, y) of the tile on, for `Joint` planes from `first` on.
template <class Value, int Joint, Norm Distance>
class BlockOfMeans {
 public:
  static constexpr int rows = rows_for<Value>(Joint);

  __device__ BlockOfMeans(const Tiling& tiling, int x, int y, int first)
      : tiling_(tiling), x_(x), y_(y), first_(first) {
    for_each_output([&](int n) { totals_[n] = 1; });
    for_each_plane([&](int c) {
      const Value* middle =
          cell_of<Value>(tiling.in, x + tiling.window_width / 2, y + tiling.window_height / 2, first + c);
      for_each_output([&](int n) {
        centres_[c][n] = middle[n / 4 * (tiling.in.pitch / static_cast<int>(sizeof(Value))) + n % 4];
        sums_[c][n] = centres_[c][n] * 0;
      });
    });
  }

  /// Row `j` of the window, four cells at a time.
  __device__ void add_row(int j, const Value* nearness, Value falloff) {
    Value samples[Joint][rows][8];
    const auto load = [&](int half, int i) {
      for_each_plane([&](int c) {
#pragma unroll
        for (int row = 0; row < rows; ++row)
          load_row<4>(samples[c][row] + 4 * half, cell_of<Value>(tiling_.in, x_ + i, y_ + j + row, first_ + c));
      });
    };
    // The halves of `samples` take turns to be the left one, so that nothing is moved.
    const auto add_four = [&](int left, int i) {
      load(1 - left, i + 4);
      Value four[4];
      load_row<4>(four, nearness + i);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (four[k] > 0) continue;
        for_each_output([&](int n) {
          add(n, four[k], falloff, [&](int c) { return samples[c][n / 4][(4 * left + k + n % 4) % 8]; });
        });
      }
    };
    load(0, 0);
#pragma unroll 1
    for (int i = 0; i < tiling_.window_width; i += 8) {
      add_four(0, i);
      if (i + 4 < tiling_.window_width) add_four(1, i + 4);
    }
  }

  __device__ void store(const Patch& outputs) const {
    for_each_plane([&](int c) {
      Value results[4 * rows];
      for_each_output([&](int n) { results[n] = centres_[c][n] + quotient(sums_[c][n], totals_[n]); });
      store_block<rows>(results, tiling_.dst, tiling_.rounding, outputs, x_, y_, outputs.channel + first_ + c);
    });
  }

 private:
  template <class Visit>
  static __device__ void for_each_output(Visit visit) {
#pragma unroll
    for (int n = 0; n < 4 * rows; ++n) visit(n);
  }
  template <class Visit>
  static __device__ void for_each_plane(Visit visit) {
#pragma unroll
    for (int c = 0; c < Joint; ++c) visit(c);
  }

  template <class SampleOf>
  __device__ void add(int n, Value nearness, Value falloff, SampleOf sample_of) {
    Value differences[Joint];
    Value distance = 0;
    for_each_plane([&](int c) {
      differences[c] = sample_of(c) - centres_[c][n];
      const Value part = Distance == Norm::l1 ? abs(differences[c]) : differences[c] * differences[c];
      distance = c == 0 ? part : distance + part;
    });
    const Value weight = power_of_two(nearness - falloff * (Distance == Norm::l1 ? distance * distance : distance));
    for_each_plane([&](int c) { sums_[c][n] += weight * differences[c]; });
    totals_[n] += weight;
  }

  const Tiling& tiling_;
  int x_;
  int y_;
  int first_;
  Value centres_[Joint][4 * rows];
  Value sums_[Joint][4 * rows];
  Value totals_[4 * rows];
};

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
  Joint == 2 ? load_joint_reals<Value>(tiling, tile) : load_reals<Value>(tiling, tile);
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
  if constexpr (Joint > 1)
    for_each_joint_task(ceil_div(outputs.columns, 4), outputs.rows, task);
  else if (first < job.stencil.channels)
    for_each_task(ceil_div(outputs.columns, 4), ceil_div(outputs.rows, rows), task);
  if (job.absence.is_missing) {
    __syncthreads();
    write_missing<Value>(tiling, job, outputs);
  }
}

template <class Value>
auto kernel_for(const BilateralMean& job) {
  const bool adds = job.norm == Norm::l1;
  if constexpr (std::is_same_v<Value, float>) {
    if (job.joint_channels == 2)
      return adds ? bilateral_of_tile<Value, 2, Norm::l1> : bilateral_of_tile<Value, 2, Norm::l2>;
    if (job.joint_channels == 4)
      return adds ? bilateral_of_tile<Value, 4, Norm::l1> : bilateral_of_tile<Value, 4, Norm::l2>;
  }
  if (job.joint_channels == 3)
    return adds ? bilateral_of_tile<Value, 3, Norm::l1> : bilateral_of_tile<Value, 3, Norm::l2>;
  return bilateral_of_tile<Value, 1, Norm::l2>;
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
  TileShape shape{bilateral_tile, 16, 2, bilateral_tile.threads};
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
  const int joint = job.joint_channels;
  const bool in_planes = job.stencil.src.channels <= 4 && (joint == 3 || job.computes_in_floats());
  return fit_if(doubles_tell_the_missing(job) && (joint == 1 || in_planes));
}

bool bilateral_in_tiles(const BilateralMean& job, Call& call) {
  return (job.computes_in_floats() ? start<float> : start<double>)(job, call);
}

}  // namespace tamis::detail::gpu
