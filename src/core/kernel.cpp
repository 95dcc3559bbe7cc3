#include "tamis/kernel.hpp"

#include <vector>

#include "core/checks.hpp"
#include "core/weights.hpp"

namespace tamis {
namespace {

using namespace detail;

std::vector<double> joined(std::initializer_list<std::initializer_list<double>> rows) {
  std::vector<double> weights;
  for (const auto& row : rows) weights.insert(weights.end(), row);
  return weights;
}

}  // namespace

Kernel::Kernel(std::initializer_list<std::initializer_list<double>> rows)
    : Kernel(size_of_rows("Kernel", rows), joined(rows)) {}

Kernel::Kernel(Size size, std::span<const double> weights) {
  check_window("Kernel", "the kernel", size);
  if (std::ssize(weights) != size.area()) {
    refuse(ErrorCode::bad_window, "Kernel", "there are ", weights.size(), " weights but ", size, " needs ",
           size.area());
  }
  memory_ = copy_of_weights(weights, [&](const auto* copy) { weights_ = host_view(copy, size); });
}

}  // namespace tamis
