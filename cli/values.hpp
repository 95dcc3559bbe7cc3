// The spelling of flags' values. Each function throws a UsageError that shows what it expected.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tamis/gradient.hpp"
#include "tamis/io.hpp"
#include "tamis/mask.hpp"
#include "tamis/volume/mask.hpp"
#include "usage_error.hpp"

namespace tamis::cli {

[[noreturn]] void expected(std::string_view what, std::string_view text);

bool is_number(std::string_view text);
double to_number(std::string_view text);
std::int64_t to_integer(std::string_view text, std::int64_t least, std::int64_t most);

Rect to_rect(std::string_view text);                       ///< 640x480+10+20.
Range to_range(std::string_view text);                     ///< 7, 1:9, :9 or 1:.
Type to_type(std::string_view text);                       ///< u8.
Rounding to_rounding(std::string_view text);               ///< toward-zero.
Derivative to_derivative(std::string_view text);           ///< sobel.
Norm to_norm(std::string_view text);                       ///< l2.
std::vector<std::string> to_words(std::string_view text);  ///< x,y.
std::uint64_t to_bytes(std::string_view text);             ///< 4096 or 8G.
io::RawLayout to_layout(std::string_view text);            ///< 640x480x3:u8.
io::Table to_table(const std::string& text);               ///< The numbers themselves, or their file.

/// A value that was written for two axes or three or, if `axes` is 1, for however many there are.
template <class Value>
struct ForAxes {
  Value value;
  int axes = 1;
};

/// A mask for images, for volumes, or for either. One for a volume is made when wanted, since it may be too large.
struct Window {
  std::optional<Mask> flat = {};
  std::function<volume::Mask()> solid = {};
};

/// A table of one slice or more.
struct Cells {
  volume::Size size;
  std::vector<double> values = {};
  std::int32_t divisor = 1;
};

ForAxes<volume::Size> to_size(std::string_view text);                ///< 5, 5x3 or 5x5x3.
ForAxes<volume::PerAxis<double>> to_numbers(std::string_view text);  ///< 1.5, 1.5x2 or 1.5x2x4.
ForAxes<volume::PerAxis<int>> to_counts(std::string_view text);      ///< 1, 1x0 or 0x0x1.
ForAxes<volume::Point> to_point(std::string_view text);              ///< 1,2 or 1,2,0.
ForAxes<Window> to_window(std::string_view text);  ///< A size, cross:SIZE, disk:RADIUS, ball:RADIUS or ellipsoid:RADII.
ForAxes<volume::Borders> to_borders(std::string_view text);  ///< reflect or wrap,wrap,reflect.
ForAxes<Cells> to_cells(const std::string& text);            ///< A table, or a file with one for each slice.

/// A flag's number or range that stands for samples, whose type is known only once there is an image. The library takes
/// doubles, so for 64-bit integers a whole number that a double would turn into another sample is refused.
class SampleNumber {
 public:
  explicit SampleNumber(std::string_view text) : text_(text), number_(to_number(text)) {}
  [[nodiscard]] double for_samples(Type type) const;

 private:
  std::string text_;
  double number_;
};

class SampleRange {
 public:
  explicit SampleRange(std::string_view text) : text_(text), range_(to_range(text)) {}
  [[nodiscard]] Range for_samples(Type type) const;

 private:
  std::string text_;
  Range range_;
};

template <class Value>
Value to_choice(std::string_view text, std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (text == name) return value;
    names.append(names.empty() ? "one of " : ", ").append(name);
  }
  expected(names, text);
}

}  // namespace tamis::cli
