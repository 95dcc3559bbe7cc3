// What a step makes in place of a picture, as the text of a CSV file.
#pragma once

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tamis::cli {

/// `<<` adds cells.
class Line {
 public:
  /// The fewest digits that give the number back, with no exponent on a whole number of up to 15 digits.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Line& operator<<(Number number) {
    if constexpr (std::is_floating_point_v<Number>) {
      if (std::isnan(number)) return *this << "nan";
      if (std::abs(number) < 1e15 && number == std::trunc(number)) return *this << static_cast<std::int64_t>(number);
    }
    std::array<char, 32> digits{};
    (cells_ += ',').append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    return *this;
  }

  /// Text may come from a file, so an apostrophe goes wherever a spreadsheet could see the start of a formula or a
  /// number: some also start a cell after a semicolon.
  Line& operator<<(std::string_view text) {
    std::string cell;
    bool starts_cell = true;
    for (const unsigned char c : text) {
      const bool is_letter = std::isalpha(c) != 0 || (c >= 0x80 && c != 0xef);  // 0xef starts the full-width signs.
      if (starts_cell && !is_letter) cell += '\'';
      cell.append(c == '"' ? 2 : 1, c < ' ' ? '?' : static_cast<char>(c));
      starts_cell = c == ';';
    }
    cells_ += cell.find_first_of("\",;") == std::string::npos ? ',' + cell : ",\"" + cell + '"';
    return *this;
  }

  Line& operator<<(const Line& more) {
    cells_ += more.cells_;
    return *this;
  }

  [[nodiscard]] bool empty() const { return cells_.empty(); }
  [[nodiscard]] std::string text() const { return cells_.substr(1) + '\n'; }

 private:
  std::string cells_;  ///< Each follows a comma.
};

struct Table {
  /// Without one, the file has bare numbers. With one, it also gets columns that say which page a line is of.
  Line header = {};
  std::vector<std::vector<Line>> lines = {};  ///< For each page, or each volume.
};

}  // namespace tamis::cli
