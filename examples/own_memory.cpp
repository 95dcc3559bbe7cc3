// Filters memory that the program already has, and shows what a slip gets.
#include <iostream>
#include <tamis/tamis.hpp>
#include <vector>

int main() {
  const tamis::Size size{1920, 1080};
  std::vector<std::uint8_t> pixels(size.area(), 0);
  std::vector<std::int16_t> edges(size.area());
  pixels[1920 + 1] = 200;

  const auto src = tamis::host_view(pixels.data(), size);
  tamis::convolve(src, tamis::host_view(edges.data(), size), tamis::Kernel{{-1, 3, -1}}.divided_by(2));
  std::cout << edges[1920] << ' ' << edges[1921] << ' ' << edges[1922] << '\n';  // -100 300 -100

  try {
    tamis::sobel(src, tamis::host_view(edges.data(), {1080, 1920}), tamis::Axis::x);
  } catch (const tamis::Error& error) {
    std::cout << error.what() << '\n';  // sobel: dst is 1080x1920 but src is 1920x1080 (width and height swapped?)
    return error.code() == tamis::ErrorCode::bad_size && edges[1921] == 300 ? 0 : 1;
  }
  return 1;
}
