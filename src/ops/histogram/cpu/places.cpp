// The nearest edge decides a bin, so a guess at that edge may be off by any rounding error.
#include "ops/histogram/cpu/places.hpp"

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/histogram/cpu/places.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/sample_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

constexpr int places_at_once = HWY_LANES(int32_t);

template <class Float>
void place_values(const Bins::Edges edges, const Float* values, int count, std::int32_t* places) {
  const hn::ScalableTag<double> d;
  const hn::Repartition<int32_t, decltype(d)> d32;
  const auto place_of = [&](int i) HWY_ATTR {
    const auto low = hn::Set(d, edges.range.low);
    const auto magic = hn::Set(d, whole_in_low_bits<double>);
    const auto value = load_as(d, values + i);
    const auto nearest = hn::MulAdd(hn::Sub(value, low), hn::Set(d, edges.per_step), magic);
    const auto edge = hn::Add(low, hn::Mul(hn::Sub(nearest, magic), hn::Set(d, edges.step)));
    const auto place = hn::IfThenElse(hn::Lt(value, edge), nearest, hn::Add(nearest, hn::Set(d, 1)));
    const auto in_range = hn::And(hn::Ge(value, low), hn::Le(value, hn::Set(d, edges.range.high)));
    return hn::BitCast(d32, hn::IfThenElseZero(in_range, hn::Min(place, hn::Add(magic, hn::Set(d, edges.bins)))));
  };
  for (int i = 0; i < count; i += places_at_once)
    hn::StoreU(hn::ConcatEven(d32, place_of(i + places_at_once / 2), place_of(i)), d32, places + i);
}

void find_places(const Bins::Edges& edges, Type type, const void* samples, int count, std::int32_t (&places)[stretch]) {
  const int whole = round_up(count, places_at_once);
  if (type == Type::f32 && whole == count)
    return place_values(edges, static_cast<const float*>(samples), count, places);
  double values[stretch];
  convert_row(type, samples, Type::f64, values, count);
  std::fill(values + count, values + whole, 0);
  place_values(edges, values, whole, places);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

void find_places(const Bins::Edges& edges, Type type, const void* samples, int count, std::int32_t (&places)[stretch]) {
  TAMIS_DISPATCH(find_places)(edges, type, samples, count, places);
}

}  // namespace tamis::detail::cpu
#endif
