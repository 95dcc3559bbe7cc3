// Every function against NVIDIA's, on random sizes, masks, anchors and offsets.
#include <dlfcn.h>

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
  if (function.is({"Morph", "BoxBorderAdvanced"})) g.offset = g.beyond = {0, 0};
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

class Nvidia : public testing::TestWithParam<std::string> {};

TEST_P(Nvidia, GivesTheSameResults) {
  SKIP_WITHOUT_GPU();
  if (nvidia("nppiFilterBox_8u_C1R_Ctx") == nullptr) {
    ASSERT_EQ(std::getenv("TAMIS_REQUIRE_GPU"), nullptr) << "libnppif.so.13 is not on the library path";
    GTEST_SKIP() << "NPP 13 is not installed";
  }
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
