#include "cuda/tiling.hpp"

#include "core/rounding.hpp"
#include "cuda/joint_tiling.hpp"
#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

namespace {

bool is_recoded(Type type, Type lane) { return type != lane && (type != Type::boolean || lane != Type::u8); }

Walk walk_over(int columns, int threads) {
  const int across = std::clamp(columns, 1, threads);
  return {columns, across, threads / across, (1 << Walk::bits) / across + 1};
}

void prepare_inner_tiles(Tiling& t) {
  const int group = 16 / size_of(t.src.type);
  const int columns = round_up(t.width + t.window_width - 1, group);
  t.load_walk = walk_over(columns / group, t.threads * t.planes);
  const int bytes = (t.transposed ? t.height : t.width) * t.planes * t.sample_bytes;
  const std::uintptr_t places = reinterpret_cast<std::uintptr_t>(t.dst.data) | t.dst.row_stride | bytes |
                                (t.dst.batch > 1 ? t.dst.batch_stride : 0);
  if (t.plain_store && t.planes == t.dst.channels && !t.skips_alpha && places % 16 == 0)
    t.store_walk = walk_over(bytes / 16, t.threads * t.planes);

  const std::int64_t left = std::max<std::int64_t>(-t.origin.x, 0);
  const std::int64_t top = std::max<std::int64_t>(1 - t.origin.y, 0);
  const std::int64_t right = std::min<std::int64_t>(t.src.width - t.origin.x - columns, t.total_width - t.width);
  const std::int64_t bottom =
      std::min<std::int64_t>(t.src.height - t.origin.y - t.height - t.window_height, t.total_height - t.height);
  if (right < left || bottom < top || t.planes != t.src.channels) return;
  t.inner_left = static_cast<int>(left);
  t.inner_top = static_cast<int>(top);
  t.inner_width = static_cast<unsigned>(right - left + 1);
  t.inner_height = static_cast<unsigned>(bottom - top + 1);
}

ReadAhead read_ahead_for(const Tiling& t, ConstView src, std::int64_t distance) {
  const std::int64_t stride = src.row_stride;
  const std::int64_t share =
      round_up(ceil_div(t.height * std::max<std::int64_t>(stride, 0), t.columns_of_tiles() * t.groups), 16);
  // A pass's tiles are tall, and they gain only from asking for half a row of tiles ahead.
  if (t.transposed && t.height * stride > 3 * distance) distance = std::min(t.height * stride / 2, 4 * distance);
  const auto [begin, end] = extent_of(src);
  const bool reads_most_of_it =
      4 * src.pixel_bytes() * t.total_width >= 3 * stride && end - begin <= 2 * sample_bytes(src);
  if (!reads_most_of_it || src.channels != t.dst.channels || end - begin < 16 * static_cast<std::uintptr_t>(distance) ||
      t.height * stride > 3 * distance)
    return {};
  const std::int64_t rows = t.origin.y + t.window_height - 1 + distance / std::max<std::int64_t>(stride, 1);
  return {reinterpret_cast<std::uintptr_t>(src.data) + static_cast<std::uintptr_t>(rows) * stride, begin, end,
          static_cast<unsigned>(share)};
}

/// Half the tile, with half the threads. It gets lower, unless it is flatter than 4:1 already or cannot.
TileShape halved(TileShape shape) {
  if (shape.width > shape.width_step && (shape.width > 4 * shape.height || shape.height == shape.height_step)) {
    shape.width = round_up(shape.width / 2, shape.width_step);
  } else {
    shape.height = round_up(shape.height / 2, shape.height_step);
  }
  shape.threads = std::max(shape.threads / 2, 32);
  return shape;
}

/// Half the tile, with all its threads. Of its two sides, it keeps the one that has the larger halo for its length.
TileShape shrunk(TileShape shape, Size window) {
  const bool narrower = shape.height == shape.height_step || window.width * shape.height < window.height * shape.width;
  if (narrower && shape.width > shape.width_step)
    shape.width = round_up(shape.width / 2, shape.width_step);
  else
    shape.height = round_up(shape.height / 2, shape.height_step);
  return shape;
}

}  // namespace

TileSource::TileSource(ConstView view, Border border, double border_value)
    : data(static_cast<const std::byte*>(view.data)),
      row_stride(view.size.height > 1 ? view.row_stride : 0),
      batch_stride(view.batch_stride),
      width(static_cast<int>(view.size.width)),
      height(static_cast<int>(view.size.height)),
      channels(view.channels),
      border(border),
      border_y(border),
      type(view.type),
      fill(),
      fill_value(border_value) {
  const int size = size_of(view.type);
  alignas(8) std::byte samples[8];
  for (int at = 0; at < 8; at += size) store_number(view.type, samples + at, border_value, Rounding::nearest_even);
  std::memcpy(fill, samples, sizeof fill);
}

Planes Tiling::take(int row_bytes, int rows, std::optional<int> offset) {
  const int pitch = pitch_for(row_bytes);
  const Planes taken{offset.value_or(shared_bytes), pitch, pitch * rows};
  shared_bytes = std::max(shared_bytes, taken.offset + taken.stride * planes);
  return taken;
}

int Tiling::take_bytes(int bytes) {
  const int offset = shared_bytes;
  shared_bytes += round_up(bytes, 16);
  return offset;
}

Planes Tiling::take_out(std::optional<int> offset) {
  return transposed ? take(height * sample_bytes, width, offset) : take(width * sample_bytes, height, offset);
}

void Tiling::spare_at(int offset) {
  spare = offset;
  take_out(offset);
}

void Tiling::take_in_and_out(int extra_columns) {
  in = take((width + window_width - 1 + extra_columns) * size_of(lanes.in), height + window_height - 1);
  spare_at(in.offset);
  out = take_out();
}

TileShape with_busy_threads(TileShape shape, const Stencil& stencil, const Card& card, int outputs_each) {
  const auto [width, height] = stencil.dst.size;
  if (stencil.dst.batch < 8 * card.multiprocessors) return shape;
  const int outputs =
      static_cast<int>(std::min<std::int64_t>(width, shape.width) * std::min<std::int64_t>(height, shape.height));
  shape.threads = std::min(shape.threads, round_up(ceil_div(outputs, outputs_each), 32));
  return shape;
}

Tiling start_tiling(const Stencil& stencil, Lanes lanes, const Card& card, TileShape shape, int planes) {
  const auto [dst_width, dst_height] = stencil.dst.size;
  Tiling tiling{};
  tiling.src = TileSource(stencil.src, stencil.border, stencil.border_value);
  tiling.dst = stencil.dst;
  tiling.origin = stencil.origin;
  tiling.window_width = static_cast<int>(stencil.window.width);
  tiling.window_height = static_cast<int>(stencil.window.height);
  tiling.transposed = shape.transposed;
  tiling.total_width = static_cast<int>(shape.transposed ? dst_height : dst_width);
  tiling.total_height = static_cast<int>(shape.transposed ? dst_width : dst_height);
  tiling.lanes = lanes;
  tiling.result = holds_keys(lanes.out) ? stencil.result : lanes.out;
  tiling.recodes_in = is_recoded(stencil.src.type, lanes.in) || lanes.hole.moves_in;
  tiling.recodes_out = is_recoded(tiling.result, lanes.out) || lanes.hole.moves_out;
  tiling.plain_store = stores_plainly(stencil, lanes.out);
  tiling.skips_alpha = planes > stencil.channels;
  tiling.subtracts_bytes = stencil.stores_a_like_difference() && !stencil.epilogue.keeps_holes &&
                           !is_recoded(stencil.result, Type::u8) && !tiling.skips_alpha;
  tiling.rounding = stencil.rounding;
  tiling.epilogue = stencil.epilogue;
  tiling.sample_bytes = size_of(lanes.out);
  tiling.planes = planes;
  tiling.groups = planes == 1 ? stencil.channels : 1;
  tiling.by_groups = Divider(tiling.groups, Rounding::toward_zero);
  tiling.threads = std::min(shape.threads, shape.max_threads / planes / 32 * 32);
  tiling.width = round_up(std::min(shape.width, tiling.total_width), shape.width_step);
  tiling.height = round_up(std::min(shape.height, tiling.total_height), shape.height_step);

  // A small image is done soonest when every multiprocessor has a part of it.
  const auto too_few = [&] {
    return tiling.columns_of_tiles() * tiling.rows_of_tiles() * tiling.groups * stencil.dst.batch <
           2 * card.multiprocessors;
  };
  while (too_few()) {
    const bool narrower = tiling.width > shape.width_step;
    const bool lower = tiling.height > shape.height_step;
    if ((!narrower && !lower) || tiling.width * tiling.height < 2 * shape.outputs_per_thread * tiling.threads) break;
    if (narrower && (!lower || tiling.width >= 2 * tiling.height)) {
      tiling.width = round_up(tiling.width / 2, shape.width_step);
    } else {
      tiling.height = round_up(tiling.height / 2, shape.height_step);
    }
  }
  if (shape.rows_per_warp != 0) tiling.threads = 32 * std::max(tiling.height / shape.rows_per_warp, 2);
  prepare_inner_tiles(tiling);
  if (stencil.depth == nullptr)
    tiling.ahead = read_ahead_for(tiling, stencil.src, for_card(shared_tunings, card).read_ahead_bytes);
  return tiling;
}

std::optional<Tiling> plan_tiles(const Stencil& stencil, Lanes lanes, const Card& card, TileShape shape,
                                 const std::function<void(Tiling&)>& lay_out) {
  if (!tiles_can_store(stencil, lanes.out)) return {};
  // Sizes in shared memory are ints; a window beyond this fits no card.
  if ((stencil.window.width + shape.width) * (stencil.window.height + shape.height) > 1 << 22) return {};
  const int channels = stencil.src.channels;
  const bool together = (channels == 3 || channels == 4) && stencil.channels >= 3;
  const auto attempt = [&](TileShape trial, int planes, int shared_bytes) -> std::optional<Tiling> {
    Tiling tiling = start_tiling(stencil, lanes, card, trial, planes);
    lay_out(tiling);
    if (tiling.shared_bytes > shared_bytes) return {};
    return tiling;
  };
  if (together) {
    if (auto tiling = attempt(halved(shape), channels, card.shared_bytes)) return tiling;
  }
  if (auto tiling = attempt(shape, 1, card.shared_bytes / shape.resident_blocks)) return tiling;
  while (shape.width > shape.width_step || shape.height > shape.height_step) {
    shape = shrunk(shape, stencil.window);
    if (auto tiling = attempt(shape, 1, card.shared_bytes)) return tiling;
  }
  return attempt(shape, 1, card.shared_bytes);
}

std::optional<Tiling> plan_joint_tiles(const Stencil& stencil, Lanes lanes, const Card& card, TileShape shape,
                                       const std::function<void(Tiling&)>& lay_out) {
  if (move_as_vectors(stencil.channels, stencil.src.channels)) {
    const auto tiling = plan_tiles(stencil, lanes, card, shape, lay_out);
    return tiling && tiling->planes >= stencil.channels ? tiling : std::nullopt;
  }
  if (stencil.channels > shape.threads || stencil.window.area() > 1 << 14) return {};
  // The planner gives each plane whole warps. Here they need not be, since none of the tiling's walks is used.
  shape.max_threads = 32 * stencil.channels;
  for (;; shape = shrunk(shape, {2, 1})) {  // Wide tiles have longer runs of samples.
    Tiling tiling = start_tiling(stencil, lanes, card, shape, stencil.channels);
    tiling.threads = shape.threads / stencil.channels;
    lay_out(tiling);
    const bool is_least = shape.width == shape.width_step && shape.height == shape.height_step;
    if (tiling.shared_bytes <= card.shared_bytes / (is_least ? 1 : 3)) return tiling;
    if (is_least) return {};
  }
}

}  // namespace tamis::detail::gpu
