#include "ops/extrema/cpu/grey_kernels.hpp"

#include <cstring>

#include "core/sample.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/extrema/cpu/grey_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <bool Maximum, bool Careful, class V>
HWY_INLINE V extreme(V a, V b) {
  if constexpr (!Careful) {
    return Maximum ? hn::Max(a, b) : hn::Min(a, b);
  } else if constexpr (Maximum) {
    return hn::Neg(extreme<false, true>(hn::Neg(a), hn::Neg(b)));
  } else {
    // The two orders disagree only for zeros and for NaN, and then the union of their bits is -0 or a NaN.
    return hn::Or(hn::IfThenElse(hn::Lt(a, b), a, b), hn::IfThenElse(hn::Lt(b, a), b, a));
  }
}

template <class T, bool Maximum, bool Careful>
void add_and_compare(std::span<const GreyRow> mask, const std::byte* const* in, double start, std::byte* out,
                     std::int64_t bytes) {
  const hn::ScalableTag<T> d;
  constexpr int vectors = Careful ? 4 : 8;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  for (std::int64_t at = 0; at < bytes; at += vectors * lanes * sizeof(T)) {
    hn::Vec<decltype(d)> best[vectors];
    for (auto& vector : best) vector = hn::Set(d, static_cast<T>(start));
    for (std::size_t j = 0; j < mask.size(); ++j) {
      const std::byte* row = in[j] + at;
      for (const GreyCell& cell : mask[j]) {
        T height;
        std::memcpy(&height, cell.height, sizeof height);
        const T* samples = reinterpret_cast<const T*>(row + cell.offset);
        for (int v = 0; v < vectors; ++v)
          best[v] = extreme<Maximum, Careful>(best[v], hn::Add(hn::LoadU(d, samples + v * lanes), hn::Set(d, height)));
      }
    }
    for (int v = 0; v < vectors; ++v) hn::StoreU(best[v], d, reinterpret_cast<T*>(out + at) + v * lanes);
  }
}

GreyExtremum grey_extremum(Type lanes, bool maximum, bool careful) {
  return dispatch_among<int16_t, int32_t, float, double>(lanes, [&]<class T>() -> GreyExtremum {
    if constexpr (std::is_floating_point_v<T>) {
      if (careful) return maximum ? add_and_compare<T, true, true> : add_and_compare<T, false, true>;
    }
    return maximum ? add_and_compare<T, true, false> : add_and_compare<T, false, false>;
  });
}

bool needs_care(Type lanes, const std::byte* row, std::int64_t count, double also) {
  return dispatch_among<float, double>(lanes, [=]<class T>() HWY_ATTR {
    const T* values = reinterpret_cast<const T*>(row);
    Key<T> found = 0;
    for (std::int64_t i = 0; i < count; ++i)
      found |= (is_nan(values[i]) ? 1 : 0) | (bits_as<Key<T>>(values[i]) == top_bit<Key<T>> ? 1 : 0) |
               (values[i] == static_cast<T>(also) ? 1 : 0);
    return found != 0;
  });
}

bool outgrows_doubles(const double* row, std::int64_t count) {
  std::uint64_t found = 0;
  for (std::int64_t i = 0; i < count; ++i)
    found |= std::uint64_t{std::abs(row[i]) >= 0x1p52} & std::uint64_t{std::abs(row[i]) < HUGE_VAL};
  return found != 0;
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

GreyExtremum grey_extremum(Type lanes, bool maximum, bool careful) {
  return TAMIS_DISPATCH(grey_extremum)(lanes, maximum, careful);
}

bool needs_care(Type lanes, const std::byte* row, std::int64_t count, double also) {
  return TAMIS_DISPATCH(needs_care)(lanes, row, count, also);
}

bool outgrows_doubles(const double* row, std::int64_t count) { return TAMIS_DISPATCH(outgrows_doubles)(row, count); }

}  // namespace tamis::detail::cpu
#endif
