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
template <int Steps>
void run_sums(const int32_t* in, std::int64_t pixel, std::int64_t width, int32_t* out, std::int64_t count) {
  const hn::ScalableTag<int32_t> d;
  constexpr int lanes = hn::MaxLanes(d);
  const auto lookup = [&](auto lane_of) HWY_ATTR {
    int32_t indices[lanes];
    for (int i = 0; i < lanes; ++i) indices[i] = static_cast<int32_t>(std::max<std::int64_t>(lane_of(i), 0));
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

/// A pixel of up to four lanes at a time. Each store's spare lanes are overwritten by the next.
void run_sums_by_pixels(const int32_t* in, std::int64_t pixel, std::int64_t width, int32_t* out, std::int64_t count) {
  const hn::FixedTag<int32_t, 4> d;
  constexpr int at_once = 4;
  const std::int64_t lead = (width - 1) * pixel;
  auto sums = hn::Zero(d);
  Lookahead ahead;
  for (std::int64_t i = -lead; i < count;) {
    ahead.fetch<1>();
    for (int n = 0; n < at_once; ++n, i += pixel) {
      sums = hn::Add(sums, hn::Sub(hn::LoadU(d, in + i + lead), hn::LoadU(d, in + i - pixel)));
      hn::StoreU(sums, d, out + i);
    }
  }
}

#if HWY_TARGET == HWY_AVX2
/// For pixels of one lane, by shifts within each half of a vector.
void run_sums_in_halves(const int32_t* in, std::int64_t /*pixel*/, std::int64_t width, int32_t* out,
                        std::int64_t count) {
  const hn::ScalableTag<int32_t> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  // In every lane of a half: the sum just before it, and the total of its own changes.
  auto before = hn::Zero(d);
  auto totals = hn::Zero(d);
  Lookahead ahead;
#pragma GCC unroll 2
  for (std::int64_t i = -round_up(width - 1, lanes); i < count; i += lanes) {
    ahead.fetch<1>();
    auto changes = hn::Sub(hn::LoadU(d, in + i + width - 1), hn::LoadU(d, in + i - 1));
    changes = hn::Add(changes, hn::ShiftLeftLanes<1>(d, changes));
    changes = hn::Add(changes, hn::ShiftLeftLanes<2>(d, changes));
    const auto next = hn::Broadcast<3>(changes);
    before = hn::Add(before, hn::Add(totals, hn::ConcatLowerUpper(d, next, totals)));
    totals = next;
    hn::StoreU(hn::Add(before, changes), d, out + i);
  }
}
#endif

/// Only AVX-512 has enough lanes to repay the wait for a lookup across them.
RunSums sum_runner(std::int64_t pixel) {
#if HWY_TARGET == HWY_AVX2
  if (pixel == 1) return run_sums_in_halves;
#endif
  if (HWY_LANES(int32_t) < 16 && pixel > 1 && pixel <= 4) return run_sums_by_pixels;
  constexpr RunSums by_steps[] = {run_sums<0>, run_sums<1>, run_sums<2>, run_sums<3>, run_sums<4>};
  return by_steps[std::bit_width(static_cast<std::uint64_t>((HWY_LANES(int32_t) - 1) / pixel))];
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

RunSums sum_runner(std::int64_t pixel) { return TAMIS_DISPATCH(sum_runner)(pixel); }

Slide slider(Type lanes) { return TAMIS_DISPATCH(slider)(lanes); }

}  // namespace tamis::detail::cpu
#endif
