#include "io/output_file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>
#include <random>
#include <tuple>
#include <vector>

#include "io/fail.hpp"

namespace tamis::io {
namespace {

namespace fs = std::filesystem;

fs::path hidden_name_in(const fs::path& folder) {
  std::random_device random;
  return folder / (".tamis-" + std::to_string(random()) + std::to_string(random()));
}

/// Such a file vanishes even when the process is killed, but not every file system has them.
File unnamed_file_in(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  return descriptor < 0 ? nullptr : opened(fdopen(descriptor, "w+b"), "write");
}

/// The descriptor that "-", /dev/stdout or /dev/fd/3 stands for. Opening such a name again would lose its position.
std::optional<int> descriptor_named(fs::path path) {
  if (path == "-") return STDOUT_FILENO;
  std::error_code error;
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !path.empty(); ++links) {
    if (fs::equivalent(path.parent_path(), "/proc/self/fd", error)) {
      const std::string name = path.filename();
      int descriptor = -1;
      std::from_chars(name.data(), name.data() + name.size(), descriptor);
      return descriptor;
    }
    if (!fs::is_symlink(path, error)) break;
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return {};
}

File duplicate_for_writing(int descriptor) {
  const int flags = fcntl(descriptor, F_GETFL);
  if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail("cannot write: it is not open for writing");
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return opened(copy < 0 ? nullptr : fdopen(copy, "wb"), "write");
}

/// Access control lists are among these.
void copy_extended_attributes(const fs::path& from, int to) {
  std::vector<char> names(XATTR_LIST_MAX);
  std::vector<char> value(XATTR_SIZE_MAX);
  const ssize_t length = listxattr(from.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < length; name += std::strlen(name) + 1) {
    const ssize_t size = getxattr(from.c_str(), name, value.data(), value.size());
    if (size >= 0) fsetxattr(to, name, value.data(), size, 0);
  }
}

}  // namespace

void write_at(std::FILE* file, std::uint64_t offset, const void* data, std::size_t count) {
  for (std::size_t done = 0; done < count;) {
    const ssize_t put = pwrite(fileno(file), static_cast<const char*>(data) + done, count - done, offset + done);
    if (put < 0 && errno != EINTR) fail_to("write");
    done += std::max<ssize_t>(put, 0);
  }
}

OutputFile::OutputFile(const fs::path& target) : target_(target) {
  if (const std::optional<int> descriptor = descriptor_named(target)) descriptor_ = duplicate_for_writing(*descriptor);
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  streamed_ = descriptor_ || fs::is_other(status);
  if (streamed_) {
    file_ = scratch_file();
    return;
  }
  if (fs::is_directory(status)) fail("cannot write: this is a folder");
  if (!fs::exists(status) && fs::is_symlink(target, error)) fail("cannot write through a link that leads to no file");
  // Through a link, it is the file that gets replaced; and a rename must not get round its write protection.
  target_ = fs::weakly_canonical(fs::absolute(target), error);
  if (error) fail("cannot write: ", error.message());
  if (fs::exists(status) && access(target_.c_str(), W_OK) != 0) fail_to("write");
  open_beside_target();
  inherit_from_target();
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::open_beside_target() {
  const bool can_name_later = access("/proc/self/fd", X_OK) == 0;
  if (can_name_later) file_ = unnamed_file_in(target_.parent_path());
  if (file_) return;
  const fs::path name = hidden_name_in(target_.parent_path());
  file_ = opened(std::fopen(name.c_str(), "w+bxe"), "write");
  temporary_ = name;
}

// As far as this process may: only root can give a file away.
void OutputFile::inherit_from_target() const {
  struct stat status{};
  if (stat(target_.c_str(), &status) != 0) return;
  const int descriptor = fileno(file());
  if (fchown(descriptor, status.st_uid, status.st_gid) != 0) std::ignore = fchown(descriptor, -1, status.st_gid);
  copy_extended_attributes(target_, descriptor);
  fchmod(descriptor, status.st_mode & ACCESSPERMS);
}

void OutputFile::write(const void* data, std::size_t count) {
  if (std::fwrite(data, 1, count, file()) != count) fail_to("write");
}

void OutputFile::start_saving() const {
  if (!streamed_) sync_file_range(fileno(file()), 0, 0, SYNC_FILE_RANGE_WRITE);
}

File OutputFile::scratch() const {
  File beside = streamed_ ? nullptr : unnamed_file_in(target_.parent_path());
  return beside ? std::move(beside) : scratch_file();
}

void OutputFile::commit() {
  if (std::fflush(file()) != 0 || std::ferror(file()) != 0) fail_to("write");
  if (!streamed_) return rename_onto_target();
  if (fseeko(file(), 0, SEEK_SET) != 0) fail_to("write");
  std::fflush(stdout);  // What the program has printed comes first.
  if (!descriptor_) descriptor_ = opened(std::fopen(target_.c_str(), "wbe"), "write");
  copy_rest(file(), descriptor_.get());
  descriptor_.reset();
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
