// Samples to keys and back in registers, for order filters in strips. Compiled for each target.
#if defined(TAMIS_CPU_KEY_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TAMIS_CPU_KEY_LANES
#undef TAMIS_CPU_KEY_LANES
#else
#define TAMIS_CPU_KEY_LANES
#endif

#include <hwy/highway.h>

#include "cpu/keys.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Reverses the order of the negative floats, whose bits then sort as signed integers do. It is its own inverse.
template <class V>
HWY_INLINE V mirrored(V bits) {
  const auto magnitude = hn::Set(hn::DFromV<V>(), std::numeric_limits<hn::TFromV<V>>::max());
  return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), magnitude));
}

/// A `Ladder` for vectors. `Lane` is signed, and as large as a sample.
template <class Lane, bool AreFloats, Ladder::Hole Missing>
class LadderLanes {
 public:
  using Tag = hn::ScalableTag<Lane>;
  using V = hn::Vec<Tag>;
  using Hole = Ladder::Hole;
  static constexpr bool are_floats = AreFloats;
  static constexpr Lane top = std::numeric_limits<Lane>::max();

  explicit LadderLanes(const Ladder& ladder)
      : flip_(set(ladder.flip)),
        turn_(set(ladder.turn)),
        infinity_(set(ladder.infinity)),
        nan_(set(ladder.nan)),
        low_(set(ladder.hole_low)),
        high_(set(ladder.hole_high)),
        missing_(set(ladder.missing_key)) {}

  [[nodiscard]] HWY_INLINE V load(const std::byte* samples) const {
    V key = hn::LoadU(Tag(), reinterpret_cast<const Lane*>(samples));
    key = hn::Xor(AreFloats ? mirrored(key) : key, flip_);
    if constexpr (AreFloats || Missing == Hole::first) key = hn::Add(key, turn_);
    if constexpr (Missing == Hole::within) {
      const V upper = hn::IfThenElse(hn::Gt(key, high_), hn::Sub(key, set(1)), set(top));
      return hn::IfThenElse(hn::Lt(key, low_), key, upper);
    }
    return key;
  }

  [[nodiscard]] HWY_INLINE V sample_of(V key) const {
    if constexpr (Missing == Hole::within) {
      const V upper = hn::IfThenElse(hn::Eq(key, set(top)), missing_, hn::Add(key, set(1)));
      key = hn::IfThenElse(hn::Lt(key, low_), key, upper);
    }
    if constexpr (AreFloats || Missing == Hole::first) key = hn::Sub(key, turn_);
    if constexpr (!AreFloats) return hn::Xor(key, flip_);
    const V bits = mirrored(hn::Xor(key, flip_));
    return hn::IfThenElse(hn::Gt(hn::And(bits, set(top)), infinity_), nan_, bits);
  }

 private:
  static HWY_INLINE V set(std::int64_t value) { return hn::Set(Tag(), static_cast<Lane>(value)); }

  V flip_;
  V turn_;
  V infinity_;
  V nan_;
  V low_;
  V high_;
  V missing_;
};

/// Calls `function.operator()<Lanes>()` with the `LadderLanes` for a sample type.
template <Ladder::Hole Missing, class Function>
auto dispatch_ladder(Type type, Function function) {
  return dispatch_size(type, [&]<class Word>() {
    using Lane = std::make_signed_t<Word>;
    if constexpr (sizeof(Word) > 1 && Missing != Ladder::Hole::first) {
      if (is_float(type)) return function.template operator()<LadderLanes<Lane, true, Missing>>();
    }
    return function.template operator()<LadderLanes<Lane, false, Missing>>();
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
