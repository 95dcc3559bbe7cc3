#include "io/stdio_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "io/fail.hpp"

namespace tamis::io {

File opened(std::FILE* file, const char* verb) {
  if (file == nullptr) fail_to(verb);
  return File(file);
}

File scratch_file() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "tamis-XXXXXX";
  if (error) fail("cannot make a temporary file: TMPDIR: ", error.message());
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) fail_to("make a temporary file");
  unlink(name.c_str());
  return opened(fdopen(descriptor, "w+b"), "make a temporary file");
}

void copy_rest(std::FILE* from, std::FILE* to) {
  std::array<char, 1 << 16> block{};
  while (std::feof(from) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), from);
    if (std::ferror(from) != 0) fail_to("read");
    if (std::fwrite(block.data(), 1, count, to) != count) fail_to("write");
  }
  if (std::fflush(to) != 0) fail_to("write");
}

}  // namespace tamis::io
