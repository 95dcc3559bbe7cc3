#include "core/line.hpp"

#include <bit>
#include <utility>

#include "core/chain.hpp"
#include "core/depth.hpp"

namespace tamis::detail {
namespace {

/// Pieces start at multiples of this many pixels, which keeps dst's alignment.
constexpr std::int64_t piece_alignment = 64;
/// Rows enough to fill tiles.
constexpr std::int64_t many_rows = 64;

/// A row whose windows all lie inside src, as rows of `width` outputs. Those of src overlap by the halo.
JobImages folded(JobImages images, std::int64_t width) {
  Stencil& stencil = images.stencil;
  const std::int64_t rows = stencil.dst.size.width / width;
  const Rect covered{std::exchange(stencil.origin.x, 0), 0, rows * width + stencil.window.width - 1, 1};
  images.for_each_source([&](ConstView& image, double /*border_value*/) { image = image.crop(covered); });
  images.for_each([&](auto& view) {
    view.size = {view.size.width - (rows - 1) * width, rows};
    view.row_stride = width * view.pixel_bytes();
  });
  return images;
}

/// The outputs before `begin` and from `end` on as a batch of two, which saves a GPU a launch. Each has a border at its
/// inner end too, so it also writes a few wrong outputs between them, which must then be overwritten.
std::optional<JobImages> both_ends(JobImages images, std::int64_t begin, std::int64_t end) {
  const Stencil& row = images.stencil;
  const std::int64_t length = row.dst.size.width;
  const std::int64_t width = std::max(begin, length - end) + row.window.width;
  if (row.src.batch > 1 || row.src.size != row.dst.size || row.border == Border::wrap || 2 * width > length ||
      !lies_within(-row.origin.x, 1, row.window.width))
    return {};
  images.for_each(
      [&](auto& view) { view = view.crop({0, 0, width, 1}).batched(2, (length - width) * view.pixel_bytes()); });
  return images;
}

}  // namespace

bool has_the_shape_of_a_line(const Stencil& stencil, bool merge) {
  constexpr std::int64_t most_columns = 8;
  constexpr int most_channels = 4;
  const ConstView& src = stencil.src;
  return std::min(src.size.width, src.size.height) == 1 ||
         (merge && stencil.window.width == 1 && stencil.origin.x == 0 && src.size.width <= most_columns &&
          stencil.channels == src.channels && src.channels <= most_channels);
}

bool lie_as_a_line(const JobImages& images) {
  const ConstView& src = images.stencil.src;
  const auto is_gapless = [&](const ConstView& view) {
    return view.size.width == src.size.width && view.row_stride == view.row_bytes();
  };
  return (src.size.height == 1 || images.all(is_gapless)) && src.channels == images.stencil.dst.channels;
}

JobImages stacked(JobImages images) {
  images.for_each([](auto& view) {
    view.size = {view.size.area(), view.batch};
    view.row_stride = view.batch > 1 ? view.batch_stride : view.row_bytes();
    view.batch = 1;
  });
  return images;
}

bool turn_to_row(JobImages& images) {
  Stencil& stencil = images.stencil;
  if (stencil.src.size.height == 1) return false;
  stencil.channels *= static_cast<int>(stencil.src.size.width);
  images.for_each([](auto& view) {
    view.channels *= static_cast<int>(std::exchange(view.size.width, 1));
    see_as_row(view);
  });
  std::swap(stencil.window.width, stencil.window.height);
  std::swap(stencil.origin.x, stencil.origin.y);
  return true;
}

void fold_row(const JobImages& images, Call& call, const ImageWork& work) {
  const Stencil& row = images.stencil;
  const ConstView& src = row.src;
  if (row.window.height > row_step(row) || row.origin.y != 0) return work(images);
  const auto lie_apart = [](const ConstView& view) { return std::abs(view.batch_stride) >= view.row_bytes(); };
  if (src.batch >= many_rows && src.batch <= max_image_side && images.all(lie_apart)) return work(stacked(images));

  // Only the outputs at either end meet the border.
  const std::int64_t length = row.dst.size.width;
  const std::int64_t begin = round_up(std::max<std::int64_t>(-row.origin.x, 0), piece_alignment);
  const std::int64_t inner = std::min(length, src.size.width - row.origin.x - row.window.width + 1) - begin;
  if (inner < 2 * piece_alignment) return work(images);
  const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(inner)));
  const auto width = std::max<std::int64_t>(std::bit_floor<std::uint64_t>(side), piece_alignment);
  const std::int64_t end = begin + inner / width * width;

  const auto between = [&](std::int64_t first, std::int64_t last) {
    return images.within({{first, 0, last - first, 1}, 0, src.batch});
  };
  const std::optional<JobImages> ends = both_ends(images, begin, end);
  const auto each_part = [&] {
    if (ends) work(*ends);
    work(folded(between(begin, end), width));
    if (ends) return;
    if (begin > 0) work(between(0, begin));
    if (end < length) work(between(end, length));
  };
  call.rehearse(each_part);
  each_part();
}

}  // namespace tamis::detail
