#include "io/input_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "io/fail.hpp"

namespace tamis::io {
namespace {

namespace fs = std::filesystem;

File spooled(std::FILE* stream) {
  File copy = scratch_file();
  copy_rest(stream, copy.get());
  return copy;
}

File open_seekable(const fs::path& path) {
  if (path == "-") return spooled(stdin);
  File file = opened(std::fopen(path.c_str(), "rbe"), "read");
  struct stat status{};
  if (fstat(fileno(file.get()), &status) != 0) fail_to("read");
  if (S_ISCHR(status.st_mode)) fail("this is a device, not a file");
  return S_ISREG(status.st_mode) ? std::move(file) : spooled(file.get());
}

}  // namespace

InputFile::InputFile(const fs::path& path) : InputFile(open_seekable(path)) { name_ = path.filename(); }

InputFile::InputFile(File seekable) : file_(std::move(seekable)) {
  if (fseeko(file(), 0, SEEK_END) != 0) fail_to("read");
  size_ = ftello(file());
  if (fseeko(file(), 0, SEEK_SET) != 0) fail_to("read");
}

std::uint64_t InputFile::remaining() const { return size_ - std::min<std::uint64_t>(size_, ftello(file())); }

std::string InputFile::peek(std::size_t count) {
  std::string bytes(std::min<std::uint64_t>(count, remaining()), '\0');
  read(bytes.data(), bytes.size());
  if (fseeko(file(), -static_cast<off_t>(bytes.size()), SEEK_CUR) != 0) fail_to("read");
  return bytes;
}

void InputFile::read(void* data, std::size_t count) {
  if (count == 0 || std::fread(data, 1, count, file()) == count) return;
  if (std::ferror(file()) != 0) fail_to("read");
  fail("the file is truncated");
}

void InputFile::expect_remaining(std::uint64_t count) const {
  if (remaining() < count) fail("the file is truncated: it has ", remaining(), " bytes of samples, not ", count);
  if (remaining() > count)
    fail("the file has ", remaining(), " bytes of samples, but one image of its size takes ", count);
}

void InputFile::read_at(std::uint64_t offset, void* data, std::size_t count) const {
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = pread(fileno(file()), static_cast<char*>(data) + done, count - done, offset + done);
    if (got == 0) fail("the file is truncated");
    if (got < 0 && errno != EINTR) fail_to("read");
    done += std::max<ssize_t>(got, 0);
  }
}

}  // namespace tamis::io
