#include "row.hpp"

#include <algorithm>
#include <random>
#include <sstream>

namespace bench {

using namespace tamis;

namespace {

Type type_named(const std::string& text) {
  for (std::uint8_t i = 0; name(Type{i}) != "invalid"; ++i) {
    if (name(Type{i}) == text) return Type{i};
  }
  throw std::invalid_argument(text + " is no sample type");
}

}  // namespace

Row::Row(const std::string& text) {
  std::string spaced = text;
  std::ranges::replace(spaced, '/', ' ');
  if (!(std::istringstream(spaced) >> op >> type_name >> channels >> window_name)) {
    throw std::invalid_argument("a row is op/type/channels/window, not " + text);
  }
  const auto found = std::ranges::find(filters(), op, &Filter::name);
  if (found == filters().end()) throw std::invalid_argument(op + " is no filter of the benchmark");
  filter = &*found;
  type = type_named(type_name.substr(0, type_name.find('>')));
  output_type = type_named(type_name.substr(type_name.find('>') + 1));
  if (is_distance()) return;
  const std::size_t by = window_name.find('x');
  window = {std::stol(window_name), std::stol(by == std::string::npos ? window_name : window_name.substr(by + 1))};
  mask = op.ends_with("_disk") ? Mask::disk(window.width / 2) : Mask(window);

  if (op.starts_with("convolve")) {
    std::minstd_rand random(window.area());
    for (std::int64_t i = 0; i < window.area(); ++i) {
      const std::int64_t weight =
          op == "convolve_product" ? (1 + i % window.width % 5) * (1 + i / window.width % 3) : 1 + random() % 15;
      divisor += whole_weights.emplace_back(weight);
    }
    for (const std::int32_t weight : whole_weights)
      float_weights.push_back(static_cast<float>(weight) / static_cast<float>(divisor));
  } else if (op == "gaussian") {
    const Kernel kernel = Kernel::gaussian(sigma(), window.width);
    float_weights.assign(kernel.weights().row<double>(0), kernel.weights().row<double>(0) + window.width);
  }
}

std::vector<std::string> standard_rows() {
  std::vector<std::string> rows;
  for (const Filter& filter : filters()) {
    for (const std::string& image : filter.images) {
      for (const std::string& window : filter.windows) rows.push_back(filter.name + '/' + image + '/' + window);
    }
  }
  return rows;
}

}  // namespace bench
