// The multiply-add loop of weighted sums. Compiled for each target.
#if defined(TAMIS_CPU_TAP_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TAMIS_CPU_TAP_LANES
#undef TAMIS_CPU_TAP_LANES
#else
#define TAMIS_CPU_TAP_LANES
#endif

#include "cpu/strip_lanes.hpp"
#include "cpu/taps.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <Arithmetic A, class V>
HWY_INLINE V multiply_add(V samples, V weight, V sum) {
  if constexpr (A == Arithmetic::fractions) {
    return hn::Add(sum, hn::MulHigh(samples, weight));
  } else if constexpr (A == Arithmetic::additions) {
    return hn::Add(sum, samples);
  } else if constexpr (is_in_pairs(A)) {
    const hn::DFromV<V> d;
    const hn::Repartition<int16_t, decltype(d)> d16;
    V upper = hn::Zero(d);
    const V lower =
        hn::ReorderWidenMulAccumulate(d, hn::BitCast(d16, samples), hn::BitCast(d16, weight), hn::Zero(d), upper);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(lower, upper));
  } else if constexpr (A == Arithmetic::i16 || A == Arithmetic::i32) {
    return hn::Add(sum, hn::Mul(samples, weight));
  } else {
    return hn::MulAdd(samples, weight, sum);
  }
}

/// What is known of a grid of taps when its loop is compiled.
enum class Shape : std::uint8_t { row, column, grid };

/// `Taps`, for a loop whose stores must not be thought to change them.
template <Arithmetic A, class Lane>
struct LaneTaps {
  using Tag = hn::ScalableTag<Lane>;
  using V = hn::Vec<Tag>;
  static constexpr Arithmetic arithmetic = A;

  explicit LaneTaps(const Taps& taps)
      : weights(reinterpret_cast<const Lane*>(taps.weights.data())),
        across(taps.across),
        down(taps.down),
        step(taps.step),
        bias(static_cast<Lane>(taps.bias)) {}

  /// The sums of `Height` rows, in the order of the taps. `load(j, at, lanes)` fills `lanes` from row j, `at` lanes
  /// into the windows. A weight outside the window is skipped, never taken as zero, which would spread NaN.
  template <Shape Of, int Height, int Vectors, class Load>
  HWY_INLINE void sum(V (&sums)[Height][Vectors], Load load) const {
    const std::int64_t columns = Of == Shape::column ? 1 : across;
    each_of<Height>([&](int r) TAMIS_INLINED { start(sums[r]); });
    for_each_covered_row<Height>(Of == Shape::row ? 1 : down, [&]<int First, int Last>(std::int64_t j) TAMIS_INLINED {
      std::int64_t i = 0;
      do {
        V lanes[Vectors];
        load(j, i * step, lanes);
        if constexpr (Last > First) each_of<Vectors>([&](int v) TAMIS_INLINED { keep_in_register(lanes[v]); });
        each_of<Last + 1 - First>([&](int n) TAMIS_INLINED {
          const int r = First + n;
          weigh(lanes, weight((j - r) * columns + i), sums[r]);
        });
      } while (++i < columns);
    });
  }

  [[nodiscard]] HWY_INLINE Lane weight(std::int64_t i) const { return A == Arithmetic::additions ? 1 : weights[i]; }

  template <int Vectors>
  HWY_INLINE void start(V (&sums)[Vectors]) const {
    each_of<Vectors>([&](int v) TAMIS_INLINED { sums[v] = hn::Set(Tag(), A == Arithmetic::additions ? 0 : bias); });
  }

  /// The first weights, each in all lanes of a vector.
  template <int Count>
  HWY_INLINE void spread(V (&vectors)[Count]) const {
    each_of<Count>([&](int i) TAMIS_INLINED { vectors[i] = hn::Set(Tag(), weight(i)); });
  }

  template <int Vectors>
  static HWY_INLINE void add(const V (&lanes)[Vectors], V weight, V (&sums)[Vectors]) {
    each_of<Vectors>([&](int v) TAMIS_INLINED { sums[v] = multiply_add<A>(lanes[v], weight, sums[v]); });
  }

  /// The same in a loop, or for a weight that may need no product.
  template <int Vectors>
  static HWY_INLINE void weigh(const V (&lanes)[Vectors], Lane weight, V (&sums)[Vectors]) {
    const auto each = [&](auto add) TAMIS_INLINED {
      each_of<Vectors>([&](int v) TAMIS_INLINED {
        sums[v] = add(sums[v], lanes[v]);
        if constexpr (std::is_integral_v<Lane>) keep_in_register(sums[v]);  // GCC would copy it in every turn.
      });
    };
    if constexpr (A == Arithmetic::i16) {  // Most of a derivative's weights need no product.
      if (weight == 0) return;
      if (weight == 1) return each([](V sum, V samples) TAMIS_INLINED { return hn::Add(sum, samples); });
      if (weight == -1) return each([](V sum, V samples) TAMIS_INLINED { return hn::Sub(sum, samples); });
    }
    each([weights = hn::Set(Tag(), weight)](V sum, V samples)
             TAMIS_INLINED { return multiply_add<A>(samples, weights, sum); });
  }

  const Lane* weights;
  std::int64_t across;
  std::int64_t down;
  std::int64_t step;
  Lane bias;
};

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
