// libFuzzer's entry to the parsers that are our own. Any input must give a sound result or a tamis::Error.
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

#include "io/codecs.hpp"
#include "io/metadata/photo.hpp"

namespace {

using namespace tamis;
using namespace tamis::io;

void check(bool sound) {
  if (!sound) std::abort();
}

File memory_file() { return opened(fdopen(memfd_create("fuzz", 0), "w+b"), "write"); }

Picture read_bytes(const std::string& bytes) {
  File file = memory_file();
  write_at(file.get(), 0, bytes.data(), bytes.size());
  const std::size_t choice = bytes.size();
  const ReadOptions options{.max_bytes = 1 << 16,
                            .axes = choice % 2 == 0 ? Axes::nhw : Axes::hwc,
                            .stored_types = choice % 4 < 2,
                            .palette = static_cast<Palette>(choice % 3),
                            .threads = 1};
  return open_source(InputFile(std::move(file)), options)->take(options);
}

/// Whatever a file says must go with any part of it into a TIFF that can be read.
void fuzz_metadata(Picture picture) {
  const ConstView whole = picture.image;
  std::int64_t samples = 1;
  for (const Dimension& axis : dimensions(layout_of(whole), picture.metadata)) samples *= axis.size;
  check(samples == whole.size.area() * whole.channels * whole.batch);
  for (const Format format : {Format::png, Format::jpeg}) carry(picture.metadata, layout_of(whole), format, "");

  Provenance& provenance = picture.metadata.provenance;
  provenance.origin = {whole.size.width - 1, whole.size.height - 1};
  provenance.page = whole.batch - 1;
  provenance.same_quantity = whole.size.width % 2 == 0;
  const File file = memory_file();
  const std::string path = "/dev/fd/" + std::to_string(fileno(file.get()));
  const ConstView corner = whole.item(*provenance.page).crop({provenance.origin.x, provenance.origin.y, 1, 1});
  write(path, corner, {.format = Format::tiff, .metadata = picture.metadata, .compression = 0, .threads = 1});
  try {
    check(read(path, {.page = 0, .stored_types = true, .threads = 1}).size() == corner.size);
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
    check(false);
  }
}

void fuzz_exif(const std::string& bytes) {
  static constexpr std::uint8_t samples[6] = {};
  Picture picture{Image::from(host_view(samples, {3, 2}), Host{})};
  annotate_photo(picture, Format::jpeg, {{"\xe1", bytes}}, {});
  fuzz_metadata(std::move(picture));
}

void fuzz_plain_image(const std::string& bytes) {
  Picture picture = read_bytes(bytes);
  // No form packs more than a sample into a bit.
  check(!picture.image.view().empty() && bytes_of(picture.image).size() <= 8 * bytes.size());
}

void fuzz_table(const std::string& text) {
  const Table table = decode_table(text, text.size() % 2 == 0 ? Origin::typed : Origin::saved);
  check(table.size.area() > 0 && table.size.area() == std::ssize(table.values) && table.divisor > 0);
  check(std::ranges::all_of(table.values, [](double value) { return std::isfinite(value); }));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string bytes(data, size);
  try {
    if (bytes.starts_with("\x93NUMPY") || bytes.starts_with('P')) {
      fuzz_plain_image(bytes);
    } else if (bytes.starts_with("II") || bytes.starts_with("MM")) {
      fuzz_metadata(read_bytes(bytes));
    } else if (bytes.starts_with("Exif")) {
      fuzz_exif(bytes);
    } else {
      fuzz_table(bytes);
    }
  } catch (const tamis::Error& error) {
    check(*error.what() != '\0');
  }
  return 0;
}
