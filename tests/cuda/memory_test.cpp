// Pointers that would kill a CUDA context, and where scratch comes from.
#include <map>

#include "cuda/runtime.hpp"
#include "support/every_filter.hpp"
#include "support/examples.hpp"
#include "support/text.hpp"

namespace tamis::test {
namespace {

using enum ErrorCode;
using enum Type;

constexpr Size size{256, 200};

using Pointers = BackEndTest;

TEST_P(Pointers, BadOnesAreRefusedAndTheContextLives) {
  const Canvas src(device(), flat(u8, size, 8));
  const Canvas dst(device(), Shape{u8, size});
  std::vector<std::uint8_t> host(size.area());
  void* small = nullptr;
  check(cudaMalloc(&small, size.area() - 1024));
  const auto view_of = [](void* data) { return cuda_view(static_cast<std::uint8_t*>(data), size); };
  View upward = view_of(small);
  upward.row_stride = -upward.row_stride;
  const Canvas last_bytes(device(), Shape{u8, {size.width, size.height - 1}}, {.at_end = true});

  const std::tuple<View, ErrorCode, const char*> mistakes[] = {
      {view_of(host.data()), wrong_device, "is not GPU memory"},
      {view_of(small), out_of_bounds, "of an allocation of"},
      {upward, out_of_bounds, "of an allocation of"},
      {view_of(last_bytes.view().data), out_of_bounds, "allocation"}};
  for (const Filter& filter : every_filter()) {
    for (const auto& mistake : mistakes) {
      const auto [bad, code, words] = mistake;
      EXPECT_TRUE(is_refused([&] { filter.run(std::get<View>(mistake), dst, {}); }, code, words))
          << filter.name << " src";
      EXPECT_TRUE(is_refused([&] { filter.run(src, std::get<View>(mistake), {}); }, code, words))
          << filter.name << " dst";
    }
  }
  EXPECT_TRUE(
      is_refused([&] { median(host_view(static_cast<std::uint8_t*>(small), {8, 8}), host_view(host.data(), {8, 8})); },
                 wrong_device, "use cuda_view"));
  EXPECT_TRUE(dst.untouched());

  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  median(src, dst);
  EXPECT_TRUE(dst.samples() == src.samples());
  check(cudaFree(small));
}

TEST_P(Pointers, FreedMemoryIsRefused) {
  const Canvas dst(device(), Shape{u8, size});
  void* freed = nullptr;
  check(cudaMalloc(&freed, 64 << 20));
  const View src = cuda_view(static_cast<std::uint8_t*>(freed), size);
  median(src, dst);
  check(cudaFree(freed));
  EXPECT_TRUE(is_refused([&] { median(src, dst); }, wrong_device, "freed memory?"));
}

TEST_P(Pointers, PinnedAndManagedMemoryWork) {
  void* pinned = nullptr;
  void* managed = nullptr;
  check(cudaMallocHost(&pinned, size.area()));
  check(cudaMallocManaged(&managed, size.area()));
  auto* in = static_cast<std::uint8_t*>(pinned);
  auto* out = static_cast<std::uint8_t*>(managed);
  std::fill_n(in, size.area(), 8);
  box(cuda_view(in, size), cuda_view(out, size));
  check(cudaDeviceSynchronize());
  EXPECT_EQ(std::count(out, out + size.area(), 8), size.area());
  check(cudaFreeHost(pinned));
  check(cudaFree(managed));
}

TEST_P(Pointers, MasksThatTheHostCannotSeeAreNotRefused) {
  const Canvas src(device(), random_plane(u8, size));
  const Canvas dst(device(), Shape{u8, size});
  const Canvas expected(device(), Shape{u8, size});
  const Canvas nothing(device(), flat(u8, {3, 3}, 0));
  erode(src, dst, {.window = Mask(nothing.view())});
  EXPECT_TRUE(dst.samples() == flat(u8, size, 255).values);
  median(src, dst, {.window = Mask(nothing.view())});
  EXPECT_TRUE(dst.samples() == flat(u8, size, 0).values);

  const Canvas cross(device(), reference::Plane{u8, {3, 3}, {0, 1, 0, 1, 1, 1, 0, 1, 0}});
  rank(src, dst, 7, {.window = Mask(cross.view())});
  rank(src, expected, 4, {.window = Mask::cross({3, 3})});
  EXPECT_TRUE(dst.samples() == expected.samples());
}

TAMIS_INSTANTIATE(Pointers, testing::Values(on_cuda));

class CountingAllocator : public Allocator {
 public:
  void* allocate(std::size_t bytes, Stream stream) override {
    void* data = nullptr;
    if (exhausted) return nullptr;
    check(cudaMallocAsync(&data, bytes, stream));
    live[data] = bytes;
    ++calls;
    return data;
  }

  void deallocate(void* data, std::size_t bytes, Stream stream) noexcept override {
    EXPECT_EQ(live[data], bytes);
    live.erase(data);
    cudaFreeAsync(data, stream);
  }

  bool exhausted = false;
  int calls = 0;
  std::map<void*, std::size_t> live;
};

using Scratch = BackEndTest;

// Filtering in place makes every filter need scratch.
TEST_P(Scratch, ComesFromTheBufferOrTheAllocator) {
  const reference::Plane input = random_plane(u8, size);
  for (const Filter& filter : every_filter(9)) {
    SCOPED_TRACE(filter.name);
    Canvas image(device(), input);
    const Canvas expected(device(), Shape{u8, size});
    filter.run(image, expected, {});

    std::size_t bytes = 0;
    filter.run(image, image, {.scratch_query = &bytes});
    ASSERT_GT(bytes, 0);
    const Canvas buffer(device(), Shape{u8, {static_cast<std::int64_t>(bytes), 1}}, {.offset = 3});
    EXPECT_TRUE(is_refused([&] { filter.run(image, image, {.scratch = {buffer.view().data, 16}}); }, scratch_too_small,
                           "has 16 bytes"));
    CountingAllocator allocator;
    allocator.exhausted = true;
    EXPECT_TRUE(is_refused([&] { filter.run(image, image, {.allocator = &allocator}); }, out_of_memory, "no room"));
    EXPECT_TRUE(image.untouched());

    allocator.exhausted = false;
    filter.run(image, image, {.scratch = {buffer.view().data, bytes}, .allocator = &allocator});
    EXPECT_TRUE(image.samples() == expected.samples());
    EXPECT_FALSE(buffer.stray_write(buffer, 1));
    EXPECT_EQ(allocator.calls, 0);

    image.write(image, {input});
    filter.run(image, image, {.allocator = &allocator});
    EXPECT_TRUE(image.samples() == expected.samples());
    EXPECT_GT(allocator.calls, 0);
    EXPECT_TRUE(allocator.live.empty());
  }
}

TEST_P(Scratch, OfRegionsIsAtMostSixteenBytesAPixel) {
  constexpr Size large{1500, 1000};
  const Canvas src(device(), random_plane(i32, large));
  for (const Filter& filter : every_region_filter()) {
    SCOPED_TRACE(filter.name);
    const Canvas expected(device(), Shape{i32, large});
    const Canvas dst(device(), Shape{i32, large});
    std::size_t bytes = 0;
    filter.run(src, dst, {.scratch_query = &bytes});
    EXPECT_LE(bytes, 16 * large.area() + (2 << 20));
    const Canvas buffer(device(), Shape{u8, {static_cast<std::int64_t>(bytes), 1}});
    EXPECT_TRUE(is_refused([&] { filter.run(src, dst, {.scratch = {buffer.view().data, bytes - 257}}); },
                           scratch_too_small, "are needed"));
    EXPECT_TRUE(dst.untouched());
    filter.run(src, dst, {.scratch = {buffer.view().data, bytes}});
    filter.run(src, expected, {});
    EXPECT_TRUE(dst.samples() == expected.samples());
  }
}

TEST_P(Scratch, MayNotOverlapAnImage) {
  const Canvas src(device(), Shape{u8, size});
  const Canvas dst(device(), Shape{u8, size});
  for (const Filter& filter : every_filter()) {
    for (const View& image : {src.view(), dst.view()}) {
      EXPECT_TRUE(is_refused([&] { filter.run(src, dst, {.scratch = {image.row(1), 8}}); }, bad_value,
                             "the scratch buffer overlaps"))
          << filter.name;
    }
  }
  EXPECT_TRUE(dst.untouched());
}

TEST_P(Scratch, RunsOutBeforeAnythingIsWritten) {
  // Large enough for the methods with two passes to need several bands.
  const Shape shape{u8, {6000, 3000}};
  const Canvas src(device(), shape);
  const Canvas dst(device(), shape);
  for (const Filter& filter : every_filter(131)) {
    std::size_t bytes = 0;
    filter.run(src, dst, {.scratch_query = &bytes});
    if (bytes == 0) continue;
    const Image buffer(u8, {static_cast<std::int64_t>(bytes), 1}, 1, device());
    const ScratchBuffer too_small{const_cast<void*>(buffer.view().data), bytes - 257};
    EXPECT_TRUE(is_refused([&] { filter.run(src, dst, {.scratch = too_small}); }, scratch_too_small, "are needed"))
        << filter.name;
    EXPECT_TRUE(dst.untouched()) << filter.name;
  }
}

TEST_P(Scratch, QueryWithoutPointersHoldsForAnyAlignment) {
  for (const Size size : {Size{512, 512}, Size{1920, 1080}, Size{3840, 2160}}) {
    const Canvas src(device(), Shape{u8, size});
    const Canvas odd(device(), Shape{u8, size}, {.offset = 1});
    View shape = src;
    shape.data = nullptr;
    for (const std::int64_t side : {3, 5, 7}) {
      for (const Filter& filter : every_filter(side)) {
        std::size_t promised = 0;
        std::size_t needed = 0;
        filter.run(shape, shape, {.scratch_query = &promised});
        filter.run(src, odd, {.scratch_query = &needed});
        EXPECT_EQ(promised, needed) << text(filter.name, ' ', size, " side ", side);
      }
    }
  }
}

TEST_P(Scratch, IsBoundedWhateverTheWindow) {
  for (const Type type : {u8, u16, f32, f64}) {
    for (const Size image_size :
         {Size{1024, 1024}, Size{8192, 8192}, Size{3, 4'000'000}, Size{4'000'000, 3}, Size{8, 8}}) {
      const View image{nullptr, type, image_size, 1, image_size.width * size_of(type), 1, 0, device()};
      for (const std::int64_t side : {3, 31, 151, 601}) {
        const std::size_t allowed = 4 * image_size.area() * size_of(type) + (16 << 20) + 8 * side * side;
        for (const Filter& filter : every_filter(side)) {
          std::size_t bytes = 0;
          filter.run(image, image, {.scratch_query = &bytes});
          const bool in_two_stages =
              text(filter.name) == "guided" || text(filter.name) == "harris";  // See docs/edges.md.
          EXPECT_LE(bytes, allowed + (in_two_stages ? 64 * side * side : 0))
              << text(filter.name, ' ', type, ' ', image_size, " side ", side, ' ', last_method());
        }
      }
    }
  }
}

TEST_P(Scratch, IsBoundedForMissingSamplesUnderAWindowAsLargeAsTheImage) {
  for (const Type type : {u8, u16, f32}) {
    for (const Size size : {Size{3840, 2160}, Size{8192, 8192}}) {
      const View image{nullptr, type, size, 1, size.width * size_of(type), 1, 0, device()};
      for (const std::int64_t side : {1023, 2047, 4095}) {
        std::size_t bytes = 0;
        box(image, image, {.window = {side, side}, .missing = {0}}, {.scratch_query = &bytes});
        EXPECT_LE(bytes, 4 * size.area() * size_of(type) + (16 << 20)) << text(type, ' ', size, " side ", side);
        EXPECT_NE(last_method(), "general");
      }
    }
  }
}

TEST_P(Scratch, IsBoundedForAWideDisk) {
  const MorphologyOptions disk{.window = Mask::disk(70)};
  for (const std::string_view method : {"", "tiers"}) {
    const ForceMethod forced(method);
    for (const auto& [size, batch] : {std::pair{Size{32, 32}, 10'000}, {{128, 128}, 1'000}, {{1'000'000, 8}, 1}}) {
      const View images{nullptr, f32, size, 1, 4 * size.width, batch, 4 * size.area(), device()};
      std::size_t bytes = 0;
      erode(images, images, disk, {.scratch_query = &bytes});
      EXPECT_LE(bytes, 16 * size.area() * batch + (16 << 20)) << text(size, ' ', last_method());
    }
  }
}

TAMIS_INSTANTIATE(Scratch, testing::Values(on_cuda));

}  // namespace
}  // namespace tamis::test
