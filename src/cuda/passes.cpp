#include "cuda/passes.hpp"

#include <algorithm>

namespace tamis::detail::gpu {

void for_each_band(Call& call, const Stencil& stencil, Type between_type, Between between,
                   const std::function<void(const Passes&)>& run) {
  const View& dst = stencil.dst;
  const bool transposed = between == Between::transposed;
  const auto between_for = [&](Size band, std::int64_t items, void* data) {
    Size size{band.width + stencil.window.width - 1, band.height};
    if (transposed) size = {size.height, size.width};
    View view{data, between_type, size, dst.channels, 0, items, 0, dst.device};
    view.row_stride = round_up(view.row_bytes(), view.row_bytes() > 1024 ? 128 : 16);
    view.batch_stride = view.row_stride * size.height;
    return view;
  };

  // Splitting the batch or the rows repeats no work, so those go first.
  const auto budget = static_cast<std::int64_t>(std::min<std::size_t>(call.scratch_left() / 8 * 7, 1 << 30));
  Size band{std::min<std::int64_t>(dst.size.width, 1 << 30), dst.size.height};
  const auto item_bytes = [&] { return between_for(band, 1, nullptr).batch_stride; };
  while (item_bytes() > budget && band.height > 256) band.height = round_up(band.height / 2, 128);
  while (item_bytes() > budget && band.width > stencil.window.width) band.width = ceil_div(band.width, 2);
  while (item_bytes() > budget && band.height > 1) band.height = ceil_div(band.height, 2);
  const std::int64_t items = std::clamp<std::int64_t>(budget / item_bytes(), 1, dst.batch);
  void* scratch = call.scratch(items * item_bytes());

  for (std::int64_t item = 0; item < dst.batch; item += items) {
    const std::int64_t count = std::min(items, dst.batch - item);
    for (std::int64_t y = 0; y < dst.size.height; y += band.height) {
      for (std::int64_t x = 0; x < dst.size.width; x += band.width) {
        const Rect part{x, y, std::min(band.width, dst.size.width - x), std::min(band.height, dst.size.height - y)};
        Passes passes{stencil, stencil, part, item, count};
        passes.columns.src = stencil.src.item(item).batched(count, stencil.src.batch_stride);
        passes.columns.dst = between_for(part.size(), count, scratch);
        passes.columns.window.width = 1;
        passes.columns.origin = {stencil.origin.x + x, stencil.origin.y + y};
        passes.rows.src = passes.columns.dst;
        passes.rows.dst = passes.band_of(dst);
        passes.rows.window = transposed ? Size{1, stencil.window.width} : Size{stencil.window.width, 1};
        passes.rows.origin = {};
        run(passes);
      }
    }
  }
}

}  // namespace tamis::detail::gpu
