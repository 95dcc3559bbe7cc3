#pragma once

#include <tiffio.h>

#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "tamis/io.hpp"

namespace tamis::io {

/// libtiff's reader, with its complaints kept for `check` instead of printed. Each has its own position in the file,
/// so each thread can have one.
class TiffHandle {
 public:
  explicit TiffHandle(const InputFile& file);
  ~TiffHandle() { TIFFCleanup(tiff_); }
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;

  operator TIFF*() const { return tiff_; }

  /// Makes the directory at `offset` the current one. Whether it was not already.
  bool turn_to(std::uint64_t offset);

  /// A tag of the current directory, or its default. `T` must be the type that libtiff gives that tag.
  template <class T>
  [[nodiscard]] T get(ttag_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(tiff_, tag, &otherwise);
    return otherwise;
  }

  [[nodiscard]] std::vector<PaletteColour> palette();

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
  static tmsize_t read(thandle_t self, void* data, tmsize_t count);
  static toff_t seek(thandle_t self, toff_t offset, int whence);
  static int on_error(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments);
  static int on_warning(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments);

  const InputFile& file_;
  std::uint64_t position_ = 0;
  std::uint64_t directory_ = 0;
  bool decoding_ = false;
  std::string complaint_;
  TIFF* tiff_ = nullptr;
};

}  // namespace tamis::io
