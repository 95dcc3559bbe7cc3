// The filters of the benchmark again, for the rows that have missing samples.
#include "reference/missing.hpp"

#include "reference/gaussian.hpp"
#include "row.hpp"

namespace bench {
namespace {

using namespace tamis;
using reference::Expected;
using reference::Plane;
using How = const Execution&;

Expected or_missing(const Row& row, std::optional<Expected> expected) {
  return expected.value_or(
      Expected::exactly(is_float(row.output_type) && !is_float(row.type) ? NAN : *row.missing.value));
}

Expected summed(const Row& row, const Plane& src, Point p, Rounding rounding, const reference::Weights& weights) {
  return or_missing(row, sum_of_present(src, p, window_of(row, row.op == "convolve"), weights, {row.missing.value},
                                        row.output_type, rounding));
}

template <auto Function, reference::Morphology Definition>
Filter morphology(const char* name) {
  return {
      name,
      [](const Row& row, ConstView src, View dst, How how) {
        Function(src, dst, {.window = row.mask, .border = Border::replicate, .missing = row.missing}, how);
      },
      [](const Row& row, const Plane& src, Point p, Rounding) {
        const reference::Cells cells = cells_of(row);
        return or_missing(
            row,
            reference::MorphologyOf(src, Definition, window_of(row, true), cells, {row.missing.value}).of_present(p));
      }};
}

Filter middle(const char* name) {
  return {name,
          [](const Row& row, ConstView src, View dst, How how) {
            median(src, dst, {.window = row.mask, .missing = row.missing}, how);
          },
          [](const Row& row, const Plane& src, Point p, Rounding rounding) {
            const auto no_index = [](std::int64_t) { return std::nullopt; };
            return or_missing(
                row, order_of_present(src, p, window_of(row), cells_of(row), {row.missing.value}, no_index, rounding));
          }};
}

}  // namespace

const std::vector<Filter>& missing_filters() {
  using Kind = reference::Morphology;
  static const std::vector<Filter> all{
      {"convolve",
       [](const Row& row, ConstView src, View dst, How how) {
         convolve(src, dst, row.kernel(), {.missing = row.missing}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return summed(row, src, p, rounding, weights_of(row));
       }},
      {"gaussian",
       [](const Row& row, ConstView src, View dst, How how) {
         gaussian(src, dst, {.sigma = row.sigma(), .window = row.window, .missing = row.missing}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         const std::vector taps = reference::Bell{row.sigma(), 0, row.window.width}.weights();
         return summed(row, src, p, rounding, {.along_x = taps, .along_y = taps, .whole = false});
       }},
      {"box",
       [](const Row& row, ConstView src, View dst, How how) {
         box(src, dst, {.window = row.window, .missing = row.missing}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         return summed(row, src, p, rounding, {.divisor = row.window.area()});
       }},
      {"sobel",
       [](const Row& row, ConstView src, View dst, How how) {
         sobel(src, dst, Axis::x, {.missing = row.missing}, how);
       },
       [](const Row& row, const Plane& src, Point p, Rounding rounding) {
         if (has_a_hole(src, p, window_of(row), {row.missing.value})) return or_missing(row, {});
         return weighted_sum(src, p, window_of(row), {{-1, 0, 1, -2, 0, 2, -1, 0, 1}}, row.output_type, rounding);
       }},
      morphology<minimum, Kind::minimum>("min"),
      morphology<maximum, Kind::maximum>("max"),
      morphology<minimum, Kind::minimum>("erode_disk"),
      morphology<top_hat, Kind::top_hat>("top_hat"),
      middle("median"),
      middle("median_disk"),
  };
  return all;
}

}  // namespace bench
