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

/// Converts `count` samples, after the first `skipped`, to `type`, `stride` bytes apart. The type is one that
/// `type_for` gives, or `boolean`.
void unpack(Encoding encoding, const std::byte* from, std::int64_t count, Type type, std::byte* to,
            std::ptrdiff_t stride, std::int64_t skipped = 0);

/// Copies `count` samples of `size` bytes, with these strides in bytes.
void copy_samples(const std::byte* from, std::ptrdiff_t from_stride, std::byte* to, std::ptrdiff_t to_stride,
                  std::int64_t count, int size);

void swap_bytes(std::span<std::byte> samples, int sample_bytes);

/// Exact, except for 64-bit integers beyond 2^53.
double sample_at(const std::byte* samples, Type type, std::int64_t index);

inline RawLayout layout_of(ConstView image) { return {image.type, image.size, image.channels, image.batch}; }

/// The bytes that such an image takes, having checked that it has pixels, and takes at most `max_bytes`.
std::uint64_t checked_bytes(const RawLayout& layout, std::uint64_t max_bytes = INT64_MAX);

/// An image for a decoder to fill, within `options.max_bytes`.
Image allocate(const RawLayout& layout, const ReadOptions& options);

std::span<std::byte> bytes_of(Image& image);

/// The `Metadata::max_value` of samples of `type` whose file could store up to `largest`.
std::uint32_t max_value_for(Type type, std::uint32_t largest);

/// Spreads grey of 1, 2 or 4 bits over 0 to 255, and leaves other images as they are.
void spread(View image, std::uint32_t max_value);

/// The way back: a file stores sample / `step`, up to `max_value`.
struct Depth {
  std::uint32_t max_value = 0;
  int step = 1;

  [[nodiscard]] int bits() const { return std::bit_width(max_value); }
  [[nodiscard]] bool whole_bits() const { return std::has_single_bit(std::uint64_t{max_value} + 1); }
};

/// The depth that `max_value` stands for, if it suits such samples. That of a `boolean` is one bit.
std::optional<Depth> depth_of(Type type, int channels, std::uint32_t max_value);

bool fits(ConstView image, Depth depth);

/// The depth that `metadata` records, if it still holds every sample.
std::optional<Depth> original_depth(ConstView image, const Metadata& metadata);

/// Stores `count` samples as unsigned integers of `depth.bits()` bits.
void pack(const std::byte* from, Type type, std::int64_t count, Depth depth, std::byte* to);

/// Turns a picture that was stored in an Exif or TIFF `orientation` upright.
void make_upright(Picture& picture, int orientation);

}  // namespace tamis::io
