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
  V cells[covered][Side];
  V middles[strip_height];

  /// A network loads each cell once.
  [[nodiscard]] HWY_INLINE V load(int x, int y) {
    return cells[y][x] = ladder.load_descending(in[y] + (at + x * pixel));
  }

  /// It tells whether a row has a NaN. The network of a 3x3 takes the same minima, so there they cost nothing.
  [[nodiscard]] HWY_INLINE V least_in(int y) const {
    V least = cells[y][Side - 1];
    each_of<Side - 1>([&](int i) TAMIS_INLINED { least = hn::Min(cells[y][Side - 2 - i], least); });
    return least;
  }

  HWY_INLINE void store(int /*x*/, int y, V middle, V /*same*/) {
    if constexpr (Lanes::are_floats) {
      V first = least_in(y);
      each_of<Side - 1>([&](int j) TAMIS_INLINED { first = hn::Min(first, least_in(y + j + 1)); });
      middle = ladder.unless_nan(middle, first);
    }
    middles[y] = ladder.sample_of(middle);
  }
};

/// Results are stored a turn late. The next turn's loads would wait for them if src and dst were aligned alike.
template <class Lanes, int Side>
void find_medians(const Ladder& ladder, std::int64_t pixel, const Strip& given) {
  static_assert(ColumnNetwork<Side>::tile_height == strip_height);
  const std::conditional_t<Side == 3, HeldStrip<Side>, Strip> strip(given);
  const LineStore store = store_for<1>(strip);
  const auto top = hn::Set(typename Lanes::Tag(), Lanes::top);
  StripOps<Lanes, Side> ops{{}, Lanes(ladder), pixel, strip.in};
  typename Lanes::V earlier[strip_height];
  each_of<strip_height>([&](int r) TAMIS_INLINED { earlier[r] = top; });
  const auto put_earlier = [&]() TAMIS_INLINED {
    // The first turn's are overwritten. To skip them would have the compiler copy the network.
    const std::int64_t at = std::max<std::int64_t>(ops.at - vector_bytes, 0);
    each_of<strip_height>([&](int r) TAMIS_INLINED { Destination{strip.out[r], store}.put(earlier[r], at); });
  };
  for (const std::int64_t bytes = strip.count * sizeof(Lanes::top); ops.at < bytes; ops.at += vector_bytes) {
    ColumnNetwork<Side>::run(ops);
    put_earlier();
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
