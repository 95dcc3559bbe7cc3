// Every filter of the benchmark: how it runs, what it should give, and its standard rows. A new one is an entry here.
#include "reference/gaussian.hpp"
#include "reference/gradient.hpp"
#include "reference/pointwise.hpp"
#include "row.hpp"

namespace bench {
namespace {

using namespace tamis;
using reference::Estimate;
using reference::Expected;
using reference::Plane;
using How = const Execution&;

reference::Gaussian gaussian_of(const Row& row, int order_x = 0, int order_y = 0) {
  return {{row.sigma(), order_x, row.window.width}, {row.sigma(), order_y, row.window.height}};
}

/// The wider of a difference of Gaussians has the row's window.
double high_sigma(const Row& row) { return static_cast<double>(row.window.width - 1) / 8; }

double tolerance_of(const Row& row) { return row.op == "convolve_tolerant" ? 1e-5 : 0; }

void run_convolve(const Row& row, ConstView src, View dst, How how) {
  convolve(src, dst, row.kernel(), {.skip_alpha = row.skip_alpha, .tolerance = tolerance_of(row)}, how);
}

Expected convolved(const Row& row, const Plane& src, Point p, Rounding rounding) {
  reference::Weights weights = weights_of(row);
  weights.allowance = tolerance_of(row) * (is_float(row.type) ? 1 : reference::highest(row.type));
  return weighted_sum(src, p, window_of(row, true), weights, row.output_type, rounding);
}

template <auto Function, reference::Morphology Definition>
Filter morphology(const char* name, std::vector<std::string> images = {}, std::vector<std::string> windows = {}) {
  return {name,
          [](const Row& row, ConstView src, View dst, How how) {
            Function(src, dst, {.window = row.mask, .border = Border::replicate, .skip_alpha = row.skip_alpha}, how);
          },
          [](const Row& row, const Plane& src, Point p, Rounding) {
            return reference::MorphologyOf(src, Definition, window_of(row, true), cells_of(row))(p);
          },
          std::move(images), std::move(windows)};
}

void run_median(const Row& row, ConstView src, View dst, How how) {
  median(src, dst, {.window = row.mask, .skip_alpha = row.skip_alpha}, how);
}

Expected middle(const Row& row, const Plane& src, Point p, Rounding rounding) {
  return order_statistic(src, p, window_of(row), cells_of(row), {}, rounding);
}

void run_distance(const Row& row, ConstView src, View dst, How how) { distance_transform(src, dst, row.distance, how); }

Expected exactly(const Row& row, reference::Real value) {
  return Expected::exactly(reference::to_sample(row.output_type, value));
}

std::vector<Filter> make_filters() {
  using Kind = reference::Morphology;
  const std::vector<std::string> usual{"u8/1", "u8/3", "u16/1", "f32/1"};
  const std::vector<std::string> to_floats{"u8>f32/1", "f32/1"};
  return {
      {"convolve", run_convolve, convolved, usual, {"3", "5", "7", "15", "31"}},
      {"convolve_float", run_convolve, convolved, {"u8/1"}, {"3", "5", "7", "15", "31"}},
      {"convolve_product", run_convolve, convolved},
      {"convolve_tolerant", run_convolve, convolved},
      {"convolve_large", run_convolve, convolved},
      {"convolve_gpu", run_convolve, convolved},
      {"convolve_large_gpu", run_convolve, convolved},
      {"gaussian",
       [](const Row& row, ConstView src, View dst, How how) {
         gaussian(src, dst, {.sigma = row.sigma(), .window = row.window, .skip_alpha = row.skip_alpha}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         const Estimate blurred = gaussian_of(row)(src, p);
         const double slack = is_float(row.output_type) ? 0 : 1.0 / 32;
         return Expected::around(blurred.value, blurred.error + slack, row.output_type, rounding);
       },
       usual,
       {"5", "15", "31"}},
      {"box",
       [](const Row& row, ConstView src, View dst, How how) {
         box(src, dst, {.window = row.window, .skip_alpha = row.skip_alpha}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return weighted_sum(src, p, window_of(row), {.divisor = row.window.area()}, row.output_type, rounding);
       },
       usual,
       {"3", "5", "15", "31", "101"}},
      {"sobel", [](const Row&, ConstView src, View dst, How how) { sobel(src, dst, Axis::x, {}, how); },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return weighted_sum(src, p, window_of(row), {{-1, 0, 1, -2, 0, 2, -1, 0, 1}}, row.output_type, rounding);
       }},
      {"box_sum",
       [](const Row& row, ConstView src, View dst, How how) { box_sum(src, dst, {.window = row.window}, how); },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return weighted_sum(src, p, window_of(row), {}, row.output_type, rounding);
       }},
      morphology<minimum, Kind::minimum>("min", usual, {"3", "8", "15", "31", "101"}),
      morphology<maximum, Kind::maximum>("max"),
      morphology<minimum, Kind::minimum>("erode"),
      morphology<minimum, Kind::minimum>("erode_disk", usual, {"7", "31"}),
      morphology<erode, Kind::erode>("erode_ball"),
      morphology<erode, Kind::erode>("erode_fine_ball"),
      morphology<top_hat, Kind::top_hat>("top_hat"),
      morphology<top_hat, Kind::top_hat>("top_hat_disk"),
      {"median", run_median, middle, {"u8/1", "u16/1", "f32/1"}, {"3", "5", "7", "9", "15", "31"}},
      {"median", run_median, middle, {"u8/3"}, {"3", "5", "7", "9"}},
      {"median_disk", run_median, middle},
      {"quartile",
       [](const Row& row, ConstView src, View dst, How how) { percentile(src, dst, 25, {.window = row.mask}, how); },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return order_statistic(src, p, window_of(row), {}, row.window.area() / 4, rounding);
       }},
      {"distance", run_distance, nullptr, {"u8>f32/1"}, {"0.01%", "1%", "50%"}},
      {"distance_scaled", run_distance, nullptr},
      {"distance_spaced", run_distance, nullptr},
      {"distance_signed", run_distance, nullptr},
      {"distance_nearest",
       [](const Row& row, ConstView src, View dst, How how) {
         if (!row.nearest) row.nearest.emplace(Type::i32, dst.size, 2, dst.device, dst.batch);
         distance_transform(src, {.distance = dst, .nearest = *row.nearest}, {}, how);
       },
       nullptr},

      {"gaussian_derivative",
       [](const Row& row, ConstView src, View dst, How how) {
         gaussian(src, dst, {.sigma = row.sigma(), .window = row.window, .order_x = 1}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return Expected::around(gaussian_of(row, 1)(src, p), row.output_type, rounding);
       },
       to_floats,
       {"7", "17"}},
      {"gaussian_laplace",
       [](const Row& row, ConstView src, View dst, How how) {
         gaussian_laplace(src, dst, {.sigma = row.sigma(), .window = row.window}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return Expected::around(gaussian_laplace(gaussian_of(row, 2, 0), gaussian_of(row, 0, 2), src, p),
                                 row.output_type, rounding);
       },
       to_floats,
       {"7", "17"}},
      {"difference_of_gaussians",
       [](const Row& row, ConstView src, View dst, How how) {
         difference_of_gaussians(src, dst, {.low_sigma = high_sigma(row) / 2, .high_sigma = high_sigma(row)}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         const reference::Bell low{high_sigma(row) / 2};
         const reference::Bell high{high_sigma(row)};
         return Expected::around(difference_of_gaussians({low, low}, {high, high}, src, p), row.output_type, rounding);
       },
       to_floats,
       {"7", "17"}},
      {"unsharp",
       [](const Row& row, ConstView src, View dst, How how) {
         unsharp(src, dst, {.sigma = row.sigma(), .window = row.window}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return Expected::around(unsharp(gaussian_of(row), 1, 0, src, p), row.output_type, rounding);
       },
       usual,
       {"7", "17"}},
      {"gradient",
       [](const Row& row, ConstView src, View dst, How how) {
         gradient(src, {.magnitude = dst}, {row.window.width == 5 ? Derivative::sobel5 : Derivative::sobel}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         const reference::Slopes slopes(src, p, {row.window.width == 5 ? Derivative::sobel5 : Derivative::sobel});
         return Expected::around(slopes.magnitude(), row.output_type, rounding);
       },
       {"u8>i16/1", "u8>f32/1", "f32/1"},
       {"3", "5"}},

      // The second image is the first, a row further down, so it costs no second trip to memory.
      {"subtract",
       [](const Row&, ConstView src, View dst, How how) {
         const Rect upper{0, 0, src.size.width, src.size.height - 1};
         subtract(src.crop(upper), src.crop({0, 1, upper.width, upper.height}), dst.crop(upper), {}, how);
         const Rect last{0, upper.height, upper.width, 1};
         subtract(src.crop(last), src.crop(last), dst.crop(last), {}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding) {
         const reference::Real below = src(p.x, std::min(p.y + 1, src.size.height - 1));
         return exactly(row, reference::subtract(src(p.x, p.y), row.type, below, row.type));
       },
       {"u8/1", "u8>f32/1", "f32/1"},
       {"1"}},
      {"scale",
       [](const Row&, ConstView src, View dst, How how) { scale(src, dst, {0.7, 3}, how); },
       [](const Row& row, const Plane& src, Point p, Rounding) {
         return exactly(row, reference::scale(src(p.x, p.y), 0.7, 3));
       },
       {"u8/1", "u8>f32/1", "f32/1"},
       {"1"}},
      {"where",
       [](const Row&, ConstView src, View dst, How how) { where(src, src, 0, dst, {Range{0.5, 128}}, how); },
       [](const Row& row, const Plane& src, Point p, Rounding) {
         return exactly(row, reference::where(src(p.x, p.y), Range{0.5, 128}, src(p.x, p.y), 0));
       },
       {"u8/1", "f32/1"},
       {"1"}},
  };
}

}  // namespace

const std::vector<Filter>& filters() {
  static const std::vector<Filter> all = [] {
    std::vector<Filter> joined = make_filters();
    std::ranges::move(edge_filters(), std::back_inserter(joined));
    return joined;
  }();
  return all;
}

}  // namespace bench
