// Flat masks, by `WindowReduction` on the samples themselves, or for f32 on integers of the same order.
#include <algorithm>

#include "cpu/convert.hpp"
#include "cpu/simd.hpp"
#include "cpu/sink.hpp"
#include "cpu/window.hpp"
#include "filters/morphology/cpu.hpp"

namespace tamis::detail::cpu {
namespace {

WindowReduction window_for(const Extremum& job) {
  const Type type = job.stencil.src.type;
  return {job.stencil, job.mask, job.maximum ? Operation::maximum : Operation::minimum,
          type == Type::f32 ? Type::i32 : type};
}

/// `difference_of`, in a form that vectorises.
template <class T>
T saturated_difference(T a, T b) {
  if constexpr (std::is_unsigned_v<T>) {
    return std::max(a, b) - b;
  } else if constexpr (std::is_integral_v<T>) {
    return std::clamp<int>(a - b, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  } else {
    return a - b;
  }
}

void subtract_other(const Extremum& job, const Tile& tile, std::int64_t y, std::byte* row) {
  dispatch_tuned(job.other.type, [&]<class T>() {
    T* results = reinterpret_cast<T*>(row);
    const T* other = job.other.row<T>(tile.y + y, tile.item) + tile.x * job.other.channels;
    const T* from = job.store == Store::other_minus_extremum ? other : results;
    const T* taken = job.store == Store::other_minus_extremum ? results : other;
    std::transform(from, from + tile.width * job.other.channels, taken, results,
                   [](T a, T b) { return saturated_difference(a, b); });
  });
}

}  // namespace

Fit sliding_fit(const Extremum& job, const Call& call) {
  return fit_if(has_simd() && is_tuned(job.stencil.src.type) && !job.heights && window_for(job).tiling().fits(call));
}

void sliding(const Extremum& job, Call& call) {
  const WindowReduction window = window_for(job);
  const bool floats = job.stencil.src.type == Type::f32;
  for_each_tile(call, job.stencil, window.tiling(), [&](const Tile& tile) {
    const Source source(job.stencil, tile);
    const Sink sink(job.stencil, tile);
    const auto load = [&](std::int64_t j, std::byte* lanes) {
      source.read(j, lanes);
      if (floats) to_ordered(lanes, lanes, source.samples(), job.maximum ? INT32_MAX : INT32_MIN);
    };
    window.run(tile, load, [&](std::int64_t y, std::byte* results) {
      if (floats) from_ordered(results, sink.samples());
      if (job.store != Store::extremum) subtract_other(job, tile, y, results);
      sink.write(y, results);
    });
  });
}

}  // namespace tamis::detail::cpu
