// A wrong argument gets a sentence that names it, and dst stays as it was.
#include <cmath>

#include "support/every_filter.hpp"
#include "support/examples.hpp"
#include "support/text.hpp"

namespace tamis::test {
namespace {

using enum ErrorCode;
using enum Type;

struct Mistake {
  std::function<void(View& src, View& dst)> make;
  ErrorCode code;
  std::string words;
};

class Refusals : public BackEndTest {
 protected:
  /// `call` gets u16 images of 20x10.
  static void expect_refused(const Mistake& call) {
    const Canvas src_canvas(device(), Shape{u16, {20, 10}});
    const Canvas dst_canvas(device(), Shape{u16, {20, 10}});
    View src = src_canvas;
    View dst = dst_canvas;
    EXPECT_TRUE(is_refused([&] { call.make(src, dst); }, call.code, call.words));
    EXPECT_TRUE(dst_canvas.untouched()) << call.words;
  }

  static void expect_refused(std::initializer_list<Mistake> calls) {
    for (const Mistake& call : calls) expect_refused(call);
  }
};

TEST_P(Refusals, BadViews) {
  const Mistake mistakes[] = {
      {[](View& src, View&) { src.data = nullptr; }, null_pointer, "src is 20x10 but its data is null"},
      {[](View&, View& dst) { dst.data = nullptr; }, null_pointer, "is 20x10 but its data is null"},
      {[](View&, View& dst) { dst.size = {10, 20}; }, bad_size,
       "is 10x20 but src is 20x10 (width and height swapped?)"},
      {[](View& src, View&) { src.size.width = -1; }, bad_size, "src is -1x10"},
      {[](View& src, View&) { src.size.height = max_image_side + 1; }, bad_size, "each side must be 0 to 2147483647"},
      {[](View& src, View&) { src.channels = 0; }, bad_size, "src has 0 channels"},
      {[](View&, View& dst) { dst.channels = 2; }, bad_size, "has 2 channels"},
      {[](View& src, View&) { src.batch = -1; }, bad_size, "src has a batch of -1"},
      {[](View&, View& dst) { dst.batch = 2; }, bad_size, "has a batch of 2 but src has 1"},
      {[](View& src, View& dst) { src.batch = dst.batch = 2, src.batch_stride = dst.batch_stride = 0; }, bad_stride,
       "its images overlap each other"},
      {[](View& src, View&) { src.row_stride = 20; }, bad_stride,
       "20 bytes but a row is 40 (a stride in pixels or samples?)"},
      {[](View&, View& dst) { dst.row_stride = 41; }, bad_stride, "41 bytes; for u16 it must be a multiple of 2"},
      {[](View& src, View&) { src.row_stride = PTRDIFF_MIN; }, bad_stride, "reaches beyond any memory"},
      {[](View& src, View&) { src.data = src.row(0) + 1; }, bad_stride, "must be aligned to 2 bytes"},
      {[](View& src, View&) { src.type = Type{99}; }, bad_type, "src's type is 99"},
      {[](View&, View& dst) { dst.device = dst.device.is_cuda() ? Device{Host{}} : Cuda{}; }, wrong_device,
       "but src is on"},
  };
  for (const Filter& filter : every_filter()) {
    for (const Mistake& mistake : mistakes) {
      SCOPED_TRACE(filter.name);
      expect_refused({[&](View& src, View& dst) { mistake.make(src, dst), filter.run(src, dst, {}); }, mistake.code,
                      mistake.words});
    }
    const std::string name = filter.name;
    expect_refused({[&](View src, View dst) { filter.run(src, dst, {.threads = -1}); }, bad_value,
                    text(name.substr(0, name.find(' ')), ": threads is -1")});
  }
}

TEST_P(Refusals, BadWindowsAndBorders) {
  expect_refused({
      {[](View src, View dst) { box(src, dst, {.window = {0, 3}}); }, bad_window, "box: window is 0x3"},
      {[](View src, View dst) { minimum(src, dst, {.window = {65'536, 1}}); }, bad_window,
       "each side must be 1 to 65535"},
      {[](View src, View dst) { median(src, dst, {.window = {4097, 4096}}); }, bad_window,
       "area must be at most 16777216"},
      {[](View src, View dst) { box(src, dst, {.anchor = Point{INT64_MAX, 0}}); }, bad_window, "anchor is"},
      {[](View src, View dst) { box(src, dst, {.region = Rect{1, 0, 20, 10}}); }, bad_size, "must lie inside"},
      {[](View src, View dst) { box(src, dst, {.region = Rect{1, 0, 5, 5}}); }, bad_size, "but region is 5x5"},
      {[](View src, View dst) { laplace(src, dst, {.border = Border::ignore}); }, bad_value,
       "ignore is for morphology"},
      {[](View src, View dst) { box(src, dst, {.border = Border::constant, .border_value = -1}); }, bad_value,
       "border_value is -1; for u16 it must be a whole number from 0 to 65535"},
      {[](View src, View dst) { box(src, dst, {.rounding = Rounding{7}}); }, bad_value, "rounding is 7"},
      {[](View src, View dst) { dst.type = i16, erode(src, dst); }, bad_type, "dst is i16 but src is u16"},
  });
}

TEST_P(Refusals, BadWeightsAndMasks) {
  static const float height = 1;
  expect_refused({
      {[](View src, View dst) { convolve(src, dst, ones({3, 3}).divided_by(0)); }, bad_value, "divisor is 0"},
      {[](View src, View dst) { convolve(src, dst, ones({3, 3}), {.tolerance = -1}); }, bad_value, "tolerance is -1"},
      {[](View src, View dst) { convolve(src, dst, Kernel(ConstView(src))); }, bad_type, "kernel is u16"},
      {[](View src, View dst) { convolve(src, dst, Kernel({3, 3}, std::vector<double>(8))); }, bad_window,
       "8 weights but 3x3 needs 9"},
      {[](View src, View dst) { convolve_separable(src, dst, ones({3, 2}), ones({3, 1})); }, bad_window,
       "one row or one column"},
      {[](View src, View dst) { gaussian(src, dst, {.sigma = -1}); }, bad_value, "sigma is -1"},
      {[](View src, View dst) { gaussian(src, dst, {.sigma = NAN}); }, bad_value, "sigma is"},
      {[](View src, View dst) { erode(src, dst, {.window = Mask::from_rows({{0, 0}})}); }, bad_window, "no cell set"},
      {[](View src, View dst) { erode(src, dst, {.window = Mask(1, 1).with_heights(host_view(&height, {1, 1}))}); },
       bad_type, "heights is f32"},
      {[](View src, View dst) { median(src, dst, {.window = Mask(1, 1).with_heights(host_view(&height, {1, 1}))}); },
       bad_window, "it must be flat"},
      {[](View src, View dst) { rank(src, dst, 5, {.window = Mask::cross({3, 3})}); }, bad_value,
       "rank is 5; it must be 0 to 4"},
      {[](View src, View dst) { rank(src, dst, -1); }, bad_value, "rank is -1"},
      {[](View src, View dst) { percentile(src, dst, 100.5); }, bad_value, "percent is 100.5"},
  });
}

TEST_P(Refusals, BadDistanceOptions) {
  expect_refused({
      {[](View src, View) { distance_transform(src, DistanceOutputs{}); }, bad_value, "no output is given"},
      {[](View src, View dst) { distance_transform(src, dst, {.sites = {NAN, 1}}); }, bad_value,
       "neither end may be NaN"},
      {[](View src, View dst) { distance_transform(src, dst, {.spacing = {1, 0}}); }, bad_value, "spacing is (1, 0)"},
      {[](View src, View dst) { distance_transform(src, dst, {.max_distance = -1}); }, bad_value, "max_distance is -1"},
      {[](View src, View dst) { distance_transform(src, {.distance = dst, .nearest = dst}); }, bad_size,
       "nearest has 1 channels; it must have 2"},
      {[](View src, View dst) { count_in_range(src, dst.crop({0, 0, 1, 1}), {}); }, bad_type, "counts is u16"},
  });
}

TEST_P(Refusals, BadOptionsOfRecipes) {
  expect_refused({
      {[](View src, View dst) { gaussian(src, dst, {.order_x = 9}); }, bad_value, "order is 9"},
      {[](View src, View dst) { gaussian(src, dst, {.sigma_y = 0, .order_y = 1}); }, bad_value, "for a derivative"},
      {[](View src, View dst) { gaussian_laplace(src, dst, {.sigma = 0}); }, bad_value, "gaussian_laplace: sigma is 0"},
      {[](View src, View dst) { difference_of_gaussians(src, dst, {.low_sigma = 2, .high_sigma = 1}); }, bad_value,
       "high_sigma is 1; it must be at least low_sigma"},
      {[](View src, View dst) { unsharp(src, dst, {.amount = NAN}); }, bad_value, "amount is"},
      {[](View src, View dst) { unsharp(src, dst, {.threshold = -1}); }, bad_value, "threshold is -1"},
      {[](View src, View) { gradient(src, {}); }, bad_value, "no output is given"},
      {[](View src, View dst) { gradient(src, {dst}, {.spacing = Spacing{1, 0}}); }, bad_value, "spacing.y is 0"},
      {[](View src, View dst) { gradient(src, {dst}, {.kernel = Derivative{9}}); }, bad_value, "kernel is invalid"},
      {[](View src, View dst) { scale(src, dst, {.factor = INFINITY}); }, bad_value, "factor is inf"},
      {[](View src, View dst) { subtract(src, src.crop({0, 0, 20, 9}), dst); }, bad_size, "b is 20x9 but a is 20x10"},
      {[](View src, View dst) { where(src, src, 0, dst, {.range = Range{0, NAN}}); }, bad_value, "neither end"},
  });
}

TEST_P(Refusals, OutputsThatOverlapEachOther) {
  expect_refused({
      {[](View src, View dst) { distance_transform(src, {dst, dst}); }, bad_value, "squared lies in distance's pixels"},
      {[](View src, View dst) {
         gradient(src.crop({0, 0, 10, 10}), {.y = dst.crop({0, 0, 10, 10}), .angle = dst.crop({9, 0, 10, 10})});
       },
       bad_value, "angle lies in y's pixels"},
  });

  // Their rows alternate in memory, but they share no pixel.
  const Canvas src(device(), random_plane(u16, {10, 10}));
  const Canvas both(device(), Shape{u16, {20, 10}});
  EXPECT_NO_THROW(distance_transform(src, {both.view().crop({0, 0, 10, 10}), both.view().crop({10, 0, 10, 10})}));
}

TAMIS_INSTANTIATE(Refusals, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
