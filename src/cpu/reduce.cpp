#include "cpu/reduce.hpp"

#include <array>
#include <bit>
#include <functional>

#include "cpu/keys.hpp"
#include "cpu/lookahead.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/reduce.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <Reduction Op, class V>
HWY_INLINE V combine(V a, V b) {
  if constexpr (Op == Reduction::sum) {
    return hn::Add(a, b);
  } else {
    return Op == Reduction::minimum ? hn::Min(a, b) : hn::Max(a, b);
  }
}

template <Reduction Op, class T>
void reduce(std::span<const std::byte* const> rows, std::byte* out, std::int64_t bytes) {
  const hn::ScalableTag<T> d;
  constexpr int vectors = 4;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  const auto sweep = [&](auto inputs) HWY_ATTR {
    Lookahead ahead;
    for (std::int64_t at = 0; at < bytes; at += vectors * lanes * sizeof(T)) {
      ahead.fetch<1>();
      hn::Vec<decltype(d)> results[vectors];
      for (int v = 0; v < vectors; ++v)
        results[v] = hn::LoadU(d, reinterpret_cast<const T*>(inputs[0] + at) + v * lanes);
      for (std::size_t k = 1; k < inputs.size(); ++k) {
        const auto* row = reinterpret_cast<const T*>(inputs[k] + at);
        for (int v = 0; v < vectors; ++v) results[v] = combine<Op>(results[v], hn::LoadU(d, row + v * lanes));
      }
      for (int v = 0; v < vectors; ++v) hn::StoreU(results[v], d, reinterpret_cast<T*>(out + at) + v * lanes);
    }
  };
  // The commonest counts keep their pointers in registers.
  switch (rows.size()) {
    case 2: return sweep(std::array{rows[0], rows[1]});
    case 3: return sweep(std::array{rows[0], rows[1], rows[2]});
    case 4: return sweep(std::array{rows[0], rows[1], rows[2], rows[3]});
    default: return sweep(rows);
  }
}

template <class T>
void slide(const std::byte* more, const std::byte* fewer, std::byte* sums, std::int64_t bytes) {
  const hn::ScalableTag<T> d;
  const auto load = [d](const std::byte* from) HWY_ATTR { return hn::LoadU(d, reinterpret_cast<const T*>(from)); };
#pragma GCC unroll 4
  for (std::int64_t at = 0; at < bytes; at += HWY_LANES(uint8_t)) {
    hn::StoreU(hn::Add(load(sums + at), hn::Sub(load(more + at), load(fewer + at))), d,
               reinterpret_cast<T*>(sums + at));
  }
}

/// Within a vector the sums run by doubling, in `Steps` of them. A pixel that fills a vector needs none.
template <class T, int Steps>
void run_sums(const T* in, std::int64_t pixel, std::int64_t width, T* out, std::int64_t count) {
  const hn::ScalableTag<T> d;
  constexpr int lanes = hn::MaxLanes(d);
  const auto lookup = [&](auto lane_of) HWY_ATTR {
    hwy::MakeSigned<T> indices[lanes];
    for (int i = 0; i < lanes; ++i) indices[i] = static_cast<int>(std::max<std::int64_t>(lane_of(i), 0));
    return hn::SetTableIndices(d, indices);
  };
  const auto last_pixel = lookup([=](int i) { return lanes - pixel + i % static_cast<int>(pixel); });
  std::array<decltype(lookup(std::identity())), Steps> earlier;
  for (int k = 0; k < Steps; ++k) earlier[k] = lookup([=](int i) { return i - (pixel << k); });

  const std::int64_t lead = (width - 1) * pixel;
  auto sums = hn::Zero(d);
  Lookahead ahead;
  for (std::int64_t i = -round_up(lead, std::int64_t{lanes}); i < count; i += lanes) {
    ahead.fetch<1>();
    auto changes = hn::Sub(hn::LoadU(d, in + i + lead), hn::LoadU(d, in + i - pixel));
    for (int k = 0; k < Steps; ++k)
      changes =
          hn::Add(changes, hn::IfThenZeroElse(hn::FirstN(d, pixel << k), hn::TableLookupLanes(changes, earlier[k])));
    sums = hn::Add(changes, Steps > 0 ? hn::TableLookupLanes(sums, last_pixel) : hn::LoadU(d, out + i - pixel));
    hn::StoreU(sums, d, out + i);
  }
}

/// A pixel at a time, in a pass for each vector of its lanes. The last goes first, since its spare lanes spoil the next
/// pixel's.
template <class T, int MostLanes>
void run_sums_by_pixels(const T* in, std::int64_t pixel, std::int64_t width, T* out, std::int64_t count) {
  const hn::CappedTag<T, MostLanes> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  constexpr int at_once = 4;
  const std::int64_t lead = (width - 1) * pixel;
  Lookahead ahead;
  for (std::int64_t first = (pixel - 1) / lanes * lanes; first >= 0; first -= lanes) {
    auto sums = hn::Zero(d);
    const auto advance = [&](std::int64_t i) HWY_ATTR {
      sums = hn::Add(sums, hn::Sub(hn::LoadU(d, in + i + lead), hn::LoadU(d, in + i - pixel)));
      hn::StoreU(sums, d, out + i);
    };
    std::int64_t i = first - lead;
    while (i + (at_once - 1) * pixel < count) {
      ahead.fetch<1>();
      for (int n = 0; n < at_once; ++n, i += pixel) advance(i);
    }
    for (; i < count; i += pixel) advance(i);
  }
}

#if HWY_TARGET == HWY_AVX2
/// By shifts within each half of a vector, which holds one pixel or has pixels of one lane.
template <class T, int Pixel>
void run_sums_in_halves(const T* in, std::int64_t /*pixel*/, std::int64_t width, T* out, std::int64_t count) {
  const hn::ScalableTag<T> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  const std::int64_t lead = (width - 1) * Pixel;
  // In every pixel of a half: the sum just before it, and the total of its own changes.
  auto before = hn::Zero(d);
  auto totals = hn::Zero(d);
  Lookahead ahead;
#pragma GCC unroll 2
  for (std::int64_t i = -round_up(lead, lanes); i < count; i += lanes) {
    ahead.fetch<1>();
    auto changes = hn::Sub(hn::LoadU(d, in + i + lead), hn::LoadU(d, in + i - Pixel));
    auto next = changes;
    if constexpr (Pixel == 1) {
      changes = hn::Add(changes, hn::ShiftLeftLanes<1>(d, changes));
      if constexpr (lanes == 8) changes = hn::Add(changes, hn::ShiftLeftLanes<2>(d, changes));
      next = hn::Broadcast<lanes / 2 - 1>(changes);
    }
    before = hn::Add(before, hn::Add(totals, hn::ConcatLowerUpper(d, next, totals)));
    totals = next;
    hn::StoreU(hn::Add(before, changes), d, out + i);
  }
}
#endif

template <class T, auto Kernel>
void run_bytes(const std::byte* in, std::int64_t pixel, std::int64_t width, std::byte* out, std::int64_t count) {
  Kernel(reinterpret_cast<const T*>(in), pixel, width, reinterpret_cast<T*>(out), count);
}

/// Only AVX-512 has enough lanes to repay the wait for a lookup across them.
RunSums sum_runner(Type type, std::int64_t pixel) {
  return dispatch_among<int32_t, double>(type, [=]<class T>() -> RunSums {
    constexpr std::int64_t lanes = HWY_LANES(T);
#if HWY_TARGET == HWY_AVX2
    if (pixel == 1) return run_bytes<T, run_sums_in_halves<T, 1>>;
    if (pixel == lanes / 2) return run_bytes<T, run_sums_in_halves<T, lanes / 2>>;
#endif
    if (HWY_LANES(uint8_t) < 64 && pixel > 1 && pixel <= 4) return run_bytes<T, run_sums_by_pixels<T, 4>>;
    // Otherwise the last pixel's sums would be loaded while their stores are still on the way.
    if (pixel > lanes / 2 && pixel <= 4 * lanes) return run_bytes<T, run_sums_by_pixels<T, lanes>>;
    constexpr RunSums by_steps[] = {run_bytes<T, run_sums<T, 0>>, run_bytes<T, run_sums<T, 1>>,
                                    run_bytes<T, run_sums<T, 2>>, run_bytes<T, run_sums<T, 3>>,
                                    run_bytes<T, run_sums<T, 4>>};
    return by_steps[std::bit_width(static_cast<std::uint64_t>((lanes - 1) / pixel))];
  });
}

Slide slider(Type lanes) {
  return dispatch_among<uint16_t, int32_t, double>(lanes, []<class T>() -> Slide { return slide<T>; });
}

Reduce reducer(Reduction reduction, Type lanes) {
  using enum Reduction;
  if (reduction == sum) {
    return dispatch_among<uint16_t, int32_t, float, double>(lanes, []<class T>() -> Reduce { return reduce<sum, T>; });
  }
  return dispatch_keys(
      lanes, [&]<class T>() -> Reduce { return reduction == minimum ? reduce<minimum, T> : reduce<maximum, T>; });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

Reduce reducer(Reduction reduction, Type lanes) { return TAMIS_DISPATCH(reducer)(reduction, lanes); }

RunSums sum_runner(Type lanes, std::int64_t pixel) { return TAMIS_DISPATCH(sum_runner)(lanes, pixel); }

Slide slider(Type lanes) { return TAMIS_DISPATCH(slider)(lanes); }

}  // namespace tamis::detail::cpu
#endif
