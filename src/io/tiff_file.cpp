#include "io/tiff_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "io/fail.hpp"

namespace tamis::io {
namespace {

std::FILE* as_file(thandle_t handle) { return static_cast<std::FILE*>(handle); }

tmsize_t read_bytes(thandle_t file, void* data, tmsize_t count) { return std::fread(data, 1, count, as_file(file)); }

tmsize_t write_bytes(thandle_t file, void* data, tmsize_t count) { return std::fwrite(data, 1, count, as_file(file)); }

toff_t seek(thandle_t file, toff_t offset, int whence) {
  return fseeko(as_file(file), static_cast<off_t>(offset), whence) == 0 ? ftello(as_file(file)) : -1;
}

toff_t file_size(thandle_t file) {
  struct stat status{};
  return fstat(fileno(as_file(file)), &status) == 0 ? status.st_size : 0;
}

int leave_open(thandle_t /*file*/) { return 0; }

}  // namespace

TiffFile::TiffFile(std::FILE* file, const char* mode) : file_(file), writing_(mode[0] == 'w') {
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  if (options == nullptr) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, this);
  tiff_ = TIFFClientOpenExt("TIFF", mode, file, read_bytes, write_bytes, seek, leave_open, file_size, nullptr, nullptr,
                            options);
  TIFFOpenOptionsFree(options);
  check(tiff_ != nullptr);
}

void TiffFile::check(bool succeeded) {
  if (succeeded) return complaint_.clear();
  if (writing_) fail("cannot write: ", std::ferror(file_) != 0 ? std::strerror(errno) : complaint_);
  fail("the TIFF is truncated or damaged: ", complaint_);
}

int TiffFile::on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  std::replace(text.begin(), text.end(), '\n', ' ');
  std::string& complaint = static_cast<TiffFile*>(self)->complaint_;
  if (complaint.empty()) complaint = text.data();
  return 1;
}

int TiffFile::on_warning(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments) {
  if (!static_cast<TiffFile*>(self)->decoding_) return 1;
  for (const char* harmless : {"Old-style LZW", "exceeds expected dimensions", "progressive mode"}) {
    if (std::strstr(format, harmless) != nullptr) return 1;
  }
  return on_error(tiff, self, module, format, arguments);
}

}  // namespace tamis::io
