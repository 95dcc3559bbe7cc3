// The tags of TIFF and Exif, as they are stored. libtiff gives back only what it knows, and rounds fractions.
#pragma once

#include <tiff.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace tamis::io {

struct Tag {
  int code = 0;
  int type = TIFF_UNDEFINED;
  std::uint64_t count = 0;
  std::string bytes = {};          ///< The values, little-endian. Those that `TagReader` skips are not here.
  std::vector<Tag> children = {};  ///< In place of values, the directory that the tag points to.
  /// Where a camera's own notes lay. They may point into the file, so they are best left there.
  std::uint64_t place = 0;
};

using Tags = std::vector<Tag>;

/// For a `type` of `TIFF_SHORT`, `TIFF_LONG` or `TIFF_LONG8`.
Tag integer_tag(int code, int type, const std::vector<std::uint64_t>& values);
Tag real_tag(int code, const std::vector<double>& values);
/// The nearest decimal fraction, for a `value` above 0.
Tag fraction_tag(int code, double value);
Tag text_tag(int code, std::string_view text);
Tag bytes_tag(int code, int type, std::string bytes);

/// Null if there is none.
const Tag* find_tag(const Tags& tags, int code);
Tag* find_tag(Tags& tags, int code);
/// Adds `tag`, in place of any with its code.
void put(Tags& tags, Tag tag);
/// Whether any of them was there.
bool drop(Tags& tags, std::initializer_list<int> codes);

std::string_view text_of(const Tag& tag);
/// Empty if the tag is absent or holds no numbers.
std::vector<double> numbers_of(const Tags& tags, int code);
double number_of(const Tags& tags, int code, double otherwise);

struct TagFormat {
  bool big_endian = false;
  bool big = false;  ///< BigTIFF.

  [[nodiscard]] int offset_bytes() const { return big ? 8 : 4; }
  /// `value` as an integer of this many bytes.
  [[nodiscard]] std::string encode(std::uint64_t value, int bytes) const;
  /// A file's first bytes, which end with the offset of its first directory.
  [[nodiscard]] std::string header(std::uint64_t first_directory) const;
};

/// Reads directories from a file, or from a block of Exif. It leaves out what is damaged, and says so.
class TagReader {
 public:
  using Fetch = std::function<void(std::uint64_t offset, char* to, std::size_t count)>;

  TagReader(Fetch fetch, std::uint64_t size);

  /// It skips the values of tags that can be as large as the image, such as the offsets of its strips.
  Tags read(std::uint64_t offset, int depth = 0);

  TagFormat format;
  std::uint64_t first_directory = 0;
  bool found_damage = false;

 private:
  bool load(std::uint64_t offset, std::uint64_t count, std::string& bytes);
  bool load_values(Tag& tag, std::string_view field, int depth);
  [[nodiscard]] std::uint64_t decode(std::string_view bytes) const;

  Fetch fetch_;
  std::uint64_t size_;
  std::uint64_t allowance_;  ///< Any number of tags can point to the same bytes.
};

/// Appends the values of `tags` and then their directory to `bytes`, which lie at `start` in a file, and gives the
/// directory's offset. Values that are already in their `place` are not repeated. `bytes` then end with a link to the
/// next directory, which is 0.
std::uint64_t append_directory(Tags tags, TagFormat format, std::uint64_t start, std::string& bytes);

}  // namespace tamis::io
