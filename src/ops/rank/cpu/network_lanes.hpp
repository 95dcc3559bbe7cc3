// The unrolled selection networks, and their operations on vectors of keys. Compiled for each target.
#if defined(TAMIS_RANK_NETWORK_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TAMIS_RANK_NETWORK_LANES
#undef TAMIS_RANK_NETWORK_LANES
#else
#define TAMIS_RANK_NETWORK_LANES
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#undef TAMIS_NETWORK_FUNCTION
#define TAMIS_NETWORK_FUNCTION HWY_INLINE
#include "cpu_networks.inc"

template <class T>
struct Comparisons {
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;

  static HWY_INLINE V min(V a, V b) { return hn::Min(a, b); }
  static HWY_INLINE V max(V a, V b) { return hn::Max(a, b); }
  static HWY_INLINE V min(V a, V b, V c) { return min(min(a, b), c); }
  static HWY_INLINE V max(V a, V b, V c) { return max(max(a, b), c); }

  /// Intel's AVX-512 has two ports for logic, and only one for a maximum. AVX2 has no maximum of 64 bits.
  static HWY_INLINE V max_beside(V a, V b, V least) {
    if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) return hn::Xor3(a, b, least);
    return sizeof(T) == 8 ? hn::Xor(hn::Xor(a, b), least) : max(a, b);
  }
};

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
