// The filters of the command line, by name.
#pragma once

#include <functional>

#include "step.hpp"

namespace tamis::cli {

struct Filter {
  std::string_view name;
  std::string_view summary;
  std::string_view example;  ///< The words after the name. The tests run it on 8-bit grey PNGs.
  std::function<std::unique_ptr<Step>()> make_step;
};

using Filters = std::vector<Filter>;

/// For `Filter::make_step`: makes a `Kind` from `arguments`.
template <class Kind, class... Arguments>
auto step(Arguments... arguments) {
  return [=] { return std::make_unique<Kind>(arguments...); };
}

// Each of these is the file of that name in filters/.
Filters linear_filters();
Filters gaussian_filters();
Filters gradient_filters();
Filters edge_filters();
Filters adaptive_filters();
Filters pyramid_filters();
Filters order_filters();
Filters distance_filters();
Filters region_filters();
Filters label_painting_filters();
Filters table_filters();
Filters pointwise_filters();

std::span<const Filter> catalogue();

/// Null if there is no such filter.
const Filter* find_filter(std::string_view name);

}  // namespace tamis::cli
