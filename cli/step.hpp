// One step of a chain: a filter from the catalogue, and what its flags said.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/io.hpp"
#include "tamis/tamis.hpp"

namespace tamis::cli {

/// A mistake in the command itself, as opposed to a file.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Measure { distance, squared, nearest };
enum class Colour { grey, rgb };

/// The value of every step flag. Each filter accepts, and reads, only some.
struct Settings {
  std::optional<Type> type;
  std::optional<Point> anchor;
  std::optional<Border> border;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region;
  bool filter_alpha = false;

  std::optional<Mask> window;
  std::optional<io::Table> mask, heights;
  bool reflect_dilation = true;
  std::int64_t rank = 0;
  double percent = 0;

  std::optional<io::Table> kernel, kernel_x, kernel_y;
  std::int32_t divisor = 1;
  bool normalize = false;
  Spacing sigma;
  Axis axis = Axis::x;

  Range range;
  Spacing spacing;
  std::optional<double> max_distance;
  bool signed_distance = false;
  Measure measure = Measure::distance;

  std::optional<Colour> colour;
  std::optional<int> channel;
  bool drop_alpha = false;
  bool stretch = false;
  double scale = 1;
  double offset = 0;
};

/// A flag that fills in a `Target`. It takes a value unless `placeholder` is empty.
template <class Target>
struct Flag {
  const char* name;
  const char* placeholder;
  const char* help;
  void (*set)(Target&, const std::string& value);
  bool required = false;
};

struct Filter {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::vector<Flag<Settings>> flags;
  io::Picture (*apply)(const io::Picture&, const Settings&, const Execution&);
};

struct Step {
  const Filter* filter;
  Settings settings;
};

std::span<const Filter> catalogue();

/// Null if there is no such filter.
const Filter* find_filter(std::string_view name);

}  // namespace tamis::cli
