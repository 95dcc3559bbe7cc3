// Medians of 3x3 and 5x5, straight from src to dst.
#include "cpu/strips.hpp"

#include "cpu/keys.hpp"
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

template <class Lanes, int Side>
struct StripOps : Comparisons<hn::TFromD<typename Lanes::Tag>> {
  using V = typename Lanes::V;
  static constexpr int covered = Side + strip_height - 1;

  Lanes ladder;
  std::int64_t pixel;
  const std::byte* const* in;
  std::int64_t at;
  V least[covered];  // In each row, which tells whether it has a NaN.
  V middles[strip_height];

  /// A network loads each cell once.
  [[nodiscard]] HWY_INLINE V load(int x, int y) {
    const V key = ladder.load(in[y] + (at + x * pixel));
    if constexpr (Lanes::are_floats) least[y] = hn::Min(least[y], key);
    return key;
  }

  HWY_INLINE void store(int /*x*/, int y, V middle, V /*same*/) {
    if constexpr (Lanes::are_floats) {
      V first = least[y];
      each_of<Side - 1>([&](int j) TAMIS_INLINED { first = hn::Min(first, least[y + j + 1]); });
      middle = ladder.unless_nan(middle, first);
    }
    middles[y] = ladder.sample_of(middle);
  }
};

/// Results are stored a turn late. The next turn's loads would wait for them if src and dst were aligned alike.
template <class Lanes, int Side>
void find_medians(const Ladder& ladder, std::int64_t pixel, const Strip& given) {
  static_assert(ColumnNetwork<Side>::tile_height == strip_height);
  const Strip strip = given;
  const LineStore store = store_for<1>(strip);
  const auto top = hn::Set(typename Lanes::Tag(), Lanes::top);
  StripOps<Lanes, Side> ops{{}, Lanes(ladder), pixel, strip.in};
  typename Lanes::V earlier[strip_height];
  each_of<strip_height>([&](int r) TAMIS_INLINED { earlier[r] = top; });
  const auto put_earlier = [&]() TAMIS_INLINED {
    each_of<strip_height>(
        [&](int r) TAMIS_INLINED { Destination{strip.out[r], store}.put(earlier[r], ops.at - vector_bytes); });
  };
  for (const std::int64_t bytes = strip.count * sizeof(Lanes::top); ops.at < bytes; ops.at += vector_bytes) {
    each_of<Side + strip_height - 1>([&](int j) TAMIS_INLINED { ops.least[j] = top; });
    ColumnNetwork<Side>::run(ops);
    if (ops.at > 0) put_earlier();
    each_of<strip_height>([&](int r) TAMIS_INLINED { earlier[r] = ops.middles[r]; });
  }
  put_earlier();
}

bool median_in_strips(const Ranking& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const auto kernel = dispatch_ladder<Ladder::Hole::last>(stencil.src.type, [&]<class Lanes>() {
    return stencil.window.width == 3 ? &find_medians<Lanes, 3> : &find_medians<Lanes, 5>;
  });
  const Ladder ladder(stencil.src.type, {}, true);
  return for_each_strip(call, stencil, (2.0 * job.count + 4) * size_of(stencil.src.type) / 64,
                        [&](const Strip& strip) { kernel(ladder, stencil.src.pixel_bytes(), strip); });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

bool median_in_strips(const Ranking& job, Call& call) { return TAMIS_DISPATCH(median_in_strips)(job, call); }

}  // namespace tamis::detail::cpu
#endif
