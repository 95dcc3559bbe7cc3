#include "partition.hpp"

#include <algorithm>

#include "numbers.hpp"
#include "report.hpp"

namespace tamis::cli {
namespace {

std::int64_t round_up(std::int64_t length, std::int64_t step) { return (length + step - 1) / step * step; }

/// For the widest picture of the chain.
std::int64_t pixel_bytes(const Survey& survey, std::size_t slots) {
  std::int64_t most = 1;
  for (Chain::Slot slot = 0; slot < slots; ++slot) {
    const Picture& picture = survey.blank(slot);
    most = std::max(most, std::int64_t{picture.image.channels()} * size_of(picture.image.type()));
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

/// The start of a sentence that ends with how much a part takes.
std::string least_need(const Survey& survey) {
  if (!survey.needs_stack().empty()) return survey.needs_stack() + " needs the whole image at once, which takes ";
  if (!survey.needs_volume().empty())
    return survey.needs_volume() + " needs all slices of a volume at once, which take ";
  if (!survey.needs_page().empty()) return survey.needs_page() + " needs a whole page at once, which takes ";
  return "the least part that the chain can work on takes ";
}

}  // namespace

Partition::Partition(const Command& command, const Files& files, const Survey& survey, Size block, Device device)
    : whole_(survey.all_of(command.chain.output_slot()).size()),
      all_volumes_(survey.layout(command.chain.output_slot()).batch / whole_.depth),
      block_(block),
      size_(whole_) {
  const auto limit = static_cast<std::int64_t>(command.read.max_bytes);
  const std::int64_t most_bytes = std::max(limit / tuning::parts_held, tuning::least_part_bytes);
  const std::int64_t bytes = std::min(most_bytes, device.is_cuda() ? tuning::gpu_part_bytes : tuning::cpu_part_bytes);
  const std::int64_t pixel = pixel_bytes(survey, files.size());
  if (survey.needs_stack().empty()) {
    choose(survey, bytes / pixel, most_bytes / pixel, files[Chain::input_slot]->tile());
  } else {
    volumes_ = all_volumes_;
  }
  while (bytes_read(files, survey) > static_cast<double>(limit)) {
    if (halve(survey)) continue;
    throw Error(ErrorCode::out_of_memory,
                least_need(survey) + over_limit(bytes_read(files, survey), command.read.max_bytes));
  }
}

/// A part has about `pixels`. With a halo along z it keeps whole pages up to `most_pixels`, since a file often
/// compresses a page as one strip, which each band would decode again.
void Partition::choose(const Survey& survey, std::int64_t pixels, std::int64_t most_pixels, std::optional<Size> tile) {
  std::int64_t page_pixels = 1;
  for (const volume::Cuboid cuboid : survey.cuboids_for({0, 0, 0, whole_.width, whole_.height, whole_.depth})) {
    page_pixels = std::max(page_pixels, cuboid.size().slice().area());
  }
  const std::int64_t pages = pixels / page_pixels;
  const std::int64_t halos = 2 * survey.halo().depth;
  if (survey.needs_volume().empty()) {
    const std::int64_t least = std::clamp(most_pixels / page_pixels - halos, halos, halos * tuning::halos_per_part);
    size_.depth = std::clamp<std::int64_t>(std::max(pages, least), 1, whole_.depth);
  }
  volumes_ = std::clamp<std::int64_t>(pages / whole_.depth, 1, all_volumes_);

  const std::int64_t slices = std::min(size_.depth + halos, whole_.depth);
  const std::int64_t slice_pixels = slices > 1 ? most_pixels / slices : pixels;
  if (!survey.needs_page().empty() || page_pixels <= slice_pixels) return;
  const Size band = choose_size(whole_.slice(), slice_pixels, survey.halo().slice(), block_, tile);
  size_ = {band.width, band.height, size_.depth};
}

bool Partition::halve(const Survey& survey) {
  if (!survey.needs_stack().empty()) return false;
  const bool narrower = survey.needs_page().empty() && size_.width > block_.width;
  const bool lower = survey.needs_page().empty() && size_.height > block_.height;
  const bool thinner = survey.needs_volume().empty() && size_.depth > 1;
  if (volumes_ > 1) {
    volumes_ /= 2;
  } else if (thinner && (size_.depth >= size_.height || !(lower || narrower))) {
    size_.depth /= 2;
  } else if (lower && (size_.height >= size_.width / 8 || !narrower)) {
    size_.height = round_up(size_.height / 2, block_.height);
  } else if (narrower) {
    size_.width = round_up(size_.width / 2, block_.width);
  } else {
    return false;
  }
  return true;
}

double Partition::bytes_read(const Files& files, const Survey& survey) const {
  const Cuboids cuboids =
      survey.cuboids_for({(whole_.width - size_.width) / 2, (whole_.height - size_.height) / 2,
                          (whole_.depth - size_.depth) / 2, size_.width, size_.height, size_.depth});
  double most = 0;
  for (Chain::Slot slot = 0; slot < files.size(); ++slot) {
    if (files[slot] == nullptr) continue;
    const io::RawLayout& file = files[slot]->layout();
    const volume::Size size = cuboids[slot].size();
    const double bytes =
        bytes_of({file.type, size.slice(), file.channels, std::min(size.depth * volumes_, file.batch)});
    most = std::max(most, std::min(bytes, bytes_of(file)));
  }
  return most;
}

Part Partition::operator[](std::int64_t index) const {
  const std::int64_t y = index % bands() * size_.height;
  const std::int64_t x = index / bands() % columns() * size_.width;
  const std::int64_t z = index / bands() / columns() % slabs() * size_.depth;
  const std::int64_t volume = index / bands() / columns() / slabs() * volumes_;
  return {{x, y, z, std::min(size_.width, whole_.width - x), std::min(size_.height, whole_.height - y),
           std::min(size_.depth, whole_.depth - z)},
          volume,
          std::min(volumes_, all_volumes_ - volume)};
}

}  // namespace tamis::cli
