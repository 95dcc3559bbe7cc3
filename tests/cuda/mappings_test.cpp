// Memory that a program has mapped or registered in pieces.
#include <memory>

#include "cuda/virtual_memory.hpp"
#include "support/examples.hpp"
#include "tamis/mapped_range.hpp"

namespace tamis::test {
namespace {

constexpr std::int64_t width = 2048;
constexpr std::int64_t rows_in_a_page = VirtualMemory::page / width;

bool is_all(ConstView view, std::uint8_t value) {
  const Image copy = Image::from(view, Host{});
  return std::count(copy.view().row<std::uint8_t>(0), copy.view().row<std::uint8_t>(view.size.height), value) ==
         view.size.area();
}

View upside_down(View view) {
  view.data = view.row(view.size.height - 1);
  view.row_stride = -view.row_stride;
  return view;
}

/// Reads it from either end, and then filters it in place.
void expect_usable(View image, std::uint8_t value) {
  Image dst = Image::like(image);
  median(upside_down(image), dst);
  EXPECT_TRUE(is_all(dst, value));
  median(image, image);
  median(image, dst);
  EXPECT_TRUE(is_all(dst, value));
}

using Mappings = BackEndTest;

TEST_P(Mappings, AViewOverAHoleIsRefused) {
  for (const std::string_view pages : {"#.#", "#.", "##.#"}) {
    const VirtualMemory memory({pages}, 7);
    const View holed = cuda_view(memory.at_page(0), {width, std::ssize(pages) * rows_in_a_page});
    Image whole = Image::like(holed);
    EXPECT_TRUE(is_refused([&] { median(holed, whole); }, ErrorCode::out_of_bounds, "unmapped")) << pages;
    EXPECT_TRUE(is_refused([&] { median(whole, holed); }, ErrorCode::out_of_bounds, "unmapped")) << pages;
    if (pages.back() == '#') {
      EXPECT_TRUE(is_refused([&] { median(upside_down(holed), whole); }, ErrorCode::out_of_bounds, "unmapped"));
    }
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  }
}

TEST_P(Mappings, KnownMemoryIsStillCheckedAndIsForgottenWithItsScope) {
  std::optional<VirtualMemory> memory(std::in_place, std::initializer_list<std::string_view>{"#."}, 7);
  std::uint8_t* page = memory->at_page(0);
  {
    KnownMemory known;
    known.add(MappedRange(page));
    expect_usable(cuda_view(page + width, {width, rows_in_a_page - 1}), 7);
    const View too_long = cuda_view(page + width, {width, rows_in_a_page});
    EXPECT_TRUE(is_refused([&] { median(too_long, too_long); }, ErrorCode::out_of_bounds, "unmapped"));
    memory.reset();
    EXPECT_EQ(MappedRange(page + 1).allocation().kind, Allocation::Kind::device);
  }
  EXPECT_EQ(MappedRange(page + 1).allocation().kind, Allocation::Kind::unknown);
}

TEST_P(Mappings, AViewMayCoverSeveral) {
  const VirtualMemory memory({".###."}, 7);
  expect_usable(cuda_view(memory.at_page(1), {width, 3 * rows_in_a_page}), 7);
}

TEST_P(Mappings, AViewMayGoOnIntoTheNextReservation) {
  const std::string gap(31, '.');
  const VirtualMemory memory({gap + '#', '#' + gap}, 7);
  if (!memory.is_contiguous()) GTEST_SKIP() << "the driver put the reservations apart";
  expect_usable(cuda_view(memory.at_page(gap.size()), {width, 2 * rows_in_a_page}), 7);
}

TEST_P(Mappings, AViewMayCoverTwoRegistrations) {
  constexpr std::size_t half = 64 << 10;
  const std::unique_ptr<void, decltype(&std::free)> memory(std::aligned_alloc(2 * half, 2 * half), std::free);
  auto* bytes = static_cast<std::uint8_t*>(memory.get());
  std::fill_n(bytes, 2 * half, 7);
  const View both = cuda_view(bytes, {width, 2 * half / width});

  check(cudaHostRegister(bytes, half, cudaHostRegisterDefault));
  EXPECT_TRUE(is_refused([&] { median(both, both); }, ErrorCode::out_of_bounds, "allocation"));
  check(cudaHostRegister(bytes + half, half, cudaHostRegisterDefault));
  EXPECT_NO_THROW(expect_usable(both, 7));
  check(cudaHostUnregister(bytes));
  check(cudaHostUnregister(bytes + half));
}

TEST_P(Mappings, AViewMayNotRunIntoTheNextAllocation) {
  struct Source {
    const char* name;
    cudaError_t (*allocate)(void**, std::size_t);
    cudaError_t (*free)(void*);
  };
  const Source sources[] = {
      {"device", cudaMalloc, cudaFree},
      {"pinned", cudaMallocHost, cudaFreeHost},
      {"managed", [](void** data, std::size_t bytes) { return cudaMallocManaged(data, bytes); }, cudaFree},
      {"pooled", [](void** data, std::size_t bytes) { return cudaMallocAsync(data, bytes, nullptr); }, cudaFree}};
  for (const Source& source : sources) {
    for (const std::int64_t rows : {std::int64_t{8}, rows_in_a_page}) {
      Image dst(Type::u8, {width, rows + 1}, 1, device());
      void* neighbours[4] = {};
      for (void*& data : neighbours) check(source.allocate(&data, width * rows));
      for (void* data : neighbours) {
        const View too_long = cuda_view(static_cast<std::uint8_t*>(data), dst.size());
        EXPECT_TRUE(is_refused([&] { median(too_long, dst); }, ErrorCode::out_of_bounds, "of an allocation of"))
            << source.name << ", " << rows << " rows";
      }
      check(cudaDeviceSynchronize());
      for (void* data : neighbours) check(source.free(data));
    }
  }
}

TAMIS_INSTANTIATE(Mappings, testing::Values(on_cuda));

}  // namespace
}  // namespace tamis::test
