#include "row.hpp"

#include <algorithm>
#include <random>
#include <sstream>

namespace bench {

using namespace tamis;

Row::Row(const std::string& text) : type(Type::u8), channels(0) {
  std::string spaced = text;
  std::ranges::replace(spaced, '/', ' ');
  if (!(std::istringstream(spaced) >> op >> type_name >> channels >> window_name)) {
    throw std::invalid_argument("a row is op/type/channels/window, not " + text);
  }
  if (is_distance()) return;
  while (name(type) != type_name) {
    if (type == Type::f64) throw std::invalid_argument(type_name + " is no sample type");
    type = static_cast<Type>(static_cast<int>(type) + 1);
  }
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

void Row::run(ConstView src, View dst, const Execution& execution) const {
  const MorphologyOptions morphology{.window = mask, .border = Border::replicate};
  if (op.starts_with("convolve")) {
    const Kernel kernel = has_float_weights() ? Kernel(host_view(float_weights.data(), window))
                                              : Kernel(host_view(whole_weights.data(), window)).divided_by(divisor);
    convolve(src, dst, kernel, {}, execution);
  } else if (op == "gaussian") {
    gaussian(src, dst, {.sigma = sigma(), .window = window}, execution);
  } else if (op == "box") {
    box(src, dst, {.window = window}, execution);
  } else if (op == "min" || op.starts_with("erode")) {
    minimum(src, dst, morphology, execution);
  } else if (op == "max") {
    maximum(src, dst, morphology, execution);
  } else if (op == "top_hat" || op == "top_hat_disk") {
    top_hat(src, dst, morphology, execution);
  } else if (op == "median" || op == "median_disk") {
    median(src, dst, {.window = mask}, execution);
  } else if (op == "quartile") {
    percentile(src, dst, 25, {.window = mask}, execution);
  } else if (is_distance()) {
    distance_transform(src, dst, {}, execution);
  } else {
    throw std::invalid_argument(op + " is no filter of the benchmark");
  }
}

std::vector<std::string> standard_rows() {
  using Names = std::initializer_list<const char*>;
  std::vector<std::string> rows;
  const auto add = [&](const std::string& op, Names images, Names windows) {
    for (const char* image : images) {
      for (const char* window : windows) rows.push_back(op + '/' + image + '/' + window);
    }
  };
  const Names images = {"u8/1", "u8/3", "u16/1", "f32/1"};
  add("convolve", images, {"3", "5", "7", "15", "31"});
  add("convolve_float", {"u8/1"}, {"3", "5", "7", "15", "31"});
  add("gaussian", images, {"5", "15", "31"});
  add("box", images, {"3", "5", "15", "31", "101"});
  add("min", images, {"3", "8", "15", "31", "101"});
  add("erode_disk", images, {"7", "31"});
  add("median", {"u8/1"}, {"3", "5", "7", "9", "15", "31"});
  add("median", {"u8/3"}, {"3", "5", "7", "9"});
  add("median", {"u16/1", "f32/1"}, {"3", "5", "7", "9", "15", "31"});
  add("distance", {"u8>f32/1"}, {"0.01%", "1%", "50%"});
  return rows;
}

}  // namespace bench
