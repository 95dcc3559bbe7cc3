// Between samples as files store them and samples as images hold them.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tamis/io.hpp"

namespace tamis::io {

static_assert(std::endian::native == std::endian::little, "the codecs assume a little-endian machine");

/// How a file stores a sample. Whole bytes are in this machine's order; other widths are packed high bit first.
struct Encoding {
  enum class Kind : char { unsigned_integer = 'u', signed_integer = 'i', floating = 'f' };
  Kind kind = Kind::unsigned_integer;
  int bits = 8;

  friend bool operator==(Encoding, Encoding) = default;
};

/// A `boolean` is one bit. No encoding stands for `bf16`.
Encoding encoding_of(Type type);

/// The type that such samples are read as.
Type type_for(Encoding encoding, const ReadOptions& options);

/// Converts `count` samples to `type`, `stride` bytes apart. It is one that `type_for` gives, or `boolean`.
void unpack(Encoding encoding, const std::byte* from, std::int64_t count, Type type, std::byte* to,
            std::ptrdiff_t stride);

void swap_bytes(std::span<std::byte> samples, int sample_bytes);

/// Exact, except for 64-bit integers beyond 2^53.
double sample_at(const std::byte* samples, Type type, std::int64_t index);

/// The bytes that such an image takes, having checked them against `options.max_bytes`.
std::uint64_t checked_bytes(const RawLayout& layout, const ReadOptions& options);

/// An image for a decoder to fill, within `options.max_bytes`.
Image allocate(const RawLayout& layout, const ReadOptions& options);

std::span<std::byte> bytes_of(Image& image);

/// Notes the largest value that the file could store, and spreads grey of 1, 2 or 4 bits over 0 to 255.
void set_max_value(Picture& picture, std::uint32_t max_value);

/// The way back: a file stores sample / `step`, up to `max_value`.
struct Depth {
  std::uint32_t max_value = 0;
  int step = 1;

  [[nodiscard]] int bits() const { return std::bit_width(max_value); }
  [[nodiscard]] bool whole_bits() const { return std::has_single_bit(std::uint64_t{max_value} + 1); }
};

/// The depth that `metadata` records, if it still holds every sample. That of a `boolean` is one bit.
std::optional<Depth> original_depth(ConstView image, const Metadata& metadata);

/// Stores `count` samples as unsigned integers of `depth.bits()` bits.
void pack(const std::byte* from, Type type, std::int64_t count, Depth depth, std::byte* to);

/// The orientation, 1 to 8, in an Exif block that starts with its TIFF header; 1 if there is none.
int exif_orientation(std::span<const std::uint8_t> exif);

/// Turns a picture that was stored in an Exif or TIFF `orientation` upright.
void make_upright(Picture& picture, int orientation);

}  // namespace tamis::io
