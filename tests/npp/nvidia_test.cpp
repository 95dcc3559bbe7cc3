// Every function against NVIDIA's, on random sizes, masks, anchors and offsets; and the functions that stay NVIDIA's,
// on what ours produce.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "trial.hpp"

namespace tamis::test {
namespace {

void* nvidia(const std::string& name) {
  for (const char* soname : {"libnppif.so.13", "libnppim.so.13", "libnppist.so.13"}) {
    void* library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    if (void* function = library != nullptr ? dlsym(library, name.c_str()) : nullptr) return function;
  }
  return nullptr;
}

/// Steers clear of where NPP departs from its own definitions; docs/npp.md lists them. False if it always does.
bool avoid_faults(const Function& function, Geometry& g) {
  const bool plain = !function.has("eBorderType");
  const bool line = function.is({"FilterRow", "FilterColumn"});
  if (function.is({"MorphGradient", "MorphTopHat", "MorphBlackHat"})) return false;
  if (line && function.is({"_8u_C4R", "_8u_AC4R"})) return false;
  if (function.is({"Canny"}) || function.finds_areas()) return false;
  if (function.is({"Wiener"}) && !function.is({"AC4R"})) return false;
  if (function.is({"Wiener", "Threshold"})) g.mask = {std::max(g.mask.width, 3), std::max(g.mask.height, 3)};
  if (function.is({"Bilateral"})) g.anchor.y = 0;  // Its samples are then one step apart.
  if (function.is({"Morph", "BoxBorderAdvanced", "Harris", "Unsharp"})) g.offset = g.beyond = {0, 0};
  if (function.is({"Median"})) g.mask = {std::min(g.mask.width, 6), std::min(g.mask.height, 6)};
  if (function.is({"Distance"})) g.padding = 0;
  if (function.is({"Median"}) && g.mask.width * g.mask.height == 6) g.mask = {4, 3};
  if (plain && function.has("pKernel") && function.is({"_32f_C1R"}) && (g.mask.width == 3 || g.mask.width == 5))
    ++g.mask.width;
  g.anchor = {g.anchor.x % g.mask.width, g.anchor.y % g.mask.height};
  if (line && g.mask.width == 5) g.anchor.x = 2;
  if (plain && function.has("pMask")) {
    g.mask = {g.mask.width | 1, g.mask.width | 1};
    g.anchor = {g.mask.width / 2, g.mask.height / 2};
  }
  return true;
}

class BesideNvidia : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    if (nvidia("nppiFilterBox_8u_C1R_Ctx") == nullptr) {
      ASSERT_EQ(std::getenv("TAMIS_REQUIRE_GPU"), nullptr) << "libnppif.so.13 is not on the library path";
      GTEST_SKIP() << "NPP 13 is not installed";
    }
    nppGetStreamContext(&context);
  }

  template <class... Arguments>
  static int theirs(const std::string& name, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(nvidia(name))(arguments...);
  }

  /// Memory for NVIDIA's functions, which can overrun what their queries ask for.
  template <class... Arguments>
  static Buffer their_buffer(const std::string& query, Arguments... arguments) {
    std::size_t bytes = 0;
    EXPECT_EQ(theirs(query, arguments..., &bytes), 0);
    return {Place::device, 2 * bytes + (1 << 20)};
  }

  /// Rows of this width have no padding in any type, as NVIDIA's functions on labels demand.
  static constexpr NppiSize size{512, 96};
  static constexpr int area = size.width * size.height;

  /// Three upright bands, with a block in the middle one.
  static std::vector<Npp8u> bands() {
    std::vector<Npp8u> samples;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        samples.push_back(x < 100 || x >= 400 || (x / 50 == 4 && y / 20 == 2) ? 0 : 200);
    }
    return samples;
  }

  NppStreamContext context{};
};

TEST_F(BesideNvidia, TheirCompressionAndContoursTakeOurLabels) {
  const Pitched<Npp8u> src(size.width, size.height, bands());
  const Pitched<Npp32u> labels(size.width, size.height);
  ASSERT_SERVED(nppiLabelMarkersUF_8u32u_C1R(src.data, src.step, labels.data, labels.step, size, nppiNormInf, nullptr));
  const Pitched<Npp32u> copy(size.width, size.height, labels.samples());
  int count = 0;
  int their_count = 0;
  ASSERT_SERVED(nppiCompressMarkerLabelsUF_32u_C1IR(labels.data, labels.step, size, area, &count, nullptr));
  const Buffer buffer = their_buffer("nppiCompressMarkerLabelsGetBufferSize_32u_C1R", area);
  ASSERT_EQ(theirs("nppiCompressMarkerLabelsUF_32u_C1IR_Ctx", copy.data, copy.step, size, area, &their_count,
                   buffer.data(), context),
            0);
  const std::vector<Npp32u> compressed = labels.samples();
  ASSERT_EQ(count, 4);
  EXPECT_EQ(their_count, count);
  EXPECT_TRUE(copy.samples() == compressed);

  // NPP's counts and boxes are unreliable, so its contours are the test.
  constexpr int direction_bytes = 140;
  const Buffer info = their_buffer("nppiCompressedMarkerLabelsUFGetInfoListSize_32u_C1R", count);
  const Pitched<Npp8u> contours(size.width, size.height);
  const Buffer directions(Place::device, std::size_t{area} * direction_bytes);
  const Pitched<Npp32u> counts(64, 1);
  const Pitched<Npp32u> offsets(64, 1);
  Npp32u on_host[3][64] = {};
  ASSERT_EQ(theirs("nppiCompressedMarkerLabelsUFInfo_32u_C1R_Ctx", labels.data, labels.step, size, count - 1,
                   info.data(), contours.data, contours.step, directions.data(), size.width * direction_bytes,
                   on_host[0], counts.data, on_host[1], offsets.data, on_host[2], context),
            0);
  const std::vector<Npp8u> drawn = contours.samples();
  for (int i = 50 * size.width + 1; i < 51 * size.width - 1; ++i)
    EXPECT_EQ(drawn[i], compressed[i - 1] != compressed[i + 1] ? 0 : 255) << i % size.width;
}

TEST_F(BesideNvidia, OurCompressionTakesTheirWatershedsLabels) {
  const Pitched<Npp8u> image(size.width, size.height, bands());
  const Pitched<Npp32u> labels(size.width, size.height);
  const Buffer buffer = their_buffer("nppiSegmentWatershedGetBufferSize_8u_C1R", size);
  ASSERT_EQ(theirs("nppiSegmentWatershed_8u_C1IR_Ctx", image.data, image.step, labels.data, labels.step, nppiNormInf, 0,
                   size, buffer.data(), context),
            0);
  std::vector<Npp32u> expected = labels.samples();
  std::set<Npp32u> present(expected.begin(), expected.end());
  present.insert(0);
  const std::vector sorted(present.begin(), present.end());
  for (Npp32u& label : expected) label = std::ranges::lower_bound(sorted, label) - sorted.begin();
  int count = 0;
  ASSERT_SERVED(nppiCompressMarkerLabelsUF_32u_C1IR(labels.data, labels.step, size, area, &count, nullptr));
  EXPECT_EQ(count, std::ssize(present));
  EXPECT_TRUE(labels.samples() == expected);
}

TEST_F(BesideNvidia, TheirHoughFindsTheLinesInOurEdges) {
  struct Polar {
    float rho, theta;
  };
  constexpr int most = 64;
  const Pitched<Npp8u> src(size.width, size.height, bands());
  const Pitched<Npp8u> edges(size.width, size.height);
  ASSERT_SERVED(nppiFilterCannyBorder_8u_C1R(src.data, src.step, size, {0, 0}, edges.data, edges.step, size,
                                             NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 100, 300, nppiNormL2,
                                             NPP_BORDER_REPLICATE, nullptr));
  const Pitched<Polar> lines(most, 1);
  const Pitched<int> count(1, 1);
  const Buffer buffer = their_buffer("nppiFilterHoughLineGetBufferSize", size, Polar{1, 1}, most);
  ASSERT_EQ(theirs("nppiFilterHoughLine_8u32f_C1R_Ctx", edges.data, edges.step, size, Polar{1, 1}, size.height,
                   lines.data, most, count.data, buffer.data(), context),
            0);
  std::set<float> upright;
  for (const Polar line : lines.samples()) {
    if (line.theta == 0 && line.rho > 0) upright.insert(line.rho);
  }
  // Each side of a step is an edge, and a line's bin is x - width / 2 + floor(width / sqrt 2).
  EXPECT_EQ(upright, (std::set<float>{205, 206, 505, 506}));
}

TEST_F(BesideNvidia, AntialiasingAndItsQueryAreTheirs) {
  const char* query = "nppiDistanceTransformPBAGetAntialiasingBufferSize";
  std::size_t bytes = 0;
  std::size_t their_bytes = 0;
  ASSERT_SERVED(nppiDistanceTransformPBAGetAntialiasingBufferSize(size, &bytes));
  ASSERT_EQ(theirs(query, size, &their_bytes), 0);
  EXPECT_EQ(bytes, their_bytes);

  const Pitched<Npp8u> src(size.width, size.height, bands());
  const Pitched<Npp64f> mine(size.width, size.height);
  const Pitched<Npp64f> direct(size.width, size.height);
  const Buffer smoothing = their_buffer(query, size);
  const Buffer buffer = their_buffer("nppiDistanceTransformPBAGetBufferSize", size);
  ASSERT_SERVED(nppiDistanceTransformPBA_8u64f_C1R(src.data, src.step, 0, 0, nullptr, 0, nullptr, 0, nullptr, 0,
                                                   mine.data, mine.step, size, nullptr,
                                                   reinterpret_cast<Npp8u*>(smoothing.data())));
  ASSERT_EQ(theirs("nppiDistanceTransformPBA_8u64f_C1R_Ctx", src.data, src.step, 0, 0, nullptr, 0, nullptr, 0, nullptr,
                   0, direct.data, direct.step, size, buffer.data(), smoothing.data(), context),
            0);
  const int far_from_any_site = 10 * size.width + 330;
  EXPECT_GT(mine.samples()[far_from_any_site], 10);
  EXPECT_NEAR(mine.samples()[far_from_any_site], direct.samples()[far_from_any_site], 1);
}

class Nvidia : public BesideNvidia, public testing::WithParamInterface<std::string> {};

TEST_P(Nvidia, GivesTheSameResults) {
  std::seed_seq seed(GetParam().begin(), GetParam().end());
  std::mt19937 random(seed);
  random.discard(1000 * GTEST_FLAG_GET(random_seed));
  int failures = 0;
  int count = 0;
  for (const Function& function : functions()) {
    if (function.family() != GetParam()) continue;
    // A family's first function, which has small pixels, is tried on the largest images.
    Geometry geometry = Geometry::random(function, random, count == 0 ? 2000 : 64, count == 0 ? 4000 : 1500);
    ++count;
    if (!avoid_faults(function, geometry)) continue;
    SCOPED_TRACE(testing::Message() << function.name << ' ' << geometry);
    std::string difference;
    try {
      Trial trial(function, geometry, Place::device);
      Trial theirs(function, geometry, Place::device, nvidia);
      // From a float source, NPP shifts each distance by the sample's fractional part.
      if (function.is({"PBA_32f", "PBA_64f"}))
        trial.arguments["pDstTransform"] = theirs.arguments["pDstTransform"] = nullptr;
      ASSERT_SERVED(trial.run());
      const NppStatus status = theirs.run();
      difference = status == NPP_SUCCESS ? trial.difference(theirs) : "NPP's status is " + std::to_string(status);
    } catch (const std::exception& error) {
      FAIL() << error.what();
    }
    if (!difference.empty() && ++failures <= 4) ADD_FAILURE() << "ours vs NPP:" << difference;
  }
  EXPECT_EQ(failures, 0) << "of " << count;
}

std::set<std::string> families() {
  std::set<std::string> names;
  for (const Function& function : functions()) {
    Geometry geometry;
    if (avoid_faults(function, geometry)) names.insert(function.family());
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Nvidia, testing::ValuesIn(families()), [](const auto& info) { return info.param; });

}  // namespace
}  // namespace tamis::test
