#include "core/chain.hpp"

#include <algorithm>

#include "core/two_stages.hpp"

namespace tamis::detail {

IndexRange source_of(IndexRange reach, std::int64_t size, Border border) {
  const std::int64_t before = std::max<std::int64_t>(-reach.begin, 0);
  const std::int64_t after = std::max<std::int64_t>(reach.end - size, 0);
  if (before == 0 && after == 0) return reach;
  if (border == Border::wrap) return {0, size};
  const bool bounces = border == Border::reflect || border == Border::mirror;
  const std::int64_t length = reach.end - reach.begin;
  const std::int64_t begin = std::min(reach.begin, size - std::max(length, 1 + (bounces ? after : 0)));
  const std::int64_t end = std::max({reach.end, length, 1 + (bounces ? before : 0)});
  return {std::max<std::int64_t>(begin, 0), std::min(end, size)};
}

Reach joint_reach(const Reach& first, Reach second, volume::Borders border) {
  // What the second pass reads beyond one edge comes from the pixel's other side.
  const auto bounce = [](Border along, std::int64_t& before, std::int64_t& after) {
    if (along == Border::reflect || along == Border::mirror) before = after = std::max(before, after);
  };
  bounce(border.x, second.left, second.right);
  bounce(border.y, second.top, second.bottom);
  bounce(border.z, second.front, second.back);
  return {first.left + second.left,     first.top + second.top,     first.right + second.right,
          first.bottom + second.bottom, first.front + second.front, first.back + second.back};
}

Stencil Band::of(Stencil stencil) const {
  if (stencil.empty()) return stencil;
  stencil.src = stencil.src.item(first_item).batched(items, stencil.src.batch_stride);
  stencil.dst = of(stencil.dst);
  stencil.epilogue.other = of(stencil.epilogue.other);
  stencil.origin = {stencil.origin.x + part.x, stencil.origin.y + part.y};
  return stencil;
}

void for_each_band(Call& call, const Stencil& stencil, double share, const std::function<View(Size)>& layout_for,
                   const std::function<void(const Band&, const View&)>& work, std::int64_t least_rows) {
  if (stencil.empty()) return work({}, layout_for({}));
  const Size whole = stencil.dst.size;
  const std::int64_t batch = stencil.dst.batch;

  // Splitting the batch or the rows repeats the least work, so those go first.
  const auto budget =
      static_cast<std::int64_t>(std::min(share * static_cast<double>(call.scratch_left()), most_band_bytes));
  Size size{std::min<std::int64_t>(whole.width, 1 << 30), whole.height};
  const auto item_bytes = [&] { return layout_for(size).batch_stride; };
  while (item_bytes() > budget && size.height > least_rows) size.height = round_up(size.height / 2, least_rows / 2);
  while (item_bytes() > budget && size.width > stencil.window.width) size.width = ceil_div(size.width, 2);
  while (item_bytes() > budget && size.height > 1) size.height = ceil_div(size.height, 2);
  const std::int64_t items = std::clamp<std::int64_t>(budget / item_bytes(), 1, batch);

  const Call::ScratchScope scope(call);
  void* scratch = call.scratch(items * item_bytes());
  const auto each_band = [&] {
    for (std::int64_t item = 0; item < batch; item += items) {
      for (std::int64_t y = 0; y < whole.height; y += size.height) {
        for (std::int64_t x = 0; x < whole.width; x += size.width) {
          const Rect part{x, y, std::min(size.width, whole.width - x), std::min(size.height, whole.height - y)};
          View between = layout_for(part.size());
          between.data = scratch;
          between.batch = std::min(items, batch - item);
          work({part, item, between.batch}, between);
        }
      }
    }
  };
  if (size != whole || items != batch) call.rehearse(each_band);
  each_band();
}

void connect(Stencil& first, Stencil& second, StencilCall& call) {
  if (call.is_describing()) call.reaches(joint_reach(first.reach(), second.reach(), second.border));
  if (second.empty()) return;
  const Size size = second.dst.size;
  const Size whole = first.src.size;
  const Point from = second.origin;
  const IndexRange x = source_of({from.x, from.x + size.width + second.window.width - 1}, whole.width, second.border);
  const IndexRange y =
      source_of({from.y, from.y + size.height + second.window.height - 1}, whole.height, second.border);
  const Rect part{x.begin, y.begin, x.end - x.begin, y.end - y.begin};
  join_through(call.scratch_like(first.src.crop(part)), part, first, second, call);
}

}  // namespace tamis::detail
