// What the recorded calls leave open about labels, floods, Canny and Unsharp. These run on the GPU if there is one.
#include <algorithm>

#include "buffer.hpp"

namespace tamis::test {
namespace {

using Bytes = std::vector<Npp8u>;
using Labels = std::vector<Npp32u>;

/// A list of descriptors, in the same memory as the images.
class List {
 public:
  explicit List(const std::vector<NppiImageDescriptor>& entries) : bytes_(entries.size() * sizeof entries[0], 1) {
    transfer(bytes_.data, entries.data(), bytes_.size.width);
  }
  operator NppiImageDescriptor*() const { return reinterpret_cast<NppiImageDescriptor*>(bytes_.data); }

 private:
  Pitched<Npp8u> bytes_;
};

template <class T>
NppiImageDescriptor descriptor(const Pitched<T>& image) {
  return {image.data, image.step, image.size};
}

TEST(Areas, ALabelIsTheIndexOfItsFirstPixel) {
  const Pitched<Npp8u> src(3, 3, {0, 7, 7, 7, 0, 5, 7, 7, 5});
  const Pitched<Npp32u> dst(3, 3);
  ASSERT_SERVED(nppiLabelMarkersUF_8u32u_C1R(src.data, src.step, dst.data, dst.step, dst.size, nppiNormL1, nullptr));
  EXPECT_EQ(dst.samples(), (Labels{0, 1, 1, 3, 4, 5, 3, 3, 5}));

  // In a batch of larger images too.
  ASSERT_SERVED(nppiLabelMarkersUFBatch_8u32u_C1R_Advanced(List({descriptor(src)}), List({descriptor(dst)}), 1, {70, 5},
                                                           nppiNormInf));
  EXPECT_EQ(dst.samples(), (Labels{0, 1, 1, 1, 0, 5, 1, 1, 5}));
}

TEST(Areas, ABatchOfLargeSizeGoesInGroups) {
  const Pitched<Npp8u> sources[] = {{2, 1, {1, 1}}, {2, 1, {1, 2}}, {3, 1, {4, 4, 3}}};
  const Pitched<Npp32u> labels[] = {{2, 1, {9, 9}}, {2, 1}, {3, 1}};
  const List list({descriptor(labels[0]), descriptor(labels[1]), descriptor(labels[2])});
  const NppiSize largest{3, 200'000};
  ASSERT_SERVED(nppiLabelMarkersUFBatch_8u32u_C1R_Advanced(
      List({descriptor(sources[0]), descriptor(sources[1]), descriptor(sources[2])}), list, 3, largest, nppiNormL1));
  EXPECT_EQ(labels[2].samples(), (Labels{0, 0, 2}));
  const Pitched<Npp32u> greatest(3, 1);
  ASSERT_SERVED(nppiCompressMarkerLabelsUFBatch_32u_C1IR_Advanced(list, nullptr, greatest.data, 3, largest, 0));
  EXPECT_EQ(greatest.samples(), (Labels{0, 1, 1}));
  EXPECT_EQ(labels[0].samples(), (Labels{0, 0}));
  EXPECT_EQ(labels[2].samples(), (Labels{0, 0, 1}));
}

TEST(Areas, CompressionCountsZeroAndLeavesLabelsBeyondTheArea) {
  const Pitched<Npp32u> labels(5, 1, {4, 2, 5, 4, 1000});
  int count = 0;
  ASSERT_SERVED(nppiCompressMarkerLabelsUF_32u_C1IR(labels.data, labels.step, labels.size, 5, &count, nullptr));
  EXPECT_EQ(labels.samples(), (Labels{2, 1, 5, 2, 1000}));
  EXPECT_EQ(count, 3);
}

TEST(Areas, AFloodsLimitsDoNotWrapAndAReversedRangeIsRefused) {
  const Pitched<Npp32u> image(4, 1, {0, NPP_MAX_32U - 9, NPP_MAX_32U - 1, NPP_MAX_32U});
  EXPECT_EQ(
      nppiFloodFillRange_32u_C1IR(image.data, image.step, {2, 0}, 5, 4, 7, nppiNormL1, image.size, nullptr, nullptr),
      NPP_RANGE_ERROR);
  NppiConnectedRegion region{};
  ASSERT_SERVED(nppiFloodFillGradient_32u_C1IR(image.data, image.step, {2, 0}, 8, 100, 7, nppiNormL1, image.size,
                                               &region, nullptr));
  EXPECT_EQ(image.samples(), (Labels{0, 7, 7, 7}));
  EXPECT_EQ(region.nConnectedPixelCount, 3U);
  EXPECT_EQ(region.aSeedPixelValue[0], NPP_MAX_32U - 1);
}

TEST(Edges, AWeakChainCountsOnlyIfItHoldsAStrongPixel) {
  // Two steps down the image. The left one grows stronger in its last rows.
  Bytes samples;
  for (int y = 0; y < 12; ++y) {
    const Npp8u left = 100 - 10 - 3 * y;
    samples.insert(samples.end(), {left, left, left, 100, 100, 100, 100, 100, 100, 115, 115, 115});
  }
  const Pitched<Npp8u> src(12, 12, samples);
  const Pitched<Npp8u> dst(12, 12);
  ASSERT_SERVED(nppiFilterCannyBorder_8u_C1R(src.data, src.step, src.size, {0, 0}, dst.data, dst.step, dst.size,
                                             NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 35, 150, nppiNormL2,
                                             NPP_BORDER_REPLICATE, nullptr));
  const Bytes edges = dst.samples();
  for (auto row = edges.begin(); row != edges.end(); row += 12) {
    EXPECT_EQ(std::max(row[2], row[3]), 255);
    EXPECT_EQ(std::count(row + 4, row + 12, 0), 8);
  }
}

TEST(Edges, UnsharpReadsBeforeItsOffsetAndNotBeyondItsRoi) {
  const Pitched<Npp32f> src(4, 1, {0, 30, 30, 99});
  const Pitched<Npp32f> dst(2, 1);
  ASSERT_SERVED(nppiFilterUnsharpBorder_32f_C1R(src.at(1, 0), src.step, {1, 0}, dst.data, dst.step, dst.size, 1, 1000,
                                                1, 0, NPP_BORDER_REPLICATE, nullptr));
  EXPECT_NEAR(dst.samples()[0], 40, 1e-3);
  EXPECT_NEAR(dst.samples()[1], 30, 1e-3);
}

TEST(Sizes, NoAnswerOverflows) {
  for (const auto query : {nppiFilterCannyBorderGetBufferSize, nppiFilterHarrisCornersBorderGetBufferSize,
                           nppiFloodFillGetBufferSize, nppiLabelMarkersUFGetBufferSize_32u_C1R}) {
    for (const int side : {0, 30'000, NPP_MAX_32S}) {
      int bytes = 0;
      EXPECT_SERVED(query({side, side}, &bytes));
      EXPECT_GT(bytes, 0);
    }
    EXPECT_EQ(query({1, 1}, nullptr), NPP_NULL_POINTER_ERROR);
  }
}

}  // namespace
}  // namespace tamis::test
