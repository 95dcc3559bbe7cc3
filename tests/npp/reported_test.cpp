// The five failures that NPP's users report, at their full size on a GPU. Each reads its result back afterwards,
// which throws if the context has died.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "buffer.hpp"
#if TAMIS_WITH_CUDA
#include "cuda/runtime.hpp"
#endif

namespace tamis::test {
namespace {

template <class T>
std::vector<T> noise(int count) {
  std::mt19937 random(count);
  std::vector<T> samples(count);
  // Extremes are rare, so that the minimum of a large window is not always the same.
  for (T& sample : samples) sample = static_cast<T>(2 + random() % 64 + random() % 64 + random() % 64 + random() % 64);
  return samples;
}

/// NPP's Filter over a square image, with a centred square kernel and the edge replicated.
template <class T, class Weight>
std::vector<T> convolved(const std::vector<T>& image, int side, const std::vector<Weight>& weights, int taps,
                         Weight divisor) {
  std::vector<T> result;
  for (int at = 0; at < side * side; ++at) {
    Weight sum = 0;
    for (int i = 0; i < taps * taps; ++i) {
      const int x = std::clamp(at % side + taps / 2 - i % taps, 0, side - 1);
      const int y = std::clamp(at / side + taps / 2 - i / taps, 0, side - 1);
      sum += weights[i] * image[y * side + x];
    }
    result.push_back(static_cast<T>(sum / divisor));
  }
  return result;
}

TEST(Reported, WeightsInAHostArray) {
  const auto samples = noise<Npp32f>(256 * 256);
  const Pitched<Npp32f> src(256, 256, samples);
  const Pitched<Npp32f> dst(256, 256);
  const auto run = [&](const std::vector<Npp32f>& weights) {
    return nppiFilterBorder_32f_C1R(src.data, src.step, src.size, {0, 0}, dst.data, dst.step, dst.size, weights.data(),
                                    {3, 3}, {1, 1}, NPP_BORDER_REPLICATE);
  };
  const std::vector<Npp32f> weights{0.25, -1, 0, 2, 0.5, 1, -0.75, 0, 3};
  ASSERT_SERVED(run(weights));
  if (has_gpu()) {  // This is what a __constant__ array looks like from the host.
    EXPECT_EQ(run(std::vector<Npp32f>(9)), NPP_INVALID_DEVICE_POINTER_ERROR);
    EXPECT_MESSAGE("cudaGetSymbolAddress");
  }
  EXPECT_TRUE(dst.samples() == convolved(samples, 256, weights, 3, 1.0F));
}

TEST(Reported, SwappedRoiAndAnOffsetInBytes) {
  const Pitched<Npp32f> src(1920, 1080, std::vector<Npp32f>(1920 * 1080, 3));
  const Pitched<Npp32f> dst(1920, 1080);
  const auto run = [&](const Npp32f* first, NppiSize roi) {
    return nppiFilterMedian_32f_C1R(first, src.step, dst.data, dst.step, roi, {5, 5}, {2, 2}, nullptr);
  };
  // NOLINTNEXTLINE(bugprone-sizeof-expression): this is the slip.
  const Npp32f* offset_in_bytes = src.data + 2 * src.step + 2 * sizeof(Npp32f);
  EXPECT_EQ(run(offset_in_bytes, {1075, 1915}), NPP_SIZE_ERROR);
  EXPECT_MESSAGE("ROI of 1075x1915");
  EXPECT_MESSAGE("8294400 bytes");
  EXPECT_MESSAGE("swapped?) (an offset in bytes");
  EXPECT_EQ(run(offset_in_bytes, {1915, 1075}), NPP_SIZE_ERROR);
  EXPECT_MESSAGE("rows (an offset in bytes");
  EXPECT_EQ(std::ranges::count(dst.samples(), 0), 1920 * 1080);

  ASSERT_SERVED(run(src.at(2, 2), {1915, 1075}));
  EXPECT_EQ(std::ranges::count(dst.samples(), 3), 1915 * 1075);
}

TEST(Reported, WeightsInAPitchedImage) {
  const auto samples = noise<Npp8u>(256 * 256);
  const auto weights = noise<Npp32s>(25);
  const Pitched<Npp8u> src(256, 256, samples);
  const Pitched<Npp32s> pitched(5, 5, weights);
  const Pitched<Npp32s> dense(5, 5);
  transfer(dense.data, weights.data(), 25 * sizeof(Npp32s));
  for (const Npp32s* kernel : {pitched.data, dense.data}) {
    const Pitched<Npp8u> dst(256, 256);
    ASSERT_SERVED(nppiFilter_8u_C1R(src.data, src.step, dst.data, dst.step, dst.size, kernel, {5, 5}, {2, 2}, 4000));
    EXPECT_TRUE(dst.samples() == convolved(samples, 256, weights, 5, 4000))
        << (kernel == dense.data ? "dense" : "pitched");
  }
}

TEST(Reported, MinimumAndMaximumOfALargeImageAtEveryMask) {
  const NppiSize roi = has_gpu() ? NppiSize{8192, 14650} : NppiSize{70, 20};
  const Place place = has_gpu() ? Place::device : Place::host;
  const auto pattern = noise<Npp8u>(1'000'003);
  const Buffer dst(place, std::size_t{3} * roi.width * roi.height);
  std::vector<Npp8u> row(3 * roi.width);
  std::mt19937 random(4);

  for (int mask = 3; mask <= 40; ++mask) {
    const std::size_t step = std::size_t{3} * (roi.width + mask);
    const Buffer src(place, step * (roi.height + mask));
    transfer(src.data(), pattern.data(), std::min(pattern.size(), src.size()));
    for (std::size_t filled = pattern.size(); filled < src.size(); filled *= 2) {
      transfer(src.data() + filled, src.data(), std::min(filled, src.size() - filled));
    }
    for (const bool least : {true, false}) {
      const auto filter = least ? nppiFilterMin_8u_C3R : nppiFilterMax_8u_C3R;
      ASSERT_SERVED(filter(reinterpret_cast<Npp8u*>(src.data()) + mask / 2 * (step + 3), step,
                           reinterpret_cast<Npp8u*>(dst.data()), row.size(), roi, {mask, mask}, {mask / 2, mask / 2}));
      int wrong = 0;
      for (const std::size_t y :
           {std::size_t{0}, random() % roi.height, random() % roi.height, roi.height - std::size_t{1}}) {
        transfer(row.data(), dst.data() + y * row.size(), row.size());
        for (int probe = 0; probe < 100; ++probe) {
          const std::size_t x = probe == 0 ? 0 : probe == 1 ? row.size() - 1 : random() % row.size();
          Npp8u expected = least ? 255 : 0;
          for (int i = 0; i < mask * mask; ++i) {
            const Npp8u sample = pattern[((y + i / mask) * step + x + i % mask * 3) % pattern.size()];
            expected = least ? std::min(expected, sample) : std::max(expected, sample);
          }
          wrong += row[x] != expected ? 1 : 0;
        }
      }
      EXPECT_EQ(wrong, 0) << (least ? "minimum " : "maximum ") << mask;
    }
  }
}

TEST(Reported, DistanceWithNoSite) {
  const Pitched<Npp8u> src(256, 256, std::vector<Npp8u>(256 * 256, 255));
  const Pitched<Npp32f> dst(256, 256);
  std::size_t size = 0;
  ASSERT_SERVED(nppiDistanceTransformPBAGetBufferSize(src.size, &size));
  const Buffer scratch(has_gpu() ? Place::device : Place::host, size);
  const auto run = [&](cudaStream_t stream) {
    return nppiDistanceTransformPBA_8u32f_C1R_Ctx(src.data, src.step, 0, 0, nullptr, 0, nullptr, 0, nullptr, 0,
                                                  dst.data, dst.step, src.size,
                                                  reinterpret_cast<Npp8u*>(scratch.data()), {stream});
  };
#if TAMIS_WITH_CUDA
  if (has_gpu()) {
    const SideStream stream;
    ASSERT_SERVED(run(stream));
  }
#endif
  if (!has_gpu()) {
    ASSERT_SERVED(run(nullptr));
  }
  EXPECT_EQ(std::ranges::count(dst.samples(), INFINITY), 256 * 256);
}

}  // namespace
}  // namespace tamis::test
