// The second half of reading a table: what its brackets, semicolons and commas mean. Where they could mean two
// different tables, it says so and does not guess.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/codecs.hpp"
#include "io/table_text.hpp"

namespace tamis::io {
namespace {

using Lines = std::vector<Line>;

struct Row {
  std::size_t line = 0;
  std::vector<std::string_view> cells;
};

template <class... Parts>
[[noreturn]] void fail_at(std::size_t line, const Parts&... parts) {
  fail("line ", line, ": ", parts...);
}

std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, '?');
  return "'" + shown + (shown.size() < text.size() ? "...'" : "'");
}

bool any_line(const Lines& lines, auto test) {
  return std::ranges::any_of(lines, [&](const Line& line) { return test(std::string_view(line.text)); });
}

/// Whether `word` reads as one number with a decimal comma.
bool has_decimal_comma(std::string_view word) {
  const std::size_t comma = word.find(',');
  return comma != std::string_view::npos && comma > 0 && comma + 1 < word.size() &&
         std::isdigit(static_cast<unsigned char>(word[comma + 1])) != 0 && parse_fraction(word);
}

/// A row ends at a closing bracket or a semicolon, and at the end of a line unless it has brackets of its own.
Lines bracketed_rows(const Lines& lines) {
  Lines rows;
  Line row;
  std::string open;
  const auto end_row = [&] {
    if (const std::string_view text = trim(row.text, " ,"); !text.empty())
      rows.push_back({row.number, std::string(text)});
    row.text.clear();
  };
  for (const Line& line : lines) {
    for (const char c : line.text) {
      if (trim(row.text, " ,").empty()) row.number = line.number;
      if (has_any("[{(", {&c, 1})) {
        if (!trim(row.text, " ,").empty()) fail_at(line.number, excerpt(trim(row.text)), " stands before a bracket");
        open += c;
      } else if (has_any("]})", {&c, 1})) {
        if (open.empty()) fail_at(line.number, "a bracket closes that was not opened");
        if (c == ')' && parse_fraction(trim(row.text, " ,")) && !has_any(trim(row.text, " ,"), ",")) {
          fail_at(line.number, "a lone number in parentheses could be negative; write its sign");
        }
        open.pop_back();
        end_row();
      } else if (c == ';') {
        end_row();
      } else {
        row.text += c;
      }
    }
    if (open.size() < 2) end_row();
    row.text += ' ';
  }
  if (!open.empty()) fail_at(lines.back().number, "a bracket is still open");
  return rows;
}

/// On a single line, semicolons end rows, as in "1 2; 3 4", unless it looks like one row from a spreadsheet.
bool semicolons_end_rows(const Line& line, Origin origin) {
  const std::vector<std::string_view> pieces = words(line.text, ";");
  if (pieces.size() > 1 && std::ranges::all_of(pieces, has_decimal_comma)) {
    fail_at(line.number, excerpt(line.text), " could be one row with decimal commas, or rows of two numbers; ",
            "use decimal points, or put a space after each comma");
  }
  const bool single_numbers =
      std::ranges::all_of(pieces, [](auto piece) { return !!parse_fraction(trim(piece, "\"")); });
  return !single_numbers || (origin == Origin::typed && !has_any(line.text, ","));
}

/// Commas part the cells unless spaces do and each comma lies within a number.
char choose_separator(const Lines& rows, bool bracketed) {
  if (any_line(rows, [](auto text) { return has_any(text, "\t"); })) return '\t';
  if (any_line(rows, [](auto text) { return words(text, ";").size() > 1; })) return ';';
  const auto stray_comma = [](std::string_view word) {
    return split(word, ",").size() > 1 && !has_decimal_comma(word);
  };
  if (any_line(rows, [&](auto text) { return std::ranges::any_of(words(text, " ;"), stray_comma); })) return ',';
  if (any_line(rows, [](auto text) { return words(text, " ;").size() > 1; })) return ' ';
  if (any_line(rows, [](auto text) { return !has_decimal_comma(trim(text, " ;")); })) return ' ';
  if (bracketed) return ',';
  fail_at(rows.front().number, excerpt(rows.front().text),
          " could be one number with a decimal comma, or two numbers; ",
          "use a decimal point, or put a space after the comma");
}

std::vector<Row> split_cells(const Lines& lines, char separator) {
  std::vector<Row> rows;
  for (const Line& line : lines) {
    const std::string_view text = separator == ';' ? line.text : trim(line.text, " ;");
    Row row{line.number, separator == ' ' ? words(text) : split(text, {&separator, 1})};
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  if (rows.empty()) fail("there are no numbers");
  return rows;
}

/// R and pandas start each row with its name or number, unless told not to. This removes such a column if it is
/// plain to see, and fails if it is likely.
void remove_row_names(std::vector<Row>& rows, std::string_view heading) {
  const auto every_row = [&](auto test) { return std::ranges::all_of(rows, test); };
  if (!every_row([](const Row& row) { return row.cells.size() > 1 && !row.cells.front().empty(); })) return;
  const std::vector<std::string_view> names = words(heading, " \t,;");
  const bool has_corner = !names.empty() && names.front() == "\"\"";
  // Whether the heading has a name for each column but the first. Empty ones at the end may have a name or none.
  const std::vector<std::string_view>& cells = rows.front().cells;
  const std::ptrdiff_t named = std::ssize(names) + (has_corner ? 0 : 1);
  const bool is_unnamed =
      named <= std::ssize(cells) && named >= std::ranges::count(cells, false, &std::string_view::empty);
  const bool is_quoted =
      every_row([](const Row& row) { return row.cells[0].starts_with('"') && !has_any(row.cells[1], "\""); });
  const bool is_certain =
      has_corner || heading.find_first_of("\t,;") == 0 || (!names.empty() && trim(names.front(), "\"") == "V1");

  const auto number_of = [](const Row& row) {
    return parse_fraction(trim(row.cells[0], "\"")).value_or(Fraction{-1}).numerator;
  };
  double next = number_of(rows.front()) == 0 ? 0 : 1;
  const bool counts = every_row([&](const Row& row) { return number_of(row) == next++; });
  if ((is_quoted && (is_unnamed || counts)) || (is_unnamed && is_certain && counts)) {
    for (Row& row : rows) row.cells.erase(row.cells.begin());
  } else if (is_unnamed && (is_certain || (counts && rows.size() > 1))) {
    fail_at(rows.front().line, "the first column could be weights or the rows' numbers; delete it, or the line above");
  }
}

/// A spreadsheet's table need not start in its first cell, nor end in its last. But empty cells at its edge may be
/// zeros, and to leave them out would then move its middle. `length` is without them, and `across` is the other side.
bool is_margin(std::size_t before, std::size_t length, std::size_t after, std::size_t across) {
  return before == after || length == across || (length % 2 == 1 && before + length + after != across);
}

/// Leaves each cell's number alone, and removes the margins.
void trim_cells(std::vector<Row>& rows) {
  const auto is_empty = [](std::string_view cell) { return cell.empty(); };
  std::size_t left = std::numeric_limits<std::size_t>::max();
  std::size_t right = left;
  for (auto& [line, cells] : rows) {
    for (std::string_view& cell : cells) cell = trim(cell, " \"'");
    const std::size_t count = cells.size();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) fail_at(line, "a cell is empty; write 0 if that is meant");
    left = std::min<std::size_t>(left, std::ranges::find_if_not(cells, is_empty) - cells.begin());
    right = std::min(right, count - cells.size());
  }
  for (Row& row : rows) row.cells.erase(row.cells.begin(), row.cells.begin() + static_cast<std::ptrdiff_t>(left));
  if (!is_margin(left, rows.front().cells.size(), right, rows.size())) {
    fail_at(rows.front().line, "the ", left > right ? "first" : "last",
            " column is empty; fill it with 0, or delete it");
  }
}

void check_empty_rows(const std::vector<Row>& rows, const TableText& text) {
  const std::vector<std::size_t>& empty = text.empty_rows;
  const auto within = std::ranges::upper_bound(empty, rows.front().line);
  const auto below = std::ranges::upper_bound(empty, rows.back().line);
  const auto has_margins = [&](std::size_t above) {
    return is_margin(above, rows.size(), empty.end() - below, rows.front().cells.size());
  };
  // Under a title, an empty row only sets it apart.
  if (within != below || !(has_margins(within - empty.begin()) || (!text.heading.empty() && has_margins(0)))) {
    fail_at(within != empty.end() ? *within : empty.front(), "this row is empty; fill it with 0, or delete it");
  }
}

/// 1,000 is a thousand to some readers, unless another cell settles that commas are decimal.
void check_decimal_commas(const std::vector<Row>& rows) {
  const auto could_be_thousands = [](std::string_view cell) {
    cell = trim(cell, "+-");
    const std::size_t comma = cell.find(',');
    return comma <= 3 && cell.size() == comma + 4 && cell.front() != '0';
  };
  const auto any_cell = [&](auto test) {
    return std::ranges::any_of(rows, [&](const Row& row) { return std::ranges::any_of(row.cells, test); });
  };
  const bool points = any_cell([](auto cell) { return has_any(cell, "."); });
  const bool settled = any_cell([&](auto cell) { return has_any(cell, ",") && !could_be_thousands(cell); });
  for (const Row& row : rows) {
    for (const std::string_view cell : row.cells) {
      if (!has_any(cell, ",")) continue;
      if (points) fail_at(row.line, excerpt(cell), " has a comma but other numbers have decimal points");
      if (!settled)
        fail_at(row.line, "the comma in ", excerpt(cell), " could mark decimals or thousands; use a point, or nothing");
    }
  }
}

/// pandas, unless told not to, writes 0, 1, 2 ... above the columns.
void check_column_numbers(const std::vector<Row>& rows) {
  const auto& [line, cells] = rows.front();
  if (cells.size() < 3 || rows.size() != cells.size() + 1) return;
  for (std::size_t x = 0; x < cells.size(); ++x) {
    if (cells[x] != std::to_string(x)) return;
  }
  fail_at(line, "this could be a row of weights or the columns' numbers; write 0.0 for weights, or delete the line");
}

std::vector<Fraction> parse_cells(const std::vector<Row>& rows) {
  std::vector<Fraction> fractions;
  const Row& first = rows.front();
  for (const auto& [line, cells] : rows) {
    for (const std::string_view cell : cells) {
      if (cell.empty()) fail_at(line, "a cell is empty; write 0 if that is meant");
      const std::optional<Fraction> fraction = parse_fraction(cell);
      if (!fraction) fail_at(line, excerpt(cell), " is not a number");
      if (!std::isfinite(fraction->numerator / fraction->denominator)) fail_at(line, excerpt(cell), " is not finite");
      fractions.push_back(*fraction);
    }
    if (cells.size() != first.cells.size()) {
      fail_at(line, "this row has ", cells.size(), " number(s) but the first, on line ", first.line, ", has ",
              first.cells.size());
    }
  }
  return fractions;
}

/// The least common denominator, if it makes every fraction a whole number that `i32` holds.
std::optional<std::int32_t> common_denominator(const std::vector<Fraction>& fractions) {
  const auto fits = [](double value) { return std::abs(value) < 0x1p31 && value == std::trunc(value); };
  std::int64_t common = 1;
  for (const auto [numerator, denominator] : fractions) {
    if (!fits(numerator) || !fits(denominator)) return {};
    common = std::lcm(common, static_cast<std::int64_t>(denominator));
    if (!fits(static_cast<double>(common))) return {};
  }
  for (const auto [numerator, denominator] : fractions) {
    if (!fits(numerator * (static_cast<double>(common) / denominator))) return {};
  }
  return static_cast<std::int32_t>(common);
}

}  // namespace

Table decode_table(std::string_view text, Origin origin) {
  const TableText parts = table_text(text);
  Lines lines = parts.lines;
  const bool bracketed = any_line(lines, [](auto line) { return has_any(line, "[]{}()"); });
  const bool one_line = lines.size() == 1 && (origin == Origin::typed || has_any(lines.front().text, ";"));
  if (bracketed || (one_line && semicolons_end_rows(lines.front(), origin))) lines = bracketed_rows(lines);
  if (lines.empty()) fail("there are no numbers");

  std::vector<Row> rows = split_cells(lines, choose_separator(lines, bracketed));
  if (!bracketed) remove_row_names(rows, parts.heading);
  trim_cells(rows);
  const std::vector<Fraction> fractions = parse_cells(rows);
  if (!bracketed) check_empty_rows(rows, parts);
  check_decimal_commas(rows);
  if (origin == Origin::saved && !bracketed) check_column_numbers(rows);

  const std::optional<std::int32_t> common = common_denominator(fractions);
  Table table{{std::ssize(rows.front().cells), std::ssize(rows)}, {}, common.value_or(1)};
  for (const auto [numerator, denominator] : fractions) {
    table.values.push_back(common ? numerator * (*common / denominator) : numerator / denominator);
  }
  return table;
}

}  // namespace tamis::io
