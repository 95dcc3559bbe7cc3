// Kernels and masks with three dimensions.
#include <cmath>
#include <vector>

#include "core/volume/views.hpp"
#include "core/weights.hpp"
#include "tamis/volume/kernel.hpp"
#include "tamis/volume/mask.hpp"

namespace tamis::volume {

using namespace detail;

Kernel::Kernel(Size size, std::span<const double> weights) {
  check_window("Kernel", "the kernel", size);
  if (std::ssize(weights) != size.count()) {
    refuse(ErrorCode::bad_window, "Kernel", "there are ", weights.size(), " weights but ", size, " needs ",
           size.count());
  }
  memory_ = copy_of_weights(weights, [&](const auto* copy) { weights_ = volume::host_view(copy, size); });
}

template <class IsSet>
Mask Mask::drawn(const char* function, Size size, IsSet is_set) {
  check_window(function, "the mask", size);
  auto cells = std::make_shared<std::vector<std::uint8_t>>();
  for (std::int64_t z = 0; z < size.depth; ++z) {
    for (std::int64_t y = 0; y < size.height; ++y) {
      for (std::int64_t x = 0; x < size.width; ++x)
        cells->push_back(is_set(x - size.width / 2, y - size.height / 2, z - size.depth / 2) ? 1 : 0);
    }
  }
  Mask mask(volume::host_view(cells->data(), size));
  mask.memory_ = std::move(cells);
  return mask;
}

Mask Mask::cross(Size size) {
  return drawn("Mask::cross", size,
               [](std::int64_t x, std::int64_t y, std::int64_t z) { return x * y == 0 && x * z == 0 && y * z == 0; });
}

Mask Mask::ball(std::int64_t radius) {
  constexpr std::int64_t max_radius = 127;
  if (radius < 0 || radius > max_radius) {
    refuse(ErrorCode::bad_window, "Mask::ball", "radius is ", radius, "; it must be 0 to ", max_radius);
  }
  return drawn(
      "Mask::ball", {2 * radius + 1, 2 * radius + 1, 2 * radius + 1},
      [&](std::int64_t x, std::int64_t y, std::int64_t z) { return x * x + y * y + z * z <= radius * radius; });
}

Mask Mask::ellipsoid(double radius_x, double radius_y, double radius_z) {
  const char* function = "Mask::ellipsoid";
  const auto side = [&](double radius) {
    constexpr std::int64_t max_radius = max_window_side / 2;
    if (!(radius >= 0 && radius <= max_radius))
      refuse(ErrorCode::bad_window, function, "a radius is ", radius, "; it must be 0 to ", max_radius);
    return 2 * static_cast<std::int64_t>(radius) + 1;
  };
  const auto share = [](std::int64_t steps, double radius) {
    return steps == 0 ? 0 : std::pow(static_cast<double>(steps) / radius, 2);
  };
  // Rounding must not lose a cell that lies on the surface, as (3, 4, 0) does at the radius 5.
  return drawn(function, {side(radius_x), side(radius_y), side(radius_z)},
               [&](std::int64_t x, std::int64_t y, std::int64_t z) {
                 return share(x, radius_x) + share(y, radius_y) + share(z, radius_z) <= 1 + 0x1p-50;
               });
}

}  // namespace tamis::volume
