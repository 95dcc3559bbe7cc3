// Cleans a depth frame where it lies, in a buffer that a camera's driver owns. A depth of 0 is no measurement.
#include <cmath>
#include <iostream>
#include <random>
#include <tamis/tamis.hpp>
#include <vector>

namespace {

/// What a driver lends to its callback. The depths are in millimetres.
struct Frame {
  std::uint16_t* depths;
  int width;
  int height;
  std::ptrdiff_t row_bytes;
};

/// The median removes stray depths and fills small holes. The bilateral filter then smooths each surface by itself.
void clean(const Frame& frame) {
  const auto depth = tamis::host_view(frame.depths, {frame.width, frame.height}, frame.row_bytes);
  tamis::Image between = tamis::Image::like(depth);
  tamis::median(depth, between, {.window = {5, 5}, .missing = {0}});
  tamis::bilateral(between, depth, {.window = {7, 7}, .sigma_space = 2, .sigma_range = 30, .missing = {0}});
}

// The rest stands in for the camera, which sees a box before a slanting wall. Beside the box is a shadow.

constexpr int width = 640;
constexpr int height = 480;
constexpr int pitch = 704;

double true_depth(int x, int y) { return x >= 200 && x < 400 && y >= 140 && y < 340 ? 900 : 2000 + x; }
bool in_shadow(int x, int y) { return x >= 180 && x < 200 && y >= 140 && y < 340; }

std::vector<std::uint16_t> capture() {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 8);
  std::vector<std::uint16_t> buffer(std::size_t{pitch} * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (!in_shadow(x, y) && random() % 100 >= 7)
        buffer[y * pitch + x] = std::lround(true_depth(x, y) + noise(random));
    }
  }
  return buffer;
}

struct Quality {
  double holes;  ///< In percent.
  double error;  ///< The mean over the other pixels.
};

Quality report(const char* title, const std::vector<std::uint16_t>& buffer) {
  int present = 0;
  double errors = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (const int depth = buffer[y * pitch + x]; depth != 0) ++present, errors += std::abs(depth - true_depth(x, y));
    }
  }
  const Quality quality{100 - 100.0 * present / (width * height), errors / present};
  std::cout << title << ": " << quality.holes << "% missing, and the rest " << quality.error << " mm off\n";
  return quality;
}

}  // namespace

int main() {
  std::vector<std::uint16_t> buffer = capture();
  const Quality before = report("captured", buffer);
  clean({buffer.data(), width, height, pitch * sizeof(std::uint16_t)});
  const Quality after = report("cleaned", buffer);
  const bool shadow_stays = buffer[240 * pitch + 190] == 0;
  return after.holes < before.holes / 4 && after.error < before.error / 2 && shadow_stays ? 0 : 1;
}
