// What must hold for each of the thousand functions, in host memory and on the GPU.
#include <sys/mman.h>

#include <cmath>

#include "trial.hpp"

namespace tamis::test {
namespace {

class EveryFunction : public testing::TestWithParam<Place> {
 protected:
  void SetUp() override {
    if (GetParam() != Place::host) SKIP_WITHOUT_GPU();
  }

  /// Stops at a few failures, since the rest would say the same.
  static void for_each_function(const std::function<void(const Function&)>& check) {
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (const Function& function : functions()) {
      SCOPED_TRACE(function.name);
      check(function);
      ASSERT_LT(result.total_part_count(), 6);
    }
  }

  /// Memory that was there and is no more.
  static void* freed() {
    if (GetParam() != Place::host) return Buffer(GetParam(), 4 << 20).data();
    static void* const reserved = mmap(nullptr, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return reserved;
  }
};

TEST_P(EveryFunction, RefusesEachMistakeWithAMessageAndTouchesNothing) {
  for_each_function([&](const Function& function) {
    Trial trial(function, {}, GetParam());
    void* const dangling = freed();
    const auto expect = [&](NppStatus status, const std::string& parameter, Value value) {
      if (!function.has(parameter)) return;
      std::swap(trial.arguments[parameter], value);
      EXPECT_EQ(trial.run(), status) << parameter << "; " << tamisNppLastMessage();
      EXPECT_MESSAGE(function.name + "_Ctx: ");
      std::swap(trial.arguments[parameter], value);
    };

    for (const auto& [name, buffer] : trial.buffers) {
      const bool scratch = name.ends_with("Buffer");
      const bool optional = scratch || name == "pBufferList" ||
                            (name.starts_with("pDst") && !function.has("pDst") && !function.finds_areas());
      if (!optional) expect(NPP_NULL_POINTER_ERROR, name, nullptr);
      expect(NPP_INVALID_DEVICE_POINTER_ERROR, name, dangling);
      // The host cannot tell how long a buffer is, only whether an image can be read.
      if (scratch && GetParam() != Place::host) expect(NPP_NO_MEMORY_ERROR, name, buffer.data() + 1);
      if (!scratch && buffer.size() > 8) expect(NPP_SIZE_ERROR, name, buffer.data() + buffer.size() - 8);
    }
    for (const auto& [name, buffer] : trial.host_buffers) {
      if (name != "pConnectedRegion") expect(NPP_NULL_POINTER_ERROR, name, nullptr);
      expect(NPP_INVALID_HOST_POINTER_ERROR, name, dangling);
    }
    for (const Parameter& parameter : function.parameters) {
      if (!parameter.name.ends_with("Step")) continue;
      expect(NPP_STEP_ERROR, parameter.name, 20.0);
      const Parameter& pointer = *(&parameter - 1);
      if (pointer.type.find("Npp8") != std::string::npos) continue;
      expect(NPP_NOT_EVEN_STEP_ERROR, parameter.name, std::get<double>(trial.arguments[parameter.name]) + 1);
      expect(NPP_ALIGNMENT_ERROR, pointer.name, static_cast<char*>(std::get<void*>(trial.arguments[pointer.name])) + 1);
    }
    expect(NPP_SIZE_ERROR, "oSizeROI", NppiSize{-1, 10});
    expect(NPP_SIZE_ERROR, "oSizeROI", NppiSize{21, NPP_MAX_32S});
    expect(NPP_SIZE_ERROR, "oSrcSize", NppiSize{-1, -1});
    expect(NPP_SIZE_ERROR, "oSrcOffset", NppiPoint{NPP_MAX_32S, 0});
    expect(function.is({"Wiener"}) ? NPP_SIZE_ERROR : NPP_MASK_SIZE_ERROR, "oMaskSize", NppiSize{0, 3});
    expect(NPP_MASK_SIZE_ERROR, "oMaskSize", NppiSize{NPP_MAX_32S, NPP_MAX_32S});
    expect(NPP_MASK_SIZE_ERROR, "nMaskSize", -3.0);
    expect(NPP_MASK_SIZE_ERROR, "nFilterTaps", 0.0);
    expect(NPP_MASK_SIZE_ERROR, "eMaskSize", 3.0);
    expect(NPP_ANCHOR_ERROR, "oAnchor", NppiPoint{NPP_MIN_32S, 0});
    expect(NPP_DIVISOR_ERROR, "nDivisor", 0.0);
    expect(NPP_NOT_SUPPORTED_MODE_ERROR, "eBorderType", 7.0);
    expect(NPP_BAD_ARGUMENT_ERROR, "eNorm", static_cast<double>(function.finds_areas() ? nppiNormL2 : nppiNormInf));
    expect(NPP_BAD_ARGUMENT_ERROR, "eFilterType", 2.0);
    expect(NPP_BAD_ARGUMENT_ERROR, "nLowThreshold", -1.0);
    expect(NPP_BAD_ARGUMENT_ERROR, "nHighThreshold", 0.0);
    expect(NPP_MASK_SIZE_ERROR, "eAvgWindowSize", double{NPP_MASK_SIZE_7_X_7});
    expect(function.is({"Unsharp"}) ? NPP_SIZE_ERROR : NPP_MASK_SIZE_ERROR, "nRadius", 1e9);
    expect(NPP_MASK_SIZE_ERROR, "nStepBetweenSrcPixels", 0.0);
    for (const char* number :
         {"nK", "nScale", "nValSquareSigma", "nPosSquareSigma", "nSigma", "nWeight", "nThreshold", "nDelta"})
      expect(NPP_BAD_ARGUMENT_ERROR, number, double{NAN});
    expect(NPP_OUT_OFF_RANGE_ERROR, "oSeed", NppiPoint{21, 0});
    expect(NPP_SIZE_ERROR, "nBatchSize", 0.0);
    expect(NPP_SIZE_ERROR, "nBatchSize", 4.0);
    expect(NPP_SIZE_ERROR, "nStartingNumber", -1.0);
    if (GetParam() == Place::host)
      expect(NPP_NOT_SUPPORTED_MODE_ERROR, "pAntialiasingDeviceBuffer", trial.arguments["pSrc"]);
    if (function.finds_areas() || function.is({"Unsharp"})) {
      expect(NPP_SIZE_ERROR, "oSizeROI", NppiSize{0, 10});
    } else if (!function.has("pCounts")) {
      std::swap(trial.arguments["oSizeROI"], trial.arguments["empty"] = NppiSize{0, 10});
      EXPECT_SERVED(trial.run());
      std::swap(trial.arguments["oSizeROI"], trial.arguments["empty"]);
    }
    EXPECT_TRUE(trial.touched_nothing());

    EXPECT_SERVED(trial.run());
    EXPECT_FALSE(trial.touched_nothing());
  });
}

TEST_P(EveryFunction, RefusesABadImageAnywhereInABatch) {
  for_each_function([&](const Function& function) {
    if (!function.has("nBatchSize")) return;
    const Trial trial(function, {}, GetParam());
    for (const auto& [name, list] : trial.buffers) {
      if (!name.ends_with("BatchList")) continue;
      std::byte* const last = list.data() + list.size() - sizeof(NppiImageDescriptor);
      NppiImageDescriptor good{};
      transfer(&good, last, sizeof good);
      const auto expect = [&, &name = name](NppStatus status, NppiImageDescriptor bad) {
        transfer(last, &bad, sizeof bad);
        EXPECT_EQ(trial.run(), status) << tamisNppLastMessage();
        EXPECT_MESSAGE(name + "[2]");
      };
      expect(NPP_NULL_POINTER_ERROR, {nullptr, good.nStep, good.oSize});
      expect(NPP_INVALID_DEVICE_POINTER_ERROR, {freed(), good.nStep, good.oSize});
      expect(NPP_STEP_ERROR, {good.pData, 4, good.oSize});
      expect(NPP_SIZE_ERROR, {static_cast<char*>(good.pData) + 2 * good.nStep, good.nStep, good.oSize});
      if (function.is({"Advanced"}) && name != "pSrcBatchList")
        expect(NPP_SIZE_ERROR, {good.pData, good.nStep, {1, 11}});
      transfer(last, &good, sizeof good);
    }
    EXPECT_TRUE(trial.touched_nothing());
  });
}

// On the GPU this also compares the two back ends, for the functions that NVIDIA's own results cannot check.
TEST_P(EveryFunction, AgreesWithItsOldNameOnTheHostWithNoBuffer) {
  std::mt19937 random(2);
  for_each_function([&](const Function& function) {
    const Geometry geometry = Geometry::random(function, random, 1, 60);
    const Trial trial(function, geometry, GetParam());
    Trial old(function, geometry, Place::host);
    old.arguments["pBuffer"] = old.arguments["pDeviceBuffer"] = nullptr;
    EXPECT_SERVED(trial.run()) << geometry;
    EXPECT_SERVED(old.run_without_context()) << geometry;
    EXPECT_EQ(trial.difference(old), "") << geometry;
  });
}

INSTANTIATE_TEST_SUITE_P(, EveryFunction, testing::Values(Place::host, Place::device),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tamis::test
