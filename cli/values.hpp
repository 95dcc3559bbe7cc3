// The spelling of flags' values. Each function throws a UsageError that shows what it expected.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tamis/io.hpp"
#include "tamis/mask.hpp"
#include "usage_error.hpp"

namespace tamis::cli {

[[noreturn]] void expected(std::string_view what, std::string_view text);

bool is_number(std::string_view text);
double to_number(std::string_view text);
std::int64_t to_integer(std::string_view text, std::int64_t least, std::int64_t most);

Size to_size(std::string_view text);                       ///< 5 or 5x3.
Spacing to_pair(std::string_view text);                    ///< 1.5 or 1.5x2.
std::pair<int, int> to_counts(std::string_view text);      ///< 1 or 1x0.
Point to_point(std::string_view text);                     ///< 1,2.
Rect to_rect(std::string_view text);                       ///< 640x480+10+20.
Range to_range(std::string_view text);                     ///< 7, 1:9, :9 or 1:.
Mask to_window(std::string_view text);                     ///< A size, cross:SIZE or disk:RADIUS.
Type to_type(std::string_view text);                       ///< u8.
Border to_border(std::string_view text);                   ///< reflect.
Rounding to_rounding(std::string_view text);               ///< toward-zero.
std::vector<std::string> to_words(std::string_view text);  ///< x,y.
std::uint64_t to_bytes(std::string_view text);             ///< 4096 or 8G.
io::RawLayout to_layout(std::string_view text);            ///< 640x480x3:u8.
io::Table to_table(const std::string& text);               ///< The numbers themselves, or their file.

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
