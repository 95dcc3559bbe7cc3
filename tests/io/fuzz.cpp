// libFuzzer's entry to the parsers that are our own. Any input must give a sound result or a tamis::Error.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace {

using namespace tamis::io;

void check(bool sound) {
  if (!sound) std::abort();
}

void fuzz_image(decltype(decode_npy)* decode, std::string bytes) {
  InputFile source(File(fmemopen(bytes.data(), bytes.size(), "rb")));
  const Axes axes = bytes.size() % 2 == 0 ? Axes::nhw : Axes::hwc;
  Picture picture = decode(source, {.max_bytes = 1 << 20, .axes = axes, .stored_types = bytes.size() % 4 < 2});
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
    if (bytes.starts_with("\x93NUMPY")) {
      fuzz_image(decode_npy, bytes);
    } else if (bytes.starts_with('P')) {
      fuzz_image(decode_pnm, bytes);
    } else {
      fuzz_table(bytes);
    }
  } catch (const tamis::Error& error) {
    check(*error.what() != '\0');
  }
  return 0;
}
