// tamis-demo FOLDER [PICTURE]: one filter from each family, timed, and the results on one sheet.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <random>

#include "pictures.hpp"

namespace {

using namespace tamis;
using io::Picture;

/// Dusk over hills, with grain, and with one sample in twelve knocked to black or white.
Picture draw_noisy_scene(Size size) {
  using Rgb = std::array<double, 3>;
  const auto scene = [](double x, double y) -> Rgb {
    for (int hill = 2; hill >= 0; --hill) {
      const double crest =
          0.58 + 0.12 * hill + 0.05 * std::sin((4 + hill) * x + 2 * hill) + 0.012 * std::sin(19 * x + hill);
      if (y > crest) return {96.0 - 36 * hill, 78.0 - 24 * hill, 128.0 - 36 * hill};
    }
    if (std::hypot(x - 0.9, y - 0.36) < 0.13) return {255, 238, 190};
    return {70 + 290 * y, 100 + 110 * y, 190 - 130 * y};
  };
  Picture picture{Image(Type::u8, size, 3)};
  std::mt19937 random(1);
  const auto height = static_cast<double>(size.height);
  for (std::int64_t y = 0; y < size.height; ++y) {
    auto* sample = picture.image.view().row<std::uint8_t>(y);
    for (std::int64_t x = 0; x < size.width; ++x) {
      for (const double value : scene(x / height, y / height)) {
        const double noisy = random() % 12 == 0 ? random() % 2 * 255.0 : value + random() % 17 - 8;
        *sample++ = static_cast<std::uint8_t>(std::clamp(noisy, 0.0, 255.0));
      }
    }
  }
  return picture;
}

/// Prints the best of a few runs, since the first also loads the code and wakes the threads.
template <class Filter>
Picture timed(const char* label, const Image& src, Type type, Filter filter) {
  using Clock = std::chrono::steady_clock;
  Image dst = Image::like(src, type);
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
  for (int run = 0; run < 3; ++run) {
    const Clock::time_point start = Clock::now();
    filter(src.view(), dst.view());
    synchronize(dst.device());
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  std::printf("  %-32s%9.3f ms\n", label, best.count());
  return {dst.to(Host{})};
}

void demo(const std::filesystem::path& folder, const char* path) {
  std::filesystem::create_directories(folder);
  Picture input = path != nullptr ? io::read_picture(path, {.page = 0}) : draw_noisy_scene({1280, 960});
  if (path == nullptr) io::write(folder / "noisy.png", input.image);
  input = cli::viewable(input);

  const GpuList list = gpus();
  const Device device = list.devices.empty() ? Device(Host{}) : Device(Cuda{});
  const std::string where =
      device.is_cuda() ? list.devices.front().name : "the CPU (" + std::string(simd_target()) + ")";
  std::printf("%ldx%ld RGB on %s\n", input.image.size().width, input.image.size().height, where.c_str());

  const Image src = input.image.to(device);
  const Kernel binomial =
      Kernel{{1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1}}.divided_by(
          256);
  const Picture smooth = timed("convolve 5x5", src, Type::u8, [&](auto in, auto out) { convolve(in, out, binomial); });
  const Picture mean = timed("box 15x15", src, Type::u8, [](auto in, auto out) { box(in, out, {.window = {15, 15}}); });
  const Picture clean =
      timed("median 5x5", src, Type::u8, [](auto in, auto out) { median(in, out, {.window = {5, 5}}); });
  const Picture eroded = timed("minimum 15x15 of the median", clean.image.to(device), Type::u8,
                               [](auto in, auto out) { minimum(in, out, {.window = {15, 15}}); });
  const Image grey = cli::convert(clean, {.colour = cli::Colour::grey, .stretch = true}, {}).image.to(device);
  const Picture far = timed("distance to its darker parts", grey, Type::f32,
                            [](auto in, auto out) { distance_transform(in, out, {.sites = {0, 100}}); });

  const std::filesystem::path sheet = folder / "demo.png";
  io::write(sheet, cli::montage(std::array<const Picture*, 6>{&input, &smooth, &mean, &clean, &eroded, &far}, 3).image);
  std::printf("%s shows the picture, then these in order\n", sheet.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    std::fputs("usage: tamis-demo FOLDER [PICTURE]\n", stderr);
    return 2;
  }
  try {
    demo(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tamis-demo: %s\n", error.what());
    return 1;
  }
}
