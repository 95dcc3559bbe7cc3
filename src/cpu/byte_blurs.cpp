#include "cpu/byte_blurs.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/byte_blurs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/quotient_lanes.hpp"
#include "cpu/tap_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// Rounds the mean of up to `most_cells` bytes, from a lane that has their count above 12 bits of their sum.
class CountDivider {
 public:
  static constexpr int most_cells = 12;
  static constexpr uint16_t one = 1 << 12;
  using V = hn::Vec<hn::ScalableTag<uint16_t>>;

  explicit CountDivider(const PresentSums& sums) : missing_(static_cast<uint16_t>(sums.absence.out_bits)) {}

  HWY_INLINE V operator()(V lanes) const {
    const hn::DFromV<V> d;
    const V count = hn::ShiftRight<12>(lanes);
    const V factor = hn::Or(byte_of_factor<0>(count), hn::ShiftLeft<8>(byte_of_factor<1>(count)));
    const V twice = hn::Add(hn::And(hn::Add(lanes, lanes), hn::Set(d, 2 * one - 1)), count);
    const V half_up = hn::MulHigh(twice, factor);
    // A tie leaves a fraction of less than one factor, and goes down to the even side.
    const V mean = hn::IfThenElse(hn::Lt(hn::Mul(twice, factor), factor), hn::And(half_up, hn::Set(d, 0xfe)), half_up);
    return hn::IfThenElse(hn::Eq(count, hn::Zero(d)), hn::Set(d, missing_), mean);
  }

 private:
  /// The factor is 2^16 / (2 x count), rounded up.
  template <int Byte>
  static HWY_INLINE V byte_of_factor(V count) {
    alignas(16) static constexpr auto table = [] {
      std::array<uint8_t, 16> bytes{};
      for (int cells = 1; cells <= most_cells; ++cells) bytes[cells] = ceil_div(1 << 15, cells) >> 8 * Byte;
      return bytes;
    }();
    return hn::TableLookupBytes(hn::LoadDup128(hn::ScalableTag<uint8_t>(), table.data()), count);
  }

  uint16_t missing_;
};

void box_of_bytes(const WeightedSums& job, const Strip& given) {
  using Taps = LaneTaps<Arithmetic::additions, uint16_t>;
  using V = Taps::V;
  constexpr std::int64_t lanes = HWY_LANES(uint16_t);
  constexpr int vectors = cache_line / lanes;
  const Taps::Tag d;
  const Strip strip = given;
  const Taps along_x(job.along_x);
  const Taps along_y(job.last);
  const CountDivider divide(*job.present);
  const V sentinel = hn::Set(d, static_cast<uint16_t>(job.present->absence.is_missing.low));
  ColumnResults<uint16_t> columns(strip, (along_x.across - 1) * along_x.step);
  for_each_block<cache_line, 1>(strip, [&](std::int64_t i) TAMIS_INLINED {
    columns.cover<2 * lanes>(i, [&](std::int64_t at) TAMIS_INLINED {
      V sums[strip_height][2];
      along_y.sum<Shape::column>(sums, [&](std::int64_t j, std::int64_t /*at*/, V* to) TAMIS_INLINED {
        each_of<2>([&](int n) TAMIS_INLINED {
          const auto* bytes = reinterpret_cast<const uint8_t*>(strip.in[j]) + at + n * lanes;
          const V samples = hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint8_t, Taps::Tag>(), bytes));
          to[n] = hn::IfThenElseZero(hn::Ne(samples, sentinel), hn::Add(samples, hn::Set(d, CountDivider::one)));
        });
      });
      each_of<2 * strip_height>(
          [&](int n) TAMIS_INLINED { hn::StoreU(sums[n / 2][n % 2], d, columns.at(at + n % 2 * lanes, n / 2)); });
    });
    each_of<strip_height>([&](int r) TAMIS_INLINED {
      V sums[1][vectors];
      along_x.sum<Shape::row>(sums, [&](auto /*first*/, std::int64_t at, V* tap) TAMIS_INLINED {
        each_of<vectors>([&](int n) TAMIS_INLINED { tap[n] = hn::LoadU(d, columns.at(i + at, r) + n * lanes); });
      });
      const auto means = [&](std::int64_t k) TAMIS_INLINED { return divide(sums[0][k / lanes]); };
      each_of<vectors / 2>([&](int n) TAMIS_INLINED {
        Destination{strip.out[r], strip.store}.put(packed<uint8_t>(means, n * vector_bytes), i + n * vector_bytes);
      });
    });
  });
}

/// For one channel. The four bytes of a word go to four vectors of floats, so a row's taps are whole vectors as a
/// column's are, and each that is loaded serves four outputs.
template <bool Rough>
void blur_bytes(const WeightedSums& job, const Strip& given) {
  using Taps = LaneTaps<Arithmetic::f32, float>;
  using V = Taps::V;
  constexpr int phases = 4;
  constexpr int pairs = strip_vectors / 2;  // Of a sum and its weight.
  const Taps::Tag d;
  const hn::ScalableTag<int32_t> words;
  const Strip strip = given;
  const Taps along_y(job.last);
  Taps along_x(job.along_x);
  std::swap(along_x.across, along_x.down);
  const PresentDivider<float> divide(*job.present);
  const V sentinel = hn::Set(d, static_cast<float>(job.present->absence.is_missing.value));
  ColumnResults<float, 2, phases> columns(strip, along_x.down - 1);

  const auto sum_columns = [&](std::int64_t at) TAMIS_INLINED {
#pragma GCC unroll 1
    for (int phase = 0; phase < phases; phase += pairs) {
      V sums[strip_height][2 * pairs];
      along_y.sum<Shape::column>(sums, [&](std::int64_t j, std::int64_t /*at*/, V* to) TAMIS_INLINED {
        const auto bytes = hn::LoadU(hn::ScalableTag<uint8_t>(), reinterpret_cast<const uint8_t*>(strip.in[j]) + at);
        each_of<pairs>([&](int n) TAMIS_INLINED {
          const auto places = hn::Add(hn::And(hn::ShiftLeft<2>(hn::Iota(words, 0)), hn::Set(words, 15)),
                                      hn::Set(words, static_cast<int32_t>(0x8080'8000) + phase + n));
          const V samples = hn::ConvertTo(d, hn::TableLookupBytesOr0(bytes, places));
          const auto present = hn::Ne(samples, sentinel);
          to[2 * n] = hn::IfThenElseZero(present, samples);
          to[2 * n + 1] = hn::IfThenElseZero(present, hn::Set(d, 1));
        });
      });
      each_of<pairs>([&](int n) TAMIS_INLINED {
        float* first = columns.at(at + phase + n, 0);
        each_of<2 * strip_height>(
            [&](int k) TAMIS_INLINED { hn::StoreU(sums[k / 2][2 * n + k % 2], d, first + k * columns.pitch); });
      });
    }
  };
  const auto sum_rows = [&](std::int64_t at, int row, auto* results) TAMIS_INLINED {
    float* first = columns.at(at, row);
    V sums[phases][2 * pairs];
    along_x.sum<Shape::column>(sums, [&](std::int64_t j, std::int64_t /*at*/, V* to) TAMIS_INLINED {
      const float* cell = columns.beside(first, j);
      each_of<2 * pairs>([&](int v) TAMIS_INLINED { to[v] = hn::LoadU(d, cell + v * columns.pitch); });
    });
    each_of<pairs>([&](int n) TAMIS_INLINED {
      const auto mean = [&](int phase) TAMIS_INLINED {
        return rounded(divide.of_blur<Rough>(sums[phase][2 * n], sums[phase][2 * n + 1]));
      };
      results[n * (cache_line / vector_bytes)] =
          hn::OrAnd(hn::Or(hn::ShiftLeft<16>(mean(2)), hn::ShiftLeft<24>(mean(3))),
                    hn::Or(mean(0), hn::ShiftLeft<8>(mean(1))), hn::Set(words, 0xffff));
    });
  };

  for_each_block<cache_line, 1>(strip, [&](std::int64_t i) TAMIS_INLINED {
    constexpr int parts = cache_line / vector_bytes;
    columns.cover<vector_bytes>(i, sum_columns);
#pragma GCC unroll 1
    for (int row = 0; row < strip_height; row += pairs) {
      hn::Vec<decltype(words)> lines[pairs * parts];
#pragma GCC unroll 1
      for (int part = 0; part < parts; ++part) sum_rows(i + part * vector_bytes, row, lines + part);
      each_of<pairs * parts>([&](int n) TAMIS_INLINED {
        Destination{strip.out[row + n / parts], strip.store}.put(lines[n], i + n % parts * vector_bytes);
      });
    }
  });
}

bool is_all_ones(const Taps& taps) {
  const auto* weights = reinterpret_cast<const float*>(taps.weights.data());
  return std::all_of(weights, weights + taps.across * taps.down, [](float weight) { return weight == 1; });
}

SumStrip byte_blur_for(const WeightedSums& sums) {
  const PresentSums& present = *sums.present;
  const Stencil& stencil = present.stencil;
  if (!sums.along_x || !present.is_blur() || stencil.src.type != Type::u8 || present.lanes != Type::f32) return nullptr;
  if (present.gain.exact && is_all_ones(sums.along_x) && is_all_ones(sums.last) &&
      stencil.window.area() <= CountDivider::most_cells)
    return box_of_bytes;
  if (stencil.src.channels != 1 || stencil.window.width < 3) return nullptr;
  // A rough quotient is within the 1/32 of a step that float weights may add.
  return present.gain.exact ? blur_bytes<false> : blur_bytes<true>;
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

SumStrip byte_blur_for(const WeightedSums& sums) { return TAMIS_DISPATCH(byte_blur_for)(sums); }

}  // namespace tamis::detail::cpu
#endif
