// Samples with no header: as they lie in memory, or as text.
#include <array>
#include <charconv>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace tamis::io {

Picture decode_raw(InputFile& source, const ReadOptions& options) {
  source.expect_remaining(checked_bytes(*options.raw, options));
  Image image = allocate(*options.raw, options);
  source.read(image.view().data, source.size());
  if (image.type() == Type::boolean) {
    for (std::byte& sample : bytes_of(image)) sample = sample == std::byte{0} ? std::byte{0} : std::byte{1};
  }
  return {std::move(image)};
}

void encode_raw(OutputFile& sink, ConstView image, const WriteOptions& /*options*/) {
  for (std::int64_t index = 0; index < image.batch; ++index) {
    for (std::int64_t y = 0; y < image.size.height; ++y) sink.write(image.row(y, index), image.row_bytes());
  }
}

void encode_csv(OutputFile& sink, ConstView image, const WriteOptions& /*options*/) {
  const std::int64_t count = image.size.width * image.channels;
  std::array<char, 32> text{};
  const auto print = [&](auto value) { sink.write({text.data(), std::to_chars(text.begin(), text.end(), value).ptr}); };
  for (std::int64_t index = 0; index < image.batch; ++index) {
    for (std::int64_t y = 0; y < image.size.height; ++y) {
      for (std::int64_t i = 0; i < count; ++i) {
        const double value = sample_at(image.row(y, index), image.type, i);
        if (image.type == Type::f64) {
          print(value);
        } else if (is_float(image.type)) {
          print(static_cast<float>(value));
        } else if (image.type == Type::u64) {
          print(image.row<std::uint64_t>(y, index)[i]);
        } else {
          print(image.type == Type::i64 ? image.row<std::int64_t>(y, index)[i] : static_cast<std::int64_t>(value));
        }
        sink.write(i + 1 < count ? "," : "\n");
      }
    }
  }
}

}  // namespace tamis::io
