#include "cuda/strip.hpp"

#include <algorithm>

namespace tamis::detail::gpu {
namespace {

constexpr std::int64_t max_row_samples = 1 << 19;
constexpr std::int64_t max_blocks = 65'535;  ///< The most that a grid has along y or z.

bool strides_fit(const auto& view) {
  return view.row_bytes() <= INT32_MAX && view.row_stride == static_cast<int>(view.row_stride);
}

bool crosses_once(std::int64_t origin, std::int64_t outputs, std::int64_t window, std::int64_t size) {
  return size <= BorderLine::most_size && origin > -size && origin + outputs + window <= 2 * size;
}

unsigned blocks_for(std::int64_t count, int each) { return ceil_div(static_cast<unsigned>(count), each); }

/// Starting a block takes time too, so they are as large as still gives each multiprocessor one.
Grid strip_grid(const Stencil& stencil, const Call& call, unsigned warps_across, int rows) {
  const unsigned down = blocks_for(stencil.dst.size.height, rows);
  const auto batch = static_cast<unsigned>(stencil.dst.batch);
  const std::uint64_t share = std::uint64_t{warps_across} * down * batch / call.card().multiprocessors + 1;
  const unsigned across = ceil_div(warps_across, std::min<std::uint64_t>(share, strips::max_threads / 32));
  return {{across, down, batch}, 32 * ceil_div(warps_across, across), 0, true};
}

}  // namespace

BorderLine::BorderLine(std::int64_t first, std::int64_t length, Border border)
    : origin(static_cast<int>(first)), size(static_cast<int>(length)) {
  const auto at = [&](int index) { return static_cast<int>(border_index(index, length, border)); };
  slope = at(-1) - at(-2);
  before = at(-1) + slope;
  after = at(size) - slope * size;
}

bool Strips::can_read(const Stencil& stencil, int rows) {
  const ConstView& src = stencil.src;
  const View& dst = stencil.dst;
  return is_tuned(src.type) && strides_fit(src) && dst.size.width * dst.channels <= max_row_samples &&
         dst.size.height >= rows && dst.size.height <= rows * max_blocks && dst.batch <= max_blocks &&
         crosses_once(stencil.origin.x, dst.size.width, stencil.window.width, src.size.width) &&
         crosses_once(stencil.origin.y, dst.size.height, stencil.window.height, src.size.height);
}

bool Strips::can_write(const Stencil& stencil, int rows) {
  return can_read(stencil, rows) && stencil.has_plain_store() &&
         (is_tuned(stencil.dst.type) || stencil.dst.type == Type::i32) && strides_fit(stencil.dst);
}

Strips::Strips(const Stencil& stencil)
    : src(static_cast<const std::byte*>(stencil.src.data)),
      dst(static_cast<std::byte*>(stencil.dst.data)),
      src_batch_stride(stencil.src.batch_stride),
      dst_batch_stride(stencil.dst.batch_stride),
      src_row_stride(static_cast<int>(stencil.src.row_stride)),
      dst_row_stride(static_cast<int>(stencil.dst.row_stride)),
      along_x(stencil.origin.x, stencil.src.size.width, stencil.border),
      along_y(stencil.origin.y, stencil.src.size.height, stencil.border),
      width(static_cast<int>(stencil.dst.size.width)),
      height(static_cast<int>(stencil.dst.size.height)),
      channels(stencil.src.channels),
      written(stencil.channels),
      window_width(static_cast<int>(stencil.window.width)),
      window_height(static_cast<int>(stencil.window.height)),
      fill(static_cast<float>(stencil.border_value)),
      filled(stencil.border == Border::constant) {}

bool strips::take(const Stencil& stencil) {
  return (stencil.window == Size{3, 3} || stencil.window == Size{5, 5}) && Strips::can_write(stencil, rows);
}

bool strips::go_wide(const Stencil& stencil, const Call& call, bool separable) {
  if (has_at_most(stencil, call, for_card(shared_tunings, call.card()).least_for_wide_strips)) return false;
  const View& dst = stencil.dst;
  const int columns = wide_columns(size_of(stencil.src.type));
  const std::uintptr_t places = reinterpret_cast<std::uintptr_t>(dst.data) | dst.row_stride | dst.row_bytes() |
                                (dst.batch > 1 ? dst.batch_stride : 0);
  const bool channels_fit = dst.channels == 1 || (dst.channels == 3 && stencil.channels == 3 &&
                                                  has_wide_rgb(stencil.src.type, stencil.window.width, separable));
  const std::int64_t centre = stencil.origin.x + stencil.window.width / 2;
  return channels_fit && centre >= 0 && centre + dst.size.width <= stencil.src.size.width &&
         (places & (columns * size_of(dst.type) - 1)) == 0;
}

bool strips::are_sooner(const Stencil& stencil, const Call& call, const StripLimits& limits, bool separable) {
  const bool widens = size_of(stencil.dst.type) > size_of(stencil.src.type);  // Tiles are slow to store that.
  const Load most_wide = stencil.window.width == 3 || (widens && separable) ? limits.wide_3x3 : limits.wide_5x5;
  return has_at_most(stencil, call, limits.narrow) ||
         ((wastes_a_tile(stencil, call) || has_at_most(stencil, call, most_wide)) && go_wide(stencil, call, separable));
}

Grid strips::narrow_grid(const Stencil& stencil, const Call& call) {
  const unsigned warps = blocks_for(stencil.dst.size.width, narrow_width(static_cast<int>(stencil.window.width)));
  return strip_grid(stencil, call, warps * stencil.channels, rows);
}

Grid strips::wide_grid(const Stencil& stencil, const Call& call, int strip_rows) {
  return strip_grid(stencil, call,
                    blocks_for(stencil.dst.size.width * stencil.channels, 32 * wide_columns(size_of(stencil.src.type))),
                    strip_rows);
}

bool small_tiles::take(const Stencil& stencil) {
  return std::max(stencil.window.width, stencil.window.height) <= max_side && Strips::can_write(stencil, height);
}

Grid small_tiles::grid(const Stencil& stencil) {
  return {{blocks_for(stencil.dst.size.width, width) * stencil.channels, blocks_for(stencil.dst.size.height, height),
           static_cast<unsigned>(stencil.dst.batch)},
          {width + max_side, blocks_for(height + stencil.window.height - 1, strip_rows)},
          0,
          true};
}

}  // namespace tamis::detail::gpu
