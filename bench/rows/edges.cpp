// The benchmark's edges, adaptive filters and pyramids. Their parameters are shares of the type's range.
#include "reference/edges.hpp"

#include "reference/adaptive.hpp"
#include "reference/pyramid.hpp"
#include "row.hpp"

namespace bench {
namespace {

using namespace tamis;
using reference::Expected;
using reference::Plane;
using reference::Real;
using How = const Execution&;

/// What so many of a byte's 255 levels are in the row's type, but no more than the filters take.
double levels(const Row& row, double count) {
  return count / 255 * (is_float(row.type) ? 1 : std::min(static_cast<double>(reference::highest(row.type)), 1e15));
}

Real unit_of(const Row& row) { return reference::unit_for(row.type, row.output_type); }

reference::Window centred(const Row& row) { return {row.window, {row.window.width / 2, row.window.height / 2}}; }

/// A window of 3 has no blur. A larger one is that of the blur, which reaches 4 sigma to either side.
double canny_sigma(const Row& row) { return row.window.width > 3 ? static_cast<double>(row.window.width - 1) / 8 : 0; }

void run_canny(const Row& row, ConstView src, View dst, How how) {
  canny(src, dst, levels(row, 50), levels(row, 150), {.sigma = canny_sigma(row)}, how);
}

/// Whether a weak pixel is an edge depends on more than lies around it, so it may be either.
Expected canny_at(const Row& row, const Plane& src, Point p, Rounding /*rounding*/) {
  const reference::Bell bell{canny_sigma(row)};
  const reference::Gaussian blur(bell, bell);
  Plane blurred{Type::f64, src.size};
  for (std::int64_t i = 0; i < src.size.area(); ++i)
    blurred.values[i] = blur(src, {i % src.size.width, i / src.size.width}).value;
  const reference::Canny ridges({&blurred, 1}, {p.x, p.y, 1, 1}, {});
  const auto is_above = [&](double count) { return ridges.edges(levels(row, count), levels(row, count))(0, 0); };
  return {is_above(150), is_above(50)};
}

BilateralOptions bilateral_options(const Row& row) {
  return {.window = row.mask, .sigma_space = row.sigma(), .sigma_range = levels(row, 30), .per_channel = true};
}

Expected bilateral_at(const Row& row, const Plane& src, Point p, Rounding rounding) {
  const reference::Bilateral definition{centred(row), {}, row.sigma(), levels(row, 30), Norm::l2};
  return Expected::around(definition({&src, 1}, 0, p, unit_of(row)), row.output_type, rounding);
}

double variance(const Row& row) { return levels(row, 20) * levels(row, 20); }

template <LocalLevel Level>
Filter threshold_by(const char* name) {
  static constexpr auto options = [](const Row& row) {
    return LocalThresholdOptions{.window = row.window, .level = Level, .offset = levels(row, 3)};
  };
  return {name, [](const Row& row, ConstView src, View dst, How how) { local_threshold(src, dst, options(row), how); },
          [](const Row& row, const Plane& src, Point p, Rounding) {
            const auto [level, error] = reference::local_level(src, p, options(row));
            return Expected{src(p.x, p.y) > level + error ? Real{1} : 0, src(p.x, p.y) > level - error ? Real{1} : 0};
          }};
}

}  // namespace

std::vector<Filter> edge_filters() {
  return {
      {.name = "canny", .run = run_canny, .expected = canny_at, .prefers_picture = true},
      {"bilateral",
       [](const Row& row, ConstView src, View dst, How how) { bilateral(src, dst, bilateral_options(row), how); },
       bilateral_at},
      {"guided",
       [](const Row& row, ConstView src, View dst, How how) {
         guided(src, src, dst, {row.window, variance(row)}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         const Real unit = size_of(row.type) == 1 ? unit_of(row) : 0x1p-53;
         return Expected::around(*reference::guided(src, src, p, {row.window, variance(row)}, unit), row.output_type,
                                 rounding);
       }},
      {"wiener",
       [](const Row& row, ConstView src, View dst, How how) { wiener(src, dst, {row.window, variance(row)}, how); },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return Expected::around(reference::wiener(src, p, centred(row), variance(row), unit_of(row)), row.output_type,
                                 rounding);
       }},
      threshold_by<LocalLevel::mean>("local_threshold"),
      threshold_by<LocalLevel::gaussian>("local_threshold_gaussian"),
      threshold_by<LocalLevel::sauvola>("local_threshold_sauvola"),
      {"harris", [](const Row& row, ConstView src, View dst, How how) { harris(src, dst, {row.window}, how); },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return Expected::around(reference::harris(src, p, {row.window}, unit_of(row)), row.output_type, rounding);
       }},
      {.name = "pyramid_down",
       .run =
           [](const Row&, ConstView src, View dst, How how) {
             pyramid_down(src, dst.crop({0, 0, (src.size.width + 1) / 2, (src.size.height + 1) / 2}), {}, how);
           },
       .expected =
           [](const Row& row, const Plane& src, Point p, Rounding rounding) {
             return Expected::around(reference::binomial_blur(src, p), row.output_type, rounding);
           },
       .step = 2},
  };
}

}  // namespace bench
