// The CPU's methods for pyramids. `rows` weighs the columns and then the row, in plain loops that are compiled for each
// SIMD target. Bytes and u16 stay whole numbers. Limited by memory.
#include "core/line.hpp"
#include "cpu/copy.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/fold.hpp"
#include "cpu/processor.hpp"
#include "cpu/row_writer.hpp"
#include "ops/pyramid/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/pyramid/cpu/methods.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/sample_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// `out[i] = formula(i)`, where that reads nothing of `out`.
template <class T, class Formula>
[[gnu::flatten]] void fill(T* out, std::int64_t count, const Formula formula) {
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count; ++i) out[i] = formula(i);
}

/// Makes pixels of `bytes` in `out`, by taking `count` from each of the `rows` in turn, where they lie `step` apart. It
/// overruns them all.
template <std::size_t Count>
void gather_pixels(const std::array<const std::byte*, Count> rows, std::int64_t step, std::int64_t count,
                   std::byte* out, std::int64_t bytes) {
  const auto copy = [&](auto size) {
#pragma GCC unroll 4
    for (std::int64_t x = 0; x < count; ++x) {
#pragma GCC unroll 2
      for (const std::byte* row : rows) std::memcpy(std::exchange(out, out + bytes), row + x * step, size);
    }
  };
  if (bytes <= 4) return copy(std::integral_constant<std::size_t, 4>{});
  if (bytes <= 16) return copy(std::integral_constant<std::size_t, 16>{});
  copy(bytes);
}

/// Weighs a column of 5 samples going down, or of 3 or 2 going up. `at(j)` is one.
template <class Sum, std::size_t Count, class At>
HWY_INLINE Sum sum_column(At at) {
  constexpr bool widens = std::is_integral_v<decltype(at(0))> && !std::is_integral_v<Sum>;
  using Column = Binomial<std::conditional_t<widens, int, Sum>>;
  constexpr Sum scale = widens ? 1.0 / 16 : 1;
  if constexpr (Count == 5) return scale * Column::down(at(0), at(1), at(2), at(3), at(4));
  if constexpr (Count == 3) return scale * Column::on(at(0), at(1), at(2));
  if constexpr (Count == 2) return scale * Column::between(at(0), at(1));
}

template <class T, class Sum, std::size_t Count>
[[gnu::noinline]] void sum_rows(const std::array<const void*, Count> rows, Sum* sums, std::int64_t count) {
  fill(sums, count, [=](std::int64_t i) {
    return sum_column<Sum, Count>([&](std::size_t j) { return static_cast<const T*>(rows[j])[i]; });
  });
}

/// The same for `pairs` of columns, whose sums go to two rows. Two integers are read as one, which needs no shuffle.
template <class T, class Sum, std::size_t Count>
[[gnu::noinline, gnu::flatten]] void sum_pairs(const std::array<const void*, Count> rows, Sum* even, Sum* odd,
                                               std::int64_t pairs) {
  if constexpr (std::is_integral_v<T>) {
    static_assert(std::endian::native == std::endian::little);
    using Pair =
        std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Unsigned<2 * sizeof(T)>>, Unsigned<2 * sizeof(T)>>;
    constexpr int bits = 8 * sizeof(T);
#pragma GCC ivdep
    for (std::int64_t i = 0; i < pairs; ++i) {
      Pair both[Count];
#pragma GCC unroll 5
      for (std::size_t j = 0; j < Count; ++j)
        std::memcpy(&both[j], static_cast<const T*>(rows[j]) + 2 * i, sizeof(Pair));
      even[i] =
          sum_column<Sum, Count>([&](std::size_t j) -> Pair { return static_cast<Pair>(both[j] << bits) >> bits; });
      odd[i] = sum_column<Sum, Count>([&](std::size_t j) -> Pair { return both[j] >> bits; });
    }
  } else {
    constexpr std::int64_t at_once = 64;
    Sum sums[2 * at_once];
    for (std::int64_t first = 0; first < pairs; first += at_once) {
      const std::int64_t count = std::min(at_once, pairs - first);
      fill(sums, 2 * count, [=](std::int64_t i) {
        return sum_column<Sum, Count>([&](std::size_t j) { return static_cast<const T*>(rows[j])[2 * first + i]; });
      });
#pragma GCC ivdep
      for (std::int64_t i = 0; i < count; ++i) even[first + i] = sums[2 * i], odd[first + i] = sums[2 * i + 1];
    }
  }
}

/// The same for a type that is converted as it is loaded, going down. There are at least two vectors of columns.
template <class T, class Sum>
void sum_converted(const std::array<const void*, 5> rows, Sum* sums, Sum* odd, std::int64_t count) {
  const hn::ScalableTag<Sum> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  const auto column = [&](std::int64_t i) HWY_ATTR __attribute__((always_inline)) {
    const auto term = [&](int j, Sum weight) HWY_ATTR {
      return hn::Mul(load_as(d, static_cast<const T*>(rows[j]) + i), hn::Set(d, weight / 16));
    };
    return hn::Add(hn::Add(hn::Add(term(0, 1), term(4, 1)), hn::Add(term(1, 4), term(3, 4))), term(2, 6));
  };
  for (std::int64_t first = 0; first < count; first += 2 * lanes) {
    const std::int64_t i = std::min(first, count - 2 * lanes);
    const auto lower = column(i);
    const auto upper = column(i + lanes);
    hn::StoreU(odd != nullptr ? hn::ConcatEven(d, upper, lower) : lower, d, sums + (odd != nullptr ? i / 2 : i));
    hn::StoreU(odd != nullptr ? hn::ConcatOdd(d, upper, lower) : upper, d,
               odd != nullptr ? odd + i / 2 : sums + i + lanes);
  }
}

/// Null if there is none.
template <class Sum>
auto converted_summer(Type type) {
  return dispatch(type, []<class T>() -> decltype(&sum_converted<Sum, Sum>) {
    constexpr bool to_floats = std::is_same_v<T, BFloat16> || (std::is_same_v<T, Half> && converts_halves);
    if constexpr (std::is_same_v<T, Sum> || (sizeof(Sum) == 4 ? to_floats : sizeof(T) >= 4))
      return sum_converted<T, Sum>;
    return nullptr;
  });
}

/// A tile's results are `Lane`s. It reads src where it lies, since to copy rows would take as long as to weigh them.
template <class Lane>
class Resampler {
 public:
  using Sum = std::conditional_t<std::is_integral_v<Lane>, Unsigned<2 * sizeof(Lane)>, Lane>;
  using Weights = Binomial<Sum>;

  /// The tile's windows lie on `centres` columns of src, from `first` on.
  Resampler(const PyramidStep& job, const ThreadTile& tile, std::int64_t first, std::int64_t centres)
      : job_(job),
        stencil_(with_lanes(job.stencil)),
        tile_(tile),
        first_(first),
        centres_(centres),
        channels_(stencil_.src.channels),
        samples_((centres + stencil_.window.width - 1) * channels_),
        writer_(stencil_, tile),
        work_(4, (job.goes_up ? 2 : 1) * samples_ * sizeof(Sum)),
        converted_(stencil_.src.type == stencil_.result ? 0 : 5, samples_ * sizeof(Sum)),
        constant_(stencil_.border == Border::constant ? 1 : 0, samples_ * size_of(stencil_.src.type)) {
    plan_runs();
    if (stencil_.border != Border::constant) return;
    dispatch(stencil_.src.type,
             [&]<class T>() { std::fill_n(constant_.as<T>(), samples_, to_sample<T>(stencil_.border_value)); });
  }

  void go_down() const {
    const std::int64_t gap = channels_;
    const Sum* sums = work_.as<Sum>(0);
    const Sum* odd = work_.as<Sum>(3);
    const auto result = result_of();
    for (std::int64_t y = 0; y < tile_.height; ++y) {
      sum_columns<5>(2 * (tile_.y + y) + stencil_.origin.y);
      if (gap == 1) {
        fill(work_.as<Lane>(1), in_vectors(tile_.width), [=](std::int64_t x) {
          return result(Weights::down(sums[x], odd[x], sums[x + 1], odd[x + 1], sums[x + 2]));
        });
      } else {  // To weigh the odd pixels too costs less than to step over them.
        fill(work_.as<Lane>(2), in_vectors(centres_ * gap), [=](std::int64_t i) {
          return result(Weights::down(sums[i], sums[i + gap], sums[i + 2 * gap], sums[i + 3 * gap], sums[i + 4 * gap]));
        });
        gather_pixels<1>({work_[2]}, 2 * pixel_bytes(), tile_.width, work_[1], pixel_bytes());
      }
      writer_.write(y, work_[1]);
    }
  }

  void go_up() const {
    for (std::int64_t y = 0; y < tile_.height; ++y) {
      const std::int64_t row = 2 * (stencil_.origin.y + 1) + tile_.y + y;  // In the whole image, or in a band's source.
      const std::int64_t output = row < 2 * stencil_.src.size.height ? row : row - 2;
      output % 2 == 0 ? sum_columns<3>(output / 2 - 1) : sum_columns<2>(output / 2);
      spread(work_.as<Sum>(0));
      std::byte* end = work_[1] + 2 * centres_ * pixel_bytes();
      std::memcpy(end, end - pixel_bytes(), pixel_bytes());
      writer_.write(y, work_[1] + (tile_.x - 2 * first_) * pixel_bytes());
    }
  }

 private:
  static Stencil with_lanes(Stencil stencil) {
    stencil.result = std::is_integral_v<Lane> ? stencil.src.type : type_of<Lane>;
    return stencil;
  }

  /// A loop may run on into the spare bytes of `work_`, which is quicker than its remainder.
  static std::int64_t in_vectors(std::int64_t lanes) { return round_up(lanes, HWY_LANES(Lane)); }

  [[nodiscard]] std::int64_t pixel_bytes() const { return channels_ * sizeof(Lane); }

  /// Columns under the windows that lie side by side in src.
  struct Run {
    std::int64_t column;  ///< In src; -1 for the constant.
    std::int64_t samples;
    Sum* sums;
    Sum* odd_sums;  ///< If the odd columns go apart.
  };

  /// The columns in src are weighed together. One beyond it takes the sums of the one that it stands for, if the tile
  /// has those.
  void plan_runs() {
    const std::int64_t width = stencil_.src.size.width;
    const bool splits = !job_.goes_up && channels_ == 1;
    const std::int64_t left = first_ + stencil_.origin.x;
    const std::int64_t end = left + samples_ / channels_;
    const auto sums_of = [&](std::int64_t x) {
      const std::int64_t at = x - left;
      return splits ? work_.as<Sum>(at % 2 == 0 ? 0 : 3) + at / 2 : work_.as<Sum>(0) + at * channels_;
    };
    for (std::int64_t x = left, count = 0; x < end; x += count) {
      count = x >= 0 && x < width ? std::min(end, width) - x : 1;
      if (splits && count > 1) count -= count % 2;
      const std::int64_t column = job_.index_of(x, width);
      if (column != x && column >= std::max<std::int64_t>(left, 0) && column < end) {
        copies_.emplace_back(sums_of(column), sums_of(x));
      } else {
        runs_.push_back({column, count * channels_, sums_of(x), splits && count > 1 ? sums_of(x + 1) : nullptr});
      }
    }
  }

  /// Weighs `Count` rows from `top` on into `work_[0]`. Going down with one channel, the odd columns go into `work_[3]`
  /// instead.
  template <std::size_t Count>
  void sum_columns(std::int64_t top) const {
    const ConstView& src = stencil_.src;
    std::array<const std::byte*, Count> starts;
    for (std::size_t j = 0; j < Count; ++j) {
      const std::int64_t y = job_.index_of(top + j, src.size.height);
      starts[j] = y < 0 ? nullptr : src.row(y, tile_.item);
    }
    for (const Run& run : runs_) {
      std::array<const void*, Count> rows;
      for (std::size_t j = 0; j < Count; ++j)
        rows[j] = run.column < 0 || starts[j] == nullptr ? constant_[0] : starts[j] + run.column * src.pixel_bytes();
      sum_run(rows, run);
    }
    with_common_size(channels_ * sizeof(Sum), [&](auto bytes) {
      for (const auto& [from, to] : copies_) std::memcpy(to, from, bytes);
    });
  }

  template <std::size_t Count>
  void sum_run(std::array<const void*, Count>& rows, const Run& run) const {
    if constexpr (Count == 5 && std::is_floating_point_v<Sum>) {
      if (const auto sum = converted_summer<Sum>(stencil_.src.type);
          sum && run.samples >= std::int64_t{2 * HWY_LANES(Sum)})
        return sum(rows, run.sums, run.odd_sums, run.samples);
    }
    with_samples(rows, run.samples, [&]<class T>() HWY_ATTR {
      if constexpr (Count == 5) {
        if (run.odd_sums != nullptr) return sum_pairs<T>(rows, run.sums, run.odd_sums, run.samples / 2);
      }
      sum_rows<T>(rows, run.sums, run.samples);
    });
  }

  /// Calls `use<T>()` with the type of the `count` samples in `rows`, which are first converted if it is a rare one.
  template <std::size_t Count, class Use>
  void with_samples(std::array<const void*, Count>& rows, std::int64_t count, Use use) const {
    const Type type = stencil_.src.type;
    if constexpr (std::is_same_v<Lane, float>) {
      if (is_tuned(type)) return dispatch_tuned(type, use);
    }
    if constexpr (sizeof(Lane) == 1) return dispatch_among<std::int8_t, std::uint8_t>(type, use);
    for (std::size_t j = 0; j < Count && type != type_of<Lane>; ++j) {
      convert_row(type, rows[j], type_of<Lane>, converted_[j], count);
      rows[j] = converted_[j];
    }
    use.template operator()<Lane>();
  }

  /// What makes a lane of a sum along both axes.
  [[nodiscard]] auto result_of() const {
    const Sum rounds = stencil_.rounding == Rounding::nearest_even ? 1 : 0;
    return [rounds, bias = static_cast<Sum>(127 * rounds)](Sum sum) -> Lane {
      if constexpr (std::is_integral_v<Lane>)
        return static_cast<Sum>(sum + bias + (sum >> 8 & rounds)) >> 8;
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
    const std::int64_t count = centres_;
    const std::int64_t gap = channels_;
    if (gap == 1) {
      Lane* out = work_.as<Lane>(1);
#pragma GCC ivdep
      for (std::int64_t x = 0; x < count; ++x) out[2 * x] = on(x, 1), out[2 * x + 1] = between(x, 1);
      return;
    }
    fill(work_.as<Lane>(2), count * gap, [=](std::int64_t i) { return on(i, gap); });
    fill(work_.as<Lane>(3), count * gap, [=](std::int64_t i) { return between(i, gap); });
    gather_pixels<2>({work_[2], work_[3]}, pixel_bytes(), count, work_[1], pixel_bytes());
  }

  const PyramidStep& job_;
  Stencil stencil_;
  ThreadTile tile_;
  std::int64_t first_;
  std::int64_t centres_;
  std::int64_t channels_;
  std::int64_t samples_;  // In the columns under the windows.
  RowWriter writer_;
  Rows work_;  // The sums of those columns, the results, and two rows on the way from one to the other.
  Rows converted_;
  Rows constant_;
  std::vector<Run> runs_;
  std::vector<std::pair<const Sum*, Sum*>> copies_;
};

template <class Lane>
void resample_in(const PyramidStep& job, const ThreadTile& tile) {
  if (!job.goes_up) return Resampler<Lane>(job, tile, 2 * tile.x, 2 * tile.width - 1).go_down();
  const std::int64_t width = job.stencil.src.size.width;
  const std::int64_t first = std::min(tile.x / 2, width - 1);
  Resampler<Lane>(job, tile, first, std::min(ceil_div(tile.x + tile.width, 2), width) - first).go_up();
}

void resample_tile(const PyramidStep& job, const ThreadTile& tile) {
  const Type type = job.stencil.src.type;
  // The sums of i8 wrap as unsigned ones do, and round as those do to nearest.
  const bool are_bytes = size_of(type) == 1 && (type != Type::i8 || job.stencil.rounding == Rounding::nearest_even);
  if (type == job.stencil.dst.type && are_bytes) return resample_in<std::uint8_t>(job, tile);
  if (type == job.stencil.dst.type && type == Type::u16) return resample_in<std::uint16_t>(job, tile);
  (job.computes_in_floats() ? resample_in<float> : resample_in<double>)(job, tile);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail {
namespace cpu {
namespace {

void resample_tile(const PyramidStep& job, const ThreadTile& tile) { TAMIS_DISPATCH(resample_tile)(job, tile); }

/// Going up, a spare row follows another rule than a spare column.
Fit fit_line(const PyramidStep& job, const Call& /*call*/) {
  return fit_if(is_line(job) && (!job.goes_up || job.distinct() == job.stencil.dst.size));
}

bool resample_as_row(const PyramidStep& job, Call& call) {
  PyramidStep row = job;
  turn_to_row(row);
  hand_on("line", row, call);
  return true;
}

Fit fit_rows(const PyramidStep& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

bool resample_by_rows(const PyramidStep& job, Call& call) {
  const int sample_bytes = size_of(job.stencil.src.type);
  const ThreadTiling tiling = ring_tiling(job.stencil, 18, sample_bytes, sample_bytes * (job.goes_up ? 0.5 : 2));
  for_each_tile(call, job.stencil, tiling, [&](const ThreadTile& tile) { resample_tile(job, tile); });
  return true;
}

RowScale scale_of(const PyramidStep& job) { return job.goes_up ? RowScale{1, 2} : RowScale{2, 1}; }

Fit fit_folding(const PyramidStep& job, const Call& /*call*/) { return fit_folded(job.stencil, scale_of(job)); }

/// A band has an origin of its own, which only `rows` heeds.
bool resample_folded(const PyramidStep& job, Call& call) {
  fold(
      JobImages::of(job), call, [&](const JobImages& part, Call& own) { resample_by_rows(part.in(job), own); },
      scale_of(job));
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<PyramidStep> cpu_methods() {
  static constexpr Method<PyramidStep> methods[] = {
      {"line", cpu::fit_line, cpu::resample_as_row},
      {"folded", cpu::fit_folding, cpu::resample_folded},
      {"rows", cpu::fit_rows, cpu::resample_by_rows},
      in_steps<PyramidStep, cpu::Processor, resample_each_sample>,
  };
  return methods;
}

}  // namespace tamis::detail
#endif
