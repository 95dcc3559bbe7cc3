// A factor, repeated down a diagonal, is a Toeplitz matrix that takes 32 to 144 neighbours to 16 outputs. A warp
// walks down 16 columns of the tile. It multiplies each 16 rows by the matrix along x, and cuts the sums into bytes.
// Those then lie in just the registers where the product with the matrix along y wants them, so nothing goes through
// memory between the passes. The cost hardly depends on the taps. Limited by moving the tile.
#include "cuda/toeplitz.hpp"

#include <numeric>

#include "cuda/toeplitz_tile.cuh"

namespace tamis::detail::gpu {
namespace {

using toeplitz::side;

template <int Spans>
using MatricesFor = ToeplitzMatrices<std::max(side*(Spans - 1) + 1, most_toeplitz_taps)>;

/// Long matrices take many registers.
constexpr int most_threads_for(int spans) { return spans > 5 ? max_tile_threads / 2 : max_tile_threads; }

/// sums += a matrix for `Spans` x 16 inputs, times those of 8 lines. Lane 4g + t has line g's inputs from 4t on in each
/// span, and gets outputs g and g + 8 of lines 2t and 2t + 1.
template <int Spans>
__device__ void multiply_add([[maybe_unused]] int* sums, [[maybe_unused]] const std::uint32_t* matrix,
                             [[maybe_unused]] const std::uint32_t* inputs) {
#if __CUDA_ARCH__ >= 800
#pragma unroll
  for (int pair = 0; pair < Spans / 2; ++pair, matrix += 4, inputs += 2) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(matrix[0]), "r"(matrix[1]), "r"(matrix[2]), "r"(matrix[3]), "r"(inputs[0]), "r"(inputs[1]));
  }
  if constexpr (Spans % 2 == 1) {
    asm("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(matrix[0]), "r"(matrix[1]), "r"(inputs[0]));
  }
#endif
}

/// The number with those two digits in base 256, times `scale`. Multiply-adds have less to do here than shifts.
__device__ int joined(int high, int low, std::uint32_t scale) {
  return static_cast<int>(static_cast<std::uint32_t>(high) * (256 * scale) + static_cast<std::uint32_t>(low) * scale);
}

/// Signed samples of 16 bits are summed as unsigned ones.
struct Offset {
  std::uint32_t flips = 0;  ///< For a word of high bytes.
  int term = 0;             ///< It takes the offsets out of a window's sum.
};

/// A lane's state on its way down the tile. Weights of one digit give whole sums. With two, sums are scaled to have
/// their whole part in the top byte, and those along x keep one byte of their fraction.
template <int Bytes, int Digits, int Spans>
class Descent {
 public:
  using Matrices = MatricesFor<Spans>;

  /// Which output each row of the matrix along x stands for is free, and is chosen so that a lane ends with neighbours.
  __device__ Descent(const Matrices& matrices, bool adds_a_half, Offset offset)
      : offset_(offset),
        scale_x_(256 >> matrices.shift_x),
        scale_y_(256 >> matrices.shift_y),
        bias_x_(0x80 << matrices.shift_x),
        bias_y_(adds_a_half ? 1 << (23 + matrices.shift_y) : 0) {
    const int g = static_cast<int>(threadIdx.x % 32 / 4);
    const int t = static_cast<int>(threadIdx.x % 4);
#pragma unroll
    for (int digit = 0; digit < Digits; ++digit) {
#pragma unroll
      for (int r = 0; r < 2 * Spans; ++r) {
        const int first = side * (r / 2) - Matrices::first_tap;
        matrix_x_[digit][r] = matrices.along_x[digit][first + 4 * t - (g / 2 * 4 + r % 2 * 2 + g % 2)];
        matrix_y_[digit][r] = matrices.along_y[digit][first + 2 * t - (g + r % 2 * 8)];
      }
    }
  }

  /// Takes in 16 more rows. `in` is 4t samples into row g of those.
  __device__ void add_rows(const std::byte* in, int pitch) {
    int sums[2][4];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      std::uint32_t inputs[Bytes][Spans];
#pragma unroll
      for (int span = 0; span < Spans; ++span) {
        std::uint32_t words[Bytes];
        load_words<Bytes>(words, in + 8 * half * pitch + side * span * Bytes);
#pragma unroll
        for (int byte = 0; byte < Bytes; ++byte)
          inputs[byte][span] = Bytes == 1 ? words[0] : __byte_perm(words[0], words[Bytes - 1], 0x6420 + 0x1111 * byte);
        if constexpr (Bytes == 2) inputs[1][span] ^= offset_.flips;
      }
      for (int& sum : sums[half]) sum = Digits == 2 ? bias_x_ : 0;
      multiply_bytes(sums[half], matrix_x_[0], inputs, 0);
      if constexpr (Digits == 2) {
        int high[4] = {};
        multiply_add<Spans>(high, matrix_x_[1], inputs[0]);
#pragma unroll
        for (int i = 0; i < 4; ++i) sums[half][i] = joined(high[i], sums[half][i], scale_x_);
      }
    }
#pragma unroll
    for (int i = 0; i < 2; ++i) {
#pragma unroll
      for (int byte = 0; byte <= Bytes; ++byte) {
        const unsigned pairs = Digits == 2 || byte == 2 ? 0x7362 : 0x5140;
        const std::uint32_t upper = __byte_perm(sums[0][2 * i], sums[0][2 * i + 1], pairs);
        const std::uint32_t lower = __byte_perm(sums[1][2 * i], sums[1][2 * i + 1], pairs);
#pragma unroll
        for (int span = 1; span < Spans; ++span) rows_[i][byte][span - 1] = rows_[i][byte][span];
        rows_[i][byte][Spans - 1] = __byte_perm(upper, lower, byte % 2 == 0 ? 0x5410 : 0x7632);
      }
    }
  }

  /// For columns 4t to 4t + 3: those of row g, and then those of row g + 8.
  __device__ void sum_down(int (&results)[8]) const {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      int sums[4] = {};
      if constexpr (Digits == 1) {
        multiply_bytes(sums, matrix_y_[0], rows_[i], Bytes == 2 ? offset_.term : 0);
      } else {
        int high[4] = {};
        for (int& sum : sums) sum = bias_y_;
        multiply_add<Spans>(sums, matrix_y_[0], rows_[i][0]);
        multiply_add<Spans>(high, matrix_y_[1], rows_[i][1]);
        for (int& sum : sums) sum >>= 8;
        multiply_add<Spans>(sums, matrix_y_[0], rows_[i][1]);
        multiply_add<Spans>(sums, matrix_y_[1], rows_[i][0]);
#pragma unroll
        for (int k = 0; k < 4; ++k) sums[k] = joined(high[k], sums[k], scale_y_);
      }
#pragma unroll
      for (int k = 0; k < 4; ++k) results[k / 2 * 4 + 2 * i + k % 2] = sums[k];
    }
  }

 private:
  /// Horner's rule, for inputs that come byte by byte.
  template <int Count>
  static __device__ void multiply_bytes(int (&sums)[4], const std::uint32_t* matrix,
                                        const std::uint32_t (&inputs)[Count][Spans], int term) {
    multiply_add<Spans>(sums, matrix, inputs[Count - 1]);
#pragma unroll
    for (int byte = Count - 2; byte >= 0; --byte) {
      for (int& sum : sums) sum = sum * 256 + (byte == 0 ? term : 0);
      multiply_add<Spans>(sums, matrix, inputs[byte]);
    }
  }

  Offset offset_;
  std::uint32_t matrix_x_[Digits][2 * Spans];
  std::uint32_t matrix_y_[Digits][2 * Spans];
  std::uint32_t rows_[2][Bytes + 1][Spans] = {};  ///< The last sums along x: by half of the columns, byte and span.
  std::uint32_t scale_x_;
  std::uint32_t scale_y_;
  int bias_x_;
  int bias_y_;
};

/// How sums become results.
struct SumFinish {
  Quantiser quantiser;
  int original = -1;  ///< To sharpen: the offset in `in` from a window's corner to its centre.
  float amount = 0;
  Offset offset = {};

  template <class Where>
  __device__ void blur(int (&sums)[8], const std::byte* corner, int pitch, const Where& where) const {
    if (quantiser.type != Type::u8) {
      for (int& sum : sums) sum = static_cast<int>(static_cast<std::uint32_t>(sum) >> 24);
      return Quantiser{quantiser.type}.store(sums, where);
    }
    if (original < 0) {
#pragma unroll
      for (int run = 0; run < 2; ++run) {
        *reinterpret_cast<std::uint32_t*>(where.template at<std::uint8_t>(run)) =
            gather_word<1>(reinterpret_cast<const std::uint32_t*>(sums), [&](int i) { return 4 * (4 * run + i) + 3; });
      }
      return;
    }
    float values[8];
#pragma unroll
    for (int run = 0; run < 2; ++run) {
      const auto* words = reinterpret_cast<const std::uint32_t*>(corner + 8 * run * pitch + (original & ~3));
      const std::uint32_t four = __funnelshift_r(words[0], words[1], 8 * original);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const float sample = sample_at<float, std::uint8_t>(&four, i);
        values[4 * run + i] =
            sample + amount * (sample - 0x1p-24F * static_cast<float>(static_cast<std::uint32_t>(sums[4 * run + i])));
      }
    }
    Quantiser{Type::u8, quantiser.rounding, quantiser.divider}.store(values, where);
  }
};

template <int Bytes, int Digits, int Spans>
__global__ __launch_bounds__(most_threads_for(Spans),
                             Spans > 3 ? 1 : 2) void multiply_twice(const __grid_constant__ Tiling tiling,
                                                                    const __grid_constant__ MatricesFor<Spans> on_host,
                                                                    const void* on_gpu,
                                                                    const __grid_constant__ SumFinish finish) {
  using Matrices = MatricesFor<Spans>;
  if (is_closed(tiling.gate)) return;
  for (int i = static_cast<int>(threadIdx.x); i < sizeof(Matrices) / 16 && threadIdx.y == 0;
       i += static_cast<int>(blockDim.x))
    shared_at<uint4>(0)[i] =
        on_gpu != nullptr ? static_cast<const uint4*>(on_gpu)[i] : reinterpret_cast<const uint4*>(&on_host)[i];
  const Tile tile(tiling);
  if constexpr (Bytes == 1)
    tile.load_lanes<std::uint8_t>();
  else
    tile.load<Bytes>();

  Descent<Bytes, Digits, Spans> descent(*shared_at<Matrices>(0),
                                        finish.original < 0 && finish.quantiser.rounding == Rounding::nearest_even,
                                        finish.offset);
  toeplitz::for_each_descent<Bytes>(tiling, tile, [&](toeplitz::Foothold at) {
    const int pitch = at.in_pitch;
#pragma unroll
    for (int span = 0; span < Spans - 1; ++span) descent.add_rows(at.in + side * span * pitch, pitch);
#pragma unroll 2
    for (int y = 0; y < tile.height(); y += side, at.descend()) {
      descent.add_rows(at.in + side * (Spans - 1) * pitch, pitch);
      int sums[8];
      descent.sum_down(sums);
      Digits == 1 ? finish.quantiser.store(sums, at.outputs()) : finish.blur(sums, at.in, pitch, at.outputs());
    }
  });
  Tile(tiling).store<AnyNarrowLane, Finish::sixteen>();
}

template <int Bytes, int Digits>
bool start(const Stencil& stencil, Lanes lanes, const ToeplitzFactors& factors, SumFinish finish,
           std::optional<Point> centre, Call& call) {
  const auto start_with = [&]<int Spans>() {
    using Matrices = MatricesFor<Spans>;
    const ToeplitzTuning& tuning = for_card(toeplitz_tunings, call.card());
    const TileSize size = Spans > 3 ? look_up(tuning.wide_tile, Spans) : tuning.tile[Bytes];
    auto tiling =
        toeplitz::plan<Matrices>(stencil, lanes, call, size, Spans, most_threads_for(Spans), Bytes == 1 ? 4 : 0);
    if (!tiling) return false;
    tiling->gate = factors.gate;
    if (centre) finish.original = static_cast<int>(centre->y * tiling->in.pitch + centre->x);
    launch_tiles(call, multiply_twice<Bytes, Digits, Spans>, *tiling,
                 factors.on_gpu != nullptr ? Matrices{} : Matrices(factors.x, factors.y),
                 static_cast<const void*>(factors.on_gpu), finish);
    return true;
  };
  const int spans = toeplitz::spans_for(stencil.window);
  if constexpr (Digits == 2) {
    if (spans > 5) return start_with.template operator()<9>();
    if (spans > 3) return start_with.template operator()<5>();
  }
  return spans == 2 ? start_with.template operator()<2>() : start_with.template operator()<3>();
}

}  // namespace

bool sum_by_toeplitz(const Stencil& stencil, Lanes lanes, const WholeFactor& x, const WholeFactor& y,
                     std::int64_t divisor, Call& call) {
  const auto total = [](const WholeFactor& factor) {
    return std::accumulate(factor.taps.begin(), factor.taps.end(), 0);
  };
  const bool in_bytes = lanes.in == Type::u8;
  const bool in_pairs = lanes.in == stencil.src.type && size_of(lanes.in) == 2 && total(x) <= 256;
  const double weight = static_cast<double>(total(x)) * total(y);
  if (!(in_bytes || in_pairs) || !Divider::holds(weight * (in_bytes ? UINT8_MAX : UINT16_MAX), divisor)) return false;
  SumFinish finish{{lanes.out, stencil.rounding, {static_cast<std::uint32_t>(divisor), stencil.rounding}}};
  if (lanes.in == Type::i16) finish.offset = {0x8080'8080, INT16_MIN * static_cast<int>(weight)};
  return (in_bytes ? start<1, 1> : start<2, 1>)(stencil, lanes, {x, y}, finish, {}, call);
}

bool blur_by_toeplitz(const Stencil& stencil, Type lane, const ToeplitzFactors& factors, std::optional<Point> centre,
                      Call& call) {
  Stencil plain = stencil;
  plain.result = stencil.dst.type;
  plain.epilogue = {};
  const SumFinish finish{{lane, stencil.rounding}, -1, static_cast<float>(stencil.epilogue.factor)};
  return start<1, 2>(plain, {Type::u8, lane}, factors, finish, centre, call);
}

}  // namespace tamis::detail::gpu
