// Calls get along with the rest of their process: its captures, its limits and its other GPUs.
#include "cuda/process.hpp"

#include "cuda/virtual_memory.hpp"
#include "support/every_filter.hpp"
#include "support/examples.hpp"

namespace tamis::test {
namespace {

using enum Type;

constexpr Size size{300, 200};

/// Filtering in place makes every filter need scratch. Two streams take turns, so it passes between them.
bool filters_in_place() {
  const reference::Plane input = random_plane(u8, size);
  const SideStream streams[2];
  return std::ranges::all_of(every_filter(9), [&](const Filter& filter) {
    const Canvas first(Cuda{}, input);
    const Canvas second(Cuda{}, input);
    const Canvas expected(Cuda{}, Shape{u8, size});
    filter.run(first, expected, {.stream = streams[0]});
    filter.run(first, first, {.stream = streams[0]});
    filter.run(second, second, {.stream = streams[1]});
    return first.samples() == expected.samples() && second.samples() == expected.samples();
  });
}

using Process = BackEndTest;

TEST_P(Process, ScratchLeavesAnotherThreadsCaptureAlone) {
  const reference::Plane input = random_plane(u8, size);
  const SideStream stream;
  for (const Filter& filter : every_filter()) {
    SCOPED_TRACE(filter.name);
    const Canvas image(device(), input);
    const Canvas expected(device(), input);
    filter.run(expected, expected, {});
    expect_to_work_beside_a_capture([&] { filter.run(image, image, {.stream = stream}); });
    EXPECT_TRUE(image.samples() == expected.samples());
  }
}

TEST_P(Process, ImagesLeaveAnotherThreadsCaptureAlone) {
  const std::vector<std::uint8_t> sevens(size.area(), 7);
  const SideStream stream;
  expect_to_work_beside_a_capture([&] {
    const Image back = Image::from(host_view(sevens.data(), size), device(), stream).to(Host{}, stream);
    EXPECT_TRUE(std::equal(sevens.begin(), sevens.end(), back.view().row<std::uint8_t>(0)));
  });
}

TEST_P(Process, ScratchNeedsLittleAddressSpace) {
  expect_in_a_new_process([] {
    limit_address_space();
    return filters_in_place();
  });
}

TEST_P(Process, ScratchNeedsNoPool) {
  expect_in_a_new_process([] {
    setenv("TAMIS_PRETEND", "no-pools", 1);
    return filters_in_place();
  });
}

TEST_P(Process, WithNoPoolAGraphIsToldToBringItsScratch) {
  expect_in_a_new_process([] {
    setenv("TAMIS_PRETEND", "no-pools", 1);
    Image image(u8, size, 1, device());
    const SideStream stream;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    const auto in_place = [&] { median(image, image, {}, {.stream = stream}); };
    return bool{is_refused(in_place, ErrorCode::out_of_memory, "pass a scratch buffer")};
  });
}

TEST_P(Process, APretendedT4HasItsSharedMemory) {
  expect_in_a_new_process([] {
    setenv("TAMIS_PRETEND", "t4", 1);
    // This window's tile and lists take 124 KiB, so they move to scratch.
    const ForceMethod forced("sorted_tile");
    const Canvas src(device(), flat(f32, size, 7));
    const Canvas dst(device(), Shape{f32, size});
    std::size_t bytes = 0;
    median(src, dst, {.window = {63, 63}}, {.scratch_query = &bytes});
    median(src, dst, {.window = {63, 63}});
    return bytes >= 124 << 10 && dst.samples() == src.samples();
  });
}

TEST_P(Process, AnUnknownPretenceIsRefused) {
  expect_in_a_new_process([] {
    setenv("TAMIS_PRETEND", "t5", 1);
    Image image(u8, size, 1, device());
    return bool{is_refused([&] { median(image, image); }, ErrorCode::bad_value, "TAMIS_PRETEND is \"t5\"")};
  });
}

TAMIS_INSTANTIATE(Process, testing::Values(on_cuda));

// With no fixture, which would start a context on the first GPU.
TEST(CudaContexts, UsingTheSecondGpuStartsNoneOnTheFirst) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count < 2) GTEST_SKIP() << "needs two GPUs";
  expect_in_a_new_process([] {
    Image image(u8, size, 1, Cuda{1});
    median(image, image);
    std::thread([&] { image = {}; }).join();
    unsigned flags = 0;
    int is_started = 1;
    TAMIS_DRIVER_CALL(cuDevicePrimaryCtxGetState, 0, &flags, &is_started);
    return is_started == 0;
  });
}

}  // namespace
}  // namespace tamis::test
