// The median of the samples present in a small window, in which missing samples have the greatest key.
//
// For a square or a row, as in cuda/present.cu, a network for a column of four outputs sorts the lower half of each
// window, and the number present picks the middle. For any other, every second hole becomes the least key, which
// leaves the median in the middle.
#include <algorithm>
#include <array>
#include <bit>

#include "cpu/keys.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/simd.hpp"
#include "ops/rank/cpu/bands.hpp"
#include "ops/rank/cpu/means.hpp"
#include "ops/rank/cpu/methods.hpp"
#include "ops/rank/cpu/network_kernels.hpp"
#include "ops/rank/network.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/present.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/strip_lanes.hpp"
#include "ops/rank/cpu/network_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <class T, int Side, int Height>
struct HalfOps : Comparisons<T> {
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;
  static constexpr int kept = Side * Height / 2 + 1;

  const std::byte* const* in;
  std::byte* const* out;
  std::int64_t pixel;
  std::int64_t at;
  bool are_floats;
  V absent[Height + unrolled_height - 1];  // Minus the number in each row.

  HWY_INLINE HalfOps(const std::byte* const* rows, std::byte* const* middles, std::int64_t pixel_bytes,
                     std::int64_t offset, bool floats)
      : in(rows), out(middles), pixel(pixel_bytes), at(offset), are_floats(floats) {
    each_of<Height + unrolled_height - 1>([&](int y) TAMIS_INLINED { absent[y] = set(0); });
  }

  /// A network loads each cell once.
  [[nodiscard]] HWY_INLINE V load(int x, int y) {
    const V key = hn::LoadU(Tag(), reinterpret_cast<const T*>(in[y] + (at + x * pixel)));
    absent[y] = hn::Add(absent[y], hn::VecFromMask(Tag(), hn::Eq(key, set(std::numeric_limits<T>::max()))));
    return key;
  }

  static HWY_INLINE V set(T value) { return hn::Set(Tag(), value); }

  /// Value `First` + 2 x (`number` / 4), or the last.
  template <int First, int Bit = std::bit_width(kept / 2U)>
  static HWY_INLINE V pick(const V (&values)[kept], V number) {
    if constexpr (Bit == 0) {
      return values[std::min(First, kept - 1)];
    } else if constexpr (First + (1 << Bit) > kept) {
      return pick<First, Bit - 1>(values, number);
    } else {
      return hn::IfThenElse(hn::TestBit(number, set(2 << Bit)), pick<First + (1 << Bit), Bit - 1>(values, number),
                            pick<First, Bit - 1>(values, number));
    }
  }

  /// Of the lower middle and the next, one has an even place and one an odd, so each is picked from half the values.
  template <class... Values>
  HWY_INLINE void store_half(int y, Values... values) const {
    const V sorted[kept] = {values...};
    V count = set(Side * Height);
    each_of<Height>([&](int j) TAMIS_INLINED { count = hn::Add(count, absent[y + j]); });
    const V last = hn::Sub(hn::Max(count, set(1)), set(1));
    const V even = pick<0>(sorted, hn::Add(last, set(2)));
    const V odd = pick<1>(sorted, last);
    V low = hn::Min(even, odd);
    const V high = hn::IfThenElse(hn::TestBit(last, set(1)), hn::Max(even, odd), low);
    if (std::is_signed_v<T> && are_floats) {
      const V nan = set(std::numeric_limits<T>::min());
      low = hn::IfThenElse(hn::Eq(sorted[0], nan), nan, low);
    }
    hn::StoreU(low, Tag(), reinterpret_cast<T*>(out[y] + at));
    hn::StoreU(high, Tag(), reinterpret_cast<T*>(out[unrolled_height + y] + at));
  }
};

template <class T, int Side, int Height = Side>
void select_middles(const std::byte* const* in, std::int64_t pixel, std::byte* const* out, std::int64_t bytes,
                    bool are_floats) {
  std::array<const std::byte*, Height + unrolled_height - 1> rows;
  std::copy_n(in, rows.size(), rows.begin());
  for (std::int64_t at = 0; at < bytes; at += HWY_LANES(uint8_t)) {
    HalfOps<T, Side, Height> ops(rows.data(), out, pixel, at, are_floats);
    std::conditional_t<Height == 1, RowHalfNetwork<Side>, HalfNetwork<Side>>::run(ops);
  }
}

SelectMiddles selector_of_middles(Type lanes, Size window) {
  return dispatch_keys(lanes, [&]<class T>() -> SelectMiddles {
    const std::int64_t side = window.width;
    constexpr SelectMiddles rows[] = {select_middles<T, 3, 1>, select_middles<T, 5, 1>, select_middles<T, 7, 1>,
                                      select_middles<T, 9, 1>};
    if (window.height == 1) return rows[side / 2 - 1];
    if (side == 3) return select_middles<T, 3>;
    if (side == 5) return select_middles<T, 5>;
#if HWY_TARGET != HWY_SSE4 && !defined(__SANITIZE_ADDRESS__)  // There these would not repay their time to compile.
    if (side == 7) return select_middles<T, 7>;
    if (side == 9) return select_middles<T, 9>;
#endif
    return nullptr;
  });
}

template <class T>
void balance_holes(MiddleKernel kernel, const std::byte* const* in, std::byte* low, std::byte* high, std::int64_t bytes,
                   bool are_floats) {
  constexpr std::int64_t piece = 256;
  const hn::ScalableTag<T> d;
  const auto first = hn::Set(d, std::numeric_limits<T>::min());
  const auto hole = hn::Set(d, std::numeric_limits<T>::max());
  const auto keys_at = [](const std::byte* row, std::int64_t at) {
    return reinterpret_cast<T*>(const_cast<std::byte*>(row) + at);
  };
  alignas(cache_line) std::byte balanced[middle_network_sizes.back()][piece];
  alignas(cache_line) std::byte leasts[piece];
  alignas(cache_line) std::byte parities[piece];
  std::array<const std::byte*, middle_network_sizes.back()> rows;
  std::ranges::copy(balanced, rows.begin());

  for (std::int64_t begin = 0; begin < bytes; begin += piece) {
    const std::int64_t length = std::min(piece, bytes - begin);
    for (std::int64_t at = 0; at < length; at += vector_bytes) {
      auto least = hole;
      auto is_odd = hn::Zero(d);
      for (int i = 0; i < kernel.inputs; ++i) {
        const auto key = hn::LoadU(d, keys_at(in[i], begin + at));
        const auto is_hole = hn::VecFromMask(d, hn::Eq(key, hole));
        least = hn::Min(least, key);
        is_odd = hn::Xor(is_odd, is_hole);
        hn::Store(hn::Xor(key, hn::And(is_hole, is_odd)), d, keys_at(balanced[i], at));
      }
      hn::Store(least, d, keys_at(leasts, at));
      hn::Store(is_odd, d, keys_at(parities, at));
    }
    kernel.run(rows.data(), low + begin, high + begin, length);
    for (std::int64_t at = 0; at < length; at += vector_bytes) {
      const auto least = hn::Load(d, keys_at(leasts, at));
      const auto stands =
          hn::Or(hn::Eq(least, hole), hn::Eq(least, are_floats ? first : hole));  // None is present, or a NaN is.
      const auto middle = hn::IfThenElse(stands, least, hn::LoadU(d, keys_at(low, begin + at)));
      const auto has_two = hn::AndNot(stands, hn::MaskFromVec(hn::Load(d, keys_at(parities, at))));
      hn::StoreU(middle, d, keys_at(low, begin + at));
      hn::StoreU(hn::IfThenElse(has_two, hn::LoadU(d, keys_at(high, begin + at)), middle), d,
                 keys_at(high, begin + at));
    }
  }
}

BalanceHoles balancer_of_holes(Type lanes) {
  return dispatch_keys(lanes, []<class T>() -> BalanceHoles { return balance_holes<T>; });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

SelectMiddles selector_of_middles(Type lanes, Size window) {
  return TAMIS_DISPATCH(selector_of_middles)(lanes, window);
}

BalanceHoles balancer_of_holes(Type lanes) { return TAMIS_DISPATCH(balancer_of_holes)(lanes); }

void median_tile(const OfPresent<Ranking>& job, const SelectBand& select, const ThreadTile& tile) {
  const RowReader reader(job.stencil, tile);
  const RowWriter writer(job.stencil, tile);
  const KeyCode code(reader.type(), job.absence.is_missing, NanKey::least);
  const std::int64_t kept = job.stencil.window.height + unrolled_height - 1;
  const Rows ring(kept, reader.bytes());
  const Rows results(2 * unrolled_height, writer.bytes());
  std::vector<const std::byte*> rows(kept);
  std::array<std::byte*, 2 * unrolled_height> out{};
  for (int r = 0; r < std::ssize(out); ++r) out[r] = results[r];

  for (std::int64_t y = 0, loaded = 0; y < tile.height; y += unrolled_height) {
    for (; loaded < y + kept; ++loaded) {
      reader.read(loaded, ring.cyclic(loaded));
      code.to_keys(ring.cyclic(loaded), reader.samples());
    }
    for (std::int64_t j = 0; j < kept; ++j) rows[j] = ring.cyclic(y + j);
    select(y, rows.data(), out.data(), writer.bytes());
    for (int r = 0; r < unrolled_height && y + r < tile.height; ++r) {
      for (std::byte* middles : {out[r], out[unrolled_height + r]}) code.from_keys(middles, writer.samples());
      take_means(reader.type(), out[r], out[unrolled_height + r], writer.samples(), job.stencil.rounding);
      writer.write(y + r, out[r]);
    }
  }
}

bool for_each_median_tile(const OfPresent<Ranking>& job, Call& call,
                          const std::function<void(const ThreadTile&)>& work) {
  const int bytes = size_of(job.stencil.src.type);
  ThreadTiling tiling =
      ring_tiling(job.stencil, 3 * job.stencil.window.height + 8, bytes, (6.0 * job.count + 16) * bytes / 32);
  tiling.row_multiple = unrolled_height;
  return for_each_tile_if_room(call, job.stencil, tiling, work);
}

}  // namespace

bool median_of_present(const OfPresent<Ranking>& job, Call& call) {
  const ConstView& src = job.stencil.src;
  const SelectMiddles kernel = selector_of_middles(key_type(src.type), job.stencil.window);
  const SelectBand select = [&](std::int64_t, const std::byte* const* in, std::byte* const* out, std::int64_t bytes) {
    kernel(in, src.pixel_bytes(), out, bytes, is_float(src.type));
  };
  return kernel != nullptr &&
         for_each_median_tile(job, call, [&](const ThreadTile& tile) { median_tile(job, select, tile); });
}

bool median_of_present_by_balance(const OfPresent<Ranking>& job, Call& call) {
  const ConstView& src = job.stencil.src;
  const Type lanes = key_type(src.type);
  const MiddleKernel kernel = middle_kernel(lanes, job.count, job.statistic.ranks(job.count));
  const BalanceHoles balance = balancer_of_holes(lanes);
  const std::vector<Point> cells = set_cells(job);
  return for_each_median_tile(job, call, [&](const ThreadTile& tile) {
    const Rows extremes = extreme_keys(lanes, tile.width * src.channels);
    std::vector<const std::byte*> in(kernel.inputs, extremes[1]);
    const auto select = [&](std::int64_t, const std::byte* const* rows, std::byte* const* out, std::int64_t bytes) {
      for (int r = 0; r < unrolled_height; ++r) {
        point_at_cells(cells, rows + r, src.pixel_bytes(), in);
        balance(kernel, in.data(), out[r], out[unrolled_height + r], bytes, is_float(src.type));
      }
    };
    median_tile(job, select, tile);
  });
}

}  // namespace tamis::detail::cpu
#endif
