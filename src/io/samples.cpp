#include "io/samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/fail.hpp"

namespace tamis::io {
namespace {

using Kind = Encoding::Kind;

template <class T>
T load(const std::byte* samples, std::int64_t index) {
  T value;
  std::memcpy(&value, samples + index * sizeof(T), sizeof(T));
  return value;
}

double from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double special = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  const double magnitude = exponent == 31  ? special
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

std::uint64_t load_bits(const std::byte* from, std::int64_t index, int bits) {
  std::uint64_t value = 0;
  if (bits % 8 == 0) {
    std::memcpy(&value, from + index * (bits / 8), bits / 8);
    return value;
  }
  const std::int64_t end = (index + 1) * bits;
  for (std::int64_t byte = index * bits / 8; byte * 8 < end; ++byte)
    value = value << 8 | std::to_integer<int>(from[byte]);
  return value >> (-end & 7) & ((std::uint64_t{1} << bits) - 1);
}

/// The bits of the double that equals `integer`.
std::uint64_t as_double(std::uint64_t integer, Kind kind) {
  const bool negative = kind == Kind::signed_integer && integer >> 63 != 0;
  const std::uint64_t magnitude = negative ? -integer : integer;
  if (static_cast<int>(std::bit_width(magnitude)) - std::countr_zero(magnitude) > 53) {
    fail("the sample ", negative ? "-" : "", magnitude, " does not fit f64; `stored_types` keeps it an integer");
  }
  return std::bit_cast<std::uint64_t>(static_cast<double>(magnitude) * (negative ? -1 : 1));
}

int spreading_step(std::uint32_t max_value, Type type, int channels) {
  const bool spread = type == Type::u8 && channels == 1 && (max_value == 1 || max_value == 3 || max_value == 15);
  return spread ? 255 / static_cast<int>(max_value) : 1;
}

template <int size>
void copy_each(const std::byte* from, std::ptrdiff_t from_stride, std::byte* to, std::ptrdiff_t to_stride,
               std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, size);
}

template <int bytes>
void reverse_each(std::span<std::byte> samples) {
  for (std::size_t at = 0; at + bytes <= samples.size(); at += bytes) {
    for (int i = 0; i < bytes / 2; ++i) std::swap(samples[at + i], samples[at + bytes - 1 - i]);
  }
}

/// The narrowest type that holds such samples.
Type stored_type(Encoding encoding) {
  const auto [kind, bits] = encoding;
  if (kind == Kind::floating) {
    if (bits != 16 && bits != 32 && bits != 64) fail(bits, "-bit float samples are not supported");
    return bits == 16 ? Type::f16 : bits == 32 ? Type::f32 : Type::f64;
  }
  if (bits < 1 || (bits > 32 && bits != 64)) fail(bits, "-bit integer samples are not supported");
  const bool is_signed = kind == Kind::signed_integer;
  if (bits == 1 && !is_signed) return Type::boolean;
  if (bits <= 8) return is_signed ? Type::i8 : Type::u8;
  if (bits <= 16) return is_signed ? Type::i16 : Type::u16;
  if (bits <= 32) return is_signed || bits < 32 ? Type::i32 : Type::u32;
  return is_signed ? Type::i64 : Type::u64;
}

}  // namespace

Encoding encoding_of(Type type) {
  if (type == Type::boolean) return {.bits = 1};
  return {static_cast<Kind>(name(type).front()), 8 * size_of(type)};
}

Type type_for(Encoding encoding, const ReadOptions& options) {
  const Type type = stored_type(encoding);
  if (options.stored_types) return type;
  if (type == Type::boolean) return Type::u8;
  return type == Type::u32 || size_of(type) == 8 ? Type::f64 : type;
}

void unpack(Encoding encoding, const std::byte* from, std::int64_t count, Type type, std::byte* to,
            std::ptrdiff_t stride, std::int64_t skipped) {
  const int size = size_of(type);
  if (type != Type::boolean && encoding_of(type) == encoding) {
    return copy_samples(from + skipped * size, size, to, stride, count, size);
  }
  const int spare = 64 - encoding.bits;
  for (std::int64_t i = 0; i < count; ++i) {
    std::uint64_t value = load_bits(from, skipped + i, encoding.bits);
    if (encoding.kind == Kind::signed_integer) value = static_cast<std::int64_t>(value << spare) >> spare;
    if (encoding.kind != Kind::floating && type == Type::f64) value = as_double(value, encoding.kind);
    if (type == Type::boolean) value = value != 0 ? 1 : 0;
    std::memcpy(to + i * stride, &value, size);
  }
}

void copy_samples(const std::byte* from, std::ptrdiff_t from_stride, std::byte* to, std::ptrdiff_t to_stride,
                  std::int64_t count, int size) {
  if (from_stride == size && to_stride == size) return static_cast<void>(std::memcpy(to, from, count * size));
  const auto copy = size == 1 ? copy_each<1> : size == 2 ? copy_each<2> : size == 4 ? copy_each<4> : copy_each<8>;
  copy(from, from_stride, to, to_stride, count);
}

void swap_bytes(std::span<std::byte> samples, int sample_bytes) {
  switch (sample_bytes) {
    case 2: return reverse_each<2>(samples);
    case 3: return reverse_each<3>(samples);
    case 4: return reverse_each<4>(samples);
    case 8: return reverse_each<8>(samples);
    default: return;
  }
}

double sample_at(const std::byte* samples, Type type, std::int64_t index) {
  switch (type) {
    case Type::u8: return load<std::uint8_t>(samples, index);
    case Type::i8: return load<std::int8_t>(samples, index);
    case Type::u16: return load<std::uint16_t>(samples, index);
    case Type::i16: return load<std::int16_t>(samples, index);
    case Type::i32: return load<std::int32_t>(samples, index);
    case Type::u32: return load<std::uint32_t>(samples, index);
    case Type::i64: return static_cast<double>(load<std::int64_t>(samples, index));
    case Type::u64: return static_cast<double>(load<std::uint64_t>(samples, index));
    case Type::boolean: return load<std::uint8_t>(samples, index) != 0 ? 1 : 0;
    case Type::bf16: return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(samples, index)} << 16);
    case Type::f16: return from_half(load<std::uint16_t>(samples, index));
    case Type::f32: return load<float>(samples, index);
    default: return load<double>(samples, index);
  }
}

std::uint64_t checked_bytes(const RawLayout& layout, std::uint64_t max_bytes) {
  const auto [type, size, channels, batch] = layout;
  const auto refuse = [&](const auto&... why) {
    fail("the image is ", layout.size.width, "x", layout.size.height, " with ", layout.channels, " channel(s) of ",
         name(layout.type), " and ", layout.batch, " page(s), ", why...);
  };
  if (std::min({size.width, size.height, std::int64_t{channels}, batch}) < 1) refuse("which is empty");
  std::int64_t bytes = size_of(type);
  for (const std::int64_t factor : {size.width, size.height, std::int64_t{channels}, batch}) {
    if (__builtin_mul_overflow(bytes, factor, &bytes) || static_cast<std::uint64_t>(bytes) > max_bytes) {
      refuse("which is over the limit of ", max_bytes, " bytes; `max_bytes` raises it");
    }
  }
  if (std::max(size.width, size.height) > max_image_side) refuse("but a side can be at most ", max_image_side);
  return bytes;
}

Image allocate(const RawLayout& layout, const ReadOptions& options) {
  checked_bytes(layout, options.max_bytes);
  return {layout.type, layout.size, layout.channels, Host{}, layout.batch};
}

std::span<std::byte> bytes_of(Image& image) {
  const View view = image.view();
  return {view.row(0), static_cast<std::size_t>(view.row_bytes() * view.size.height * view.batch)};
}

std::uint32_t max_value_for(Type type, std::uint32_t largest) {
  const Encoding whole = encoding_of(type);
  return whole.kind == Kind::unsigned_integer && largest == ~std::uint64_t{0} >> (64 - whole.bits) ? 0 : largest;
}

void spread(View image, std::uint32_t max_value) {
  const int step = spreading_step(max_value, image.type, image.channels);
  for (std::int64_t y = 0; step > 1 && y < image.size.height; ++y) {
    for (std::uint8_t& sample : std::span(image.row<std::uint8_t>(y), image.size.width)) sample *= step;
  }
}

std::optional<Depth> depth_of(Type type, int channels, std::uint32_t max_value) {
  if (type == Type::boolean) return Depth{.max_value = 1};
  const Depth depth{max_value, spreading_step(max_value, type, channels)};
  if (max_value == 0 || type_for({.bits = depth.bits()}, {}) != type) return {};
  return depth;
}

bool fits(ConstView image, Depth depth) {
  if (image.type == Type::boolean) return true;
  for (std::int64_t index = 0; index < image.batch; ++index) {
    for (std::int64_t y = 0; y < image.size.height; ++y) {
      for (std::int64_t i = 0; i < image.size.width * image.channels; ++i) {
        const double stored = sample_at(image.row(y, index), image.type, i) / depth.step;
        if (!(stored >= 0 && stored <= depth.max_value && stored == static_cast<std::uint32_t>(stored))) return false;
      }
    }
  }
  return true;
}

std::optional<Depth> original_depth(ConstView image, const Metadata& metadata) {
  const std::optional<Depth> depth = depth_of(image.type, image.channels, metadata.max_value);
  return depth && fits(image, *depth) ? depth : std::nullopt;
}

void pack(const std::byte* from, Type type, std::int64_t count, Depth depth, std::byte* to) {
  const int bits = depth.bits();
  std::uint64_t pending = 0;
  int pending_bits = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto value = static_cast<std::uint32_t>(sample_at(from, type, i) / depth.step);
    if (bits % 8 == 0) {
      std::memcpy(to + i * (bits / 8), &value, bits / 8);
      continue;
    }
    pending = pending << bits | value;
    for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8) {
      *to++ = static_cast<std::byte>(pending >> (pending_bits - 8));
    }
  }
  if (pending_bits > 0) *to = static_cast<std::byte>(pending << (8 - pending_bits));
}

}  // namespace tamis::io
