// Order filters leave missing samples out by giving them a key at one end of the order.
#pragma once

#include "core/absence.hpp"
#include "core/rounding.hpp"
#include "cuda/lane_types.hpp"

namespace tamis::detail::gpu {

/// Lanes of keys in which a missing sample is the greatest, or if it `goes_first` the least. A NaN that is not missing
/// is at the other end.
inline Lanes lanes_with_missing(Type type, const MissingTest& missing, bool goes_first) {
  const Type lane = key_lane(type);
  if (std::isnan(missing.value)) return {lane, lane, !goes_first};
  return dispatch(type, [&]<class T>() {
    const bool twins = FloatSample<T> && missing.value == 0;
    const Key<T> greatest = to_key(to_sample<T>(missing.value));
    const auto key = static_cast<Key<T>>(goes_first ? ~greatest : greatest - (twins ? 1 : 0));
    const bool moves = key != std::numeric_limits<Key<T>>::max();
    return Lanes{lane, lane, goes_first, {key, twins, moves, moves}};
  });
}

}  // namespace tamis::detail::gpu
