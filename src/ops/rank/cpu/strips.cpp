// Medians of 3x3 and 5x5, straight from src to dst.
#include "cpu/strips.hpp"

#include "core/steps/ordinals.hpp"
#include "ops/rank/cpu/methods.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/strips.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/key_lanes.hpp"
#include "cpu/strip_lanes.hpp"
#include "ops/rank/cpu/network_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// Integers are their own keys. Those of floats are `mirrored`, which leaves NaNs at both ends.
template <class Lane, bool AreFloats, int Side>
struct StripOps : Comparisons<Lane> {
  using V = typename Comparisons<Lane>::V;
  static constexpr int covered = Side + strip_height - 1;

  V infinity;  ///< Its bits, if they `AreFloats`.
  std::int64_t pixel;
  const std::byte* const* in;
  std::int64_t at;
  V cells[covered][Side];
  V middles[strip_height];

  /// A network loads each cell once.
  [[nodiscard]] HWY_INLINE V load(int x, int y) {
    cells[y][x] = hn::LoadU(hn::DFromV<V>(), reinterpret_cast<const Lane*>(in[y] + (at + x * pixel)));
    keep_in_register(cells[y][x]);
    if constexpr (AreFloats) cells[y][x] = mirrored(cells[y][x]);
    return cells[y][x];
  }

  /// Which lanes of a row have a NaN. The network of a 3x3 takes all but one of these extrema anyway.
  [[nodiscard]] HWY_INLINE auto has_nan(int y) const {
    V least = hn::Min(cells[y][Side - 2], cells[y][Side - 1]);
    V greatest = this->max_beside(cells[y][Side - 2], cells[y][Side - 1], least);
    each_of<Side - 2>([&](int x) TAMIS_INLINED {
      least = hn::Min(cells[y][x], least);
      greatest = hn::Max(cells[y][x], greatest);
    });
    return hn::Or(hn::Lt(least, hn::Not(infinity)), hn::Gt(greatest, infinity));
  }

  HWY_INLINE void store(int /*x*/, int y, V middle, V /*same*/) {
    if constexpr (AreFloats) {
      auto any = has_nan(y);
      each_of<Side - 1>([&](int j) TAMIS_INLINED { any = hn::Or(any, has_nan(y + j + 1)); });
      middle = hn::IfThenElse(any, hn::Set(hn::DFromV<V>(), std::numeric_limits<Lane>::max()), mirrored(middle));
    }
    middles[y] = middle;
  }
};

/// Results are stored a turn late. The next turn's loads would wait for them if src and dst were aligned alike.
template <class Lane, bool AreFloats, int Side>
void find_medians(std::int64_t infinity, std::int64_t pixel, const Strip& given) {
  static_assert(ColumnNetwork<Side>::tile_height == strip_height);
  const std::conditional_t<Side == 3, HeldStrip<Side>, Strip> strip(given);
  const LineStore store = store_for<1>(strip);
  const hn::ScalableTag<Lane> d;
  StripOps<Lane, AreFloats, Side> ops{{}, hn::Set(d, static_cast<Lane>(infinity)), pixel, strip.in};
  hn::Vec<decltype(d)> earlier[strip_height];
  each_of<strip_height>([&](int r) TAMIS_INLINED { earlier[r] = hn::Zero(d); });
  const auto put_earlier = [&]() TAMIS_INLINED {
    // The first turn's are overwritten. To skip them would have the compiler copy the network.
    const std::int64_t at = std::max<std::int64_t>(ops.at - vector_bytes, 0);
    each_of<strip_height>([&](int r) TAMIS_INLINED { Destination{strip.out[r], store}.put(earlier[r], at); });
  };
  for (const std::int64_t bytes = strip.count * sizeof(Lane); ops.at < bytes; ops.at += vector_bytes) {
    ColumnNetwork<Side>::run(ops);
    put_earlier();
    each_of<strip_height>([&](int r) TAMIS_INLINED { earlier[r] = ops.middles[r]; });
  }
  put_earlier();
}

bool median_in_strips(const Ranking& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Type type = stencil.src.type;
  const auto kernel = dispatch(type, [&]<class T>() {
    using Lane = std::conditional_t<FloatSample<T>, std::make_signed_t<Key<T>>, decltype(value_of(T{}))>;
    return stencil.window.width == 3 ? &find_medians<Lane, FloatSample<T>, 3> : &find_medians<Lane, FloatSample<T>, 5>;
  });
  const std::int64_t infinity = is_float(type) ? static_cast<std::int64_t>(bits_of(type, HUGE_VAL)) : 0;
  return for_each_strip(call, stencil, (2.0 * job.count + 4) * size_of(type) / 64,
                        [&](const Strip& strip) { kernel(infinity, stencil.src.pixel_bytes(), strip); });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

bool median_in_strips(const Ranking& job, Call& call) { return TAMIS_DISPATCH(median_in_strips)(job, call); }

}  // namespace tamis::detail::cpu
#endif
