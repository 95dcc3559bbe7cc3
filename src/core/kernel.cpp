#include "tamis/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/checks.hpp"

namespace tamis {
namespace {

using namespace detail;

std::vector<double> joined(std::initializer_list<std::initializer_list<double>> rows) {
  std::vector<double> weights;
  for (const auto& row : rows) weights.insert(weights.end(), row);
  return weights;
}

bool is_int32(double weight) { return weight >= INT32_MIN && weight <= INT32_MAX && weight == std::trunc(weight); }

}  // namespace

Kernel::Kernel(std::initializer_list<std::initializer_list<double>> rows)
    : Kernel(size_of_rows("Kernel", rows), joined(rows)) {}

Kernel::Kernel(Size size, std::span<const double> weights) {
  check_window("Kernel", "the kernel", size);
  if (std::ssize(weights) != size.area()) {
    refuse(ErrorCode::bad_window, "Kernel", "there are ", weights.size(), " weights but ", size, " needs ",
           size.area());
  }
  const auto keep = [&]<class T>(std::vector<T> copy) {
    const auto memory = std::make_shared<const std::vector<T>>(std::move(copy));
    weights_ = host_view(memory->data(), size);
    memory_ = memory;
  };
  if (std::ranges::all_of(weights, is_int32)) {
    keep(std::vector<std::int32_t>(weights.begin(), weights.end()));
  } else {
    keep(std::vector<double>(weights.begin(), weights.end()));
  }
}

}  // namespace tamis
