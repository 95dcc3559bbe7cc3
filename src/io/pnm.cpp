// Netpbm's PBM, PGM and PPM, plain or binary, and their float cousin PFM.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <vector>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

/// The words of a header or a plain raster, between white space and comments.
class Words {
 public:
  explicit Words(InputFile& source) : file_(source.file()) {}

  /// The next character that is not white space, or EOF.
  int visible() {
    int c = next();
    while (std::isspace(c) != 0) c = next();
    return c;
  }

  /// Consumes one character after the number, which is all that parts a header from a binary raster.
  template <class Number>
  Number number(const char* what) {
    std::string word;
    for (int c = visible(); c != EOF && std::isspace(c) == 0 && word.size() < 40; c = next()) {
      word += std::isprint(c) != 0 ? static_cast<char>(c) : '?';
    }
    if (word.empty()) fail("the file is truncated before ", what);
    Number value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || end != word.data() + word.size()) fail("'", word, "' is not valid as ", what);
    return value;
  }

  /// Whether the last word ended in a carriage return, which a line feed may follow.
  [[nodiscard]] bool at_return() const { return last_ == '\r'; }

 private:
  int next() {
    last_ = getc_unlocked(file_);
    if (last_ == '#') {
      while (last_ != EOF && last_ != '\n' && last_ != '\r') last_ = getc_unlocked(file_);
    }
    return last_;
  }

  std::FILE* file_;
  int last_ = EOF;
};

[[noreturn]] void fail_above(double sample, std::uint32_t max_value) {
  fail("the sample ", sample, " is above the header's maximum, ", max_value);
}

void read_plain(Words& words, bool bitmap, std::uint32_t max_value, Image& image) {
  const std::span<std::byte> bytes = bytes_of(image);
  const int size = size_of(image.type());
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    std::uint32_t sample = 0;
    if (bitmap) {  // Its digits need no space between them.
      const int digit = words.visible();
      if (digit != '0' && digit != '1') fail(digit == EOF ? "the file is truncated" : "a PBM's samples are 0 or 1");
      sample = digit == '0' ? 1 : 0;
    } else {
      sample = words.number<std::uint32_t>("a sample");
    }
    if (sample > max_value) fail_above(sample, max_value);
    std::memcpy(&bytes[at], &sample, size);
  }
  if (words.visible() != EOF) fail("the file has more samples than its header says");
}

void read_bits(InputFile& source, View image) {
  std::vector<std::byte> row((image.size.width + 7) / 8);
  for (std::int64_t y = 0; y < image.size.height; ++y) {
    source.read(row.data(), row.size());
    for (std::byte& byte : row) byte = ~byte;  // 1 is black.
    unpack({.bits = 1}, row.data(), image.size.width, image.type, image.row(y), 1);
  }
}

void read_integers(InputFile& source, std::uint32_t max_value, Image& image) {
  const std::span<std::byte> bytes = bytes_of(image);
  source.read(bytes.data(), bytes.size());
  swap_bytes(bytes, size_of(image.type()));
  if (max_value == 255 || max_value == 65535) return;
  for (std::int64_t i = 0; i < image.size().area() * image.channels(); ++i) {
    if (const double sample = sample_at(bytes.data(), image.type(), i); sample > max_value)
      fail_above(sample, max_value);
  }
}

void read_floats(InputFile& source, bool big_endian, Image& image) {
  const View view = image;
  for (std::int64_t y = view.size.height - 1; y >= 0; --y) source.read(view.row(y), view.row_bytes());
  if (big_endian) swap_bytes(bytes_of(image), sizeof(float));
}

void write_bits(OutputFile& sink, ConstView image) {
  std::vector<std::byte> row((image.size.width + 7) / 8);
  for (std::int64_t y = 0; y < image.size.height; ++y) {
    pack(image.row(y), image.type, image.size.width, {.max_value = 1}, row.data());
    for (std::byte& byte : row) byte = ~byte;
    row.back() &= std::byte{0xff} << (-image.size.width & 7);
    sink.write(row.data(), row.size());
  }
}

}  // namespace

Picture decode_pnm(InputFile& source, const ReadOptions& options) {
  Words words(source);
  const int form = words.visible() == 'P' ? words.visible() : EOF;
  const auto is = [&](std::string_view forms) { return std::ranges::count(forms, form) > 0; };
  if (!is("123456fF")) fail("PAM is not supported");
  const bool bitmap = is("14");
  const bool floats = is("fF");

  const Size size{words.number<std::int64_t>("the width"), words.number<std::int64_t>("the height")};
  const double scale = floats ? words.number<double>("the scale") : 1;
  if (!(scale < 0 || scale > 0)) fail("the scale is ", scale, ", which does not give the byte order");
  const std::uint32_t max_value = bitmap || floats ? 1 : words.number<std::uint16_t>("the maximum, from 1 to 65535");
  if (max_value == 0) fail("the maximum is 0");
  const Type integers = type_for({.bits = bitmap ? 1 : max_value > 255 ? 16 : 8}, options);
  const RawLayout layout{floats ? Type::f32 : integers, size, is("36F") ? 3 : 1};
  const std::uint64_t bytes = checked_bytes(layout, options.max_bytes);

  if (is("123")) {
    if (source.remaining() < bytes / size_of(layout.type)) fail("the file is truncated");
  } else {
    const std::uint64_t raster = bitmap ? (size.width + 7) / 8 * size.height : bytes;
    if (words.at_return() && source.remaining() > raster && source.peek(1) == "\n") std::getc(source.file());
    const bool ends_in_newline = source.remaining() == raster + 1 && !words.at_return();
    if (!ends_in_newline) source.expect_remaining(raster);
  }

  Picture picture{allocate(layout, options)};
  if (is("123")) {
    read_plain(words, bitmap, max_value, picture.image);
  } else if (bitmap) {
    read_bits(source, picture.image);
  } else if (floats) {
    read_floats(source, scale > 0, picture.image);
  } else {
    read_integers(source, max_value, picture.image);
  }
  if (!is("123") && source.remaining() > 0 && source.peek(1) != "\n")
    fail("the file has more samples than its header says");
  if (!floats) picture.metadata.max_value = max_value_for(layout.type, max_value);
  spread(picture.image, picture.metadata.max_value);
  return picture;
}

void encode_pnm(OutputFile& sink, ConstView image, const WriteOptions& /*options*/, const Carried& carried) {
  const auto write_header = [&](std::string_view form, std::string_view last) {
    sink.write(form);
    sink.write(std::to_string(image.size.width) + ' ' + std::to_string(image.size.height) + '\n');
    sink.write(last);
  };
  if (image.type == Type::boolean) {
    write_header("P4\n", "");
    return write_bits(sink, image);
  }
  if (image.type == Type::f32) {
    write_header(image.channels == 1 ? "Pf\n" : "PF\n", "-1.0\n");
    for (std::int64_t y = image.size.height - 1; y >= 0; --y) sink.write(image.row(y), image.row_bytes());
    return;
  }
  const Depth depth = original_depth(image, carried.metadata).value_or(Depth{image.type == Type::u8 ? 255U : 65535U});
  write_header(image.channels == 1 ? "P5\n" : "P6\n", std::to_string(depth.max_value) + '\n');
  std::vector<std::byte> row(image.row_bytes());
  for (std::int64_t y = 0; y < image.size.height; ++y) {
    std::memcpy(row.data(), image.row(y), row.size());
    swap_bytes(row, size_of(image.type));
    if (depth.step > 1) {
      for (std::byte& sample : row) sample = static_cast<std::byte>(std::to_integer<int>(sample) / depth.step);
    }
    sink.write(row.data(), row.size());
  }
}

}  // namespace tamis::io
