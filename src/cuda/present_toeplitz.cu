// Separable means of the integers present, by the two chained products of toeplitz.cu.
//
// A window may have only its smallest weights present, so fixed point will not do. These products are of f16. Weights
// and the sums between the passes are split in a high and a low part, which keeps 22 bits of each. Limited by the
// tensor cores and by the instructions that split.
#include <cuda_fp16.h>

#include "cuda/present.cuh"
#include "cuda/present.hpp"
#include "cuda/toeplitz_tile.cuh"

namespace tamis::detail::gpu {
namespace {

using toeplitz::side;

enum Part { low, high };
enum Digit { presence, samples };

/// A sample becomes (itself + `offset`) / `unit`, which its bytes give with hardly any arithmetic.
constexpr float offset = 1024;
constexpr float unit = 65'536;

/// A matrix's rows are shifts of each other, so it is kept as the two weights from each tap on.
struct alignas(16) Matrix {
  static constexpr int first_tap = -16;
  static constexpr int places = 64;
  __half2 pairs[2][places];  ///< By part.
};

struct Matrices {
  Matrix along_x;
  Matrix along_y;
};

/// What is known of the samples, and how quotients become results.
struct Coding {
  std::uint32_t flips;     ///< They make keys of two 16-bit samples.
  std::uint32_t sentinel;  ///< A word full of it.
  float factor;
  float term;
  float out;
  Quantiser quantiser;
};

/// sums += a matrix of 16 outputs by 16 inputs, times the inputs of 8 lines.
__device__ void multiply_add([[maybe_unused]] float (&sums)[4], [[maybe_unused]] const std::uint32_t (&matrix)[4],
                             [[maybe_unused]] const __half2 (&inputs)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(matrix[0]), "r"(matrix[1]), "r"(matrix[2]), "r"(matrix[3]),
        "r"(reinterpret_cast<const std::uint32_t&>(inputs[0])), "r"(reinterpret_cast<const std::uint32_t&>(inputs[1])));
#endif
}

__device__ __half2 halves_of(std::uint32_t bits) { return reinterpret_cast<const __half2&>(bits); }

/// Four neighbours, in pairs. The bytes of those that are missing are 0.
template <int Bytes>
struct Inputs {
  __half2 present[2];
  __half2 bytes[Bytes][2];

  __device__ void load(const std::byte* from, const Coding& coding) {
    std::uint32_t words[Bytes];
    load_words<Bytes>(words, from);
    // Under these exponents, a byte is the low end of an f16's mantissa.
    const auto low_of = [](std::uint32_t word, int pair) {
      return halves_of(__byte_perm(word, 0x2424'2424, Bytes == 2 ? 0x4240 : 0x4140 + 0x0202 * pair));
    };
    const auto high_of = [&](std::uint32_t word) {
      return halves_of(__byte_perm(word ^ coding.flips, 0x6464'6464, 0x4341));
    };
#pragma unroll
    for (int pair = 0; pair < 2; ++pair) {
      const std::uint32_t word = words[pair * (Bytes - 1)];
      present[pair] = __hne2(low_of(word, pair), low_of(coding.sentinel, 0));
      if constexpr (Bytes == 2) {
        present[pair] = __hmax2(present[pair], __hne2(high_of(word), high_of(coding.sentinel)));
        const __half2 term = __float2half2_rn(coding.flips != 0 ? -4.5F : -4);
        bytes[high][pair] = __hmul2(__hfma2(high_of(word), __float2half2_rn(256 / unit), term), present[pair]);
      }
      bytes[low][pair] = __hmul2(low_of(word, pair), present[pair]);
    }
  }
};

/// A lane's state on its way down the tile. Lane 4g + t has inputs 4t to 4t + 3 of rows g and g + 8 in each span of 16
/// columns, and ends with those outputs of the first.
template <int Bytes, int Spans>
class Descent {
 public:
  explicit __device__ Descent(const Matrices& matrices) {
    const int g = static_cast<int>(threadIdx.x % 32 / 4);
    const int t = static_cast<int>(threadIdx.x % 4);
#pragma unroll
    for (int i = 0; i < 2 * Spans * 4; ++i) {
      const auto [part, span, r] = std::array{i / 4 / Spans, i / 4 % Spans, i % 4};
      const auto pair_of = [&](const Matrix& matrix, int input, int output) {
        return reinterpret_cast<const std::uint32_t&>(
            matrix.pairs[part][side * span + input - output - Matrix::first_tap]);
      };
      along_x_[part][span][r] = pair_of(matrices.along_x, 4 * t + r / 2 * 2, g / 2 * 4 + r % 2 * 2 + g % 2);
      along_y_[part][span][r] = pair_of(matrices.along_y, 2 * t + r / 2 * 8, g + r % 2 * 8);
    }
  }

  /// Takes in 16 more rows. If it is `Far` enough down, it gives each digit's sums for the windows that end in those.
  template <bool Far>
  __device__ void add_rows(const std::byte* in, int pitch, const Coding& coding, float (&sums)[2][8]) {
    __half2 rows[2][2][2][2];  // By digit, half of the columns, part and half of the rows.
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      float across[2][4] = {};
      sum_across(in + 8 * half * pitch, coding, across);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const float* two = across[i / 2] + i % 2 * 2;
        const __half2 rounded = rows[i / 2][i % 2][high][half] = __floats2half2_rn(two[0], two[1]);
        rows[i / 2][i % 2][low][half] =
            __floats2half2_rn(two[0] - __low2float(rounded), two[1] - __high2float(rounded));
      }
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const auto& parts = rows[i / 2][i % 2];
#pragma unroll
      for (int span = Spans - (Far ? 1 : 2); span >= 0; --span) {
        float down[4];
#pragma unroll
        for (int k = 0; k < 4; ++k) down[k] = span == 0 ? 0 : begun_[span - 1][i][k];
        multiply_add(down, along_y_[low][span], parts[high]);
        multiply_add(down, along_y_[high][span], parts[low]);
        multiply_add(down, along_y_[high][span], parts[high]);
#pragma unroll
        for (int k = 0; k < 4; ++k)
          (span == Spans - 1 ? sums[i / 2][k / 2 * 4 + i % 2 * 2 + k % 2] : begun_[span][i][k]) = down[k];
      }
    }
  }

 private:
  /// Tensor cores truncate, so the small products come first.
  __device__ void sum_across(const std::byte* in, const Coding& coding, float (&sums)[2][4]) const {
    Inputs<Bytes> inputs[Spans];
#pragma unroll
    for (int span = 0; span < Spans; ++span) inputs[span].load(in + side * span * Bytes, coding);
#pragma unroll
    for (int i = 0; i < 2 * Spans; ++i) {
      const auto& matrix = along_x_[i / Spans][i % Spans];
      multiply_add(sums[presence], matrix, inputs[i % Spans].present);
#pragma unroll
      for (const auto& byte : inputs[i % Spans].bytes) multiply_add(sums[samples], matrix, byte);
    }
  }

  std::uint32_t along_x_[2][Spans][4];  ///< By part.
  std::uint32_t along_y_[2][Spans][4];
  float begun_[Spans - 1][4][4] = {};  ///< The sums of a window's spans up to each, by digit and half of the columns.
};

template <int Bytes, int Spans>
__global__ __launch_bounds__(max_tile_threads) void mean_of_present(const __grid_constant__ Tiling tiling,
                                                                    const __grid_constant__ Matrices matrices,
                                                                    const __grid_constant__ Coding coding) {
  // They lie first in shared memory.
  for (int i = static_cast<int>(threadIdx.x); i < sizeof(Matrices) / 16; i += static_cast<int>(blockDim.x))
    if (threadIdx.y == 0) shared_at<uint4>(0)[i] = reinterpret_cast<const uint4*>(&matrices)[i];
  const Tile tile(tiling);
  tile.load<Bytes>();

  Descent<Bytes, Spans> descent(*shared_at<Matrices>(0));
  toeplitz::for_each_descent<Bytes>(tiling, tile, [&](toeplitz::Foothold at) {
    float sums[2][8];
#pragma unroll 1
    for (int span = 1; span < Spans; ++span, at.in += side * at.in_pitch)
      descent.template add_rows<false>(at.in, at.in_pitch, coding, sums);
#pragma unroll 1
    for (int y = 0; y < tile.height(); y += side, at.descend()) {
      descent.template add_rows<true>(at.in, at.in_pitch, coding, sums);
      float results[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const float mean = tame_quotient(sums[samples][i], sums[presence][i]);
        results[i] = sums[presence][i] == 0 ? coding.out : fmaf(mean, coding.factor, coding.term);
      }
      coding.quantiser.store(results, at.outputs());
    }
  });
  Tile(tiling).store();
}

/// A factor, scaled by a power of two to the top of an f16's range. Returns its total, or NaN if it has a weight so
/// small that its low part would lose bits.
double fill(Matrix& matrix, const Cells& factor) {
  double total = 0;
  factor.for_each_number([&](double weight) { total += std::abs(weight); });
  if (!std::isnormal(total)) return NAN;
  const int shift = 14 - std::ilogb(total);
  for (int tap = 0; tap < factor.width; ++tap) {
    double rest = std::ldexp(std::abs(factor.number(tap)), shift);
    if (rest != 0 && rest < 0.25) return NAN;
    for (const Part part : {high, low}) {
      const Half rounded = to_half(rest);
      rest -= from_half(rounded);
      __half2* pair = matrix.pairs[part] + (tap - Matrix::first_tap);
      pair[0].x = pair[-1].y = __half_raw{rounded.bits};
    }
  }
  return total;
}

}  // namespace

bool sum_present_by_toeplitz(const PresentSum& sum, Call& call) {
  const Stencil& stencil = sum.stencil;
  const Type type = stencil.src.type;
  const int bytes = size_of(type);
  const Lanes lanes{type, stencil.dst.type};
  if (!sum.along_y || !PresentMeans::takes(sum.absence, sum.gain, lanes)) return false;
  Matrices matrices{};
  const double total_x = fill(matrices.along_x, sum.weights);
  const double total_y = fill(matrices.along_y, sum.along_y);
  // Exact sums must lose no bit. The others lose about 40 units of 2^-24 at worst, of a sample and its offset, which
  // is within the promises from these sides on.
  const bool accurate =
      sum.gain.exact
          ? std::max(total_x, total_y) <= 2048 && total_x * total_y * (greatest_in_lane(type) + offset) < 0x1p23
          : std::abs(sum.gain.numerator) <= 2 && (bytes == 1 || stencil.window.width + stencil.window.height >= 14);
  if (std::isnan(total_x + total_y) || !accurate) return false;

  const int spans = toeplitz::spans_for(stencil.window);
  const TileSize size = for_card(toeplitz_tunings, call.card()).present_tile[bytes];
  const auto tiling = toeplitz::plan<Matrices>(stencil, lanes, call, size, spans);
  if (!tiling) return false;
  const auto gain = static_cast<float>(sum.gain.numerator);
  const Coding coding{
      .flips = type == Type::i16 ? 0x8000'8000 : 0,
      .sentinel = static_cast<std::uint32_t>(sum.absence.is_missing.low) * (bytes == 1 ? 0x0101'0101 : 0x0001'0001),
      .factor = gain * unit,
      .term = -gain * offset,
      .out = static_cast<float>(sum.absence.out),
      .quantiser = {lanes.out, stencil.rounding}};
  const auto kernel = bytes == 1 ? (spans == 2 ? mean_of_present<1, 2> : mean_of_present<1, 3>)
                                 : (spans == 2 ? mean_of_present<2, 2> : mean_of_present<2, 3>);
  launch_tiles(call, kernel, *tiling, matrices, coding);
  return true;
}

}  // namespace tamis::detail::gpu
