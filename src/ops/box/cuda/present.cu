// The mean of the samples present in one launch: slide.cuh's two passes, which count them beside their sum.
#include "cuda/present.cuh"

#include "cuda/slide.cuh"
#include "ops/box/cuda/methods.hpp"
#include "ops/box/cuda/sums.cuh"

namespace tamis::detail::gpu {

/// A column of integers has its count in the low byte of a word, and above that its sum. So this is its greatest
/// height.
constexpr int most_packed_rows = 255;

/// The first pass over integers. Those that are signed become keys, which are `bias` greater.
template <class T>
struct PackedColumns : WordSums<T, std::uint32_t> {
  using Base = WordSums<T, std::uint32_t>;
  std::uint32_t signs;
  std::uint32_t missing;

  PackedColumns(const OfPresent<BoxSum>& job, std::uint32_t bias)
      : Base(job), signs(bias * 0x0001'0001), missing((job.absence.is_missing.low ^ bias) << 8 | 1) {}

  [[nodiscard]] __device__ typename Base::Value unpack(std::uint32_t word) const {
    typename Base::Value value;
#pragma unroll
    for (int i = 0; i < Base::lanes; ++i) {
      const std::uint32_t packed =
          sizeof(T) == 1 ? __byte_perm(word, 1, 0x5504 + 0x10 * i) : __byte_perm(word ^ signs, 1, 0x5104 + 0x220 * i);
      value.lane[i] = packed == missing ? 0 : packed;
    }
    return value;
  }
};

namespace {

template <class Sum>
struct Counted {
  struct Value {
    Sum sum;
    Sum count;
  };

  template <class... Values>
  static __device__ Value fold(const Values&... values) {
    return {(... + values.sum), (... + values.count)};
  }
};

/// The first pass over floats, which keeps a double word for each column.
struct FloatColumns : Counted<float> {
  using In = float;
  using Out = std::uint64_t;
  PresentMeans means;
  float scale;

  [[nodiscard]] __device__ Value unpack(std::uint32_t word) const {
    const float value = __uint_as_float(word);
    return means.is_missing<float>(value) ? Value{} : Value{value * scale, scale};
  }

  __device__ void store(const Value (&values)[slide_outputs], std::byte* row, int /*pitch*/, int column,
                        int /*twist*/) const {
    std::uint64_t words[slide_outputs];
#pragma unroll
    for (int i = 0; i < slide_outputs; ++i) words[i] = bits_as<std::uint64_t>(values[i]);
    store_words<slide_outputs>(row + sizeof(Value) * column, words);
  }
};

/// The second pass.
template <class Sum>
struct CountedRows : Counted<Sum> {
  using Value = typename Counted<Sum>::Value;
  using In = Unsigned<std::is_integral_v<Sum> ? 4 : 8>;
  using Out = AnyNarrowLane;
  PresentMeans means;
  int bias = 0;

  static __device__ Value unpack(In word) {
    if constexpr (std::is_integral_v<Sum>)
      return {static_cast<int>(word >> 8), static_cast<int>(word & 0xff)};
    else
      return bits_as<Value>(word);
  }

  __device__ void store(const Value (&values)[slide_outputs], std::byte* row, int /*pitch*/, int column,
                        int /*twist*/) const {
    Sum sums[slide_outputs];
    Sum counts[slide_outputs];
#pragma unroll
    for (int i = 0; i < slide_outputs; ++i) {
      counts[i] = values[i].count;
      sums[i] = std::is_integral_v<Sum> ? values[i].sum - bias * counts[i] : values[i].sum;
    }
    means.store(sums, counts, run_at<slide_outputs>(row, column));
  }
};

}  // namespace

bool box_of_present(const OfPresent<BoxSum>& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Type type = stencil.src.type;
  const Lanes lanes = sum_lanes(stencil, job.gain.exact, [] { return false; });
  if (!PresentMeans::takes(job.absence, job.gain, lanes)) return false;
  const PresentMeans means(job.absence, job.gain, lanes.out, stencil.rounding);
  if (is_float(type)) {
    return slide_fused(stencil, lanes, call, FloatColumns{{}, means, static_cast<float>(job.float_scale())},
                       CountedRows<float>{{}, means});
  }
  if (!is_tuned(type) || stencil.window.height > most_packed_rows || !int_holds(job)) return false;
  const int bias = type == Type::i16 ? 0x8000 : 0;
  if (bias != 0 && stencil.window.area() >= 1 << 15) return false;
  const CountedRows<int> rows{{}, means, bias};
  return type == Type::u8 ? slide_fused(stencil, lanes, call, PackedColumns<std::uint8_t>(job, 0), rows)
                          : slide_fused(stencil, lanes, call, PackedColumns<std::uint16_t>(job, bias), rows);
}

}  // namespace tamis::detail::gpu
