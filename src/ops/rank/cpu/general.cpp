// Any type, mask and rank: gather each window and select from it.
#include <algorithm>

#include "core/depth.hpp"
#include "cpu/row_writer.hpp"
#include "ops/rank/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

template <class T>
T select(std::vector<Key<T>>& keys, Ranks ranks, Rounding rounding) {
  const auto high = keys.begin() + ranks.high;
  std::nth_element(keys.begin(), high, keys.end());
  if (ranks.low == ranks.high) return from_key<T>(*high);
  return mean_of(from_key<T>(*std::max_element(keys.begin(), high)), from_key<T>(*high), rounding);
}

template <class T>
void rank_tile(const Ranking& job, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const ConstView& src = stencil.src;
  const Depth depth = Depth::of(stencil);
  std::vector<Key<T>> keys(job.count);

  const auto result = [&](std::int64_t x, std::int64_t y, std::int64_t channel) {
    auto key = keys.begin();
    T nan{};
    const Place place{tile.x + x, tile.y + y, tile.item, static_cast<int>(channel)};
    for_each_cell<T>(stencil, depth, place, [&](int i, int j, T sample) {
      if (!job.mask.is_set(i, j)) return;
      if (is_nan(sample)) nan = sample;
      *key++ = to_key(sample);
    });
    return is_nan(nan) ? nan : select<T>(keys, job.ranks_at(place, job.count), job.stencil.rounding);
  };
  const RowWriter writer(stencil, tile);
  for (std::int64_t y = 0; y < tile.height; ++y) {
    writer.for_each_sample(y, [&](std::int64_t i, void* address) {
      *static_cast<T*>(address) = result(i / src.channels, y, i % src.channels);
    });
  }
}

}  // namespace

bool rank_general(const Ranking& job, Call& call) {
  for_each_tile(call, job.stencil, {tile_width(job.stencil, 1024), 20.0 * job.count}, [&](const ThreadTile& tile) {
    dispatch(job.stencil.src.type, [&]<class T>() { rank_tile<T>(job, tile); });
  });
  return true;
}

}  // namespace tamis::detail::cpu
