#include "tamis/mask.hpp"

#include <vector>

#include "core/checks.hpp"

namespace tamis {

using namespace detail;

template <class IsSet>
Mask Mask::drawn(const char* function, Size size, IsSet is_set) {
  check_window(function, "the mask", size);
  auto cells = std::make_shared<std::vector<std::uint8_t>>(size.area());
  for (std::int64_t y = 0; y < size.height; ++y) {
    for (std::int64_t x = 0; x < size.width; ++x) (*cells)[y * size.width + x] = is_set(x, y) ? 1 : 0;
  }
  Mask mask(host_view(cells->data(), size));
  mask.memory_ = std::move(cells);
  return mask;
}

Mask Mask::from_rows(std::initializer_list<std::initializer_list<int>> rows) {
  const char* function = "Mask::from_rows";
  return drawn(function, size_of_rows(function, rows),
               [&](std::int64_t x, std::int64_t y) { return rows.begin()[y].begin()[x] != 0; });
}

Mask Mask::cross(Size size) {
  return drawn("Mask::cross", size,
               [&](std::int64_t x, std::int64_t y) { return x == size.width / 2 || y == size.height / 2; });
}

Mask Mask::disk(std::int64_t radius) {
  constexpr std::int64_t max_radius = 2047;
  if (radius < 0 || radius > max_radius) {
    refuse(ErrorCode::bad_window, "Mask::disk", "radius is ", radius, "; it must be 0 to ", max_radius);
  }
  return drawn("Mask::disk", {2 * radius + 1, 2 * radius + 1}, [&](std::int64_t x, std::int64_t y) {
    return (x - radius) * (x - radius) + (y - radius) * (y - radius) <= radius * radius;
  });
}

}  // namespace tamis
