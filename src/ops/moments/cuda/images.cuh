// How the methods `fused` and `two_pass` read a job's images, and write its results.
#pragma once

#include "core/steps/ordinals.hpp"
#include "cuda/float_tile.cuh"
#include "cuda/lone_sample.cuh"
#include "ops/moments/op.hpp"

namespace tamis::detail::gpu {

/// One channel of one column of the endless image that a border makes, from `top` down.
class Column {
 public:
  __device__ Column(const ConstView& image, const Place& top, Border border, double border_value)
      : image_(image), top_(top.y), border_(border), border_value_(border_value) {
    const std::int64_t x = map_index(top.x, image.size.width, border);
    const std::int64_t sample = x * image.channels + min(top.channel, image.channels - 1);
    samples_ = x < 0 ? nullptr : row_of<const std::byte>(image, 0, top.item) + sample * bytes_of(image.type);
  }

  [[nodiscard]] __device__ bool is_in_image(int rows) const {
    return samples_ != nullptr && top_ >= 0 && top_ + rows <= image_.size.height;
  }

  /// Asks for the first `rows` at once. Calls would otherwise wait for memory one after the other.
  __device__ void prefetch(int rows) const {
    const std::int64_t end = min(top_ + rows, image_.size.height);
    for (std::int64_t y = max(top_, std::int64_t{0}); y < end && samples_ != nullptr; ++y)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(samples_ + y * image_.row_stride));
  }

  /// What gives the samples from `row` on, in turn. Unless `T` is void, it is their type and they are in the image.
  template <class T, class Sum>
  [[nodiscard]] __device__ auto reader(int row) const {
    if constexpr (std::is_void_v<T>) {
      return [*this, y = top_ + row]() mutable {
        return static_cast<Sum>(any_sample(image_, samples_, y++, border_, border_value_));
      };
    } else {
      return [stride = image_.row_stride, sample = samples_ + (top_ + row) * image_.row_stride]() mutable {
        const Sum value = load_converted<Sum>(reinterpret_cast<const T*>(sample));
        sample += stride;
        return value;
      };
    }
  }

  /// The same for a few at once, of any type. It reads only `count`.
  template <int Most>
  __device__ void load(int row, int count, double (&values)[Most]) const {
    const std::int64_t y = top_ + row;
    if (samples_ != nullptr && y >= 0 && y + count <= image_.size.height) {
      std::byte* first = const_cast<std::byte*>(samples_) + y * image_.row_stride;
      return SampleBlock<Most, 1>{image_.type, first, image_.row_stride, 0, count}.load(values);
    }
#pragma unroll
    for (int n = 0; n < Most; ++n)
      values[n] = n < count ? any_sample(image_, samples_, y + n, border_, border_value_) : 0;
  }

 private:
  static __device__ __noinline__ double any_sample(const ConstView& image, const std::byte* column, std::int64_t y,
                                                   Border border, double border_value) {
    y = border_index(y, image.size.height, border);
    return column == nullptr || y < 0 ? border_value : load_number(image.type, column + y * image.row_stride);
  }

  const ConstView& image_;
  const std::byte* samples_;  // In the first row. Null beyond a constant border.
  std::int64_t top_;
  Border border_;
  double border_value_;
};

/// One for each of the formula's inputs.
template <class Formula>
__device__ std::array<Column, Formula::inputs> columns_at(const MomentImages& job, const Place& top) {
  const Border border = job.stencil.border;
  const auto of = [&](const ConstView& image, double border_value) {
    return Column(image, top, border,
                  Formula::skips_absent && border == Border::ignore ? absent<double> : border_value);
  };
  if constexpr (Formula::inputs == 1)
    return {of(job.stencil.src, job.stencil.border_value)};
  else
    return {of(job.stencil.src, job.stencil.border_value), of(job.second, job.second_border_value)};
}

/// Those of one cell, whose samples may be missing.
template <class Formula, class Term>
__device__ auto terms_of(const MomentImages& job, Term first, Term second) {
  if constexpr (Formula::skips_absent) {
    if (job.src_is_missing.of_number(first)) first = absent<Term>;
    if (job.second_is_missing.of_number(second)) second = absent<Term>;
  }
  return Formula::terms_of(first, second);
}

/// Writes `rows` by `columns` outputs from `first` on, which are up to `Rows` by 4. `sums_of(k, j)` gives the `Four`
/// sums of term k in row j.
template <int Rows, class Sum, class Formula, class SumsOf>
__device__ void finish_moments(const MomentImages& job, const Formula& formula, const Place& first, int rows,
                               int columns, SumsOf sums_of) {
  constexpr int terms = Formula::terms;
  const Stencil& stencil = job.stencil;
  const auto block_in = [&](const auto& image) {
    const std::int64_t sample = first.x * image.channels + min(first.channel, image.channels - 1);
    return BlockPlace<Rows, 4>{sample, first.y, first.item, image.channels, Point{0, 1}, rows, columns}.in(image);
  };
  Sum centres[4 * Rows] = {};
  if constexpr (Formula::has_centre) block_in(job.centres).load(centres);
  if constexpr (Formula::has_centre && Formula::skips_absent) {
#pragma unroll 1
    for (const Holes& holes : job.holes) {
      if (!holes.is_missing) continue;
      Sum samples[4 * Rows] = {};
      block_in(holes.image).load(samples);
#pragma unroll
      for (int n = 0; n < 4 * Rows; ++n) centres[n] = holes.is_missing.of_number(samples[n]) ? absent<Sum> : centres[n];
    }
  }
  const auto count = static_cast<Sum>(static_cast<std::uint32_t>(stencil.window.area()));
  Sum results[Formula::outputs][4 * Rows];
#pragma unroll
  for (int j = 0; j < Rows; ++j) {
    Four<Sum> sums[terms];
#pragma unroll
    for (int k = 0; k < terms; ++k) sums[k] = sums_of(k, j);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      std::array<Sum, terms> own;
#pragma unroll
      for (int k = 0; k < terms; ++k) own[k] = sums[k].values[i];
      const auto finished = in_channel(formula, first.channel).finish(own, count, centres[4 * j + i]);
      results[0][4 * j + i] = finished.front();
      results[Formula::outputs - 1][4 * j + i] = finished.back();
    }
  }
  if constexpr (Formula::skips_absent) {
    const double out = number_of(stencil.dst.type, job.out_bits);
#pragma unroll
    for (Sum& result : results[0]) result = result == absent<Sum> ? out : result;
  }
  block_in(stencil.dst).store(results[0], stencil.rounding);
  if constexpr (Formula::outputs == 2) block_in(job.second_dst).store(results[1], stencil.rounding);
}

}  // namespace tamis::detail::gpu
