#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <system_error>

#include "io/fail.hpp"

namespace tamis::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to(const char* verb) { fail("cannot ", verb, ": ", std::generic_category().message(errno)); }

File opened(std::FILE* file, const char* verb) {
  if (file == nullptr) fail_to(verb);
  return File(file);
}

File scratch_file() { return opened(std::tmpfile(), "make a temporary file"); }

void copy_rest(std::FILE* from, std::FILE* to) {
  std::array<char, 1 << 16> block{};
  while (std::feof(from) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), from);
    if (std::ferror(from) != 0) fail_to("read");
    if (std::fwrite(block.data(), 1, count, to) != count) fail_to("write");
  }
  if (std::fflush(to) != 0) fail_to("write");
}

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

fs::path hidden_name_in(const fs::path& folder) {
  std::random_device random;
  return folder / (".tamis-" + std::to_string(random()) + std::to_string(random()));
}

}  // namespace

InputFile::InputFile(const fs::path& path) : InputFile(open_seekable(path)) {}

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

OutputFile::OutputFile(const fs::path& target) : target_(target) {
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (target != "-" && fs::is_directory(status)) fail("cannot write: this is a folder");
  streamed_ = target == "-" || fs::is_other(status);
  if (streamed_) {
    file_ = scratch_file();
    return;
  }
  // Through a link, it is the file that gets replaced; and a rename must not get round its write protection.
  target_ = fs::weakly_canonical(fs::absolute(target), error);
  if (error) fail("cannot write: ", error.message());
  if (fs::exists(status) && access(target_.c_str(), W_OK) != 0) fail_to("write");
  open_beside_target();
  if (fs::exists(status)) fchmod(fileno(file()), static_cast<mode_t>(status.permissions() & fs::perms::all));
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

// A file with no name vanishes even when the process is killed, but not every file system has them.
void OutputFile::open_beside_target() {
  const fs::path folder = target_.parent_path();
  const bool can_name_later = access("/proc/self/fd", X_OK) == 0;
  const int unnamed = can_name_later ? ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
  if (unnamed >= 0) {
    file_ = opened(fdopen(unnamed, "w+b"), "write");
    return;
  }
  const fs::path name = hidden_name_in(folder);
  file_ = opened(std::fopen(name.c_str(), "w+bxe"), "write");
  temporary_ = name;
}

void OutputFile::write(const void* data, std::size_t count) {
  if (std::fwrite(data, 1, count, file()) != count) fail_to("write");
}

void OutputFile::check() const {
  if (std::ferror(file()) != 0) fail_to("write");
}

void OutputFile::commit() {
  if (std::fflush(file()) != 0) fail_to("write");
  check();
  if (!streamed_) return rename_onto_target();
  if (fseeko(file(), 0, SEEK_SET) != 0) fail_to("write");
  if (target_ == "-") return copy_rest(file(), stdout);
  copy_rest(file(), opened(std::fopen(target_.c_str(), "wbe"), "write").get());
}

void OutputFile::rename_onto_target() {
  if (fsync(fileno(file())) != 0 && errno != EINVAL) fail_to("write");
  if (temporary_.empty()) {
    const fs::path name = hidden_name_in(target_.parent_path());
    const std::string unnamed = "/proc/self/fd/" + std::to_string(fileno(file()));
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail_to("write");
    temporary_ = name;
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("write");
  temporary_.clear();
}

}  // namespace tamis::io
