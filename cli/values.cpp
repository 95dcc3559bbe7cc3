#include "values.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <limits>

#include "numbers.hpp"

namespace tamis::cli {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return value;
}

/// The numbers between any of `separators`; none if one of them is not a number.
template <class Number>
std::vector<Number> parse_list(std::string_view text, std::string_view separators) {
  std::vector<Number> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    const std::optional<Number> number = parse<Number>(text.substr(start, end - start));
    if (!number) return {};
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

/// The greatest `Integer` rounds up and saturates back to itself, which does no harm unless it `starts_a_range`.
template <class Integer>
bool is_rounded(std::string_view text, bool starts_a_range) {
  const std::optional<Integer> integer = parse<Integer>(text);
  if (!integer) return false;
  if (*integer == std::numeric_limits<Integer>::max()) return starts_a_range;
  return static_cast<double>(*integer) != static_cast<long double>(*integer);
}

void check_exact(std::string_view text, Type type, bool starts_a_range = false) {
  if (!is_wide_integer(type)) return;
  if ((type == Type::i64 ? is_rounded<std::int64_t> : is_rounded<std::uint64_t>)(text, starts_a_range)) {
    throw Error(ErrorCode::bad_value, std::string(text) + " would be rounded to another " + std::string(name(type)) +
                                          " sample; the numbers in flags have 53 significant bits");
  }
}

}  // namespace

void expected(std::string_view what, std::string_view text) {
  throw UsageError("expected " + std::string(what) + ", not '" + std::string(text) + "'");
}

bool is_number(std::string_view text) { return parse<double>(text).has_value(); }

double to_number(std::string_view text) {
  if (const auto number = parse<double>(text)) return *number;
  expected("a number such as 2 or 0.5", text);
}

std::int64_t to_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  if (const auto number = parse<std::int64_t>(text); number && *number >= least && *number <= most) return *number;
  expected("a whole number from " + std::to_string(least) + " to " + std::to_string(most), text);
}

Size to_size(std::string_view text) {
  const auto sides = parse_list<std::int64_t>(text, "xX");
  if (sides.empty() || sides.size() > 2 || std::ranges::min(sides) < 1) expected("a size such as 5 or 5x3", text);
  return {sides.front(), sides.back()};
}

Spacing to_pair(std::string_view text) {
  const auto values = parse_list<double>(text, "xX");
  if (values.empty() || values.size() > 2) expected("a number such as 1.5, or one for each axis such as 1.5x2", text);
  return {values.front(), values.back()};
}

std::pair<int, int> to_counts(std::string_view text) {
  const auto counts = parse_list<int>(text, "xX");
  if (counts.empty() || counts.size() > 2) expected("a whole number such as 1, or one for each axis such as 1x0", text);
  return {counts.front(), counts.back()};
}

Point to_point(std::string_view text) {
  const auto values = parse_list<std::int64_t>(text, ",");
  if (values.size() != 2) expected("X,Y", text);
  return {values[0], values[1]};
}

Rect to_rect(std::string_view text) {
  const auto values = parse_list<std::int32_t>(text, "xX+");
  if (values.size() != 4 || std::ranges::count(text, '+') != 2 || std::min(values[0], values[1]) < 1) {
    expected("WIDTHxHEIGHT+X+Y", text);
  }
  return {values[2], values[3], values[0], values[1]};
}

Range to_range(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {to_number(text), to_number(text)};
  const auto end = [](std::string_view part, double open) { return part.empty() ? open : to_number(part); };
  return {end(text.substr(0, colon), -infinity), end(text.substr(colon + 1), infinity)};
}

double SampleNumber::for_samples(Type type) const {
  check_exact(text_, type);
  return number_;
}

Range SampleRange::for_samples(Type type) const {
  const std::size_t colon = text_.find(':');
  check_exact(text_.substr(0, colon), type, true);
  if (colon != std::string::npos) check_exact(text_.substr(colon + 1), type);
  return range_;
}

Mask to_window(std::string_view text) {
  const std::string_view argument = text.substr(text.find(':') + 1);
  if (text.starts_with("disk:")) return Mask::disk(to_integer(argument, 0, max_window_side / 2));
  if (text.starts_with("cross:")) return Mask::cross(to_size(argument));
  if (parse_list<std::int64_t>(text, "xX").empty())
    expected("a size such as 5 or 5x3, cross:SIZE or disk:RADIUS", text);
  return to_size(text);
}

Type to_type(std::string_view text) {
  using enum Type;
  for (const Type type : {boolean, u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64}) {
    if (text == name(type)) return type;
  }
  expected("one of bool, u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64", text);
}

Border to_border(std::string_view text) {
  using enum Border;
  // These are the modes of scipy.ndimage and numpy.pad that have another name here.
  for (const auto& [mode, border] : {std::pair{"nearest", replicate},
                                     {"edge", replicate},
                                     {"grid-mirror", reflect},
                                     {"symmetric", reflect},
                                     {"grid-wrap", wrap},
                                     {"grid-constant", constant}}) {
    if (text == mode) throw UsageError("use " + std::string(name(border)) + " for '" + mode + "'");
  }
  return to_choice<Border>(text, {{"replicate", replicate},
                                  {"reflect", reflect},
                                  {"mirror", mirror},
                                  {"wrap", wrap},
                                  {"constant", constant},
                                  {"ignore", ignore}});
}

Rounding to_rounding(std::string_view text) {
  return to_choice<Rounding>(text, {{"nearest-even", Rounding::nearest_even}, {"toward-zero", Rounding::toward_zero}});
}

std::vector<std::string> to_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : text) {
    if (letter == ',') {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  return words;
}

std::uint64_t to_bytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> count = parse<double>(text.substr(0, digits));
  const std::string_view suffix = text.substr(digits);
  for (int power = 0; const std::string unit : {"", "K", "M", "G", "T"}) {
    if (count && (suffix == unit || suffix == unit + "iB")) {
      return static_cast<std::uint64_t>(std::min(std::ldexp(*count, power), 0x1p62));
    }
    power += 10;
  }
  expected("a number of bytes such as 4096, 512M or 16G", text);
}

io::RawLayout to_layout(std::string_view text) {
  const std::size_t colon = text.find(':');
  auto sides = parse_list<std::int32_t>(text.substr(0, colon), "xX");
  if (colon == std::string_view::npos || sides.size() < 2 || sides.size() > 4) {
    expected("WIDTHxHEIGHT[xCHANNELS[xPAGES]]:TYPE, such as 512x512:u8", text);
  }
  sides.resize(4, 1);
  return {to_type(text.substr(colon + 1)), {sides[0], sides[1]}, sides[2], sides[3]};
}

io::Table to_table(const std::string& text) {
  std::error_code too_long;
  const bool numbers_alone = text.find_first_not_of("0123456789 .+-") == std::string::npos && text != "-";
  const bool a_name = text.find_first_of(" ,;[({\n") == std::string::npos && parse_list<double>(text, "/").empty();
  return !numbers_alone && (a_name || std::filesystem::exists(text, too_long)) ? io::read_table(text)
                                                                               : io::parse_table(text);
}

}  // namespace tamis::cli
