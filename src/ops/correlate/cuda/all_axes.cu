// A separable kernel on a volume, in one launch. A block marches along z. For each slice it sums down the columns,
// straight from registers into shared memory, and then along the rows; the sums along z wait in registers, one for each
// tap. Limited by instruction issue, since those registers leave room for few warps.
//
// A thread reads the same places of every slice, so it works out the borders once, and has the next slice's loads in
// flight while it computes. The tile's loader could do neither.
#include <bit>
#include <ranges>

#include "cuda/block.cuh"
#include "cuda/epilogue.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/sum_lanes.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int tile_width = 64;
constexpr int tile_height = 32;
constexpr int threads = 256;
constexpr int column_outputs = 11;  ///< Three threads share a column of the tile, or of its halo.
constexpr int most_taps = 17;

template <class Sum>
struct Plan {
  VolumeStencil stencil;
  Sum weights[3][most_taps];  ///< Along x, y and z.
  double divisor;
  double reciprocal;
  Sum constant;  ///< The border's.
  unsigned columns_of_tiles;
  unsigned rows_of_tiles;
  unsigned stretches;
  int length;  ///< The slices of dst that a block takes.
};

/// sums[i] = the sum of weights[k] x line[i + k] for k below `Taps`, in that order.
template <int Taps, int Outputs, class Sum>
__device__ void correlate_line(Sum* sums, const Sum* line, const Sum* weights) {
#pragma unroll
  for (int k = 0; k < Taps; ++k) {
#pragma unroll
    for (int i = 0; i < Outputs; ++i) sums[i] = (k == 0 ? 0 : sums[i]) + weights[k] * line[i + k];
  }
}

/// A thread's part of one column of src. Its loads take no tests: where the border has a constant, or beyond the rows
/// that are wanted, it reads a sample that does exist.
template <int Rows>
class Column {
 public:
  /// `offsets` is memory for the rows' places in a slice, which the thread that `leads` fills for its neighbours too.
  __device__ Column(const VolumeStencil& stencil, std::int64_t x, std::int64_t top, int rows, std::uint32_t* offsets,
                    bool leads)
      : offsets_(offsets) {
    const ConstView& src = stencil.src.front;
    x = map_index(x, src.size.width, stencil.border.x);
    across_ = static_cast<std::uint32_t>(max(x, std::int64_t{0}) * bytes_of(src.type));
#pragma unroll 1
    for (int row = 0; row < Rows; ++row) {
      const std::int64_t y = map_index(top + min(row, rows - 1), src.size.height, stencil.border.y);
      if (leads) offsets[row] = static_cast<std::uint32_t>(max(y, std::int64_t{0}) * src.row_stride);
      if (x < 0 || y < 0) outside_ |= 1U << row;
    }
  }

  /// Starts the loads.
  __device__ void fetch(const std::byte* slice, Type type) {
    std::uint32_t offsets[round_up(Rows, 4)];
    load_words<round_up(Rows, 4)>(offsets, offsets_);
    const std::byte* top = slice + across_;
    asm("" : "+l"(top));  // Or else each row adds both parts anew.
    const auto each = [&]<class T>(T) {
#pragma unroll
      for (int i = 0; i < Rows; ++i) samples_[i] = __ldg(reinterpret_cast<const T*>(top + offsets[i]));
    };
    const int bytes = bytes_of(type);
    bytes == 4 ? each(std::uint32_t{}) : bytes == 2 ? each(std::uint16_t{}) : each(std::uint8_t{});
  }

  /// What was fetched, or the border's `constant` in its place.
  template <class Sum>
  __device__ void take(Type type, bool slice_is_outside, Sum constant, Sum (&values)[Rows]) const {
    const auto each = [&](auto value_of) {
#pragma unroll
      for (int i = 0; i < Rows; ++i) values[i] = value_of(samples_[i]);
    };
    constexpr bool floats = std::is_same_v<Sum, float>;
    if (type == Type::i8 || type == Type::i16)
      each([unused = type == Type::i8 ? 24 : 16](std::uint32_t bits) {
        return static_cast<Sum>(static_cast<int>(bits << unused) >> unused);
      });
    else if (!floats || !is_float(type))
      each([](int bits) { return static_cast<Sum>(bits); });
    else if (type == Type::f32)
      each([](std::uint32_t bits) { return bits_as<Sum>(bits); });
    else if (type == Type::bf16)
      each([](std::uint32_t bits) { return bits_as<Sum>(bits << 16); });
    else
      each([](std::uint32_t bits) { return static_cast<Sum>(__half2float(__ushort_as_half(bits))); });
    const std::uint32_t outside = slice_is_outside ? ~0U : outside_;
    if (!__any_sync(__activemask(), outside != 0)) return;
#pragma unroll
    for (int i = 0; i < Rows; ++i) values[i] = (outside >> i & 1) != 0 ? constant : values[i];
  }

 private:
  const std::uint32_t* offsets_;
  std::uint32_t across_;
  std::uint32_t outside_ = 0;  ///< A bit for each row.
  std::uint32_t samples_[Rows];
};

template <class Sum>
__device__ void store(const Plan<Sum>& plan, Sum (&sums)[8], const BlockPlace<2, 4>& place, std::int64_t z) {
  const VolumeStencil& stencil = plan.stencil;
  SampleBlock<2, 4> out = place.in(stencil.dst.front);
  out.first += z * stencil.dst.slice_stride;
  if (std::is_same_v<Sum, int> || plan.divisor != 1) {
    double quotients[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      quotients[i] = std::is_same_v<Sum, int> ? rounded_quotient(sums[i], plan.divisor, plan.reciprocal)
                                              : sums[i] * plan.reciprocal;
    }
    return out.store(quotients, stencil.rounding);
  }
  if constexpr (std::is_same_v<Sum, float>) {
    if (stencil.epilogue) {
      SampleBlock<2, 4> other = place.in(stencil.epilogue.other);
      other.first += z * stencil.other_slice_stride;
      float others[8] = {};
      if (stencil.epilogue.reads_other()) other.load(others);
      stencil.epilogue.with_formula<float>([&](auto formula) {
#pragma unroll
        for (int i = 0; i < 8; ++i) sums[i] = formula(sums[i], others[i]);
      });
    }
    out.store(sums, stencil.rounding);
  }
}

template <class Sum, int Taps>
__global__ __launch_bounds__(threads, Taps <= 9 ? 2 : 1) void correlate_thrice(const __grid_constant__ Plan<Sum> plan) {
  constexpr int columns = tile_width + Taps - 1;
  constexpr int rows = column_outputs + Taps - 1;
  __shared__ alignas(16) Sum between[2][3 * column_outputs][columns];
  __shared__ alignas(16) std::uint32_t offsets[3][round_up(rows, 4)];
  const VolumeStencil& stencil = plan.stencil;
  const auto [width, height, depth] = stencil.dst.size();
  const int taps[] = {static_cast<int>(stencil.window.width), static_cast<int>(stencil.window.height),
                      static_cast<int>(stencil.window.depth)};
  const std::int64_t left = blockIdx.x % plan.columns_of_tiles * tile_width;
  const std::int64_t top = blockIdx.x / plan.columns_of_tiles % plan.rows_of_tiles * tile_height;
  const unsigned stretch = blockIdx.x / plan.columns_of_tiles / plan.rows_of_tiles;
  const std::int64_t item = stretch / plan.stretches;
  const int begin = static_cast<int>(stretch % plan.stretches) * plan.length;
  const int count = min(static_cast<int>(depth) - begin, plan.length);

  const int thread = static_cast<int>(threadIdx.x);
  const int third = min(thread / columns, 2);
  const int x = thread - third * columns;
  const int wanted_rows = min(column_outputs, tile_height - third * column_outputs) + taps[1] - 1;
  Column<rows> column(stencil, left + stencil.origin.x + min(x, tile_width + taps[0] - 2),
                      top + stencil.origin.y + third * column_outputs, wanted_rows, offsets[third], x == 0);
  const int across = 4 * (thread % 16);
  const int down = 2 * (thread / 16);
  const BlockPlace<2, 4> place{left + across,
                               top + down,
                               item,
                               1,
                               {0, 1},
                               static_cast<int>(min(height - top - down, std::int64_t{2})),
                               static_cast<int>(min(width - left - across, std::int64_t{4}))};
  const std::byte* volume = row_of<const std::byte>(stencil.src.front, 0, item);
  __syncthreads();

  Sum partial[Taps][8] = {};  // That at k lacks the last k taps.
  std::int64_t z = 0;
#pragma unroll 1
  for (int step = -taps[2]; step < count; ++step) {
    auto& plane = between[step & 1];
    if (step > -taps[2] && x < columns) {
      Sum line[rows];
      Sum sums[column_outputs];
      column.take(stencil.src.front.type, z < 0, plan.constant, line);
      with_constant<1, Taps>(
          taps[1], [&](auto length) { correlate_line<length(), column_outputs>(sums, line, plan.weights[1]); });
#pragma unroll
      for (int i = 0; i < column_outputs; ++i) plane[third * column_outputs + i][x] = sums[i];
    }
    z = map_index(stencil.origin.z + begin + min(step, count - 2) + taps[2], stencil.src.depth, stencil.border.z);
    column.fetch(volume + max(z, std::int64_t{0}) * stencil.src.slice_stride, stencil.src.front.type);
    if (step == -taps[2]) continue;
    __syncthreads();

    Sum slice[8];
    with_constant<1, Taps>(taps[0], [&](auto length) {
      constexpr int reach = round_up(length() + 3, 4);
#pragma unroll
      for (int j = 0; j < 2; ++j) {
        std::array<std::uint32_t, reach> words;
        load_words<reach>(words.data(), &plane[down + j][across]);
        correlate_line<length(), 4>(slice + 4 * j, bits_as<std::array<Sum, reach>>(words).data(), plan.weights[0]);
      }
    });
    with_constant<1, Taps>(taps[2], [&](auto length) {
#pragma unroll
      for (int k = 0; k < length(); ++k) {
#pragma unroll
        for (int i = 0; i < 8; ++i)
          partial[k][i] = (k + 1 < length() ? partial[(k + 1) % Taps][i] : 0) + plan.weights[2][k] * slice[i];
      }
    });
    if (step >= 0 && place.rows > 0 && place.columns > 0) store(plan, partial[0], place, begin + step);
  }
}

/// The sum of the weights' magnitudes, or infinity if a float would not do for one.
double gain_of(const Cells& factor) {
  double gain = 0;
  factor.for_each_number([&](double weight) { gain += magnitude_of(weight); });
  return gain;
}

/// Whether a `Column` can read src, with 32 bits for a place in a slice, and the weights can travel in the plan.
bool fits_the_kernel(const SeparableCorrelation& job) {
  const ConstView& src = job.stencil.src.front;
  const auto [x, y, z] = job.factors;
  return src.channels == 1 && fits_f32(src.type) && src.row_stride >= 0 &&
         std::max(src.row_stride, src.row_bytes()) <= UINT32_MAX / src.size.height &&
         std::ranges::all_of(std::array{x, y, z},
                             [](const Cells& factor) { return factor.width <= most_taps && !factor.on_gpu; });
}

/// Whether ints or floats hold the sums after each pass, and `store` can finish them.
bool narrow_sums_do(const SeparableCorrelation& job) {
  const VolumeStencil& stencil = job.stencil;
  const bool plain = !stencil.epilogue && stencil.result == stencil.dst.front.type;
  const std::array gains{gain_of(job.factors.x), gain_of(job.factors.y), gain_of(job.factors.z)};
  const auto [least, most] = std::ranges::minmax(gains);
  if (job.exact()) {
    const double largest = gains[0] * gains[1] * gains[2] * greatest_in_lane(stencil.src.front.type);
    return plain && least > 0 && largest <= INT32_MAX && std::abs(job.divisor) <= INT32_MAX;
  }
  const Epilogue& epilogue = stencil.epilogue;
  const bool finishes_in_floats =
      job.divisor == 1 && stencil.result == Type::f32 && (!epilogue.reads_other() || fits_f32(epilogue.other.type));
  return job.unrounded_type() == Type::f32 && (plain || finishes_in_floats) && least > 0x1p-20 && most < 0x1p20 &&
         std::abs(job.divisor) <= 1 << 20;
}

template <class Sum>
void start(const SeparableCorrelation& job, const Call& call) {
  const auto [width, height, depth] = job.stencil.dst.size();
  Plan<Sum> plan{job.stencil};
  // Floats take the divisor's power of two first, which is exact, so that a mean does not overflow on the way.
  const double early =
      job.exact() ? 1 : static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(std::abs(job.divisor))));
  for (int k = 0; k < job.factors.x.width; ++k) plan.weights[0][k] = static_cast<Sum>(job.factors.x.number(k));
  for (int k = 0; k < job.factors.y.width; ++k) plan.weights[1][k] = static_cast<Sum>(job.factors.y.number(k) / early);
  for (int k = 0, last = job.factors.z.width - 1; k <= last; ++k)
    plan.weights[2][k] = static_cast<Sum>(job.factors.z.number(last - k));
  plan.divisor = static_cast<double>(job.divisor) / early;
  plan.reciprocal = 1 / plan.divisor;
  plan.constant = static_cast<Sum>(job.stencil.border_value);

  const int taps = std::max({job.factors.x.width, job.factors.y.width, job.factors.z.width});
  const auto [kernel, resident] =
      taps <= 9 ? std::pair(&correlate_thrice<Sum, 9>, 2) : std::pair(&correlate_thrice<Sum, most_taps>, 1);
  plan.columns_of_tiles = static_cast<unsigned>(ceil_div(width, tile_width));
  plan.rows_of_tiles = static_cast<unsigned>(ceil_div(height, tile_height));
  const std::int64_t columns = std::int64_t{plan.columns_of_tiles} * plan.rows_of_tiles * job.stencil.dst.front.batch;

  // Blocks run in waves, and each repeats the window's depth. Of the first few numbers of stretches, take the soonest.
  const std::int64_t at_once = std::int64_t{resident} * call.card().multiprocessors;
  const auto steps_for = [&, slices = depth](std::int64_t stretches) {
    return ceil_div(columns * stretches, at_once) * (ceil_div(slices, stretches) + job.factors.z.width + 2);
  };
  const std::int64_t best =
      std::ranges::min(std::views::iota(std::int64_t{1}, ceil_div(4 * at_once, columns) + 2), {}, steps_for);
  plan.length = static_cast<int>(ceil_div(depth, best));
  plan.stretches = static_cast<unsigned>(ceil_div(depth, plan.length));
  launch(call, kernel, {static_cast<unsigned>(columns * plan.stretches), threads}, plan);
}

}  // namespace

bool correlate_along_all_axes(const SeparableCorrelation& job, Call& call) {
  if (!fits_the_kernel(job) || !narrow_sums_do(job)) return false;
  job.exact() ? start<int>(job, call) : start<float>(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
