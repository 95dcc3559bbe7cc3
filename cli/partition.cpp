#include "partition.hpp"

#include <algorithm>

#include "numbers.hpp"
#include "report.hpp"

namespace tamis::cli {
namespace {

std::int64_t round_up(std::int64_t length, std::int64_t step) { return (length + step - 1) / step * step; }

/// For the widest picture of the chain. Filters work around nodata in `f64`.
std::int64_t pixel_bytes(const Survey& survey, std::size_t slots) {
  std::int64_t most = 1;
  for (Chain::Slot slot = 0; slot < slots; ++slot) {
    const Picture& picture = survey.blank(slot);
    const Type type = picture.metadata.nodata ? Type::f64 : picture.image.type();
    most = std::max(most, std::int64_t{picture.image.channels()} * size_of(type));
  }
  return most;
}

/// A part of a page with about this many pixels, unless that would be mostly halo.
Size choose_size(Size page, std::int64_t pixels, Size halo, Size block, std::optional<Size> tile) {
  const Size least{2 * halo.width * tuning::halos_per_part, 2 * halo.height * tuning::halos_per_part};
  std::int64_t width = page.width;
  if (tile && block.width < page.width) {
    const std::int64_t rows = std::min(std::max({block.height, tile->height, least.height}), page.height);
    const std::int64_t wanted = std::max({pixels / rows, least.width, tuning::least_tiles_across * tile->width});
    const std::int64_t columns = (page.width + wanted - 1) / wanted;
    width = std::min(round_up((page.width + columns - 1) / columns, std::max(block.width, tile->width)), page.width);
  }
  const std::int64_t rows = std::max({pixels / width / block.height * block.height, least.height, std::int64_t{1}});
  return {width, std::min(round_up(rows, block.height), page.height)};
}

/// The most bytes that a part, wherever it lies, can take of any one file.
double bytes_read(const Files& files, const Survey& survey, Size page, Size part, std::int64_t pages) {
  const Rects rects =
      survey.rects_for({(page.width - part.width) / 2, (page.height - part.height) / 2, part.width, part.height});
  double most = 0;
  for (Chain::Slot slot = 0; slot < files.size(); ++slot) {
    if (files[slot] == nullptr) continue;
    const io::RawLayout& file = files[slot]->layout();
    const double bytes = bytes_of({file.type, rects[slot].size(), file.channels, std::min(pages, file.batch)});
    most = std::max(most, std::min(bytes, bytes_of(file)));
  }
  return most;
}

}  // namespace

Partition::Partition(const Command& command, const Files& files, const Survey& survey, Size block, Device device)
    : whole_(survey.layout(command.chain.output_slot())), size_(whole_.size) {
  const auto limit = static_cast<std::int64_t>(command.read.max_bytes);
  const std::int64_t bytes = std::clamp(limit / tuning::parts_held, tuning::least_part_bytes,
                                        device.is_cuda() ? tuning::gpu_part_bytes : tuning::cpu_part_bytes);
  const std::int64_t pixels = bytes / pixel_bytes(survey, files.size());
  std::int64_t page_pixels = 1;
  for (const Rect rect : survey.rects_for({0, 0, size_.width, size_.height})) {
    page_pixels = std::max(page_pixels, rect.size().area());
  }
  const auto held = [&] { return bytes_read(files, survey, whole_.size, size_, pages_); };

  std::string need = "the least part that the chain can work on takes ";
  if (!survey.needs_stack().empty()) {
    pages_ = whole_.batch;
    need = survey.needs_stack() + " needs the whole image at once, which takes ";
  } else if (!survey.needs_page().empty() || page_pixels <= pixels) {
    pages_ = std::clamp<std::int64_t>(pixels / page_pixels, 1, whole_.batch);
    if (!survey.needs_page().empty()) need = survey.needs_page() + " needs a whole page at once, which takes ";
  } else {
    size_ = choose_size(whole_.size, pixels, survey.halo(), block, files[Chain::input_slot]->tile());
    while (held() > static_cast<double>(limit) && (size_.height > block.height || size_.width > block.width)) {
      const bool lower = size_.height > block.height && (size_.height >= size_.width / 8 || size_.width <= block.width);
      lower ? size_.height = round_up(size_.height / 2, block.height)
            : size_.width = round_up(size_.width / 2, block.width);
    }
  }
  if (held() > static_cast<double>(limit)) {
    throw Error(ErrorCode::out_of_memory, need + over_limit(held(), command.read.max_bytes));
  }
}

Part Partition::operator[](std::int64_t index) const {
  const std::int64_t y = index % bands() * size_.height;
  const std::int64_t x = index / bands() % columns() * size_.width;
  const std::int64_t page = index / bands() / columns() * pages_;
  return {{x, y, std::min(size_.width, whole_.size.width - x), std::min(size_.height, whole_.size.height - y)},
          page,
          std::min(pages_, whole_.batch - page)};
}

}  // namespace tamis::cli
