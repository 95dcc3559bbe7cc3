// Kinds of memory, streams and graphs, and what the checks cost.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <set>
#include <thread>

#include "cuda/process.hpp"
#include "cuda/virtual_memory.hpp"
#include "tamis/tamis.hpp"
#include "trial.hpp"

namespace tamis::test {
namespace {

/// A function from each family: its first or its last.
std::vector<Function> one_of_each_family(bool last) {
  std::vector<Function> chosen = functions();
  if (last) std::ranges::reverse(chosen);
  std::set<std::string> seen;
  std::erase_if(chosen, [&](const Function& function) { return !seen.insert(function.family()).second; });
  return chosen;
}

class Capture {
 public:
  /// Any synchronisation or unordered allocation in `queue` would end the capture in an error.
  Capture(cudaStream_t stream, const std::function<void()>& queue) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queue();
    check(cudaStreamEndCapture(stream, &graph_));
    check(cudaGraphInstantiate(&runnable_, graph_, 0));
  }
  ~Capture() {
    cudaGraphExecDestroy(runnable_);
    cudaGraphDestroy(graph_);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  void launch(cudaStream_t stream) const { check(cudaGraphLaunch(runnable_, stream)); }
  [[nodiscard]] cudaGraph_t graph() const { return graph_; }

 private:
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t runnable_ = nullptr;
};

// First in the file, so that run alone it makes the process's first calls.
TEST(Cuda, EveryFamilyCanBeCaptured) {
  SKIP_WITHOUT_GPU();
  const SideStream stream;
  for (const Function& function : one_of_each_family(true)) {
    SCOPED_TRACE(function.name);
    Trial captured(function, {}, Place::device);
    Trial direct(function, {}, Place::device);
    if (function.has("pNewNumber") || function.has("pConnectedRegion")) {
      const Capture nothing(stream, [&] { EXPECT_EQ(captured.run(stream), NPP_NOT_SUPPORTED_MODE_ERROR); });
      EXPECT_MESSAGE("a result for the host");
      if (function.has("pNewNumber")) continue;
      captured.arguments["pConnectedRegion"] = direct.arguments["pConnectedRegion"] = nullptr;
    }
    EXPECT_NO_THROW({
      const Capture graph(stream, [&] { EXPECT_SERVED(captured.run(stream)); });
      EXPECT_TRUE(captured.touched_nothing());
      graph.launch(stream);
      EXPECT_SERVED(direct.run());
      EXPECT_EQ(captured.difference(direct), "");
    });
  }
}

TEST(Cuda, AGraphThatNeedsScratchCanBeCopiedAndOutlivedByItsCopies) {
  SKIP_WITHOUT_GPU();
  const SideStream stream;
  const Geometry large{.roi = {4096, 4096}, .mask = {9, 9}, .anchor = {4, 4}};
  for (const auto& [name, geometry] :
       {std::pair{"nppiFilterBorder_8u_C1R", large}, {"nppiLabelMarkersUFBatch_32u_C1R", {}}}) {
    SCOPED_TRACE(name);
    const Function& function = *std::ranges::find(functions(), name, &Function::name);
    const Trial captured(function, geometry, Place::device);
    const Trial direct(function, geometry, Place::device);
    cudaGraph_t parent = nullptr;
    check(cudaGraphCreate(&parent, 0));
    {
      const Capture original(stream, [&] { EXPECT_SERVED(captured.run(stream)); });
      cudaGraph_t clone = nullptr;
      cudaGraphNode_t child = nullptr;
      cudaGraphExec_t second = nullptr;
      check(cudaGraphInstantiate(&second, original.graph(), 0));
      check(cudaGraphClone(&clone, original.graph()));
      check(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, clone));
      check(cudaGraphExecDestroy(second));
      check(cudaGraphDestroy(clone));
    }
    const Capture later(stream, [&] { EXPECT_SERVED(direct.run(stream)); });
    cudaGraphExec_t runnable = nullptr;
    check(cudaGraphInstantiate(&runnable, parent, 0));
    check(cudaGraphDestroy(parent));
    check(cudaGraphLaunch(runnable, stream));
    EXPECT_SERVED(direct.run());
    EXPECT_EQ(captured.difference(direct), "");
    check(cudaGraphExecDestroy(runnable));
  }
}

TEST(Cuda, ABatchDoesNotWaitForABusyStreamAndPassesOverANullImage) {
  SKIP_WITHOUT_GPU();
  const SideStream stream;
  const Pitched<Npp32u> labels(3, 1, {2, 0, 2});
  const NppiImageDescriptor entries[] = {{nullptr, labels.step}, {labels.data, labels.step}};
  const Buffer list(Place::device, sizeof entries);
  transfer(list.data(), entries, sizeof entries);
  const Pitched<Npp32u> greatest(2, 1, {9, 9});
  const auto compress = [&](int first) {
    return nppiCompressMarkerLabelsUFBatch_32u_C1IR_Ctx(reinterpret_cast<NppiImageDescriptor*>(list.data()) + first,
                                                        nullptr, greatest.at(first, 0), 2 - first, labels.size, 0,
                                                        {stream});
  };
  ASSERT_SERVED(compress(1));  // Loading a kernel may wait.
  check(cudaLaunchHostFunc(stream, [](void*) { std::this_thread::sleep_for(std::chrono::seconds(1)); }, nullptr));
  EXPECT_SERVED(compress(0));
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  EXPECT_EQ(labels.samples(), (std::vector<Npp32u>{1, 0, 1}));
  EXPECT_EQ(greatest.samples(), (std::vector<Npp32u>{0, 1}));
}

TEST(Cuda, TheQueriesBuffersHoldAllThatTheLibraryNeeds) {
  SKIP_WITHOUT_GPU();
  for (const NppiSize roi : {NppiSize{512, 512}, {1025, 777}, {8192, 8192}}) {
    const Size size{roi.width, roi.height};
    const View bytes = cuda_view<Npp8u>(nullptr, size);
    const auto expect_room = [&](auto query, std::int64_t besides,
                                 const std::function<void(const Execution&)>& filter) {
      int answer = 0;
      std::size_t needed = 0;
      EXPECT_SERVED(query(roi, &answer));
      filter({.scratch_query = &needed});
      EXPECT_LE(needed + besides, std::size_t(answer)) << size.width << 'x' << size.height;
    };
    expect_room(nppiFilterCannyBorderGetBufferSize, 0, [&](auto& how) { canny(bytes, bytes, 1, 2, {}, how); });
    expect_room(nppiFilterHarrisCornersBorderGetBufferSize, 0,
                [&](auto& how) { harris(bytes, cuda_view<float>(nullptr, size), {.window = {5, 5}}, how); });
    expect_room(nppiFloodFillGetBufferSize, (size.width + 15) * size.height + 512,
                [&](auto& how) { flood(bytes, bytes, {}, {}, how); });
    expect_room(nppiLabelMarkersUFGetBufferSize_32u_C1R, 0,
                [&](auto& how) { first_pixels(bytes, cuda_view<Npp32u>(nullptr, size), {.by_value = true}, how); });
  }
}

TEST(Cuda, AGraphMayUseItsOwnAllocationsAndPitchedWeightsButNotPageableImages) {
  SKIP_WITHOUT_GPU();
  const SideStream stream;
  const Pitched<Npp32s> weights(3, 3, std::vector(9, 1));
  const Pitched<Npp8u> dst(8, 8);
  std::vector<Npp8u> pageable(64);
  const Capture graph(stream, [&] {
    void* src = nullptr;
    check(cudaMallocAsync(&src, 100, stream));
    check(cudaMemsetAsync(src, 2, 100, stream));
    EXPECT_SERVED(nppiFilter_8u_C1R_Ctx(static_cast<Npp8u*>(src) + 11, 10, dst.data, dst.step, dst.size, weights.data,
                                        {3, 3}, {1, 1}, 1, {stream}));
    check(cudaFreeAsync(src, stream));
    EXPECT_EQ(nppiFilterBox_8u_C1R_Ctx(pageable.data(), 8, pageable.data(), 8, {8, 8}, {1, 1}, {0, 0}, {stream}),
              NPP_INVALID_DEVICE_POINTER_ERROR);
    EXPECT_MESSAGE("a graph cannot capture");
  });
  graph.launch(stream);
  EXPECT_EQ(dst.samples(), std::vector<Npp8u>(64, 18));
}

TEST(Cuda, OldNamesRunOnTheChosenStream) {
  SKIP_WITHOUT_GPU();
  const SideStream stream;
  const Trial trial(functions().front(), {}, Place::device);
  NppStreamContext context{};
  ASSERT_SERVED(nppSetStream(stream));
  EXPECT_SERVED(nppGetStreamContext(&context));
  const Capture graph(stream, [&] { EXPECT_SERVED(trial.run_without_context()); });
  nppSetStream(nullptr);
  EXPECT_TRUE(trial.touched_nothing());
  graph.launch(stream);
  EXPECT_FALSE(trial.touched_nothing());

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  EXPECT_EQ(context.hStream, cudaStream_t{stream});
  EXPECT_EQ(context.nStreamFlags, unsigned{cudaStreamNonBlocking});
  EXPECT_EQ(context.nMultiProcessorCount, properties.multiProcessorCount);
  EXPECT_EQ(context.nMaxThreadsPerMultiProcessor, properties.maxThreadsPerMultiProcessor);
  EXPECT_EQ(context.nMaxThreadsPerBlock, properties.maxThreadsPerBlock);
  EXPECT_EQ(context.nSharedMemPerBlock, properties.sharedMemPerBlock);
  EXPECT_EQ(context.nCudaDevAttrComputeCapabilityMajor, properties.major);
  EXPECT_EQ(context.nCudaDevAttrComputeCapabilityMinor, properties.minor);
}

TEST(Cuda, HostImagesWaitForTheStreamAndDoNotMixWithDeviceOnes) {
  SKIP_WITHOUT_GPU();
  const SideStream stream;
  Npp8u src = 0;
  Npp8u dst = 0;
  const auto slowly_set = [](void* sample) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    *static_cast<Npp8u*>(sample) = 7;
  };
  check(cudaLaunchHostFunc(stream, slowly_set, &src));
  EXPECT_SERVED(nppiFilterMax_8u_C1R_Ctx(&src, 1, &dst, 1, {1, 1}, {1, 1}, {0, 0}, {stream}));
  EXPECT_EQ(dst, 7);
  const Pitched<Npp8u> on_gpu(1, 1);
  EXPECT_EQ(nppiFilterMax_8u_C1R_Ctx(&src, 1, on_gpu.data, 1, {1, 1}, {1, 1}, {0, 0}, {stream}),
            NPP_INVALID_DEVICE_POINTER_ERROR);
  EXPECT_MESSAGE("pSrc is ordinary host memory but pDst is on the GPU");
}

TEST(Cuda, CallsAndAllocationsLeaveAnotherThreadsCaptureAlone) {
  SKIP_WITHOUT_GPU();
  constexpr int side = 2048;
  const Pitched<Npp8u> mask(15 * 15, 1, std::vector<Npp8u>(15 * 15, 1));
  const Pitched<Npp8u> src(side, side, std::vector<Npp8u>(side * side, 7));
  const Pitched<Npp8u> dst(side, side);
  const SideStream stream;
  expect_to_work_beside_a_capture([&] {
    EXPECT_SERVED(nppiErodeBorder_8u_C1R_Ctx(src.data, src.step, src.size, {0, 0}, dst.data, dst.step, dst.size,
                                             mask.data, {15, 15}, {7, 7}, NPP_BORDER_REPLICATE, {stream}));
  });
  EXPECT_TRUE(dst.samples() == src.samples());
  expect_to_work_beside_a_capture([] {
    int step = 0;
    Npp8u* image = nppiMalloc_8u_C1(3, 3, &step);
    EXPECT_NE(image, nullptr) << tamisNppLastMessage();
    nppiFree(image);
  });
}

/// Counting three channels takes scratch from the drop-in's own pool.
bool counts_three_channels() {
  const Pitched<Npp8u> src(3 * 64, 64);
  const Pitched<int> counts(3, 1);
  Npp8u least[] = {0, 0, 1};
  Npp8u most[] = {255, 255, 255};
  return nppiCountInRange_8u_C3R(src.data, src.step, {64, 64}, counts.data, least, most, nullptr) == NPP_SUCCESS &&
         counts.samples() == std::vector{64 * 64, 64 * 64, 0};
}

TEST(Cuda, ScratchNeedsLittleAddressSpace) {
  SKIP_WITHOUT_GPU();
  expect_in_a_new_process([] {
    limit_address_space();
    return counts_three_channels();
  });
}

TEST(Cuda, ScratchNeedsNoPool) {
  SKIP_WITHOUT_GPU();
  expect_in_a_new_process([] {
    setenv("TAMIS_PRETEND", "no-pools", 1);
    return counts_three_channels();
  });
}

TEST(Cuda, VirtualMemoryEndsWhereItsMappingsDo) {
  SKIP_WITHOUT_GPU();
  constexpr int width = 2048;
  constexpr int rows = VirtualMemory::page / width;
  const VirtualMemory memory({".##.#"}, 7);
  const auto box = [&](const Pitched<Npp8u>& dst) {
    return nppiFilterBox_8u_C1R(memory.at_page(1), width, dst.data, dst.step, dst.size, {3, 3}, {1, 1});
  };
  const Pitched<Npp8u> to_the_hole(width, 2 * rows);
  EXPECT_SERVED(box(to_the_hole));
  EXPECT_TRUE(to_the_hole.samples() == std::vector<Npp8u>(2 * VirtualMemory::page, 7));
  EXPECT_EQ(box(Pitched<Npp8u>(width, 4 * rows)), NPP_SIZE_ERROR);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

TEST(Cuda, AnImageMayGoOnIntoTheNextReservation) {
  SKIP_WITHOUT_GPU();
  const std::string gap(31, '.');
  const VirtualMemory memory({gap + '#', '#' + gap}, 7);
  if (!memory.is_contiguous()) GTEST_SKIP() << "the driver put the reservations apart";
  const Pitched<Npp8u> dst(2048, 2048);
  EXPECT_SERVED(nppiFilterBox_8u_C1R(memory.at_page(gap.size()), 2048, dst.data, dst.step, dst.size, {3, 3}, {1, 1}));
  EXPECT_TRUE(dst.samples() == std::vector<Npp8u>(2 * VirtualMemory::page, 7));
}

class CudaMemory : public testing::TestWithParam<Place> {};

TEST_P(CudaMemory, ServesEveryFamily) {
  SKIP_WITHOUT_GPU();
  for (const Function& function : one_of_each_family(false)) {
    const Trial trial(function, {}, GetParam());
    const Trial usual(function, {}, Place::device);
    EXPECT_SERVED(trial.run());
    EXPECT_SERVED(usual.run());
    EXPECT_EQ(trial.difference(usual), "") << function.name;
    if (HasFailure()) break;
  }
}

INSTANTIATE_TEST_SUITE_P(, CudaMemory,
                         testing::Values(Place::pitched, Place::managed, Place::pinned, Place::stream_ordered,
                                         Place::virtual_memory),
                         testing::PrintToStringParamName());

/// The host's time in each call, from the best of many short bursts, which the launch queue can take without waiting.
/// The calls take turns, so that a slow spell of the host falls on all of them.
template <std::size_t Count>
std::array<double, Count> microseconds(const std::function<void()> (&calls)[Count]) {
  constexpr int burst = 50;
  std::array<double, Count> best{};
  best.fill(HUGE_VAL);
  for (std::size_t turn = 0; turn < 600 * Count; ++turn) {
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < burst; ++i) calls[turn % Count]();
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
    best[turn % Count] = std::min(best[turn % Count], elapsed.count() / burst);
  }
  return best;
}

TEST(Overhead, ChecksAddAtMostTwoMicroseconds) {
  SKIP_WITHOUT_GPU();
  const SideStream stream;
  const Pitched<Npp32f> src(66, 66);
  const Pitched<Npp32f> dst(64, 64);
  const std::vector<Npp32f> on_host{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const Pitched<Npp32f> on_gpu(9, 1, on_host);
  for (const ConstView& weights : {host_view(on_host.data(), {3, 3}), cuda_view<const float>(on_gpu.data, {3, 3})}) {
    const auto library = [&](std::size_t* only_check) {
      convolve(cuda_view(src.data, {66, 66}, src.step), cuda_view(dst.data, {64, 64}, dst.step), Kernel(weights),
               {.rounding = Rounding::toward_zero, .region = Rect{1, 1, 64, 64}},
               {.stream = stream, .scratch_query = only_check});
    };
    NppStatus status = NPP_SUCCESS;
    std::size_t unused = 0;
    const auto drop_in = [&] {
      status = nppiFilter_32f_C1R_Ctx(src.at(1, 1), src.step, dst.data, dst.step, dst.size, weights.row<float>(0),
                                      {3, 3}, {1, 1}, {stream});
    };
    const auto [whole, in_library, library_checks] =
        microseconds({drop_in, [&] { library(nullptr); }, [&] { library(&unused); }});
    const double own_checks = whole - in_library;
    std::printf("%s weights: a call takes %.2f us, of which the drop-in's checks %.2f and the library's %.2f\n",
                weights.device.is_cuda() ? "device" : "host", whole, own_checks, library_checks);
    EXPECT_SERVED(status);
    // A slow host takes longer over the launch too. Where that takes 3 us, the two limits are the same.
    const double launch = in_library - library_checks;
    EXPECT_LE(own_checks + library_checks, std::max(2.0, launch * 2 / 3));
  }
}

}  // namespace
}  // namespace tamis::test
