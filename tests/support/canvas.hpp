// Test images: awkwardly laid out, flush against unmapped pages, and watched for stray writes.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>
#include <vector>

#include "reference/plane.hpp"
#include "support/guarded_memory.hpp"
#include "tamis/image.hpp"

namespace tamis::test {

struct Shape {
  Type type = Type::u8;
  Size size = {};
  int channels = 1;
  std::int64_t batch = 1;
};

/// The planes of a batch: image by image, and within an image channel by channel.
using Picture = std::vector<reference::Plane>;

/// Counts are in samples.
struct Layout {
  int row_alignment = 1;
  int row_padding = 0;  ///< On top of the alignment.
  int image_padding = 0;
  bool bottom_up = false;
  bool last_image_first = false;
  bool at_end = false;  ///< Next to the unmapped page that follows, not the one before.
  int offset = 0;       ///< From that page.
};

std::ostream& operator<<(std::ostream& out, const Shape& shape);
std::ostream& operator<<(std::ostream& out, const Layout& layout);

/// A view with no data, for a query.
View shape_only(const Shape& shape, Device device, const Layout& layout = {});

class Canvas {
 public:
  /// All bytes start as a pattern.
  Canvas(Device device, const Shape& shape, const Layout& layout = {});
  /// One plane.
  Canvas(Device device, const reference::Plane& plane, const Layout& layout = {});

  [[nodiscard]] View view() const { return view_; }
  operator View() const { return view_; }
  operator ConstView() const { return view_; }

  /// In these, `part` is this canvas's view or a crop of it.
  void write(View part, const Picture& picture);
  [[nodiscard]] Image read(ConstView part) const;

  /// The offset from `part.data` of the first byte that has changed since `write`, outside the first `channels`
  /// channels of `part`.
  [[nodiscard]] std::optional<std::ptrdiff_t> stray_write(ConstView part, int channels) const;
  [[nodiscard]] bool untouched() const { return !stray_write(view_, 0); }

  /// Every sample, in the order of a packed image.
  [[nodiscard]] std::vector<reference::Real> samples() const;

 private:
  [[nodiscard]] std::vector<std::byte> download() const;

  View view_;
  std::vector<std::byte> written_;  // What the watched bytes held after the last `write`.
  GuardedMemory memory_;
  std::byte* watched_ = nullptr;
};

}  // namespace tamis::test
