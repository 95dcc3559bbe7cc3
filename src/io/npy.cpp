// NumPy's array files: a Python dictionary that gives the type, order and shape, then the samples.
#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <vector>

#include "io/codecs.hpp"
#include "io/plain.hpp"

namespace tamis::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  Encoding encoding;
  bool boolean = false;  ///< Then each sample is a byte.
  bool big_endian = false;
  bool column_major = false;
  std::vector<std::int64_t> shape;
};

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// The rest of the dictionary, from the value of `key` on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t at = dictionary.find(key);
  if (at == std::string_view::npos) fail("the NPY header has no '", key, "'");
  return skip(skip(dictionary.substr(at + key.size()), "'\""), ": ");
}

void parse_type(std::string_view text, Header& header) {
  if (text.starts_with('[')) fail("NPY arrays of records are not supported");
  text = skip(text, "'\"");
  const std::string_view code = text.substr(0, text.find_first_of("'\""));
  const auto among = [&](int index, std::string_view allowed) { return std::ranges::count(allowed, code[index]) > 0; };
  if (code.size() != 3 || !among(0, "<>|=") || !among(1, "biuf") || !among(2, "1248")) {
    fail("the NPY type '", code.substr(0, std::min<std::size_t>(code.find('\n'), 12)),
         "' is not supported; booleans, integers and floats of up to 64 bits are");
  }
  header.big_endian = code[0] == '>';
  header.boolean = code[1] == 'b';
  header.encoding = {static_cast<Encoding::Kind>(header.boolean ? 'u' : code[1]), 8 * (code[2] - '0')};
}

std::vector<std::int64_t> parse_shape(std::string_view text) {
  std::vector<std::int64_t> shape;
  if (!text.starts_with('(')) fail("the NPY shape is not a tuple");
  for (text = skip(text, "( "); !text.starts_with(')');) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (error != std::errc{}) fail("the NPY shape is not a tuple of sizes");
    text = skip(text.substr(end - text.data()), "L, ");  // Python 2 wrote 3L.
  }
  return shape;
}

Header read_header(InputFile& source) {
  std::array<char, magic.size() + 2> start{};
  source.read(start.data(), start.size());
  const int version = start[magic.size()];
  if (version < 1 || version > 3) fail("NPY version ", version, " is not supported");
  std::uint32_t length = 0;
  source.read(&length, version == 1 ? 2 : 4);
  if (length > source.remaining()) fail("the file is truncated within its header");
  if (length > 1 << 20) fail("the NPY header claims ", length, " bytes");
  std::string dictionary(length, '\0');
  source.read(dictionary.data(), length);

  Header header;
  parse_type(value_of(dictionary, "descr"), header);
  header.shape = parse_shape(value_of(dictionary, "shape"));
  const std::string_view order = value_of(dictionary, "fortran_order");
  header.column_major = order.starts_with("True");
  if (!header.column_major && !order.starts_with("False")) fail("the NPY fortran_order is neither True nor False");
  return header;
}

RawLayout array_layout(const Header& header, const ReadOptions& options) {
  const std::optional<Axes> axes = options.axes;
  std::vector<std::int64_t> shape = header.shape;
  if (shape.empty() || shape.size() > 4) fail("the array has ", shape.size(), " axes, not 1 to 4");
  if (shape.size() == 3 && !axes && shape[2] > 4) {
    fail("the shape (", shape[0], ", ", shape[1], ", ", shape[2], ") could be a stack of images or one image with ",
         shape[2], " channels; set `axes` to nhw or hwc");
  }
  if (shape.size() < 3 || (shape.size() == 3 && axes == Axes::nhw)) shape.push_back(1);
  shape.insert(shape.begin(), 4 - shape.size(), 1);
  if (shape[3] < 0 || shape[3] > std::numeric_limits<int>::max()) fail("the array has ", shape[3], " channels");
  const Type type = header.boolean && options.stored_types ? Type::boolean : type_for(header.encoding, options);
  return {type, {shape[2], shape[1]}, static_cast<int>(shape[3]), shape[0]};
}

/// Reads the file's fastest axis a run at a time, and scatters each run to where row-major order has it.
void read_column_major(InputFile& source, const Header& header, Image& image) {
  const int size = size_of(image.type());
  const std::int64_t count = std::ssize(bytes_of(image)) / size;
  struct Axis {
    std::int64_t length;
    std::ptrdiff_t stride;
  };
  std::vector<Axis> axes;  // Fastest first.
  axes.reserve(header.shape.size());
  for (std::ptrdiff_t stride = count * size; const std::int64_t length : header.shape) {
    axes.push_back({length, stride /= length});
  }

  const int stored_size = header.encoding.bits / 8;
  std::vector<std::byte> buffer(1 << 16);
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t run = std::min(axes[0].length - done % axes[0].length, std::ssize(buffer) / stored_size);
    std::byte* to = bytes_of(image).data();
    for (std::int64_t index = done; const auto [length, stride] : axes) {
      to += index % length * stride;
      index /= length;
    }
    source.read(buffer.data(), run * stored_size);
    if (header.big_endian) swap_bytes(std::span(buffer).first(run * stored_size), stored_size);
    unpack(header.encoding, buffer.data(), run, image.type(), to, axes[0].stride);
    done += run;
  }
}

}  // namespace

std::unique_ptr<Source> open_npy(InputFile file, const ReadOptions& options) {
  const Header header = read_header(file);
  const RawLayout layout = array_layout(header, options);
  if (!header.column_major)
    return open_plain(std::move(file), layout, header.encoding, header.big_endian, options.page);
  file.expect_remaining(checked_bytes(layout, options.max_bytes) / size_of(layout.type) * (header.encoding.bits / 8));
  Picture picture{allocate(layout, options)};
  read_column_major(file, header, picture.image);
  return hold(std::move(picture), options.page);
}

std::unique_ptr<Sink> create_npy(OutputFile& file, const RawLayout& image) {
  const char kind = image.type == Type::boolean ? 'b' : static_cast<char>(encoding_of(image.type).kind);
  std::ostringstream dictionary;
  dictionary.imbue(std::locale::classic());
  dictionary << "{'descr': '" << (size_of(image.type) == 1 ? '|' : '<') << kind << size_of(image.type)
             << "', 'fortran_order': False, 'shape': (";
  if (image.batch > 1) dictionary << image.batch << ", ";
  dictionary << image.size.height << ", " << image.size.width;
  // A stack of very narrow images keeps its channel axis, or it would read back as one image.
  if (image.channels > 1 || (image.batch > 1 && image.size.width <= 4)) dictionary << ", " << image.channels;
  dictionary << "), }";

  constexpr std::size_t preamble = magic.size() + 4;
  std::string text = dictionary.str();
  text.append(63 - (preamble + text.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)};
  return create_plain(file.file(), image, std::string(magic) + version_and_length + text);
}

}  // namespace tamis::io
