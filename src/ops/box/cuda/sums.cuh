// The box filter's operations for slide.cuh.
#pragma once

#include "cuda/slide.cuh"
#include "ops/box/cuda/mean.cuh"

namespace tamis::detail::gpu {

/// Adds each sample of a word in a `Sum` of its own.
template <class T, class Sum>
struct LaneSums {
  using In = T;
  static constexpr int lanes = samples_per_word<T>;
  struct Value {
    Sum lane[lanes];
  };

  static __device__ Value unpack(WordOf<T> word) {
    Value value;
#pragma unroll
    for (int i = 0; i < lanes; ++i) value.lane[i] = sample_at<Sum, T>(&word, i);
    return value;
  }

  template <class... Values>
  static __device__ Value fold(const Values&... values) {
    Value sum;
#pragma unroll
    for (int i = 0; i < lanes; ++i) sum.lane[i] = (... + values.lane[i]);
    return sum;
  }
};

/// A first pass, which keeps a word for each sum.
template <class T, class Sum>
struct WordSums : LaneSums<T, Sum> {
  using Base = LaneSums<T, Sum>;
  using Out = Sum;
  std::conditional_t<FloatSample<T>, T, float> scale;

  explicit WordSums(const BoxSum& job) : scale(static_cast<float>(job.float_scale())) {}

  [[nodiscard]] __device__ typename Base::Value unpack(WordOf<T> word) const {
    typename Base::Value value = Base::unpack(word);
    if constexpr (FloatSample<T>) value.lane[0] *= scale;
    return value;
  }

  __device__ void store(const typename Base::Value (&values)[slide_outputs], std::byte* row, int pitch, int column,
                        int /*twist*/) const {
#pragma unroll
    for (int lane = 0; lane < Base::lanes; ++lane) {
      WordOf<Sum> words[slide_outputs];
#pragma unroll
      for (int i = 0; i < slide_outputs; ++i) words[i] = bits_as<WordOf<Sum>>(values[i].lane[lane]);
      store_words<slide_outputs>(row + lane * pitch + sizeof(Sum) * column, words);
    }
  }
};

/// A first pass over bytes, two sums to a register.
struct ByteSums : LaneSums<std::uint16_t, std::uint32_t> {
  using In = std::uint8_t;
  using Out = std::uint16_t;

  explicit ByteSums(const BoxSum& /*job*/) {}

  static __device__ Value unpack(std::uint32_t word) {
    return {{__byte_perm(word, 0, 0x4140), __byte_perm(word, 0, 0x4342)}};
  }

  __device__ void store(const Value (&values)[slide_outputs], std::byte* row, int pitch, int column, int twist) const {
#pragma unroll
    for (int sample = 0; sample < 4; ++sample) {
      std::uint32_t words[slide_outputs / 2];
#pragma unroll
      for (int i = 0; i < slide_outputs / 2; ++i) {
        words[i] = __byte_perm(values[2 * i].lane[sample / 2], values[2 * i + 1].lane[sample / 2],
                               sample % 2 == twist ? 0x5410 : 0x7632);
      }
      store_words<slide_outputs / 2>(row + (sample ^ twist) * pitch + 2 * column, words);
    }
  }
};

/// A second pass, which divides and writes dst's samples. Integer sums that outgrow an int are exact in a double.
template <class T, class Sum>
struct FinalSums : LaneSums<T, Sum> {
  using Base = LaneSums<T, Sum>;
  static constexpr bool wide = std::is_same_v<T, double>;
  using Out = std::conditional_t<wide, double, AnyNarrowLane>;
  std::conditional_t<wide, WideMean, Mean> mean;

  explicit FinalSums(const BoxSum& job) : mean(job) {}

  __device__ void store(const typename Base::Value (&values)[slide_outputs], std::byte* row, int pitch, int column,
                        int /*twist*/) const {
    Sum sums[Base::lanes * slide_outputs];
#pragma unroll
    for (int i = 0; i < Base::lanes * slide_outputs; ++i) {
      sums[i] = values[i % slide_outputs].lane[i / slide_outputs];
    }
    mean.store(sums, runs_at<slide_outputs>([&](int lane) { return row + lane * pitch; }, [&](int) { return column; }));
  }
};

inline constexpr int max_byte_mean_area = 225;

/// A second pass for the mean of a few bytes, two sums to a register. One multiplication leaves the quotient in the top
/// byte of its product, and less than the factor below it just when there is no remainder.
template <bool Ties>
struct ByteMeans : LaneSums<std::uint32_t, std::uint32_t> {
  using In = std::uint16_t;
  using Out = std::uint8_t;
  std::uint32_t factor;
  std::uint32_t bias;

  explicit ByteMeans(const BoxSum& job)
      : factor(ceil_div(1 << 24, job.divisor)),
        bias(job.stencil.rounding == Rounding::nearest_even ? job.divisor / 2 * factor : 0) {}

  __device__ void store(const Value (&values)[slide_outputs], std::byte* row, int pitch, int column, int twist) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      std::uint32_t products[slide_outputs];
      std::uint32_t words[slide_outputs / 4];
#pragma unroll
      for (int i = 0; i < slide_outputs; ++i)
        products[i] = __byte_perm(values[i].lane[0], 0, half == twist ? 0x4410 : 0x4432) * factor + bias;
      if constexpr (Ties) {
#pragma unroll
        for (std::uint32_t& product : products) product &= product % (1U << 24) < factor ? ~(1U << 24) : ~0U;
      }
#pragma unroll
      for (int w = 0; w < slide_outputs / 4; ++w)
        words[w] = gather_word<1>(products, [&](int i) { return 4 * (4 * w + i) + 3; });
      store_words<slide_outputs / 4>(row + (half ^ twist) * pitch + column, words);
    }
  }
};

}  // namespace tamis::detail::gpu
