// The ways that a strip's sums are held in registers. Each has `load`, which fills the `vectors` of one row from src,
// and `store`, which takes a block's `parts` of those. Compiled for each target.
#if defined(TAMIS_CPU_SUM_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TAMIS_CPU_SUM_LANES
#undef TAMIS_CPU_SUM_LANES
#else
#define TAMIS_CPU_SUM_LANES
#endif

#include "cpu/quotient_lanes.hpp"
#include "cpu/sample_lanes.hpp"
#include "cpu/tap_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// A block writes whole cache lines, so that it can stream.
template <class Sample>
constexpr int parts_for(std::int64_t samples) {
  return std::max<int>(cache_line / (samples * sizeof(Sample)), 1);
}

/// Integers in lanes of twice their size. The even and the odd ones each have vectors of their own, so that nothing
/// crosses lanes. Signed ones are made unsigned by their top bit.
template <Arithmetic A, class In, int Vectors>
struct PairLanes {
  using Sample = In;
  using Lane = Unsigned<2 * sizeof(In)>;
  using Taps = LaneTaps<A, Lane>;
  using V = typename Taps::V;
  static constexpr int bits = 8 * sizeof(In);
  static constexpr int vectors = Vectors;
  static constexpr std::int64_t samples = Vectors / 2 * HWY_LANES(In);
  static constexpr int parts = parts_for<In>(samples);

  static HWY_INLINE V high_halves() { return hn::Set(hn::DFromV<V>(), static_cast<Lane>(~std::uint64_t{0} << bits)); }

  /// Calls `split(pairs, even, odd)` for each vector of samples.
  template <class Split>
  static HWY_INLINE void load_pairs(const In* from, V* lanes, Split split) {
    const hn::ScalableTag<In> d;
    each_of<Vectors / 2>([&](int n) TAMIS_INLINED {
      auto pairs = hn::LoadU(d, from + n * HWY_LANES(In));
      keep_in_register(pairs);
      if (std::is_signed_v<In>) pairs = hn::Xor(pairs, hn::Set(d, std::numeric_limits<In>::min()));
      split(hn::BitCast(hn::DFromV<V>(), pairs), lanes[2 * n], lanes[2 * n + 1]);
    });
  }

  /// Stores `join(even, odd)` for each.
  template <class Join>
  static HWY_INLINE void store_pairs(const V* sums, const Destination& to, std::int64_t i, Join join) {
    each_of<parts * Vectors / 2>(
        [&](int n) TAMIS_INLINED { to.put(join(sums[2 * n], sums[2 * n + 1]), i * sizeof(In) + n * vector_bytes); });
  }
};

/// Blurs of bytes.
template <class In, int Vectors>
struct ByteFractions : PairLanes<Arithmetic::fractions, In, Vectors> {
  using Base = PairLanes<Arithmetic::fractions, In, Vectors>;
  using V = typename Base::V;

  explicit ByteFractions(const WeightedSums& /*sums*/) {}

  HWY_INLINE void load(const In* from, V* lanes) const {
    Base::load_pairs(from, lanes, [](V pairs, V& even, V& odd) TAMIS_INLINED {
      even = hn::ShiftLeft<8>(pairs);
      odd = hn::And(pairs, Base::high_halves());
    });
  }

  /// What `load` would give one sample on from `before`, if `after` is two on.
  static HWY_INLINE void between(const V* before, const V* after, V* lanes) {
    lanes[0] = before[1], lanes[1] = after[0];
  }

  HWY_INLINE void store(const V* sums, const Destination& to, std::int64_t i) const {
    Base::store_pairs(sums, to, i, [](V even, V odd) TAMIS_INLINED {
      return hn::OrAnd(hn::ShiftRight<8>(even), odd, Base::high_halves());
    });
  }
};

/// Boxes of integers, to their own type. The odd samples stay in the high halves of the even ones' lanes, and their sum
/// is taken out at the end.
template <class In, int Vectors>
class PairMeans : public PairLanes<Arithmetic::additions, In, Vectors> {
  using Base = PairLanes<Arithmetic::additions, In, Vectors>;
  using Base::bits;

 public:
  using V = typename Base::V;

  explicit PairMeans(const WeightedSums& sums) : mean_(sums.division) {}

  HWY_INLINE void load(const In* from, V* lanes) const {
    Base::load_pairs(from, lanes, [](V pairs, V& even, V& odd) TAMIS_INLINED {
      even = pairs;
      odd = hn::ShiftRight<bits>(pairs);
    });
  }

  static HWY_INLINE void between(const V* before, const V* after, V* lanes) {
    lanes[0] = hn::Or(before[1], hn::ShiftLeft<bits>(after[0]));
    lanes[1] = hn::AndNot(Base::high_halves(), after[0]);
  }

  HWY_INLINE void store(const V* sums, const Destination& to, std::int64_t i) const {
    Base::store_pairs(sums, to, i, [&](V both, V odd) TAMIS_INLINED {
      const V low = mean_(hn::Sub(both, hn::ShiftLeft<bits>(odd)));
      const V high = hn::ShiftLeft<bits>(mean_(odd));
      if constexpr (bits == 8) {
        return mean_.finish(hn::Or(low, high));
      } else {
        return hn::Or(hn::AndNot(Base::high_halves(), low), high);
      }
    });
  }

 private:
  std::conditional_t<bits == 8, ByteDivider, WordDivider<In>> mean_;
};

/// The same for 64 bits, which go into one sum that wraps around and one of their high halves. Doubles hold that and
/// the sum of the low halves, and divide them in two steps.
template <class In, int Vectors>
class LongMeans {
 public:
  using Sample = In;
  using Taps = LaneTaps<Arithmetic::additions, uint64_t>;
  using V = typename Taps::V;
  static constexpr int vectors = Vectors;
  static constexpr std::int64_t samples = Vectors / 2 * HWY_LANES(In);
  static constexpr int parts = parts_for<In>(samples);

  explicit LongMeans(const WeightedSums& sums)
      : divide_(static_cast<double>(sums.division.divisor)),
        divisor_(static_cast<double>(sums.division.divisor)),
        truncates_(sums.division.rounding == Rounding::toward_zero) {}

  HWY_INLINE void load(const In* from, V* lanes) const {
    const typename Taps::Tag d;
    each_of<Vectors / 2>([&](int n) TAMIS_INLINED {
      lanes[2 * n] = hn::LoadU(d, reinterpret_cast<const uint64_t*>(from) + n * HWY_LANES(In));
      keep_in_register(lanes[2 * n]);
      if (std::is_signed_v<In>) lanes[2 * n] = hn::Xor(lanes[2 * n], hn::Set(d, top_bit<uint64_t>));
      lanes[2 * n + 1] = hn::ShiftRight<32>(lanes[2 * n]);
    });
  }

  HWY_INLINE void store(const V* sums, const Destination& to, std::int64_t i) const {
    const hn::ScalableTag<double> d;
    const auto set = [d](double value) TAMIS_INLINED { return hn::Set(d, value); };
    each_of<parts * Vectors / 2>([&](int n) TAMIS_INLINED {
      const auto high = as_floats(d, sums[2 * n + 1], std::is_signed_v<In> ? 0x1p31 * divisor_ : 0);
      const auto low = as_floats(d, hn::Sub(sums[2 * n], hn::ShiftLeft<32>(sums[2 * n + 1])));
      const auto upper = hn::Floor(divide_(high));
      const auto rest = hn::MulAdd(hn::NegMulAdd(upper, set(divisor_), high), set(0x1p32), low);
      auto lower = divide_(rest);
      if (truncates_) {
        const auto is_negative = hn::Lt(hn::MulAdd(upper, set(0x1p32), lower), hn::Zero(d));
        lower = hn::IfThenElse(is_negative, hn::Ceil(lower), hn::Floor(lower));
      }
      to.put(hn::Add(hn::ShiftLeft<32>(rounded(upper)), hn::Sub(rounded(lower), rounded(hn::Zero(d)))),
             i * sizeof(In) + n * vector_bytes);
    });
  }

 private:
  Divider<double> divide_;
  double divisor_;
  bool truncates_;
};

/// Sums that are their own results.
template <Arithmetic A, class In, class Lane, int Vectors>
struct FinalSums {
  using Sample = In;
  using Taps = LaneTaps<A, Lane>;
  using V = typename Taps::V;
  static constexpr std::int64_t lanes = HWY_LANES(Lane);
  static constexpr int vectors = Vectors;
  static constexpr std::int64_t samples = Vectors * lanes;
  static constexpr int parts = parts_for<Lane>(samples);

  explicit FinalSums(const WeightedSums& /*sums*/) {}

  HWY_INLINE void load(const Sample* from, V* to) const {
    each_of<Vectors>([&](int n) TAMIS_INLINED { to[n] = load_as(typename Taps::Tag(), from + n * lanes); });
  }

  HWY_INLINE void store(const V* sums, const Destination& to, std::int64_t i) const {
    each_of<parts * Vectors>([&](int n) TAMIS_INLINED { to.put(sums[n], i * sizeof(Lane) + n * vector_bytes); });
  }
};

template <class In, int Vectors>
using ShortSums = FinalSums<Arithmetic::i16, In, int16_t, Vectors>;

/// Floats or doubles, whose results are of that type or those that `rounds_results` names. A sample
/// takes `Digits` vectors in turn.
template <class In, class Lane, int Digits>
struct FloatLanes {
  using Sample = In;
  using Taps = LaneTaps<float_arithmetic(type_of<Lane>), Lane>;
  using V = typename Taps::V;
  static constexpr std::int64_t lanes = HWY_LANES(Lane);
  static constexpr int vectors = strip_vectors;
  static constexpr std::int64_t samples = strip_vectors / Digits * lanes;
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
    if constexpr (converts_halves && !std::is_integral_v<In> && std::is_same_v<Lane, float>) {
      const auto finish = [&](V whole) TAMIS_INLINED { return rounder_.divides ? rounder_.divide(whole) : whole; };
      if (output_ == Type::bf16)
        return store(BFloat16{}, [&](V whole) TAMIS_INLINED { return bfloats_of(finish(whole)); });
      if (output_ == Type::f16) {
        return each_of<Base::parts * strip_vectors / 2>([&](int n) TAMIS_INLINED {
          to.put(halves_of(finish(sums[2 * n]), finish(sums[2 * n + 1])), 2 * i + n * vector_bytes);
        });
      }
    }
    if (!std::is_integral_v<In> || is_float(output_)) {
      if (rounder_.divides) return store(Lane{}, rounder_.divide);
      return store(Lane{}, [](V whole) TAMIS_INLINED { return whole; });
    }
    if constexpr (std::is_integral_v<In> && sizeof(In) < 8) {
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
    each_of<strip_vectors / 2>([&](int n) TAMIS_INLINED {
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

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
