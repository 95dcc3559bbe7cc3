// Image files in parts, so that they can be larger than memory. This is in the library tamis::io.
#pragma once

#include "tamis/io.hpp"

namespace tamis::io {

/// Where a part starts in its file. The part's own size and batch say where it ends.
struct Place {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t page = 0;
};

/// Reads any parts of the image that `read_picture` would give. One thread at a time may use it.
class TAMIS_API Reader {
 public:
  /// TIFF, NPY and raw files are read as their parts are asked for, and `max_bytes` limits only a tile or a strip.
  /// Other formats, NPY in Fortran order, and a TIFF that has to be turned upright are decoded here and held.
  explicit Reader(const std::filesystem::path& path, const ReadOptions& options = {});
  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  ~Reader();

  [[nodiscard]] const RawLayout& layout() const;
  [[nodiscard]] const Metadata& metadata() const;
  [[nodiscard]] Format format() const;
  /// The size of a TIFF's tiles, if it has them.
  [[nodiscard]] std::optional<Size> tile() const;

  /// Fills `part`, which is on the host and has the layout's type and channels. The tiles or strips under it are kept
  /// for the next call unless it ends a page, so overlapping bands from top to bottom decode each of them once.
  void read(View part, Place place = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes the file that `write` would, from parts. Until `commit`, whatever is at the path stays as it is. One thread
/// at a time may use it.
class TAMIS_API Writer {
 public:
  /// Fails here if the path cannot be written, or the format cannot hold such an image.
  Writer(const std::filesystem::path& path, const RawLayout& layout, const WriteOptions& options = {});
  Writer(Writer&& other) noexcept;
  Writer& operator=(Writer&& other) noexcept;
  ~Writer();

  /// A part starts on a multiple of this, and ends on one or at the image's edge. It is a TIFF's tile or strip, and
  /// for other formats one pixel.
  [[nodiscard]] Size block() const;
  /// Whether the parts stay in memory until `commit`, as for all formats but TIFF, NPY and raw.
  [[nodiscard]] bool holds_parts() const;
  /// What the metadata or the file that it comes from had and this file will not, in the words of `subjects`.
  [[nodiscard]] std::vector<std::string> omissions() const;

  /// Parts come in any order and from any device, and each pixel comes once.
  void write(ConstView part, Place place = {});
  /// Completes the file, and puts it at the path. Fails if a part is missing.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes text, such as a table of measurements, as a `Writer` does an image: whole at `commit`, or not at all.
class TAMIS_API TextWriter {
 public:
  /// Fails here if the path cannot be written. "-" is standard output.
  explicit TextWriter(const std::filesystem::path& path);
  TextWriter(TextWriter&& other) noexcept;
  TextWriter& operator=(TextWriter&& other) noexcept;
  ~TextWriter();

  void write(std::string_view text);
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tamis::io
