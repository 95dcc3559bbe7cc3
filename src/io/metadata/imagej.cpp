#include <algorithm>
#include <cstring>

#include "io/metadata/dialects.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

/// The lines of a description.
class Settings {
 public:
  explicit Settings(std::string_view description) : text_(description) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] std::string word(std::string_view key, std::string_view otherwise = {}) const {
    const std::size_t line = find(key);
    if (line == std::string::npos) return std::string(otherwise);
    const std::size_t start = line + key.size() + 2;
    return text_.substr(start, text_.find('\n', start) - start);
  }
  [[nodiscard]] std::optional<double> number(std::string_view key) const { return number_in(word(key)); }
  [[nodiscard]] std::int64_t count(std::string_view key) const {
    const double value = number(key).value_or(1);
    return value >= 1 && value <= INT32_MAX ? static_cast<std::int64_t>(value) : 1;
  }

  void remove(std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      for (std::size_t line = find(key); line != std::string::npos; line = find(key)) {
        text_.erase(line, text_.find('\n', line + 1) - line);
      }
    }
  }
  void set(std::string_view key, const std::string& value) {
    remove({key});
    text_.append(text_.ends_with('\n') ? "" : "\n").append(key).append("=").append(value).append("\n");
  }

 private:
  [[nodiscard]] std::size_t find(std::string_view key) const { return text_.find(("\n" + std::string(key)) + '='); }

  std::string text_;
};

/// The items of one kind in the tag of colours and labels. Their numbers and UTF-16 are little-endian.
struct Block {
  std::string kind;
  std::vector<std::string> items;
};

using Blocks = std::vector<Block>;

/// The first piece lists each kind and its count of items, and the others are those items.
std::optional<Blocks> read_blocks(std::string_view data, const std::vector<double>& sizes) {
  std::vector<std::string> pieces;
  for (const double size : sizes) {
    if (!(size >= 0 && size <= static_cast<double>(data.size()))) return {};
    data.remove_prefix(pieces.emplace_back(data.substr(0, static_cast<std::size_t>(size))).size());
  }
  if (pieces.empty() || !(pieces[0].starts_with("IJIJ") || pieces[0].starts_with("JIJI"))) return {};
  const auto to_little_endian = [big = pieces[0].starts_with("IJIJ")](std::string& bytes, int width) {
    if (big) swap_bytes(std::as_writable_bytes(std::span(bytes)), width);
  };
  to_little_endian(pieces[0], 4);

  Blocks blocks;
  auto next = pieces.begin() + 1;
  for (std::string_view list = std::string_view(pieces[0]).substr(4); list.size() >= 8; list.remove_prefix(8)) {
    std::uint32_t count = 0;
    std::memcpy(&count, &list[4], 4);
    if (count > pieces.end() - next) return {};
    Block& block = blocks.emplace_back(Block{{list.rend() - 4, list.rend()}, {next, next + count}});
    next += count;
    const bool text = block.kind == "info" || block.kind == "labl" || block.kind == "prop";
    for (std::string& item : block.items) to_little_endian(item, text ? 2 : block.kind == "rang" ? 8 : 1);
  }
  return blocks;
}

void write_blocks(const Blocks& blocks, Tags& tags) {
  std::string list = "JIJI";
  std::string data;
  std::vector<std::uint64_t> sizes(1);
  for (const Block& block : blocks) {
    if (block.items.empty()) continue;
    list.append(block.kind.rbegin(), block.kind.rend()).append(TagFormat{}.encode(block.items.size(), 4));
    for (const std::string& item : block.items) {
      data += item;
      sizes.push_back(item.size());
    }
  }
  if (sizes.size() == 1) return;
  sizes.front() = list.size();
  put(tags, integer_tag(imagej_sizes_tag, TIFF_LONG, sizes));
  put(tags, bytes_tag(imagej_data_tag, TIFF_BYTE, list + data));
}

/// A lone image has its colours in TIFF's own tag and its display range in the description.
void keep_page(Blocks& blocks, std::size_t page, Settings& settings, Tags& tags) {
  const std::size_t channel = page % settings.count("channels");
  for (auto& [kind, items] : blocks) {
    if (kind == "labl" || kind == "luts") {
      const std::size_t index = kind == "labl" ? page : channel;
      items = index < items.size() ? std::vector{items[index]} : std::vector<std::string>{};
    }
    if (kind == "luts" && !items.empty() && items[0].size() == 768) {
      std::vector<std::uint64_t> colours;
      for (const unsigned char level : items[0]) colours.push_back(level * 257);
      put(tags, integer_tag(TIFFTAG_COLORMAP, TIFF_SHORT, colours));
    }
    if (kind == "rang" && !items.empty() && items[0].size() >= 16 * (channel + 1)) {
      items = {items[0].substr(16 * channel, 16)};
      const auto* range = reinterpret_cast<const std::byte*>(items[0].data());
      settings.set("min", text_for(sample_at(range, Type::f64, 0)));
      settings.set("max", text_for(sample_at(range, Type::f64, 1)));
    }
  }
}

void adjust_blocks(Tags& tags, const Change& change, Settings& settings, Subjects& omissions) {
  const Tag* data = find_tag(tags, imagej_data_tag);
  if (data == nullptr) return;
  std::optional<Blocks> blocks = read_blocks(data->bytes, numbers_of(tags, imagej_sizes_tag));
  drop(tags, {imagej_sizes_tag, imagej_data_tag});
  if (!blocks || change.restacked()) {
    omissions.insert("ImageJ's colours and labels");
    return;
  }
  if (change.page) keep_page(*blocks, *change.page, settings, tags);
  for (auto& [kind, items] : *blocks) {
    const bool misplaced = (kind == "roi " || kind == "over") && (change.moved() || change.page);
    if (misplaced) omissions.insert("ImageJ's selections");
    if (misplaced || (kind == "rang" && !change.same_quantity)) items.clear();
  }
  write_blocks(*blocks, tags);
}

/// The origins count pixels from the image's first to the one whose coordinate is 0.
void move_origin(Settings& settings, std::string_view key, std::int64_t pixels) {
  if (pixels != 0) settings.set(key, text_for(settings.number(key).value_or(0) - static_cast<double>(pixels)));
}

}  // namespace

std::int64_t imagej_images(std::string_view description) { return Settings(description).count("images"); }

void adjust_imagej(std::string& description, Tags& tags, const Change& change, Subjects& omissions) {
  Settings settings(description);
  adjust_blocks(tags, change, settings, omissions);
  if (description.empty()) return;

  move_origin(settings, "xorigin", change.origin.x);
  move_origin(settings, "yorigin", change.origin.y);
  if (change.page)
    move_origin(settings, "zorigin", *change.page / settings.count("channels") % settings.count("slices"));
  if (settings.count("images") != change.to.batch) {
    settings.remove({"images", "channels", "slices", "frames", "hyperstack", "mode"});
    if (change.to.batch > 1) settings.set("images", std::to_string(change.to.batch));
  }
  if (!change.same_quantity) settings.remove({"min", "max", "cf", "c0", "c1", "c2", "c3", "c4", "vunit", "zeroclip"});
  description = settings.text();
}

void calibrate_imagej(std::string_view description, const Tags& tags, Calibration& calibration) {
  const Settings settings(description);
  const auto unit = [&](std::string_view key) {
    std::string word = settings.word(key, settings.word("unit"));
    constexpr std::string_view micro = "\\u00B5";
    return word.starts_with(micro) ? word.replace(0, micro.size(), "\u00b5") : word;
  };
  if (!unit("unit").empty()) {
    // The resolution's own unit does not count.
    const bool stated = resolution_in(tags).has_value();
    calibration.x = {'X', 1, stated ? 1 / number_of(tags, TIFFTAG_XRESOLUTION, 1) : 1, unit("unit")};
    calibration.y = {'Y', 1, stated ? 1 / number_of(tags, TIFFTAG_YRESOLUTION, 1) : 1, unit("yunit")};
  }
  std::optional<double> depth = settings.number("spacing");
  if (!depth && !unit("zunit").empty()) depth = 1;  // ImageJ does not write a spacing of 1.
  // ImageJ takes the pages of a stack that counts no axis for slices.
  const bool plain = settings.number("spacing") && settings.count("frames") == 1 && settings.count("channels") == 1;
  calibration.pages = {{'T', settings.count("frames"), settings.number("finterval"), settings.word("tunit", "sec")},
                       {'Z', settings.count(plain ? "images" : "slices"), depth, unit("zunit")},
                       {'C', settings.count("channels")}};
}

}  // namespace tamis::io
