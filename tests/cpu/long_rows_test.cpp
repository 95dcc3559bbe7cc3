// Rows so long that results stream past the cache, and that narrow counters fill up.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "reference/regions.hpp"
#include "tamis/tamis.hpp"

namespace tamis::test {
namespace {

TEST(LongRows, StreamedPiecesLandInTheirPlaces) {
  constexpr int channels = 3;
  constexpr std::int64_t width = 700'001;  // Beyond `least_bytes_to_stream`.
  constexpr std::int64_t count = width * channels;
  std::vector<float> ramp(count);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  std::vector<std::uint8_t> flags(count);
  for (std::int64_t i = 0; i < count; ++i) flags[i] = i % 7 % 3;
  const ConstView a = host_view(ramp.data(), {width, 1}, 0, channels);

  for (const int offset : {1, 6, 16}) {
    std::vector<float> room(offset + count + 1, -1);
    const View dst = host_view(room.data() + offset, {width, 1}, 0, channels);
    const auto expect = [&](auto result) {
      for (std::int64_t i = 0; i < count; ++i) ASSERT_EQ(room[offset + i], result(i)) << i << " from " << offset;
      EXPECT_TRUE(room[offset - 1] == -1 && room.back() == -1);
    };
    subtract(a, host_view(flags.data(), {width, 1}, 0, channels), dst);
    expect([&](std::int64_t i) { return ramp[i] - static_cast<float>(flags[i]); });
    where(host_view(flags.data(), {width, 1}), a, 0.5, dst);
    expect([&](std::int64_t i) { return flags[i / channels] != 0 ? ramp[i] : 0.5F; });
    scale(dst, dst, {.factor = 2});
    expect([&](std::int64_t i) { return flags[i / channels] != 0 ? 2 * ramp[i] : 1; });
  }
}

TEST(LongRows, EveryByteIsCounted) {
  constexpr std::int64_t width = 1'000'003;
  const std::vector<std::uint8_t> ones(3 * width, 1);
  std::vector<std::int64_t> counts(3);
  count_in_range(host_view(ones.data(), {width, 1}, 0, 3), host_view(counts.data(), {1, 1}, 0, 3), {1, 1});
  EXPECT_EQ(counts, std::vector(3, width));
}

TEST(LongRows, SamplesBesideAnEdgeFindTheirBins) {
  constexpr std::int64_t bins = 49;
  for (const Range range : {Range{-0.3, 0.7}, {1e9, 1e9 + 1}, {1, 1 + 0x1p-44}}) {
    std::vector<double> samples;
    for (std::int64_t i = 0; i < 20 * (bins + 1); ++i) {
      const double edge = range.low + static_cast<double>(i % (bins + 1)) * ((range.high - range.low) / bins);
      samples.insert(samples.end(), {std::nextafter(edge, -HUGE_VAL), edge, std::nextafter(edge, HUGE_VAL)});
    }
    std::vector<std::int64_t> counts(bins);
    histogram(host_view(samples.data(), {std::ssize(samples), 1}), {host_view(counts.data(), {bins, 1})}, {range});
    EXPECT_EQ(reference::Numbers(counts.begin(), counts.end()),
              reference::histogram({samples.begin(), samples.end()}, range, bins));
  }
}

}  // namespace
}  // namespace tamis::test
