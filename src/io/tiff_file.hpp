#pragma once

#include <tiffio.h>

#include <cstdio>
#include <optional>
#include <string>

namespace tamis::io {

/// libtiff over a stdio file, with its complaints kept for `check` instead of printed.
class TiffFile {
 public:
  TiffFile(std::FILE* file, const char* mode);
  ~TiffFile() { TIFFCleanup(tiff_); }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  operator TIFF*() const { return tiff_; }

  /// A tag of the current page, or its default. `T` must be the type that libtiff gives that tag.
  template <class T>
  [[nodiscard]] T get(ttag_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(tiff_, tag, &otherwise);
    return otherwise;
  }

  /// Fails with libtiff's first complaint since the last check, unless `succeeded`.
  void check(bool succeeded);

  /// Decoders only warn about some damage, and make up pixels: so here any complaint is a failure.
  template <class Decode>
  void decode(Decode call) {
    complaint_.clear();
    decoding_ = true;
    const bool succeeded = call() >= 0;
    decoding_ = false;
    check(succeeded && complaint_.empty());
  }

 private:
  static int on_error(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments);
  static int on_warning(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments);

  std::FILE* file_;
  bool writing_;
  bool decoding_ = false;
  std::string complaint_;
  TIFF* tiff_ = nullptr;
};

}  // namespace tamis::io
