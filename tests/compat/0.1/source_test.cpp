// What source compatibility promises beyond calls: addresses of functions, the order of fields, enumerators' values.
#include <tamis/methods.hpp>
#include <type_traits>

#include "samples.hpp"

namespace compat {
namespace {

template <class Enum>
constexpr bool count_from_zero(std::initializer_list<Enum> enumerators) {
  int next = 0;
  for (const Enum enumerator : enumerators) {
    if (static_cast<int>(enumerator) != next++) return false;
  }
  return true;
}

static_assert(count_from_zero({Type::u8, Type::i8, Type::u16, Type::i16, Type::i32, Type::i64, Type::f16, Type::f32,
                               Type::f64}));
static_assert(count_from_zero({Border::replicate, Border::reflect, Border::mirror, Border::wrap, Border::constant,
                               Border::ignore}));
static_assert(count_from_zero({Rounding::nearest_even, Rounding::toward_zero}));
static_assert(count_from_zero({Axis::x, Axis::y}));
static_assert(count_from_zero({Family::convolve, Family::box, Family::morphology, Family::median, Family::distance}));
static_assert(count_from_zero({Allocation::Kind::unknown, Allocation::Kind::pinned, Allocation::Kind::device,
                               Allocation::Kind::managed}));
static_assert(count_from_zero({ErrorCode::null_pointer, ErrorCode::bad_size, ErrorCode::bad_stride, ErrorCode::bad_type,
                               ErrorCode::bad_window, ErrorCode::bad_value, ErrorCode::wrong_device,
                               ErrorCode::out_of_bounds, ErrorCode::scratch_too_small, ErrorCode::out_of_memory,
                               ErrorCode::no_gpu, ErrorCode::cuda, ErrorCode::io}));

// Deducing the type of an address fails if the name has gained an overload, or has become a template.
template <class Signature, class... Functions>
constexpr bool are(Functions*... /*functions*/) {
  return (std::is_convertible_v<Functions*, Signature*> && ...);
}

template <class... Arguments>
using Filter = void(ConstView, View, Arguments..., const Execution&);

static_assert(are<Filter<const BoxOptions&>>(&tamis::box, &tamis::box_sum));
static_assert(are<Filter<const Kernel&, const ConvolveOptions&>>(&tamis::convolve, &tamis::correlate));
static_assert(are<Filter<const Kernel&, const Kernel&, const ConvolveOptions&>>(&tamis::convolve_separable,
                                                                                &tamis::correlate_separable));
static_assert(are<Filter<const GaussianOptions&>>(&tamis::gaussian));
static_assert(are<Filter<Axis, const ConvolveOptions&>>(&tamis::sobel, &tamis::scharr, &tamis::prewitt));
static_assert(are<Filter<const ConvolveOptions&>>(&tamis::laplace));
static_assert(are<Filter<const MorphologyOptions&>>(&tamis::minimum, &tamis::maximum, &tamis::erode, &tamis::dilate,
                                                    &tamis::open, &tamis::close, &tamis::top_hat, &tamis::black_hat,
                                                    &tamis::morphological_gradient));
static_assert(are<Filter<const RankOptions&>>(&tamis::median));
static_assert(are<Filter<std::int64_t, const RankOptions&>>(&tamis::rank));
static_assert(are<Filter<double, const RankOptions&>>(&tamis::percentile));
static_assert(are<Filter<Range>>(&tamis::count_in_range));
static_assert(are<Filter<>>(&tamis::copy));
static_assert(are<void(Device, Stream)>(&tamis::synchronize));
static_assert(are<GpuList()>(&tamis::gpus));
static_assert(are<std::string_view()>(&tamis::simd_target, &tamis::version, &tamis::last_method));
static_assert(are<Allocation(const void*) noexcept>(&tamis::locate));
static_assert(are<std::vector<std::string_view>(Family, Device)>(&tamis::methods));
static_assert(are<int(Type)>(&tamis::size_of) && are<bool(Type)>(&tamis::is_float));
static_assert(are<Kernel(double, std::int64_t)>(&Kernel::gaussian));
static_assert(are<Mask(Size)>(&Mask::cross) && are<Mask(std::int64_t)>(&Mask::disk));
static_assert(are<Mask(std::initializer_list<std::initializer_list<int>>)>(&Mask::from_rows));
static_assert(are<Image(ConstView, Device, Stream)>(&Image::from));

// This name has always had two overloads.
[[maybe_unused]] Filter<const DistanceOptions&>* const to_one_view = &tamis::distance_transform;
[[maybe_unused]] void (*const to_outputs)(ConstView, const DistanceOutputs&, const DistanceOptions&,
                                          const Execution&) = &tamis::distance_transform;

static_assert(std::is_same_v<Stream, CUstream_st*>);
static_assert(std::is_same_v<View, BasicView<void>> && std::is_same_v<ConstView, BasicView<const void>>);
static_assert(std::is_same_v<ViewOf<float>, View> && std::is_same_v<ViewOf<const float>, ConstView>);
static_assert(std::is_same_v<View::Pointer<int>, int*> && std::is_same_v<ConstView::Pointer<int>, const int*>);
static_assert(std::is_convertible_v<View, ConstView> && !std::is_convertible_v<ConstView, View>);
static_assert(std::is_nothrow_move_constructible_v<Image> && std::is_nothrow_move_assignable_v<Image>);
static_assert(std::is_base_of_v<std::runtime_error, Error> && std::has_virtual_destructor_v<Allocator>);

static_assert(type_of<std::uint8_t> == Type::u8 && type_of<std::int8_t> == Type::i8);
static_assert(type_of<std::uint16_t> == Type::u16 && type_of<const std::int16_t> == Type::i16);
static_assert(type_of<std::int32_t> == Type::i32 && type_of<long> == Type::i64 && type_of<long long> == Type::i64);
static_assert(type_of<Half> == Type::f16 && type_of<float> == Type::f32 && type_of<double> == Type::f64);
static_assert(sizeof(Half) == 2 && Half{0x3c00}.bits == 0x3c00);
static_assert(max_image_side >= 0x7fff'ffff && max_window_side >= 65'535 && max_window_area >= 1 << 24);

TEST(Source, StructuredBindings) {
  const auto [width, height] = Size{1, 2};
  const auto [x, y] = Point{3, 4};
  const auto [left, top, across, down] = Rect{5, 6, 7, 8};
  const auto [low, high] = Range{1, 2};
  const auto [step_x, step_y] = Spacing{3, 4};
  EXPECT_EQ((std::vector{width, height, x, y, left, top, across, down}),
            (std::vector<std::int64_t>{1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ((std::vector{low, high, step_x, step_y}), (std::vector<double>{1, 2, 3, 4}));
}

static_assert(Size{.width = 2, .height = 3} == Size{2, 3} && Size{2, 3}.area() == 6 && Size{} == Size{0, 0});
static_assert(Point{.x = 2, .y = 3} == Point{2, 3} && Point{} != Point{0, 1});
static_assert(Rect{.x = 1, .y = 2, .width = 3, .height = 4} == Rect{1, 2, 3, 4} &&
              Rect{1, 2, 3, 4}.size() == Size{3, 4});

constexpr Point cell{1, 0};
constexpr Size wide{5, 1};
constexpr Rect part{1, 2, 3, 4};
constexpr Border wrap = Border::wrap;
constexpr Rounding down = Rounding::toward_zero;

/// Options that were set by position, set by name, and left alone.
template <class Options>
void expect_shared(const Options& positional, const Options& designated, Border usual = Border::replicate) {
  for (const Options& set : {positional, designated}) {
    EXPECT_TRUE(set.border == wrap && set.border_value == 7 && set.region == part && set.skip_alpha);
  }
  const Options unset;
  EXPECT_TRUE(unset.border == usual && unset.border_value == 0 && !unset.region && !unset.skip_alpha);
}

TEST(Source, BoxOptions) {
  const BoxOptions set{wide, cell, wrap, 7, down, part, true};
  expect_shared(set, {.window = wide,
                      .anchor = cell,
                      .border = wrap,
                      .border_value = 7,
                      .rounding = down,
                      .region = part,
                      .skip_alpha = true});
  EXPECT_TRUE(set.window == wide && set.anchor == cell && set.rounding == down);
}

TEST(Source, ConvolveOptions) {
  const ConvolveOptions set{cell, wrap, 7, down, part, true};
  expect_shared(
      set, {.anchor = cell, .border = wrap, .border_value = 7, .rounding = down, .region = part, .skip_alpha = true});
  EXPECT_TRUE(set.anchor == cell && set.rounding == down);
}

TEST(Source, GaussianOptions) {
  const GaussianOptions set{2, 3, wide, wrap, 7, down, part, true};
  expect_shared(set, {.sigma = 2,
                      .sigma_y = 3,
                      .window = wide,
                      .border = wrap,
                      .border_value = 7,
                      .rounding = down,
                      .region = part,
                      .skip_alpha = true});
  EXPECT_TRUE(set.sigma == 2 && set.sigma_y == 3 && set.window == wide && set.rounding == down);
}

TEST(Source, RankOptions) {
  const RankOptions set{{5, 1}, cell, wrap, 7, down, part, true};
  expect_shared(set, {.window = wide,
                      .anchor = cell,
                      .border = wrap,
                      .border_value = 7,
                      .rounding = down,
                      .region = part,
                      .skip_alpha = true});
  EXPECT_TRUE(set.window.size() == wide && set.anchor == cell && set.rounding == down);
}

TEST(Source, MorphologyOptions) {
  const MorphologyOptions set{{5, 1}, cell, wrap, 7, part, true, false};
  expect_shared(set,
                {.window = wide,
                 .anchor = cell,
                 .border = wrap,
                 .border_value = 7,
                 .region = part,
                 .skip_alpha = true,
                 .reflect_dilation = false},
                Border::ignore);
  EXPECT_TRUE(set.window.size() == wide && set.anchor == cell && !set.reflect_dilation);
}

TEST(Source, DistanceOptions) {
  const DistanceOptions designated{.sites = {.low = 1, .high = 2},
                                   .spacing = {.x = 3, .y = 4},
                                   .max_distance = 5,
                                   .signed_distance = true,
                                   .rounding = down,
                                   .region = part};
  for (const DistanceOptions& set : {DistanceOptions{{1, 2}, {3, 4}, 5, true, down, part}, designated}) {
    EXPECT_TRUE(set.sites.low == 1 && set.sites.high == 2 && set.spacing.x == 3 && set.spacing.y == 4);
    EXPECT_TRUE(set.max_distance == 5 && set.signed_distance && set.rounding == down && set.region == part);
  }
  const DistanceOutputs outputs{View{.channels = 1}, View{.channels = 2}, View{.channels = 3}};
  EXPECT_TRUE(outputs.distance->channels == 1 && outputs.squared->channels == 2 && outputs.nearest->channels == 3);
}

/// It overrides all that 0.1 asks for, so `Allocator` can gain no pure function.
struct NoMemory : Allocator {
  void* allocate(std::size_t /*bytes*/, Stream /*stream*/) override { return nullptr; }
  void deallocate(void* /*data*/, std::size_t /*bytes*/, Stream /*stream*/) noexcept override {}
};

TEST(Source, Execution) {
  NoMemory allocator;
  char buffer[8] = {};
  std::size_t bytes = 0;
  const Execution designated{.stream = nullptr,
                             .threads = 2,
                             .scratch = {.data = buffer, .size = 8},
                             .allocator = &allocator,
                             .scratch_query = &bytes};
  for (const Execution& set : {Execution{nullptr, 2, ScratchBuffer{buffer, 8}, &allocator, &bytes}, designated}) {
    EXPECT_TRUE(set.stream == nullptr && set.threads == 2 && set.scratch.data == buffer && set.scratch.size == 8);
    EXPECT_TRUE(set.allocator == &allocator && set.scratch_query == &bytes);
  }
  constexpr Execution unset;
  static_assert(!unset.stream && unset.threads == 0 && !unset.scratch.data && !unset.allocator && !unset.scratch_query);
}

TEST(Source, Views) {
  const ConstView designated{.data = pixels,
                             .type = Type::i8,
                             .size = {1, 2},
                             .channels = 3,
                             .row_stride = 4,
                             .batch = 5,
                             .batch_stride = 8,
                             .device = Cuda{.index = 6}};
  for (const ConstView& set : {ConstView{pixels, Type::i8, {1, 2}, 3, 4, 5, 8, Cuda{6}}, designated}) {
    EXPECT_TRUE(set.data == pixels && set.type == Type::i8 && set.size == (Size{1, 2}) && set.channels == 3);
    EXPECT_TRUE(set.row_stride == 4 && set.batch == 5 && set.batch_stride == 8 && set.device.index() == 6);
  }
  constexpr View unset;
  static_assert(!unset.data && unset.type == Type::u8 && unset.channels == 1 && unset.batch == 1 && unset.empty());
}

}  // namespace
}  // namespace compat
