#include "row.hpp"

#include <algorithm>
#include <cmath>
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

/// A ball that fills the window, and rises to 100.
Image ball(Size window, Type type) {
  Image heights(type, window);
  const double radius = static_cast<double>(window.width) / 2;
  for (std::int64_t y = 0; y < window.height; ++y) {
    for (std::int64_t x = 0; x < window.width; ++x) {
      const double off_centre = std::hypot(x + 0.5 - radius, y + 0.5 - radius) / radius;
      const double height = 100 * std::sqrt(std::max(1 - off_centre * off_centre, 0.0));
      reference::store(type, heights.view().row(y) + x * size_of(type), reference::to_sample(type, height));
    }
  }
  return heights;
}

}  // namespace

Row::Row(const std::string& text) {
  std::string spaced = text;
  std::ranges::replace(spaced, '/', ' ');
  std::string channels_name;
  if (!(std::istringstream(spaced) >> op >> type_name >> channels_name >> window_name)) {
    throw std::invalid_argument("a row is op/type/channels/window, not " + text);
  }
  if (char sign = 0; window_name.find('@') != std::string::npos) {
    std::istringstream(window_name.substr(window_name.find('@') + 1)) >> percent_missing >> sign;
    missing.value = sign == '=' ? std::stod(window_name.substr(window_name.find('=') + 1)) : NAN;
  }
  const std::vector<Filter>& known = missing.value ? missing_filters() : filters();
  const auto found = std::ranges::find(known, op, &Filter::name);
  if (found == known.end()) throw std::invalid_argument(op + " is no filter of the benchmark");
  filter = &*found;
  type = type_named(type_name.substr(0, type_name.find('>')));
  output_type = type_named(type_name.substr(type_name.find('>') + 1));
  const std::size_t of = channels_name.find("of");
  skip_alpha = of != std::string::npos;
  channels = std::stoi(channels_name.substr(skip_alpha ? of + 2 : 0));
  if (op == "distance_scaled") distance.spacing = {0.3, 0.3};
  if (op == "distance_spaced") distance.spacing = {0.3, 0.7};
  distance.signed_distance = op == "distance_signed";
  if (is_distance()) return;
  const std::size_t by = window_name.find('x');
  window = {std::stol(window_name), std::stol(by == std::string::npos ? window_name : window_name.substr(by + 1))};
  mask = op.ends_with("_disk") || op.ends_with("_ball") ? Mask::disk(window.width / 2) : Mask(window);
  if (op.ends_with("_ball")) {
    const Type heights_type = !is_float(type) ? Type::i32 : op == "erode_fine_ball" ? Type::f64 : Type::f32;
    heights = std::make_shared<Image>(ball(window, heights_type));
    mask = mask.with_heights(*heights);
  }

  if (op.starts_with("convolve")) {
    std::minstd_rand random(window.area());
    for (std::int64_t i = 0; i < window.area(); ++i) {
      const std::int64_t weight =
          op == "convolve_product" ? (1 + i % window.width % 5) * (1 + i / window.width % 3) : 1 + random() % 15;
      divisor += whole_weights.emplace_back(op.starts_with("convolve_large") ? 1000 * weight + 1 : weight);
    }
    for (const std::int32_t weight : whole_weights)
      float_weights.push_back(static_cast<float>(weight) / static_cast<float>(divisor));
  } else if (op == "gaussian") {
    const Kernel kernel = Kernel::gaussian(sigma(), window.width);
    float_weights.assign(kernel.weights().row<double>(0), kernel.weights().row<double>(0) + window.width);
  }
}

Kernel Row::kernel() const {
  ConstView weights = has_float_weights() ? ConstView(host_view(float_weights.data(), window))
                                          : ConstView(host_view(whole_weights.data(), window));
  if (op.ends_with("_gpu")) {
    if (!gpu_weights) gpu_weights = Image::from(weights, Cuda{});
    weights = *gpu_weights;
  }
  return Kernel(weights).divided_by(has_float_weights() ? 1 : divisor);
}

reference::Window window_of(const Row& row, bool reflected) {
  return {row.window, {row.window.width / 2, row.window.height / 2}, Border::replicate, 0, reflected};
}

reference::Cells cells_of(const Row& row) {
  const auto& cells = row.mask.cells();
  if (!cells) return {};
  reference::Cells plain{{cells->row<std::uint8_t>(0), cells->row<std::uint8_t>(row.window.height)}};
  for (std::int64_t i = 0; row.heights && i < row.window.area(); ++i) {
    const ConstView heights = *row.heights;
    plain.heights.push_back(reference::load(heights.type, heights.row(0) + i * heights.pixel_bytes()));
  }
  return plain;
}

reference::Weights weights_of(const Row& row) {
  reference::Weights weights{.cells = {row.whole_weights.begin(), row.whole_weights.end()}, .divisor = row.divisor};
  if (row.has_float_weights())
    weights = {.cells = {row.float_weights.begin(), row.float_weights.end()}, .whole = false};
  return weights;
}

std::vector<std::string> standard_rows() {
  std::vector<std::string> rows;
  for (const Filter& filter : filters()) {
    for (const std::string& image : filter.images) {
      const std::string start = filter.name + '/' + image + '/';
      for (const std::string& window : filter.windows) rows.push_back(start + window);
    }
  }
  return rows;
}

}  // namespace bench
