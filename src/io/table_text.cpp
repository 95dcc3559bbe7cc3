#include "io/table_text.hpp"

#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>

#include "io/fail.hpp"

namespace tamis::io {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view punctuation = " \t,;\"[](){}";

std::string from_utf16(std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("this system cannot read UTF-16");
  std::string text(bytes.size() * 2, '\0');
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) fail("the text is not valid UTF-16");
  text.resize(text.size() - room);
  return text;
}

/// Replaces what editors and web pages put in place of plain characters.
std::string plain(std::string_view text) {
  static constexpr std::pair<std::string_view, char> replacements[] = {
      {"\r\n", '\n'},  {"\r", '\n'},    {"|", ' '},      {"\x1a", ' '},   {"\ufeff", ' '}, {"\u00a0", ' '},
      {"\u2212", '-'}, {"\u2010", '-'}, {"\u2011", '-'}, {"\u2012", '-'}, {"\u2013", '-'}, {"\u2014", '-'},
      {"\u2015", '-'}, {"\ufe63", '-'}, {"\uff0d", '-'}, {"\u2044", '/'}, {"\u201c", '"'}, {"\u201d", '"'}};
  std::string result;
  while (!text.empty()) {
    const auto* match =
        std::ranges::find_if(replacements, [&](const auto& pair) { return text.starts_with(pair.first); });
    const bool found = match != std::end(replacements);
    result += found ? match->second : text.front();
    text.remove_prefix(found ? match->first.size() : 1);
  }
  return result;
}

/// A cell that a spreadsheet could not work out, and no comment: dropping it would drop its row.
bool is_error_cell(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t,;"));
  const bool capitals = std::ranges::none_of(word, [](unsigned char c) { return std::islower(c) != 0; });
  return text.starts_with("#N/A") || (capitals && (word.ends_with('!') || word.ends_with('?')));
}

/// Also drops the "K =" or "np.array" before a bracket.
std::string_view without_comments(std::string_view line) {
  line = trim(line);
  if (const std::string_view start = trim(line, " \t"); start.starts_with('%') || start.starts_with("```")) return {};
  for (std::size_t at = line.find('#'); at != npos; at = line.find('#', at + 1)) {
    if ((at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') && !is_error_cell(line.substr(at)))
      line = line.substr(0, at);
  }
  line = line.substr(0, line.find("//"));
  if (const std::size_t bracket = line.find_first_of("[{"); bracket != npos) {
    const std::string_view before = trim(line.substr(0, bracket), " \t");
    if (before.ends_with('=')) line.remove_prefix(bracket);
    if (before.ends_with("array(")) line.remove_prefix(line.rfind('(', bracket));
  }
  return trim(line);
}

/// A title is mostly words. A row with one slip of the finger is not, and must be reported rather than dropped.
bool is_title(std::string_view line, std::size_t row_width) {
  if (line.starts_with('#') || line == "n/a" || line == "N/A" || line == "NA") return false;  // A cell with no number.
  // In UTF-8, symbols, dashes and fractions start with C2, E2 or EF. In Windows' code pages they are below C0.
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || (c > 0xc2 && c != 0xe2 && c != 0xef); };
  std::size_t numbers = 0;
  std::size_t names = 0;
  for (const std::string_view word : words(line, " \t,;[](){}")) {
    if (parse_fraction(trim(word, "\""))) {
      ++numbers;
    } else if (std::ranges::any_of(word, is_letter)) {
      ++names;
    }
  }
  return names > numbers || (names > 0 && names == numbers && names + numbers != row_width);
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  if (word.ends_with('f') && has_any(word, ".")) word.remove_suffix(1);  // 0.25f
  std::string text(word);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return value;
}

/// Whether `cell` reads as one number with spaces between its thousands.
bool has_digit_groups(std::string_view cell) {
  const std::vector<std::string_view> groups = words(cell);
  return groups.size() > 1 && std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) {
           return std::min(group.find_first_not_of("0123456789"), group.size()) == 3;
         });
}

/// Tabs part cells as a spreadsheet's do, unless they only lay out text that has other separators.
bool tabs_part_cells(const std::vector<Line>& lines) {
  const auto is_cell = [](std::string_view text) {
    return !has_any(text, "[]{}();") && !text.ends_with(',') && (words(text).size() == 1 || has_digit_groups(text));
  };
  return std::ranges::any_of(lines, [](const Line& line) { return words(line.text, "\t").size() > 1; }) &&
         std::ranges::all_of(lines,
                             [&](const Line& line) { return std::ranges::all_of(words(line.text, "\t"), is_cell); });
}

void tabs_to_spaces(std::string& text) {
  std::ranges::replace(text, '\t', ' ');
  text = std::string(trim(text));
}

}  // namespace

TableText table_text(std::string_view bytes) {
  const bool utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  const std::string text = utf16 ? plain(from_utf16(bytes)) : plain(bytes);
  if (text.find('\0') != npos) fail("this is neither text, in UTF-8 or UTF-16 with a byte-order mark, nor an image");

  TableText table;
  std::vector<Line>& lines = table.lines;
  std::vector<Line> empty;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view whole = std::string_view(text).substr(start, end - start);
    if (trim(whole, " \t,;\"").empty()) {
      empty.push_back({number, std::string(whole)});
    } else if (const std::string_view line = without_comments(whole); !trim(line, " \t,;\"").empty()) {
      lines.push_back({number, std::string(line)});
    }
    start = end + 1;
  }
  if (lines.empty()) return table;
  const std::size_t width = words(lines.back().text, punctuation).size();
  const auto first_row =
      std::find_if_not(lines.begin(), lines.end() - 1, [&](const Line& line) { return is_title(line.text, width); });
  if (first_row != lines.begin()) table.heading = first_row[-1].text;
  lines.erase(lines.begin(), first_row);

  const bool tabbed = tabs_part_cells(lines);
  if (!tabbed) {
    for (Line& line : lines) tabs_to_spaces(line.text);
  }
  // In one column an empty cell is a blank line, unless one follows every row.
  const auto is_below = [&](const Line& line) { return line.number > lines.front().number; };
  const bool gaps_are_cells = width == 1 && std::ranges::count_if(empty, is_below) < std::ssize(lines);
  for (const Line& line : empty) {
    const bool is_gap = is_below(line) && line.number < lines.back().number;
    if (has_any(line.text, tabbed ? "\t" : ",;\"") || (is_gap && gaps_are_cells))
      table.empty_rows.push_back(line.number);
  }
  return table;
}

std::optional<Fraction> parse_fraction(std::string_view word) {
  const std::size_t slash = word.find('/');
  const std::optional<double> numerator = parse_number(word.substr(0, slash));
  const std::optional<double> denominator = slash == npos ? 1 : parse_number(word.substr(slash + 1));
  if (!numerator || !denominator) return {};
  return Fraction{*numerator, *denominator};
}

std::string_view trim(std::string_view text, std::string_view characters) {
  const std::size_t first = text.find_first_not_of(characters);
  return first == npos ? std::string_view{} : text.substr(first, text.find_last_not_of(characters) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && text[at] == '"') quoted = !quoted;
    if (at < text.size() && (quoted || separators.find(text[at]) == npos)) continue;
    pieces.push_back(trim(text.substr(start, at - start)));
    start = at + 1;
  }
  return pieces;
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces = split(text, separators);
  std::erase(pieces, "");
  return pieces;
}

}  // namespace tamis::io
