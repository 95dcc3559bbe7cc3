// A block of sums stays in registers from the loads of src's samples to the stores of dst's. Each way of holding them
// has `load`, which fills the vectors of one row from src, and `store`, which takes a block's `parts` of those.
#include "cpu/strip_sums.hpp"

#include "cpu/byte_blurs.hpp"
#include "cpu/epilogue.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/strip_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/quotient_lanes.hpp"
#include "cpu/tap_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// A vector of samples as wider lanes.
template <class D, class Sample>
HWY_INLINE hn::Vec<D> load_as(D d, const Sample* samples) {
  using Lane = hn::TFromD<D>;
  const hn::RebindToSigned<D> integers;
  if constexpr (std::is_same_v<Sample, Lane>) {
    return hn::LoadU(d, samples);
  } else if constexpr (std::is_same_v<Sample, BFloat16>) {
    return hn::BitCast(d, hn::ShiftLeft<16>(load_as(integers, &samples->bits)));
  } else if constexpr (std::is_same_v<Sample, Half>) {
    return hn::PromoteTo(d,
                         hn::LoadU(hn::Rebind<hwy::float16_t, D>(), reinterpret_cast<const hwy::float16_t*>(samples)));
  } else if constexpr (std::is_same_v<Lane, float>) {
    return hn::ConvertTo(d, load_as(integers, samples));
  } else if constexpr (std::is_same_v<Lane, double> && sizeof(Sample) < 4) {
    return hn::PromoteTo(d, load_as(hn::Rebind<int32_t, D>(), samples));
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Sample, D>(), samples));
  }
}

/// A block writes whole cache lines, so that it can stream.
template <class Sample>
constexpr int parts_for(std::int64_t samples) {
  return std::max<int>(cache_line / (samples * sizeof(Sample)), 1);
}

/// Means of bytes. The even and the odd ones each have vectors of their own, so that nothing crosses lanes.
template <Arithmetic A, class In>
class ByteMeans {
 public:
  using Sample = In;
  using Taps = LaneTaps<A, uint16_t>;
  using V = typename Taps::V;
  static constexpr std::int64_t samples = strip_vectors / 2 * vector_bytes;
  static constexpr int parts = parts_for<In>(samples);

  explicit ByteMeans(const WeightedSums& sums) : divide_(sums.division) {}

  HWY_INLINE void load(const Sample* from, V* lanes) const {
    const typename Taps::Tag d;
    const hn::Rebind<hwy::MakeWide<Sample>, decltype(d)> wide;
    each_of<strip_vectors / 2>([&](int n) TAMIS_INLINED {
      V pairs = hn::BitCast(d, hn::LoadU(hn::ScalableTag<Sample>(), from + n * vector_bytes));
      keep_in_register(pairs);
      const auto high_bytes = [&](V words)
                                  TAMIS_INLINED { return hn::BitCast(d, hn::ShiftRight<8>(hn::BitCast(wide, words))); };
      if constexpr (A == Arithmetic::fractions) {
        if (std::is_signed_v<Sample>) pairs = hn::Xor(pairs, hn::Set(d, 0x8080));
        lanes[2 * n] = hn::ShiftLeft<8>(pairs);
        lanes[2 * n + 1] = hn::And(pairs, hn::Set(d, 0xff00));
      } else {
        lanes[2 * n] =
            std::is_signed_v<Sample> ? high_bytes(hn::ShiftLeft<8>(pairs)) : hn::And(pairs, hn::Set(d, 0xff));
        lanes[2 * n + 1] = high_bytes(pairs);
      }
    });
  }

  HWY_INLINE void store(const V* sums, const Destination& to, std::int64_t i) const {
    each_of<parts * strip_vectors / 2>([&](int n) TAMIS_INLINED {
      const V even = sums[2 * n];
      const V odd = sums[2 * n + 1];
      if constexpr (A == Arithmetic::fractions) {
        to.put(hn::OrAnd(hn::ShiftRight<8>(even), odd, hn::Set(typename Taps::Tag(), 0xff00)), i + n * vector_bytes);
      } else {
        to.put(divide_.finish(hn::Or(divide_(even), hn::ShiftLeft<8>(divide_(odd)))), i + n * vector_bytes);
      }
    });
  }

 private:
  ByteDivider divide_;
};

/// Sums of bytes that are their own results.
template <class In>
struct ShortSums {
  using Sample = In;
  using Taps = LaneTaps<Arithmetic::i16, int16_t>;
  using V = typename Taps::V;
  static constexpr std::int64_t lanes = HWY_LANES(int16_t);
  static constexpr std::int64_t samples = strip_vectors * lanes;
  static constexpr int parts = parts_for<In>(samples);

  explicit ShortSums(const WeightedSums& /*sums*/) {}

  HWY_INLINE void load(const Sample* from, V* to) const {
    each_of<strip_vectors>([&](int n) TAMIS_INLINED { to[n] = load_as(typename Taps::Tag(), from + n * lanes); });
  }

  HWY_INLINE void store(const V* sums, const Destination& to, std::int64_t i) const {
    each_of<parts * strip_vectors>([&](int n) TAMIS_INLINED { to.put(sums[n], 2 * i + n * vector_bytes); });
  }
};

/// Floats or doubles, whose results are of that type or, for integers, those that `writes_integers` names. A sample
/// takes `Digits` vectors in turn.
template <class In, class Lane, int Digits>
struct FloatLanes {
  using Sample = In;
  using Taps = LaneTaps<float_arithmetic(type_of<Lane>), Lane>;
  using V = typename Taps::V;
  static constexpr std::int64_t lanes = HWY_LANES(Lane);
  static constexpr int vectors = strip_vectors / Digits;
  static constexpr std::int64_t samples = vectors * lanes;
  static constexpr int parts = parts_for<In>(samples);

  /// `results(k)` is the vector from the block's lane k on.
  template <class Out, class Results>
  static HWY_INLINE void store_as(const Destination& to, std::int64_t i, Results results) {
    each_of<parts * samples / HWY_LANES(Out)>([&](int n) TAMIS_INLINED {
      to.put(packed<Key<Out>>(results, n * HWY_LANES(Out)), i * sizeof(Out) + n * vector_bytes);
    });
  }
};

template <class In, class Lane>
class FloatSums : public FloatLanes<In, Lane, 1> {
  using Base = FloatLanes<In, Lane, 1>;
  using Base::lanes;

 public:
  using V = typename Base::V;

  explicit FloatSums(const WeightedSums& sums) : rounder_(sums.division), output_(sums.division.output) {}

  HWY_INLINE void load(const In* from, V* to) const {
    each_of<strip_vectors>([&](int n) TAMIS_INLINED { to[n] = load_as(hn::DFromV<V>(), from + n * lanes); });
  }

  HWY_INLINE void store(const V* sums, const Destination& to, std::int64_t i) const {
    const auto store = [&]<class Out>(Out /*type*/, auto finish) TAMIS_INLINED {
      Base::template store_as<Out>(to, i, [&](std::int64_t k) TAMIS_INLINED { return finish(sums[k / lanes]); });
    };
    if (!std::is_integral_v<In> || is_float(output_)) {
      if (rounder_.divides) return store(Lane{}, rounder_.divide);
      return store(Lane{}, [](V whole) TAMIS_INLINED { return whole; });
    }
    if constexpr (std::is_integral_v<In>) {
      if (size_of(output_) == sizeof(In))
        return rounder_.with_steps([&](auto finish) TAMIS_INLINED { store(In{}, finish); });
    }
    if constexpr (std::is_integral_v<In> && std::is_same_v<Lane, float>) {
      if (sizeof(In) == 1 && size_of(output_) == 2) {
        return store(int16_t{}, [&](V whole) TAMIS_INLINED {
          return saturated(rounder_.divide(whole), rounder_.low, rounder_.high, rounder_.rounding);
        });
      }
      store(int32_t{}, [&](V whole) TAMIS_INLINED { return hn::NearestInt(rounder_.divide(whole)); });
    }
  }

 private:
  Rounder<Lane> rounder_;
  Type output_;
};

/// Each sample's presence is summed beside it: 1, and for a missing sample 0; or NaN if the gain does not rescale.
template <class In, class Lane>
class PresentFloatSums : public FloatLanes<In, Lane, 2> {
  using Base = FloatLanes<In, Lane, 2>;

 public:
  using Base::lanes;
  using V = typename Base::V;

  explicit PresentFloatSums(const WeightedSums& sums)
      : divide_(*sums.present, sums.division.divisor),
        rounder_(sums.division),
        sentinel_(static_cast<Lane>(sums.present->absence.is_missing.value)),
        absence_(sums.present->gain.rescales != 0 ? 0 : NAN),
        output_(sums.division.output),
        only_rounds_(sums.present->is_blur()),
        is_exact_(sums.present->gain.exact) {}

  HWY_INLINE void load(const In* from, V* to) const {
    const hn::DFromV<V> d;
    const bool nan = !std::is_integral_v<In> && std::isnan(sentinel_);
    each_of<Base::vectors>([&](int n) TAMIS_INLINED {
      const V values = load_as(d, from + n * lanes);
      const auto absent = nan ? hn::IsNaN(values) : hn::Eq(values, hn::Set(d, sentinel_));
      to[2 * n] = values;
      if (!std::is_integral_v<In> || sentinel_ != 0) to[2 * n] = hn::IfThenZeroElse(absent, values);
      to[2 * n + 1] = hn::IfThenElse(absent, hn::Set(d, absence_), hn::Set(d, 1));
    });
  }

  HWY_INLINE void store(const V* sums, const Destination& to, std::int64_t i) const {
    const auto results = [&](std::int64_t k)
                             TAMIS_INLINED { return divide_(sums[k / lanes * 2], sums[k / lanes * 2 + 1]); };
    if constexpr (std::is_integral_v<In>) {
      const auto store_blur = [&](auto rough) TAMIS_INLINED {
        Base::template store_as<In>(to, i, [&](std::int64_t k) TAMIS_INLINED {
          return rounded(
              divide_.template of_blur<decltype(rough)::value>(sums[k / lanes * 2], sums[k / lanes * 2 + 1]));
        });
      };
      // For bytes, that is within the 1/32 of a step that float weights may add.
      if (only_rounds_ && !is_exact_) return store_blur(std::bool_constant<(sizeof(In) == 1)>{});
      if (only_rounds_) return store_blur(std::false_type{});
      if (!is_float(output_)) {
        return Base::template store_as<In>(to, i, [&](std::int64_t k) TAMIS_INLINED {
          return saturated(results(k), rounder_.low, rounder_.high, rounder_.rounding);
        });
      }
    }
    Base::template store_as<Lane>(to, i, results);
  }

 private:
  PresentDivider<Lane> divide_;
  Rounder<Lane> rounder_;
  Lane sentinel_;
  Lane absence_;
  Type output_;
  bool only_rounds_;
  bool is_exact_;
};

/// `add_up(i, sums)` gives those of each row from result `i` on.
template <class Lanes, class AddUp>
HWY_INLINE void store_sums(const Lanes& lanes, const Strip& strip, AddUp add_up) {
  using V = typename Lanes::V;
  for_each_block<Lanes::parts * Lanes::samples, sizeof(typename Lanes::Sample)>(
      strip, [&](std::int64_t i) TAMIS_INLINED {
        V block[strip_height][Lanes::parts * strip_vectors];
#pragma GCC unroll 1
        for (int part = 0; part < Lanes::parts; ++part) {
          V sums[strip_height][strip_vectors];
          add_up(i + part * Lanes::samples, sums);
          each_of<strip_height * strip_vectors>([&](int n) TAMIS_INLINED {
            block[n / strip_vectors][part * strip_vectors + n % strip_vectors] =
                sums[n / strip_vectors][n % strip_vectors];
          });
        }
        if constexpr (std::is_integral_v<typename Lanes::Sample> && std::is_floating_point_v<hn::TFromV<V>>) {
#pragma GCC unroll 1  // These have many ways to store.
          for (int r = 0; r < strip_height; ++r) lanes.store(block[r], {strip.out[r], strip.store}, i);
        } else {
          each_of<strip_height>([&](int r) TAMIS_INLINED { lanes.store(block[r], {strip.out[r], strip.store}, i); });
        }
      });
}

/// For `LaneTaps::sum`: loads the windows of the results from `i` on.
template <class Lanes>
HWY_INLINE auto loader(const Lanes& lanes, const Strip& strip, std::int64_t i) {
  return [&, i](std::int64_t j, std::int64_t at, typename Lanes::V* to)
             TAMIS_INLINED { lanes.load(reinterpret_cast<const typename Lanes::Sample*>(strip.in[j]) + i + at, to); };
}

template <class Lanes, bool Separable>
void sum_strip(const WeightedSums& job, const Strip& given) {
  using V = typename Lanes::V;
  const Strip strip = given;
  const Lanes lanes(job);
  const typename Lanes::Taps along_x(job.along_x);
  const typename Lanes::Taps last(job.last);
  store_sums(lanes, strip, [&](std::int64_t i, auto& sums) TAMIS_INLINED {
    const auto load = loader(lanes, strip, i);
    if constexpr (Separable) {
      last.template sum<Shape::column>(sums, [&](std::int64_t j, std::int64_t /*at*/, V* to) TAMIS_INLINED {
        V row[1][strip_vectors];
        along_x.template sum<Shape::row>(
            row, [&](auto /*first*/, std::int64_t at, V* tap) TAMIS_INLINED { load(j, at, tap); });
        each_of<strip_vectors>([&](int v) TAMIS_INLINED { to[v] = row[0][v]; });
      });
    } else {
      last.template sum<Shape::grid>(sums, load);
    }
  });
}

/// For two digits, which take many instructions to load.
template <class Lanes>
void sum_columns_first(const WeightedSums& job, const Strip& given) {
  using V = typename Lanes::V;
  constexpr int vectors = strip_height * strip_vectors;
  const hn::DFromV<V> d;
  const Strip strip = given;
  const Lanes lanes(job);
  const typename Lanes::Taps along_x(job.along_x);
  const typename Lanes::Taps along_y(job.last);
  ColumnResults<hn::TFromV<V>, 2> columns(strip, (along_x.across - 1) * along_x.step);
  const auto place_of = [&](std::int64_t i, int n) TAMIS_INLINED {
    return columns.at(i + n % strip_vectors / 2 * Lanes::lanes, n / strip_vectors, n % 2);
  };
  store_sums(lanes, strip, [&](std::int64_t i, auto& sums) TAMIS_INLINED {
    columns.template cover<Lanes::samples>(i, [&](std::int64_t at) TAMIS_INLINED {
      along_y.template sum<Shape::column>(sums, loader(lanes, strip, at));
      each_of<vectors>(
          [&](int n) TAMIS_INLINED { hn::StoreU(sums[n / strip_vectors][n % strip_vectors], d, place_of(at, n)); });
    });
    V all[1][vectors];
    along_x.template sum<Shape::row>(all, [&](auto /*first*/, std::int64_t at, V* tap) TAMIS_INLINED {
      each_of<vectors>([&](int n) TAMIS_INLINED { tap[n] = hn::LoadU(d, place_of(i + at, n)); });
    });
    each_of<vectors>([&](int n) TAMIS_INLINED { sums[n / strip_vectors][n % strip_vectors] = all[0][n]; });
  });
}

template <class Lanes>
SumStrip kernel_of(bool separable) {
  return separable ? sum_strip<Lanes, true> : sum_strip<Lanes, false>;
}

template <class In, class Lane>
SumStrip float_kernel(bool separable, bool present) {
  using Present = PresentFloatSums<In, Lane>;
  return !present    ? kernel_of<FloatSums<In, Lane>>(separable)
         : separable ? sum_columns_first<Present>
                     : sum_strip<Present, false>;
}

SumStrip strip_summer(Type type, Arithmetic arithmetic, bool separable, bool present) {
  using enum Arithmetic;
  return dispatch(type == Type::boolean ? Type::u8 : type, [&]<class In>() -> SumStrip {
    if constexpr (std::is_same_v<In, uint8_t> || std::is_same_v<In, int8_t>) {
      if (arithmetic == fractions) return kernel_of<ByteMeans<fractions, In>>(separable);
      if (arithmetic == additions) return sum_strip<ByteMeans<additions, In>, true>;
      if (arithmetic == i16) return kernel_of<ShortSums<In>>(separable);
    }
    // Highway's stand-in for F16C does not keep infinities.
    constexpr bool loads_halves = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
    constexpr Type in = type_of<In>;
    if constexpr (in == Type::f64 || in == Type::i32 || in == Type::f32 || in == Type::u16) {
      if (arithmetic == f64) return float_kernel<In, double>(separable, present);
    }
    if constexpr (fits_f32(in) && in != Type::boolean && (loads_halves || in != Type::f16)) {
      if (arithmetic == f32) return float_kernel<In, float>(separable, present);
    }
    return nullptr;
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

/// Null if there is none.
SumStrip strip_summer(Type type, Arithmetic arithmetic, bool separable, bool present) {
  return TAMIS_DISPATCH(strip_summer)(type, arithmetic, separable, present);
}

/// Whether a kernel with float lanes rounds its results itself. They may be wider than the samples if they are exact.
bool writes_integers(const Stencil& stencil, Type lanes, bool is_exact) {
  const Type in = stencil.src.type;
  const Type out = stencil.result;
  if (is_float(in) || is_float(out)) return false;
  if (size_of(out) == size_of(in)) return true;
  return is_exact && lanes == Type::f32 &&
         (size_of(out) == 2 || (out == Type::i32 && stencil.rounding == Rounding::nearest_even));
}

/// What the kernel writes: the stencil's results if it can, and otherwise its lanes, which the store then converts.
Type written_type(const Stencil& stencil, Type lanes, bool is_exact) {
  return is_float(lanes) && !writes_integers(stencil, lanes, is_exact) ? lanes : stencil.result;
}

}  // namespace

bool is_exact_in_floats(const Division& division) {
  const int divisor_bits = division.output == Type::f64 ? 0 : is_short_float(division.output) ? 11 : 19;
  return division.largest_sum < 0x1p23 && std::abs(division.divisor) <= 1 << divisor_bits;
}

bool can_sum_in_strips(const Stencil& stencil, Arithmetic arithmetic) {
  return fits_strips(stencil) &&
         (!stencil.epilogue || written_type(stencil, lanes_of(arithmetic), false) == stencil.result) &&
         strip_summer(stencil.src.type, arithmetic, true, false) != nullptr;
}

bool can_sum_in_strips(const PresentSums& sums, bool separable) {
  const Stencil& stencil = sums.stencil;
  const std::int64_t halo = (stencil.window.width - 1) * stencil.src.channels * size_of(sums.lanes);
  const bool fits = separable ? fits_strips(stencil, most_separable_strip_side) && halo <= most_strip_halo_bytes
                              : fits_strips(stencil);
  return fits && sums.quotient_type() == sums.lanes &&
         strip_summer(stencil.src.type, float_arithmetic(sums.lanes), true, true) != nullptr;
}

bool sum_in_strips(const Call& call, const Stencil& stencil, WeightedSums sums) {
  const Arithmetic arithmetic = sums.last.arithmetic;
  SumStrip kernel = sums.present != nullptr ? byte_blur_for(sums) : nullptr;
  if (kernel == nullptr)
    kernel = strip_summer(stencil.src.type, arithmetic, static_cast<bool>(sums.along_x), sums.present != nullptr);
  Stencil written = stencil;
  written.result = sums.division.output =
      written_type(stencil, lanes_of(arithmetic), sums.present == nullptr && sums.division.largest_sum > 0);
  const int taps = 2 * sums.along_x.across + sums.last.across * sums.last.down;
  const double cycles = (12.0 + taps) * size_of(lanes_of(arithmetic)) * (sums.present != nullptr ? 2 : 1) / 64;
  return for_each_strip(call, written, cycles, [&](const Strip& strip) { kernel(sums, strip); });
}

}  // namespace tamis::detail::cpu
#endif
