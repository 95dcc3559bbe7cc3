// The first half of reading a table: from bytes to lines that hold only numbers and punctuation.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tamis::io {

struct Line {
  std::size_t number = 0;
  std::string text;  ///< It has tabs only if they part the table's cells.
};

struct TableText {
  std::vector<Line> lines;  ///< Trimmed, without comments, titles and blank lines.
  std::string heading;      ///< The last of the titles.
  /// The numbers of the lines that hold only empty cells.
  std::vector<std::size_t> empty_rows;
};

/// For UTF-8 or UTF-16.
TableText table_text(std::string_view bytes);

struct Fraction {
  double numerator = 0;
  double denominator = 1;
};

/// A number, with a decimal point or comma, or two with a slash between them.
std::optional<Fraction> parse_fraction(std::string_view word);

std::string_view trim(std::string_view text, std::string_view characters = " ");

/// The pieces between any of `separators`, empty ones too. Double quotes protect a separator.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// As `split`, without the empty pieces.
std::vector<std::string_view> words(std::string_view text, std::string_view separators = " ");

inline bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

}  // namespace tamis::io
