#include "io/tiff/handle.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "io/fail.hpp"

namespace tamis::io {

TiffHandle::TiffHandle(const InputFile& file) : file_(file) {
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  if (options == nullptr) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, this);
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t self) -> toff_t { return static_cast<TiffHandle*>(self)->file_.size(); };
  // Not mapped, and with its strips as they are stored.
  tiff_ = TIFFClientOpenExt("TIFF", "rmc", this, read, write, seek, close, size, nullptr, nullptr, options);
  TIFFOpenOptionsFree(options);
  check(tiff_ != nullptr);
}

bool TiffHandle::turn_to(std::uint64_t offset) {
  if (directory_ == offset) return false;
  directory_ = 0;
  if (TIFFCurrentDirOffset(tiff_) != offset) check(TIFFSetSubDirectory(tiff_, offset) != 0);
  if (get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR &&
      get<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
    TIFFSetField(tiff_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  directory_ = offset;
  return true;
}

std::vector<PaletteColour> TiffHandle::palette() {
  const std::uint16_t* red = nullptr;
  const std::uint16_t* green = nullptr;
  const std::uint16_t* blue = nullptr;
  check(TIFFGetField(tiff_, TIFFTAG_COLORMAP, &red, &green, &blue) != 0);
  std::vector<PaletteColour> colours(std::size_t{1} << get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE));
  int greatest = 0;
  for (std::size_t i = 0; i < colours.size(); ++i) greatest |= red[i] | green[i] | blue[i];
  // Some programs store 0 to 255, against the standard.
  const auto full = [&](int part) { return static_cast<std::uint16_t>(greatest < 256 ? part * 257 : part); };
  for (std::size_t i = 0; i < colours.size(); ++i) colours[i] = {full(red[i]), full(green[i]), full(blue[i])};
  return colours;
}

void TiffHandle::check(bool succeeded) {
  if (!succeeded) fail("the TIFF is truncated or damaged: ", complaint_);
  complaint_.clear();
}

tmsize_t TiffHandle::read(thandle_t self, void* data, tmsize_t count) {
  auto& handle = *static_cast<TiffHandle*>(self);
  const std::uint64_t size = handle.file_.size();
  count = static_cast<tmsize_t>(std::min<std::uint64_t>(count, size - std::min(size, handle.position_)));
  try {
    handle.file_.read_at(handle.position_, data, count);
  } catch (const Error& error) {
    handle.complaint_ = error.what();
    return -1;
  }
  handle.position_ += count;
  return count;
}

toff_t TiffHandle::seek(thandle_t self, toff_t offset, int whence) {
  auto& handle = *static_cast<TiffHandle*>(self);
  return handle.position_ = offset + (whence == SEEK_CUR   ? handle.position_
                                      : whence == SEEK_END ? handle.file_.size()
                                                           : 0);
}

int TiffHandle::on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  std::replace(text.begin(), text.end(), '\n', ' ');
  std::string& complaint = static_cast<TiffHandle*>(self)->complaint_;
  if (complaint.empty()) complaint = text.data();
  return 1;
}

int TiffHandle::on_warning(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments) {
  if (!static_cast<TiffHandle*>(self)->decoding_) return 1;
  for (const char* harmless : {"Old-style LZW", "exceeds expected dimensions", "progressive mode"}) {
    if (std::strstr(format, harmless) != nullptr) return 1;
  }
  return on_error(tiff, self, module, format, arguments);
}

}  // namespace tamis::io
