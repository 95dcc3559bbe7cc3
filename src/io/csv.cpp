// Samples as text, a row to a line.
#include <array>
#include <charconv>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace tamis::io {

void encode_csv(OutputFile& sink, ConstView image, const WriteOptions& /*options*/, const Carried& /*carried*/) {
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
