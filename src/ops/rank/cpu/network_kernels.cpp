#include "ops/rank/cpu/network_kernels.hpp"

#include <algorithm>
#include <array>

#include "cpu/keys.hpp"
#include "cpu/lookahead.hpp"
#include "cpu/simd.hpp"
#include "ops/rank/network.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/network_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/strip_lanes.hpp"
#include "ops/rank/cpu/network_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <class T, int Side>
struct LaneOps : Comparisons<T> {
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;

  std::array<const std::byte*, Side + unrolled_height - 1> in;
  std::array<std::byte*, (Side % 2 == 0 ? 2 : 1) * unrolled_height> out;
  std::int64_t pixel;
  std::int64_t at;

  [[nodiscard]] HWY_INLINE V load(int x, int y) const {
    return hn::LoadU(Tag(), reinterpret_cast<const T*>(in[y] + (at + x * pixel)));
  }
  HWY_INLINE void store(int /*x*/, int y, V low, V high) const {
    hn::StoreU(low, Tag(), reinterpret_cast<T*>(out[y] + at));
    if constexpr (Side % 2 == 0) hn::StoreU(high, Tag(), reinterpret_cast<T*>(out[unrolled_height + y] + at));
  }
};

template <class T, int Side>
void run_unrolled(const std::byte* const* in, std::int64_t pixel, std::byte* const* out, std::int64_t bytes) {
  static_assert(ColumnNetwork<Side>::tile_height == unrolled_height);
  LaneOps<T, Side> ops{{}, {}, {}, pixel, 0};
  std::copy_n(in, ops.in.size(), ops.in.begin());
  std::copy_n(out, ops.out.size(), ops.out.begin());
  for (Lookahead ahead; ops.at < bytes; ops.at += HWY_LANES(uint8_t)) {
    ahead.fetch<unrolled_height>();
    ColumnNetwork<Side>::run(ops);
  }
}

template <class T, int Count>
struct MiddleOps : Comparisons<T> {
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;

  std::array<const std::byte*, Count> in;
  std::byte* middles;
  std::byte* next;
  std::int64_t at = 0;

  [[nodiscard]] HWY_INLINE V load(int i, int /*y*/) const {
    V keys = hn::LoadU(Tag(), reinterpret_cast<const T*>(in[i] + at));
    keep_in_register(keys);
    return keys;
  }
  HWY_INLINE void store(int /*x*/, int /*y*/, V low, V high) const {
    hn::StoreU(low, Tag(), reinterpret_cast<T*>(middles + at));
    if (next != nullptr) hn::StoreU(high, Tag(), reinterpret_cast<T*>(next + at));
  }
};

template <class T, int Count>
void find_middles(const std::byte* const* in, std::byte* middles, std::byte* next, std::int64_t bytes) {
  MiddleOps<T, Count> ops{{}, {}, middles, next};
  std::copy_n(in, Count, ops.in.begin());
  for (Lookahead ahead; ops.at < bytes; ops.at += HWY_LANES(uint8_t)) {
    ahead.fetch<1>();
    MiddleNetwork<Count>::run(ops);
  }
}

/// The first from size `Index` on that has so many `inputs`. SSE4 has only the smallest.
template <class T, std::size_t Index = 0>
MiddleKernel middle_kernel_with(int inputs) {
  constexpr int most = unrolls_small_windows ? middle_network_sizes.back() : 9;
  constexpr int size = middle_network_sizes[Index];
  if constexpr (size < most) {
    if (size < inputs) return middle_kernel_with<T, Index + 1>(inputs);
  }
  return size >= inputs ? MiddleKernel{size, find_middles<T, size>} : MiddleKernel{};
}

MiddleKernel middle_kernel(Type lanes, int count, Ranks ranks) {
  const int inputs = 2 * std::max(ranks.low, count - 1 - ranks.low) + 1;
  return dispatch_keys(lanes, [&]<class T>() { return middle_kernel_with<T>(inputs); });
}

template <class T>
void interpret(const Program& program, const std::byte* const* in, std::byte* slots, std::byte* const* out,
               std::int64_t bytes) {
  const hn::ScalableTag<T> d;
  constexpr int lanes = hn::MaxLanes(d);
  constexpr int slot_lanes = Program::slot_bytes / sizeof(T);
  const auto slot = [slots](std::size_t index) { return reinterpret_cast<T*>(slots) + index * slot_lanes; };
  const auto copy = [d](const void* from, void* to) HWY_ATTR {
    for (int i = 0; i < slot_lanes; i += lanes)
      hn::StoreU(hn::LoadU(d, static_cast<const T*>(from) + i), d, static_cast<T*>(to) + i);
  };

  for (std::int64_t at = 0; at < bytes; at += Program::slot_bytes) {
    const Program::Load* load = program.loads.data();
    const Program::Exchange* exchange = program.exchanges.data();
    const std::byte* const* row = in;
    for (const auto [loads, exchanges] : program.phases) {
      for (const auto* end = load + loads; load != end; ++load) copy(*row++ + at, slot(load->slot));
      for (const auto* end = exchange + exchanges; exchange != end; ++exchange) {
        const auto [a, b, min, max] = *exchange;
        for (int i = 0; i < slot_lanes; i += lanes) {
          const auto first = hn::Load(d, slot(a) + i);
          const auto second = hn::Load(d, slot(b) + i);
          const auto least = hn::Min(first, second);
          hn::Store(least, d, slot(min) + i);
          hn::Store(Comparisons<T>::max_beside(first, second, least), d, slot(max) + i);
        }
      }
    }
    for (std::size_t y = 0; y < program.outputs.size(); ++y) {
      const auto [low, high] = program.outputs[y];
      copy(slot(low), out[y] + at);
      if (high != low) copy(slot(high), out[program.outputs.size() + y] + at);
    }
  }
}

Unrolled unrolled_median(Type lanes, int side) {
  return dispatch_keys(lanes, [&]<class T>() -> Unrolled {
    if (side == 3) return run_unrolled<T, 3>;
    if (side == 4) return run_unrolled<T, 4>;
    if (side == 5) return run_unrolled<T, 5>;
    if (side == 7) return run_unrolled<T, 7>;
#if HWY_TARGET != HWY_SSE4 && !defined(__SANITIZE_ADDRESS__)  // There these would not repay their time to compile.
    if (side == 6) return run_unrolled<T, 6>;
    if (side == 8) return run_unrolled<T, 8>;
    if (side == 9) return run_unrolled<T, 9>;
#endif
    return nullptr;
  });
}

Interpreter interpreter(Type lanes) {
  return dispatch_keys(lanes, []<class T>() -> Interpreter { return interpret<T>; });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

Unrolled unrolled_median(Type lanes, int side) { return TAMIS_DISPATCH(unrolled_median)(lanes, side); }

MiddleKernel middle_kernel(Type lanes, int count, Ranks ranks) {
  return TAMIS_DISPATCH(middle_kernel)(lanes, count, ranks);
}

Interpreter interpreter(Type lanes) { return TAMIS_DISPATCH(interpreter)(lanes); }

}  // namespace tamis::detail::cpu
#endif
