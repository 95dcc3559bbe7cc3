// Edges, borders, and the families that have no recorded calls. These run on the GPU if there is one.
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "buffer.hpp"

namespace tamis::test {
namespace {

using Bytes = std::vector<Npp8u>;
using Shorts = std::vector<Npp16s>;

/// Pixel (x, y) is 10 y + x.
Bytes ramp(int width, int height) {
  Bytes samples;
  for (int i = 0; i < width * height; ++i) samples.push_back(10 * (i / width) + i % width);
  return samples;
}

TEST(Source, ABorderFormsPointerIsTheRoisFirstPixel) {
  const Pitched<Npp8u> src(8, 8, ramp(8, 8));
  const Pitched<Npp8u> dst(2, 2);
  ASSERT_SERVED(nppiFilterMinBorder_8u_C1R(src.at(3, 2), src.step, src.size, {3, 2}, dst.data, dst.step, dst.size,
                                           {3, 3}, {1, 1}, NPP_BORDER_REPLICATE));
  EXPECT_EQ(dst.samples(), (Bytes{12, 13, 22, 23}));
  EXPECT_EQ(nppiFilterMinBorder_8u_C1R(src.data, src.step, src.size, {3, 2}, dst.data, dst.step, dst.size, {3, 3},
                                       {1, 1}, NPP_BORDER_REPLICATE),
            NPP_SIZE_ERROR);
  EXPECT_MESSAGE("the ROI's first pixel");
}

TEST(Source, TakesEveryBorderType) {
  const Pitched<Npp8u> src(5, 1, {1, 2, 3, 4, 5});
  const Pitched<Npp8u> dst(2, 1);
  const Npp32s two_to_the_left[] = {0, 0, 1};
  for (const auto& [border, expected] : {std::pair{NPP_BORDER_REPLICATE, Bytes{1, 1}},
                                         {NPP_BORDER_CONSTANT, {0, 0}},
                                         {NPP_BORDER_MIRROR, {3, 2}},
                                         {NPP_BORDER_MIRROR_REFL, {2, 1}},
                                         {NPP_BORDER_WRAP, {4, 5}}}) {
    EXPECT_SERVED(nppiFilterRowBorder_8u_C1R(src.data, src.step, src.size, {0, 0}, dst.data, dst.step, dst.size,
                                             two_to_the_left, 3, 0, 1, border));
    EXPECT_EQ(dst.samples(), expected) << border;
  }
}

TEST(Source, AReachOutsideTheAllocationReplicatesAndWarns) {
  const Pitched<Npp8u> src(3, 3, ramp(3, 3));
  const Pitched<Npp8u> dst(3, 3);
  const auto maximum = [&] {
    return nppiFilterMax_8u_C1R(src.data, src.step, dst.data, dst.step, dst.size, {3, 3}, {1, 1});
  };
  setenv("TAMIS_NPP_STRICT", "1", 1);
  EXPECT_EQ(maximum(), NPP_OUT_OFF_RANGE_ERROR);
  unsetenv("TAMIS_NPP_STRICT");
  EXPECT_EQ(dst.samples(), Bytes(9));
  ASSERT_SERVED(maximum());
  EXPECT_MESSAGE("the edge is replicated");
  EXPECT_EQ(dst.samples(), (Bytes{11, 12, 12, 21, 22, 22, 21, 22, 22}));  // Not the padding, which is greater.

  // Real neighbours still count where there are any, whichever way the rows run.
  const Pitched<Npp8u> part(1, 2);
  ASSERT_SERVED(nppiFilterMax_8u_C1R(src.at(1, 1), -src.step, part.data, part.step, part.size, {3, 3}, {1, 1}));
  EXPECT_EQ(part.samples(), (Bytes{22, 12}));
}

TEST(Source, AReachInsideTheAllocationReadsOnIntoTheNextRow) {
  Bytes packed(16);
  std::iota(packed.begin(), packed.end(), 0);
  const Pitched<Npp8u> src(16, 1, packed);
  const Pitched<Npp8u> dst(4, 2);
  ASSERT_SERVED(nppiFilterMax_8u_C1R(src.at(4, 0), 4, dst.data, dst.step, dst.size, {3, 1}, {1, 0}));
  EXPECT_EQ(dst.samples(), (Bytes{5, 6, 7, 8, 9, 10, 11, 12}));
}

TEST(Source, AnAnchorMayLieOutsideTheMask) {
  const Pitched<Npp8u> src(8, 8, ramp(8, 8));
  const Pitched<Npp8u> dst(2, 1);
  ASSERT_SERVED(nppiFilterMin_8u_C1R(src.at(4, 4), src.step, dst.data, dst.step, dst.size, {2, 2}, {3, -2}));
  EXPECT_EQ(dst.samples(), (Bytes{61, 62}));
}

TEST(Source, AnOpenedRoiIsThatPartOfTheWholeResult) {
  Bytes samples(100);
  for (int i = 0; i < 100; ++i) samples[i] = i * i * 7 % 251;
  const Pitched<Npp8u> src(10, 10, samples);
  const Pitched<Npp8u> whole(10, 10);
  const Pitched<Npp8u> part(2, 1);
  const Npp8u mask[] = {1, 0, 1, 0, 1, 1};
  for (const auto& [dst, at] : {std::pair{&whole, NppiPoint{0, 0}}, {&part, {5, 4}}}) {
    ASSERT_SERVED(nppiMorphOpenBorder_8u_C1R(src.at(at.x, at.y), src.step, src.size, at, dst->data, dst->step,
                                             dst->size, mask, {3, 2}, {0, 1}, nullptr, NPP_BORDER_REPLICATE));
  }
  EXPECT_EQ(part.samples(), (Bytes{whole.samples()[45], whole.samples()[46]}));
}

TEST(Masks, OneWideMedianNeedsNoBuffer) {
  const Pitched<Npp8u> src(4, 5, {9, 9, 9, 9, 1, 1, 1, 1, 7, 7, 7, 7, 3, 3, 3, 3, 5, 5, 5, 5});
  const Pitched<Npp8u> dst(4, 1);
  Npp32u size = 0;
  EXPECT_SERVED(nppiFilterMedianGetBufferSize_8u_C1R(dst.size, {1, 5}, &size));
  EXPECT_GT(size, 0U);
  ASSERT_SERVED(nppiFilterMedian_8u_C1R(src.data, src.step, dst.data, dst.step, dst.size, {1, 5}, {0, 0}, nullptr));
  EXPECT_EQ(dst.samples(), Bytes(4, 5));
}

TEST(Masks, AHostMaskWithNoCellIsRefused) {
  const Pitched<Npp8u> image(4, 4);
  const Npp8u mask[9] = {};
  EXPECT_EQ(nppiErode_8u_C1R(image.at(1, 1), image.step, image.data, image.step, {2, 2}, mask, {3, 3}, {1, 1}),
            has_gpu() ? NPP_INVALID_DEVICE_POINTER_ERROR : NPP_ZERO_MASK_VALUE_ERROR);
}

TEST(Queries, NeverOverflowOrAnswerZero) {
  for (const NppiSize roi : {NppiSize{0, 0}, {30'000, 30'000}, {NPP_MAX_32S, NPP_MAX_32S}}) {
    int size = 0;
    EXPECT_SERVED(nppiMorphGetBufferSize_32f_C4R(roi, &size));
    EXPECT_GT(size, 0);
  }
  EXPECT_EQ(nppiMorphGetBufferSize_8u_C1R({8, 8}, nullptr), NPP_NULL_POINTER_ERROR);
}

TEST(Gradient, TakesTheSteepestChannel) {
  Bytes samples;  // Red is 10 y + x, green is flat, and blue is 3 x + 20 y.
  for (const int red : ramp(3, 3)) samples.insert(samples.end(), {Npp8u(red), 7, Npp8u(red % 10 * 3 + red / 10 * 20)});
  const Pitched<Npp8u> src(9, 3, samples);
  const Pitched<Npp16s> slopes(3, 1);
  const Pitched<Npp32f> angle(1, 1);
  const auto run = [&](auto function, NppiNorm norm) {
    EXPECT_SERVED(function(src.at(3, 1), src.step, {3, 3}, {1, 1}, slopes.at(0, 0), 2, slopes.at(1, 0), 2,
                           slopes.at(2, 0), 2, angle.data, 4, {1, 1}, NPP_MASK_SIZE_3_X_3, norm, NPP_BORDER_REPLICATE));
    return slopes.samples();
  };
  EXPECT_EQ(run(nppiGradientVectorPrewittBorder_8u16s_C3C1R, nppiNormL1), (Shorts{-18, 120, 138}));
  EXPECT_EQ(run(nppiGradientVectorScharrBorder_8u16s_C3C1R, nppiNormL2), (Shorts{96, 640, 647}));
  EXPECT_EQ(run(nppiGradientVectorSobelBorder_8u16s_C3C1R, nppiNormL2), (Shorts{-24, 160, 161}));
  EXPECT_NEAR(angle.samples()[0], std::atan2(160, -24), 1e-6);
}

TEST(Distance, GivesEveryOutputAloneOrTogether) {
  const Pitched<Npp8u> src(3, 2, {9, 9, 9, 9, 9, 4});
  const Pitched<Npp16s> voronoi(6, 2);
  const Pitched<Npp16s> indices(6, 2);
  const Pitched<Npp16s> relative(6, 2);
  const Pitched<Npp16u> absolute(6, 2);
  const Pitched<Npp16u> truncated(3, 2);
  ASSERT_SERVED(nppiDistanceTransformPBA_8u16u_C1R(src.data, src.step, 3, 5, voronoi.data, voronoi.step, indices.data,
                                                   indices.step, relative.data, relative.step, truncated.data,
                                                   truncated.step, src.size, nullptr));
  EXPECT_EQ(voronoi.samples(), (Shorts{2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1}));
  EXPECT_EQ(indices.samples(), voronoi.samples());
  EXPECT_EQ(relative.samples(), (Shorts{-2, -1, -1, -1, 0, -1, -2, 0, -1, 0, 0, 0}));
  EXPECT_EQ(truncated.samples(), (std::vector<Npp16u>{2, 1, 1, 2, 1, 0}));

  const auto absolute_for = [&](Npp8u site) {
    EXPECT_SERVED(nppiDistanceTransformAbsPBA_8u32f_C1R(src.data, src.step, site, site, nullptr, 0, nullptr, 0,
                                                        absolute.data, absolute.step, nullptr, 0, src.size, nullptr));
    return absolute.samples();
  };
  EXPECT_EQ(absolute_for(4), (std::vector<Npp16u>{2, 1, 1, 1, 0, 1, 2, 0, 1, 0, 0, 0}));
  EXPECT_EQ(absolute_for(0), std::vector<Npp16u>(12, 0xffff));
}

TEST(Distance, OnlyPairsAreRefusedForLongSides) {
  Bytes samples(40'000, 1);
  samples[0] = 0;
  const Pitched<Npp8u> src(40'000, 1, samples);
  const Pitched<Npp32f> dst(40'000, 1);
  const Pitched<Npp16s> pairs(80'000, 1);
  const auto run = [&](Npp16s* voronoi) {
    return nppiDistanceTransformPBA_8u32f_C1R(src.data, src.step, 0, 0, voronoi, pairs.step, nullptr, 0, nullptr, 0,
                                              dst.data, dst.step, src.size, nullptr);
  };
  EXPECT_EQ(run(pairs.data), NPP_SIZE_ERROR);
  ASSERT_SERVED(run(nullptr));
  EXPECT_EQ(dst.samples().back(), 39'999);
}

TEST(Count, HasBoundsForEachChannel) {
  const Pitched<Npp32f> src(12, 1, {1, 10, 100, 0, 2, 20, 200, 0, 3, 30, NAN, 0});
  const Pitched<int> counts(4, 1, {-1, -1, -1, -1});
  Npp32f low[] = {1, 25, 0};
  Npp32f high[] = {3, 30, 500};
  ASSERT_SERVED(nppiCountInRange_32f_AC4R(src.data, src.step, {3, 1}, counts.data, low, high, nullptr));
  EXPECT_EQ(counts.samples(), (std::vector{3, 1, 2, -1}));
  EXPECT_EQ(nppiCountInRange_32f_C1R(src.data, src.step, {3, 1}, counts.data, 2, 1, nullptr), NPP_RANGE_ERROR);
  ASSERT_SERVED(nppiCountInRange_32f_C1R(src.data, src.step, {0, 1}, counts.data, 0, 9, nullptr));
  EXPECT_EQ(counts.samples()[0], 0);
}

}  // namespace
}  // namespace tamis::test
