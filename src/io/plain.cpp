#include "io/plain.hpp"

#include <algorithm>
#include <vector>

namespace tamis::io {
namespace {

/// Calls `visit(memory, first, count)` for each run of samples that adjoin both in `part` and in the file, where
/// `first` counts the file's samples before it.
template <class Part, class Visit>
void for_each_run(Part part, Place place, const RawLayout& file, Visit visit) {
  const bool rows_adjoin = part.size.width == file.size.width && part.row_stride == part.row_bytes();
  const std::int64_t rows = rows_adjoin ? part.size.height : 1;
  for (std::int64_t index = 0; index < part.batch; ++index) {
    for (std::int64_t y = 0; y < part.size.height; y += rows) {
      const std::int64_t row = (place.page + index) * file.size.height + place.y + y;
      visit(part.row(y, index), (row * file.size.width + place.x) * file.channels,
            rows * part.size.width * file.channels);
    }
  }
}

class PlainSource : public Source {
 public:
  PlainSource(InputFile file, const RawLayout& whole, Encoding encoding, bool big_endian,
              std::optional<std::int64_t> page)
      : file_(std::move(file)), start_(file_.size() - file_.remaining()), encoding_(encoding), big_endian_(big_endian) {
    layout = whole;
    const std::uint64_t bytes = checked_bytes(whole) / size_of(whole.type) * stored_size();
    file_.expect_remaining(bytes);
    if (!page) return;
    check_page(*page, whole.batch);
    start_ += bytes / whole.batch * *page;
    layout.batch = 1;
  }

  void read(View part, Place place) override {
    const bool as_stored = part.type != Type::boolean && encoding_of(part.type) == encoding_;
    for_each_run(part, place, layout, [&](std::byte* to, std::int64_t first, std::int64_t count) {
      as_stored ? fetch(first, count, to) : fetch_and_convert(first, count, to);
    });
  }

 private:
  [[nodiscard]] int stored_size() const { return encoding_.bits / 8; }

  void fetch(std::int64_t first, std::int64_t count, std::byte* to) const {
    const std::span bytes(to, count * stored_size());
    file_.read_at(start_ + first * stored_size(), bytes.data(), bytes.size());
    if (big_endian_) swap_bytes(bytes, stored_size());
  }

  void fetch_and_convert(std::int64_t first, std::int64_t count, std::byte* to) {
    constexpr std::int64_t most = 1 << 13;
    const int size = size_of(layout.type);
    buffer_.resize(most * stored_size());
    for (std::int64_t done = 0; done < count; done += most) {
      const std::int64_t run = std::min(most, count - done);
      fetch(first + done, run, buffer_.data());
      unpack(encoding_, buffer_.data(), run, layout.type, to + done * size, size);
    }
  }

  InputFile file_;
  std::uint64_t start_;
  Encoding encoding_;
  bool big_endian_;
  std::vector<std::byte> buffer_;
};

class PlainSink : public Sink {
 public:
  PlainSink(std::FILE* file, const RawLayout& layout, std::string_view header)
      : file_(file), layout_(layout), start_(header.size()) {
    write_at(file, 0, header.data(), header.size());
  }

  void write(ConstView part, Place place) override {
    const int size = size_of(part.type);
    for_each_run(part, place, layout_, [&](const std::byte* from, std::int64_t first, std::int64_t count) {
      write_at(file_, start_ + first * size, from, count * size);
    });
  }

 private:
  std::FILE* file_;
  RawLayout layout_;
  std::uint64_t start_;
};

}  // namespace

std::unique_ptr<Source> open_plain(InputFile file, const RawLayout& layout, Encoding encoding, bool big_endian,
                                   std::optional<std::int64_t> page) {
  return std::make_unique<PlainSource>(std::move(file), layout, encoding, big_endian, page);
}

std::unique_ptr<Source> open_raw(InputFile file, const RawLayout& layout, std::optional<std::int64_t> page) {
  const Encoding encoding = layout.type == Type::boolean ? Encoding{.bits = 8} : encoding_of(layout.type);
  return open_plain(std::move(file), layout, encoding, false, page);
}

std::unique_ptr<Sink> create_plain(std::FILE* file, const RawLayout& layout, std::string_view header) {
  return std::make_unique<PlainSink>(file, layout, header);
}

}  // namespace tamis::io
