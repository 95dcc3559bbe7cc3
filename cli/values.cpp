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

/// Up to three values, of which the last stands for any that are missing.
template <class Value>
ForAxes<volume::PerAxis<Value>> for_each_axis(const std::vector<Value>& values) {
  return {{values.front(), values[values.size() > 1 ? 1 : 0], values.back()}, static_cast<int>(values.size())};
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

bool names_a_file(const std::string& text) {
  std::error_code too_long;
  const bool numbers_alone = text.find_first_not_of("0123456789 .+-") == std::string::npos && text != "-";
  const bool a_name = text.find_first_of(" ,;[({\n") == std::string::npos && parse_list<double>(text, "/").empty();
  return !numbers_alone && (a_name || std::filesystem::exists(text, too_long));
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

ForAxes<volume::Size> to_size(std::string_view text) {
  const auto sides = parse_list<std::int64_t>(text, "xX");
  if (sides.empty() || sides.size() > 3 || std::ranges::min(sides) < 1)
    expected("a size such as 5, 5x3 or 5x5x3", text);
  const auto [side, axes] = for_each_axis(sides);
  return {{side.x, side.y, side.z}, axes};
}

ForAxes<volume::PerAxis<double>> to_numbers(std::string_view text) {
  const auto values = parse_list<double>(text, "xX");
  if (values.empty() || values.size() > 3) expected("a number such as 1.5, or one for each axis such as 1.5x2", text);
  return for_each_axis(values);
}

ForAxes<volume::PerAxis<int>> to_counts(std::string_view text) {
  const auto counts = parse_list<int>(text, "xX");
  if (counts.empty() || counts.size() > 3) expected("a whole number such as 1, or one for each axis such as 1x0", text);
  return for_each_axis(counts);
}

ForAxes<volume::Point> to_point(std::string_view text) {
  const auto values = parse_list<std::int64_t>(text, ",");
  if (values.size() != 2 && values.size() != 3) expected("X,Y or X,Y,Z", text);
  const auto [place, axes] = for_each_axis(values);
  return {{place.x, place.y, place.z}, axes};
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

ForAxes<Window> to_window(std::string_view text) {
  const std::string_view argument = text.substr(text.find(':') + 1);
  const auto radius = [&] { return to_integer(argument, 0, max_window_side / 2); };
  const auto solid = [](const volume::Mask& mask) { return ForAxes<Window>{{.solid = [mask] { return mask; }}, 3}; };
  if (text.starts_with("disk:")) return {{.flat = Mask::disk(radius())}, 2};
  if (text.starts_with("ball:")) return solid(volume::Mask::ball(radius()));
  if (text.starts_with("ellipsoid:")) {
    const auto radii = parse_list<double>(argument, "xX");
    if (radii.size() != 3) expected("three radii, such as ellipsoid:4x4x1.5", text);
    return solid(volume::Mask::ellipsoid(radii[0], radii[1], radii[2]));
  }

  const bool cross = text.starts_with("cross:");
  if (!cross && parse_list<std::int64_t>(text, "xX").empty())
    expected("a size such as 5, 5x3 or 5x5x3, cross:SIZE, disk:RADIUS, ball:RADIUS or ellipsoid:RADII", text);
  const auto [size, axes] = to_size(argument);
  const auto draw_solid = [cross, size = size] { return cross ? volume::Mask::cross(size) : size; };
  if (axes == 3) return solid(draw_solid());
  return {{cross ? Mask::cross(size.slice()) : size.slice(), draw_solid}, axes};
}

Type to_type(std::string_view text) {
  using enum Type;
  for (const Type type : {boolean, u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64}) {
    if (text == name(type)) return type;
  }
  expected("one of bool, u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64", text);
}

ForAxes<volume::Borders> to_borders(std::string_view text) {
  std::vector<Border> borders;
  for (const std::string& word : to_words(text)) borders.push_back(to_border(word));
  if (borders.size() != 1 && borders.size() != 3) expected("one rule, or three for the x, y and z of a volume", text);
  return for_each_axis(borders);
}

Derivative to_derivative(std::string_view text) {
  using D = Derivative;
  return to_choice<D>(text,
                      {{"sobel", D::sobel}, {"scharr", D::scharr}, {"prewitt", D::prewitt}, {"sobel5", D::sobel5}});
}

Norm to_norm(std::string_view text) { return to_choice<Norm>(text, {{"l2", Norm::l2}, {"l1", Norm::l1}}); }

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
  return names_a_file(text) ? io::read_table(text) : io::parse_table(text);
}

ForAxes<Cells> to_cells(const std::string& text) {
  const std::vector<io::Table> slices = names_a_file(text) ? io::read_tables(text) : std::vector{io::parse_table(text)};
  const io::Table& first = slices.front();
  Cells cells{{first.size.width, first.size.height, std::ssize(slices)}, {}, first.divisor};
  for (const io::Table& slice : slices)
    cells.values.insert(cells.values.end(), slice.values.begin(), slice.values.end());
  return {std::move(cells), slices.size() > 1 ? 3 : 2};
}

}  // namespace tamis::cli
