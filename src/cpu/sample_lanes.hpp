// Vectors of samples to lanes and back. Compiled for each target.
#if defined(TAMIS_CPU_SAMPLE_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TAMIS_CPU_SAMPLE_LANES
#undef TAMIS_CPU_SAMPLE_LANES
#else
#define TAMIS_CPU_SAMPLE_LANES
#endif

#include <hwy/highway.h>

#include "core/sample.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Whether there are instructions for f16. Highway's stand-ins for them neither round nor keep infinities.
inline constexpr bool converts_halves = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

/// A sum with this is rounded to a whole number, which lies in its low bits.
template <class Float>
inline constexpr Float whole_in_low_bits = 1.5 / std::numeric_limits<Float>::epsilon();

/// Whole numbers that fit the mantissa of a float of their size, as such floats, less `excess`. Under the right
/// exponent a number is its own mantissa, and only AVX-512 converts 64 bits.
template <class D, class V>
HWY_INLINE hn::Vec<D> as_floats(D d, V wholes, hn::TFromD<D> excess = 0) {
  constexpr auto base = 1 / std::numeric_limits<hn::TFromD<D>>::epsilon();
  return hn::Sub(hn::Or(hn::BitCast(d, wholes), hn::Set(d, base)), hn::Set(d, base + excess));
}

/// A vector of samples as wider lanes.
template <class D, class Sample>
HWY_INLINE hn::Vec<D> load_as(D d, const Sample* samples) {
  using Lane = hn::TFromD<D>;
  const hn::RebindToSigned<D> integers;
  if constexpr (std::is_same_v<Sample, Lane>) {
    return hn::LoadU(d, samples);
  } else if constexpr (std::is_same_v<Sample, BFloat16>) {
    return hn::BitCast(d, hn::ShiftLeft<16>(load_as(integers, &samples->bits)));
  } else if constexpr (std::is_same_v<Sample, Half>) {
    return hn::PromoteTo(d,
                         hn::LoadU(hn::Rebind<hwy::float16_t, D>(), reinterpret_cast<const hwy::float16_t*>(samples)));
  } else if constexpr (std::is_same_v<Lane, double> && sizeof(Sample) == 8) {
    return hn::ConvertTo(d, hn::LoadU(hn::Rebind<Sample, D>(), samples));
  } else if constexpr (std::is_same_v<Lane, double> && std::is_same_v<Sample, uint32_t>) {
    return as_floats(d, load_as(hn::RebindToUnsigned<D>(), samples));
  } else if constexpr (std::is_same_v<Lane, float>) {
    return hn::ConvertTo(d, load_as(integers, samples));
  } else if constexpr (std::is_same_v<Lane, double> && sizeof(Sample) < 4) {
    return hn::PromoteTo(d, load_as(hn::Rebind<int32_t, D>(), samples));
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Sample, D>(), samples));
  }
}

#if HWY_TARGET != HWY_SCALAR
/// The bits of two vectors of floats as f16, if the target `converts_halves`.
template <class V>
HWY_INLINE auto halves_of(V lower, V upper) {
  const hn::Repartition<uint16_t, hn::DFromV<V>> d;
  const auto demoted = [](V floats) HWY_ATTR {
    return hn::BitCast(hn::Rebind<uint16_t, hn::DFromV<V>>(),
                       hn::DemoteTo(hn::Rebind<hwy::float16_t, hn::DFromV<V>>(), floats));
  };
  return hn::Combine(d, demoted(upper), demoted(lower));
}
#endif

/// As `to_bfloat`, in the low half of each lane.
template <class V>
HWY_INLINE auto bfloats_of(V floats) {
  const hn::RebindToUnsigned<hn::DFromV<V>> d;
  const auto bits = hn::BitCast(d, floats);
  const auto nearest = hn::Add(hn::Add(bits, hn::Set(d, 0x7fff)), hn::And(hn::ShiftRight<16>(bits), hn::Set(d, 1)));
  return hn::ShiftRight<16>(
      hn::IfThenElse(hn::RebindMask(d, hn::IsNaN(floats)), hn::Or(bits, hn::Set(d, 0x40'0000)), nearest));
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
