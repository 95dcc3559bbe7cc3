#include "io/metadata/tags.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "io/samples.hpp"

namespace tamis::io {
namespace {

/// A value is `parts` numbers of one type.
struct ValueLayout {
  Type part = Type::u8;
  int parts = 0;

  [[nodiscard]] int bytes() const { return parts * size_of(part); }
};

ValueLayout value_layout(int type) {
  switch (type) {
    case TIFF_BYTE:
    case TIFF_ASCII:
    case TIFF_UNDEFINED: return {Type::u8, 1};
    case TIFF_SBYTE: return {Type::i8, 1};
    case TIFF_SHORT: return {Type::u16, 1};
    case TIFF_SSHORT: return {Type::i16, 1};
    case TIFF_LONG:
    case TIFF_IFD: return {Type::u32, 1};
    case TIFF_SLONG: return {Type::i32, 1};
    case TIFF_LONG8:
    case TIFF_IFD8: return {Type::u64, 1};
    case TIFF_SLONG8: return {Type::i64, 1};
    case TIFF_RATIONAL: return {Type::u32, 2};
    case TIFF_SRATIONAL: return {Type::i32, 2};
    case TIFF_FLOAT: return {Type::f32, 1};
    case TIFF_DOUBLE: return {Type::f64, 1};
    default: return {};
  }
}

void swap_values(Tag& tag) {
  swap_bytes(std::as_writable_bytes(std::span(tag.bytes)), size_of(value_layout(tag.type).part));
}

bool points_to_directory(int code) {
  return code == TIFFTAG_EXIFIFD || code == TIFFTAG_GPSIFD || code == TIFFTAG_INTEROPERABILITYIFD;
}

bool is_bulky(int code) {
  constexpr std::array codes{TIFFTAG_STRIPOFFSETS,   TIFFTAG_STRIPBYTECOUNTS, TIFFTAG_TILEOFFSETS,
                             TIFFTAG_TILEBYTECOUNTS, TIFFTAG_ICCPROFILE,      TIFFTAG_JPEGTABLES,
                             TIFFTAG_IMAGESOURCEDATA};
  return std::ranges::count(codes, code) != 0;
}

}  // namespace

Tag integer_tag(int code, int type, const std::vector<std::uint64_t>& values) {
  Tag tag{code, type, values.size()};
  for (const std::uint64_t value : values) tag.bytes += TagFormat{}.encode(value, value_layout(type).bytes());
  return tag;
}

Tag real_tag(int code, const std::vector<double>& values) {
  return bytes_tag(code, TIFF_DOUBLE, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
}

Tag fraction_tag(int code, double value) {
  double denominator = 1;
  while (denominator < 1e9 && value * denominator * 10 < UINT32_MAX && std::fmod(value * denominator, 1) != 0) {
    denominator *= 10;
  }
  const auto whole = [](double part) { return TagFormat{}.encode(std::llround(std::clamp(part, 1., 0x1p32 - 1)), 4); };
  return bytes_tag(code, TIFF_RATIONAL, whole(value * denominator) + whole(denominator));
}

Tag text_tag(int code, std::string_view text) { return bytes_tag(code, TIFF_ASCII, std::string(text) + '\0'); }

Tag bytes_tag(int code, int type, std::string bytes) {
  return {code, type, bytes.size() / value_layout(type).bytes(), std::move(bytes)};
}

const Tag* find_tag(const Tags& tags, int code) {
  const auto found = std::ranges::find(tags, code, &Tag::code);
  return found == tags.end() ? nullptr : &*found;
}

Tag* find_tag(Tags& tags, int code) { return const_cast<Tag*>(find_tag(std::as_const(tags), code)); }

void put(Tags& tags, Tag tag) {
  drop(tags, {tag.code});
  tags.push_back(std::move(tag));
}

bool drop(Tags& tags, std::initializer_list<int> codes) {
  return std::erase_if(tags, [&](const Tag& tag) { return std::ranges::count(codes, tag.code) != 0; }) != 0;
}

std::string_view text_of(const Tag& tag) { return tag.bytes.c_str(); }

std::vector<double> numbers_of(const Tags& tags, int code) {
  const Tag* tag = find_tag(tags, code);
  if (tag == nullptr || tag->type == TIFF_ASCII) return {};
  const ValueLayout layout = value_layout(tag->type);
  const auto* bytes = reinterpret_cast<const std::byte*>(tag->bytes.data());
  std::vector<double> numbers(tag->bytes.size() / layout.bytes());
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
    numbers[i] = sample_at(bytes, layout.part, i * layout.parts);
    if (layout.parts == 2) numbers[i] /= sample_at(bytes, layout.part, 2 * i + 1);
  }
  return numbers;
}

double number_of(const Tags& tags, int code, double otherwise) {
  const std::vector<double> numbers = numbers_of(tags, code);
  return numbers.empty() ? otherwise : numbers.front();
}

std::string TagFormat::encode(std::uint64_t value, int bytes) const {
  std::string encoded(reinterpret_cast<const char*>(&value), bytes);
  if (big_endian) std::ranges::reverse(encoded);
  return encoded;
}

std::string TagFormat::header(std::uint64_t first_directory) const {
  std::string bytes = big_endian ? "MM" : "II";
  bytes += big ? encode(TIFF_VERSION_BIG, 2) + encode(8, 2) + encode(0, 2) : encode(TIFF_VERSION_CLASSIC, 2);
  return bytes + encode(first_directory, offset_bytes());
}

TagReader::TagReader(Fetch fetch, std::uint64_t size)
    : fetch_(std::move(fetch)), size_(size), allowance_(4 * size + (1 << 26)) {
  std::string bytes;
  if (!load(0, 4, bytes)) return;
  format.big_endian = bytes[0] == 'M';
  format.big = decode(bytes.substr(2)) == TIFF_VERSION_BIG;
  if (load(format.offset_bytes(), format.offset_bytes(), bytes)) first_directory = decode(bytes);
}

Tags TagReader::read(std::uint64_t offset, int depth) {
  const int wide = format.offset_bytes();
  const int count_bytes = format.big ? 8 : 2;
  const int entry_bytes = 4 + 2 * wide;
  std::string entries;
  if (offset == 0 || !load(offset, count_bytes, entries)) return {};
  if (!load(offset + count_bytes, std::min<std::uint64_t>(decode(entries), 65535) * entry_bytes, entries)) return {};

  Tags tags;
  for (std::string_view entry = entries; !entry.empty(); entry.remove_prefix(entry_bytes)) {
    Tag tag{static_cast<int>(decode(entry.substr(0, 2))), static_cast<int>(decode(entry.substr(2, 2))),
            decode(entry.substr(4, wide))};
    // Some programs write a second description. Of any other tag, readers take the first.
    if (tag.code != TIFFTAG_IMAGEDESCRIPTION && find_tag(tags, tag.code) != nullptr) continue;
    if (load_values(tag, entry.substr(4 + wide, wide), depth)) tags.push_back(std::move(tag));
  }
  return tags;
}

bool TagReader::load(std::uint64_t offset, std::uint64_t count, std::string& bytes) {
  if (offset > size_ || count > std::min(size_ - offset, allowance_)) {
    found_damage = true;
    return false;
  }
  allowance_ -= count;
  bytes.resize(count);
  fetch_(offset, bytes.data(), count);
  return true;
}

/// `field` holds the values if they fit it, and otherwise their offset.
bool TagReader::load_values(Tag& tag, std::string_view field, int depth) {
  const int value_bytes = value_layout(tag.type).bytes();
  if (value_bytes == 0 || (tag.count > size_ && !is_bulky(tag.code))) {
    found_damage = true;
    return false;
  }
  if (is_bulky(tag.code)) return true;
  if (points_to_directory(tag.code)) {
    if (depth < (tag.code == TIFFTAG_INTEROPERABILITYIFD ? 2 : 1)) {
      tag.children = read(decode(field.substr(0, std::max(value_bytes, 4))), depth + 1);
    }
    return !tag.children.empty();
  }
  if (tag.count * value_bytes <= field.size()) {
    tag.bytes = field.substr(0, tag.count * value_bytes);
  } else {
    if (!load(decode(field), tag.count * value_bytes, tag.bytes)) return false;
    if (tag.code == EXIFTAG_MAKERNOTE) tag.place = decode(field);
  }
  if (format.big_endian) swap_values(tag);
  return true;
}

std::uint64_t TagReader::decode(std::string_view bytes) const {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[format.big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

std::uint64_t append_directory(Tags tags, TagFormat format, std::uint64_t start, std::string& bytes) {
  const auto append = [&](std::string_view more) {
    bytes.append((start + bytes.size()) % 2, '\0');
    bytes += more;
    return start + bytes.size() - more.size();
  };
  const int wide = format.offset_bytes();
  std::multimap<int, Tag> sorted;
  for (Tag& tag : tags) {
    if (!tag.bytes.empty() || !tag.children.empty()) sorted.emplace(int{tag.code}, std::move(tag));
  }
  std::string directory = format.encode(sorted.size(), format.big ? 8 : 2);
  for (auto& [code, tag] : sorted) {
    if (!tag.children.empty()) {
      const std::uint64_t offset = append_directory(std::move(tag.children), format, start, bytes);
      tag = integer_tag(tag.code, format.big ? TIFF_IFD8 : TIFF_LONG, {offset});
    }
    if (format.big_endian) swap_values(tag);
    if (std::ssize(tag.bytes) > wide) {
      const bool in_place = tag.place > start && tag.place - start < bytes.size() &&
                            bytes.compare(tag.place - start, tag.bytes.size(), tag.bytes) == 0;
      tag.bytes = format.encode(in_place ? tag.place : append(tag.bytes), wide);
    }
    tag.bytes.resize(wide);
    directory += format.encode(tag.code, 2) + format.encode(tag.type, 2) + format.encode(tag.count, wide) + tag.bytes;
  }
  return append(directory + format.encode(0, wide));
}

}  // namespace tamis::io
