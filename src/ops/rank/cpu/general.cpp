// Any type, mask and rank: gather each window and select from it.
#include <algorithm>

#include "core/rounding.hpp"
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
  const T constant = to_sample<T>(stencil.border_value);
  std::vector<std::int64_t> columns(tile.width + stencil.window.width - 1);
  for (std::int64_t i = 0; i < std::ssize(columns); ++i) {
    columns[i] = border_index(tile.x + stencil.origin.x + i, src.size.width, stencil.border);
  }
  std::vector<Key<T>> keys(job.count);

  const auto result = [&](std::int64_t x, std::int64_t y, std::int64_t channel) {
    auto key = keys.begin();
    for (int j = 0; j < stencil.window.height; ++j) {
      const std::int64_t row = border_index(tile.y + stencil.origin.y + y + j, src.size.height, stencil.border);
      for (int i = 0; i < stencil.window.width; ++i) {
        if (!job.mask.is_set(i, j)) continue;
        const std::int64_t column = columns[x + i];
        const T sample = row < 0 || column < 0 ? constant : src.row<T>(row, tile.item)[column * src.channels + channel];
        if (is_nan(sample)) return sample;
        *key++ = to_key(sample);
      }
    }
    return select<T>(keys, job.statistic.ranks(job.count), job.stencil.rounding);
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
