// Everything in the C++ library that is not a filter.
#include <algorithm>
#include <tamis/methods.hpp>
#include <tuple>
#include <utility>

#include "samples.hpp"

namespace compat {
namespace {

TEST(Types, NamesAndSizes) {
  using enum Type;
  const std::tuple<Type, const char*, int> types[] = {{u8, "u8", 1},   {i8, "i8", 1},   {u16, "u16", 2},
                                                      {i16, "i16", 2}, {i32, "i32", 4}, {i64, "i64", 8},
                                                      {f16, "f16", 2}, {f32, "f32", 4}, {f64, "f64", 8}};
  for (const auto& [type, spelling, bytes] : types) {
    EXPECT_EQ(name(type), spelling);
    EXPECT_EQ(size_of(type), bytes);
    EXPECT_EQ(is_float(type), spelling[0] == 'f');
  }
  for (int border = 0; const char* spelling : {"replicate", "reflect", "mirror", "wrap", "constant", "ignore"}) {
    EXPECT_EQ(name(static_cast<Border>(border++)), spelling);
  }
  EXPECT_EQ(name(Rounding::nearest_even), "nearest_even");
  EXPECT_EQ(name(Rounding::toward_zero), "toward_zero");
}

TEST(Views, Members) {
  EXPECT_TRUE(!with_alpha.empty() && with_alpha.pixel_bytes() == 2 && with_alpha.row_bytes() == 4);
  EXPECT_EQ(*grey.row(2), std::byte{5});
  EXPECT_EQ(text(grey.crop({1, 1, 2, 2})), "8 3; 0 12");
  EXPECT_EQ(text(host_view(pixels + 8, {2, 3}, -4)), "5 0; 1 8; 9 2");
  const ConstView batch = host_view(pixels, {3, 1}).batched(2, 6);
  EXPECT_EQ(text(batch), "9 2 7 | 3 6 5");
  EXPECT_EQ(text(batch.item(1)), "3 6 5");
  const View on_gpu = cuda_view<float>(nullptr, {4, 3}, 64, 2);
  EXPECT_TRUE(on_gpu.device.is_cuda() && on_gpu.type == Type::f32 && on_gpu.row_stride == 64 && on_gpu.channels == 2);
  EXPECT_EQ(cuda_view<float>(nullptr, {4, 3}).row_stride, 16);
}

TEST(Images, Members) {
  EXPECT_TRUE(Image().view().empty());
  Image stack(Type::i16, {4, 3}, 2, Host{}, 5);
  EXPECT_TRUE(stack.type() == Type::i16 && stack.size() == (Size{4, 3}) && stack.channels() == 2);
  EXPECT_TRUE(stack.batch() == 5 && stack.device() == Device());
  EXPECT_TRUE(stack.view().row_stride == 16 && stack.view().batch_stride == 48);
  EXPECT_TRUE(Image::like(stack).type() == Type::i16 && Image::like(stack, Type::f32).batch() == 5);

  Image first = Image::from(grey, Host{});
  Image second(std::move(first));
  stack = std::move(second);
  const Image last = stack.to(Host{}, nullptr);
  EXPECT_EQ(text(last.view()), "9 2 7 4; 1 8 3 6; 5 0 12 10");

  Image dst(Type::u8, {2, 1});
  EXPECT_GIVES(copy(grey.crop({2, 2, 2, 1}), dst), "12 10");
  synchronize(Host{});
  synchronize(dst.device(), nullptr);
}

TEST(Kernels, Members) {
  const Kernel whole = Kernel{{1, 2, 3}, {4, 5, 6}}.divided_by(7);
  EXPECT_TRUE(whole.size() == (Size{3, 2}) && whole.divisor() == 7 && whole.weights().type == Type::i32);
  EXPECT_EQ(text(whole.weights()), "1 2 3; 4 5 6");
  const std::vector<double> halves{0.5, 1.5};
  const Kernel copied({1, 2}, halves);
  EXPECT_EQ(text(copied.weights()), "0.5; 1.5");
  EXPECT_EQ(copied.divisor(), 1);
  EXPECT_EQ(Kernel(host_view(halves.data(), {2, 1})).weights().data, halves.data());
  EXPECT_EQ(Kernel::gaussian(2).size(), (Size{17, 1}));
  expect_near(Kernel::gaussian(1, 3).weights(), {0.27407, 0.45186, 0.27407}, 1e-5);
}

TEST(Masks, Members) {
  const Mask full(4, 3);
  EXPECT_TRUE(full.size() == Mask(Size{4, 3}).size() && !full.cells() && !full.heights());
  EXPECT_EQ(Mask(grey).cells()->data, pixels);
  EXPECT_EQ(text(*Mask::from_rows({{0, 1}, {1, 1}}).cells()), "0 1; 1 1");
  EXPECT_EQ(text(*Mask::cross({5, 3}).cells()), "0 0 1 0 0; 1 1 1 1 1; 0 0 1 0 0");
  EXPECT_EQ(text(*Mask::disk(2).cells()), "0 0 1 0 0; 0 1 1 1 0; 1 1 1 1 1; 0 1 1 1 0; 0 0 1 0 0");
  const std::int32_t heights[] = {1, 2};
  EXPECT_EQ(text(*Mask(2, 1).with_heights(host_view(heights, {2, 1})).heights()), "1 2");
}

static_assert(!Device().is_cuda() && Device(Host{}) == Device() && Device(Cuda{}).index() == -1);
static_assert(Device(Cuda{1}).is_cuda() && Device(Cuda{1}).index() == 1 && Device(Cuda{1}) != Device(Cuda{0}));

TEST(Machine, Queries) {
  EXPECT_EQ(std::ranges::count(version(), '.'), 2);
  EXPECT_FALSE(simd_target().empty());
  const Allocation host = locate(pixels);
  EXPECT_TRUE(host.kind == Allocation::Kind::unknown && host.device == -1 && host.base == nullptr && host.size == 0);

  const GpuList list = gpus();
  EXPECT_NE(list.devices.empty(), list.why_none.empty());
  for (const GpuInfo& gpu : list.devices)
    EXPECT_TRUE(!gpu.name.empty() && gpu.compute_capability > 0 && gpu.memory > 0);
  if (list.devices.empty()) {
    EXPECT_REFUSED(Image::from(grey, Cuda{}), no_gpu);
  } else {
    EXPECT_EQ(text(Image::from(grey, Cuda{}).to(Host{})), text(grey));
  }
}

TEST(Methods, CanBeListedAndForced) {
  for (const Family family : {Family::convolve, Family::box, Family::morphology, Family::median, Family::distance}) {
    EXPECT_FALSE(methods(family, Host{}).empty());
  }
  const std::string_view general = methods(Family::median, Host{}).back();
  const ForceMethod forced(general);
  Image dst = Image::like(grey);
  EXPECT_GIVES(median(grey, dst), "8 7 4 4; 5 5 6 6; 5 5 8 10");
  EXPECT_EQ(last_method(), general);
}

TEST(Errors, Codes) {
  const Error error(ErrorCode::io, "mine");
  EXPECT_TRUE(error.code() == ErrorCode::io && std::string(error.what()) == "mine");

  Image dst = Image::like(grey);
  EXPECT_REFUSED(box(host_view<std::uint8_t>(nullptr, {4, 3}), dst), null_pointer);
  EXPECT_REFUSED(box(host_view(pixels, {3, 4}), dst), bad_size);
  EXPECT_REFUSED((void)grey.crop({3, 0, 2, 1}), bad_size);
  EXPECT_REFUSED((void)grey.item(1), bad_size);
  EXPECT_REFUSED(box(host_view(pixels, {4, 3}, 2), dst), bad_stride);
  EXPECT_REFUSED(count_in_range(grey, Image(Type::f16, {1, 1}), {0, 1}), bad_type);
  EXPECT_REFUSED(box(grey, dst, {.window = {0, 3}}), bad_window);
  EXPECT_REFUSED(percentile(grey, dst, 101), bad_value);
}

}  // namespace
}  // namespace compat
