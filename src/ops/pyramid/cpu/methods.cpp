// The CPU's methods for pyramids. `rows` weighs the columns and then the row, in plain loops that are compiled for each
// SIMD target. Bytes stay in 16 bits. Limited by memory.
#include "cpu/processor.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "ops/pyramid/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/pyramid/cpu/methods.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// `out[i] = formula(i)`, where that reads nothing of `out`.
template <class T, class Formula>
[[gnu::flatten]] void fill(T* out, std::int64_t count, const Formula formula) {
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count; ++i) out[i] = formula(i);
}

/// Makes `count` pixels of `bytes` in `out`, from those at `source(x)`. It overruns them all.
template <class Source>
[[gnu::flatten]] void gather_pixels(std::byte* out, std::int64_t bytes, std::int64_t count, const Source source) {
  constexpr std::int64_t at_once = 16;
  if (bytes <= at_once) {
#pragma GCC unroll 4
    for (std::int64_t x = 0; x < count; ++x) std::memcpy(out + x * bytes, source(x), at_once);
  } else {
    for (std::int64_t x = 0; x < count; ++x) std::memcpy(out + x * bytes, source(x), bytes);
  }
}

/// A tile's rows are read and written as `Lane`s.
template <class Lane>
class Resampler {
 public:
  using Sum = std::conditional_t<std::is_integral_v<Lane>, std::uint16_t, Lane>;
  using Weights = Binomial<Sum>;

  /// `centres` are the pixels of src that the tile's windows lie on.
  Resampler(const PyramidStep& job, const ThreadTile& tile, const ThreadTile& centres)
      : stencil_(with_lanes(job.stencil)),
        tile_(tile),
        centres_(centres),
        channels_(stencil_.src.channels),
        reader_(stencil_, centres),
        writer_(stencil_, tile),
        ring_(stencil_.window.height, reader_.samples() * sizeof(Lane)),
        work_(4, std::max(reader_.samples(), (tile.width + 2) * channels_) * sizeof(Sum)) {}

  void go_down() {
    const std::int64_t gap = channels_;
    const Sum* sums = work_.as<Sum>(0);
    const auto across = [=, result = result_of()](std::int64_t i, std::int64_t step) {
      return result(Weights::down(sums[i], sums[i + step], sums[i + 2 * step], sums[i + 3 * step], sums[i + 4 * step]));
    };
    for (std::int64_t y = 0; y < tile_.height; ++y) {
      const std::array rows{row(2 * y), row(2 * y + 1), row(2 * y + 2), row(2 * y + 3), row(2 * y + 4)};
      fill(work_.as<Sum>(0), reader_.samples(),
           [=](std::int64_t i) { return Weights::down(rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i]); });
      if (gap == 1) {
        fill(work_.as<Lane>(1), tile_.width, [=](std::int64_t x) { return across(2 * x, 1); });
      } else {  // To weigh the odd pixels too costs less than to step over them.
        fill(work_.as<Lane>(2), centres_.width * gap, [=](std::int64_t i) { return across(i, gap); });
        gather_pixels(work_[1], pixel_bytes(), tile_.width,
                      [all = work_[2], step = 2 * pixel_bytes()](std::int64_t x) { return all + x * step; });
      }
      writer_.write(y, work_[1]);
    }
  }

  void go_up() {
    const Size src = stencil_.src.size;
    auto* sums = work_.as<Sum>(0);
    for (std::int64_t y = 0; y < tile_.height; ++y) {
      const std::int64_t output = tile_.y + y < 2 * src.height ? tile_.y + y : tile_.y + y - 2;
      const std::int64_t j = output / 2 - centres_.y;
      const Lane* above = row(j);
      const Lane* own = row(j + 1);
      const Lane* below = output / 2 + 1 < src.height ? row(j + 2) : own;
      if (output % 2 == 0)
        fill(sums, reader_.samples(), [=](std::int64_t i) { return Weights::on(above[i], own[i], below[i]); });
      else
        fill(sums, reader_.samples(), [=](std::int64_t i) { return Weights::between(own[i], below[i]); });
      if (centres_.x + centres_.width == src.width)
        std::copy_n(sums + centres_.width * channels_, channels_, sums + (centres_.width + 1) * channels_);
      spread(sums);
      std::byte* end = work_[1] + 2 * centres_.width * pixel_bytes();
      std::memcpy(end, end - pixel_bytes(), pixel_bytes());
      writer_.write(y, work_[1] + (tile_.x - 2 * centres_.x) * pixel_bytes());
    }
  }

 private:
  static Stencil with_lanes(Stencil stencil) {
    stencil.result = type_of<Lane>;
    return stencil;
  }

  [[nodiscard]] std::int64_t pixel_bytes() const { return channels_ * sizeof(Lane); }

  /// Rows are asked for in order, give or take a window's height.
  const Lane* row(std::int64_t j) {
    for (; read_ <= j; ++read_) reader_.read(read_, type_of<Lane>, ring_.cyclic(read_));
    return reinterpret_cast<const Lane*>(ring_.cyclic(j));
  }

  /// What makes a lane of a sum along both axes.
  [[nodiscard]] auto result_of() const {
    const std::uint16_t rounds = stencil_.rounding == Rounding::nearest_even ? 1 : 0;
    return [rounds, bias = static_cast<std::uint16_t>(127 * rounds)](Sum sum) -> Lane {
      if constexpr (std::is_integral_v<Lane>)
        return static_cast<std::uint16_t>(sum + bias + (sum >> 8 & rounds)) >> 8;
      else
        return sum;
    };
  }

  /// Makes two pixels in `work_[1]` for each centre.
  [[gnu::flatten]] void spread(const Sum* sums) const {
    const auto result = result_of();
    const auto on = [=](std::int64_t i, std::int64_t step) {
      return result(Weights::on(sums[i], sums[i + step], sums[i + 2 * step]));
    };
    const auto between = [=](std::int64_t i, std::int64_t step) {
      return result(Weights::between(sums[i + step], sums[i + 2 * step]));
    };
    const std::int64_t count = centres_.width;
    const std::int64_t gap = channels_;
    if (gap == 1) {
      Lane* out = work_.as<Lane>(1);
#pragma GCC ivdep
      for (std::int64_t x = 0; x < count; ++x) out[2 * x] = on(x, 1), out[2 * x + 1] = between(x, 1);
      return;
    }
    fill(work_.as<Lane>(2), count * gap, [=](std::int64_t i) { return on(i, gap); });
    fill(work_.as<Lane>(3), count * gap, [=](std::int64_t i) { return between(i, gap); });
    gather_pixels(work_[1], pixel_bytes(), 2 * count,
                  [even = work_[2], odd = work_[3], step = pixel_bytes()](std::int64_t x) {
                    return (x % 2 == 0 ? even : odd) + (x >> 1) * step;
                  });
  }

  Stencil stencil_;
  ThreadTile tile_;
  ThreadTile centres_;
  std::int64_t channels_;
  RowReader reader_;
  RowWriter writer_;
  Rows ring_;
  Rows work_;  // The sums of the columns, the results, and two rows on the way from one to the other.
  std::int64_t read_ = 0;
};

template <class Lane>
void resample_in(const PyramidStep& job, const ThreadTile& tile) {
  if (!job.goes_up) {
    const ThreadTile centres{{2 * tile.x, 2 * tile.y, 2 * tile.width - 1, 2 * tile.height - 1}, tile.item};
    return Resampler<Lane>(job, tile, centres).go_down();
  }
  const Size src = job.stencil.src.size;
  const Point first{std::min(tile.x / 2, src.width - 1), std::min(tile.y / 2, src.height - 1)};
  const Point end{std::min(ceil_div(tile.x + tile.width, 2), src.width), ceil_div(tile.y + tile.height, 2)};
  Resampler<Lane>(job, tile, {{first.x, first.y, end.x - first.x, end.y - first.y}, tile.item}).go_up();
}

void resample_tile(const PyramidStep& job, const ThreadTile& tile) {
  if (job.stencil.src.type == Type::u8 && job.stencil.dst.type == Type::u8) return resample_in<std::uint8_t>(job, tile);
  (job.computes_in_floats() ? resample_in<float> : resample_in<double>)(job, tile);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis::detail {
namespace cpu {
namespace {

HWY_EXPORT(resample_tile);

bool resample_by_rows(const PyramidStep& job, Call& call) {
  const int sample_bytes = size_of(job.stencil.src.type);
  const ThreadTiling tiling = ring_tiling(job.stencil, 18, sample_bytes, sample_bytes * (job.goes_up ? 0.5 : 2));
  for_each_tile(call, job.stencil, tiling,
                [&](const ThreadTile& tile) { HWY_DYNAMIC_DISPATCH(resample_tile)(job, tile); });
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<PyramidStep> cpu_methods() {
  static constexpr Method<PyramidStep> methods[] = {{"rows", nullptr, cpu::resample_by_rows},
                                                    in_steps<PyramidStep, cpu::Processor, resample_each_sample>};
  return methods;
}

}  // namespace tamis::detail
#endif
