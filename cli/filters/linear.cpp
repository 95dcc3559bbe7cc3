// Weighted sums, derivatives along one axis, and boxes.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "catalogue.hpp"
#include "windowed.hpp"

namespace tamis::cli {
namespace {

bool fits_i32(double value) { return std::abs(value) < 0x1p31 && value == std::trunc(value); }

std::int32_t to_divisor(std::string_view text) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  const std::int64_t divisor = to_integer(text, -most, most);
  if (divisor == 0) expected("a number other than 0", text);
  return static_cast<std::int32_t>(divisor);
}

Axis to_axis(std::string_view text) { return to_choice<Axis>(text, {{"x", Axis::x}, {"y", Axis::y}}); }

class WeightedSum : public WindowedStep {
 public:
  WeightedSum(decltype(&convolve) whole, decltype(&convolve_separable) separable)
      : whole_(whole), separable_(separable) {}

  Flags flags() override {
    return Flags{
               {"--kernel", "TABLE", "The weights, such as '1 2 1; 2 4 2; 1 2 1', or a text, CSV or NPY file of them",
                into(kernel_, to_table)},
               {"--kernel-x", "TABLE", "Instead, the weights along x of a separable kernel", into(along_x_, to_table)},
               {"--kernel-y", "TABLE", "And those along y", into(along_y_, to_table)},
               {"--divisor", "N", "Divide by this whole number", into(divisor_, to_divisor)},
               {"--normalize", "", "Divide by the sum of the weights", sets(normalize_)},
               {"--tolerance", "NUMBER",
                "Allow an error of this share of the largest possible result; 1e-5 lets an FFT run",
                into(options_.tolerance, to_number)},
               anchor_flag(options_.anchor)} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    if (kernel_.has_value() == (along_x_ || along_y_)) {
      throw UsageError("give the weights either with --kernel, or with --kernel-x and --kernel-y");
    }
    if (kernel_) return run(inputs, context, whole_, options_, kernel_of(*kernel_, divisor_));
    const io::Table identity{{1, 1}, {1}};
    return run(inputs, context, separable_, options_, kernel_of(along_x_.value_or(identity), divisor_),
               kernel_of(along_y_.value_or(identity), 1));
  }

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    double total = 1. / divisor_;
    bool one_sign = true;
    for (const std::optional<io::Table>* given : {&kernel_, &along_x_, &along_y_}) {
      if (!*given) continue;
      const auto& [size, weights, divisor] = **given;
      if (!normalize_) total *= std::accumulate(weights.begin(), weights.end(), 0.0) / divisor;
      one_sign = one_sign && (std::ranges::min(weights) >= 0 || std::ranges::max(weights) <= 0);
    }
    Traits traits{.same_quantity = std::abs(total - 1) < 1e-3};
    if (one_sign && total != 0) traits.of_present = rescaled(total);
    if (kernel_ && options_.tolerance == 0)
      traits.nanoseconds = tuning::per_sample + tuning::per_tap * kernel_->size.area();
    return traits;
  }

  /// `table` after --normalize, and over `further_divisor`.
  [[nodiscard]] Kernel kernel_of(io::Table table, std::int32_t further_divisor) const {
    double divisor = table.divisor;
    if (normalize_) {
      divisor = std::accumulate(table.values.begin(), table.values.end(), 0.0);
      const double largest = std::abs(std::ranges::max(table.values, {}, [](double value) { return std::abs(value); }));
      if (std::abs(divisor) <= 1e-12 * largest) throw UsageError("--normalize: the weights sum to 0");
    }
    divisor *= further_divisor;
    if (fits_i32(divisor)) return Kernel(table.size, table.values).divided_by(static_cast<std::int32_t>(divisor));
    for (double& value : table.values) value /= divisor;
    return {table.size, table.values};
  }

  decltype(&convolve) whole_;
  decltype(&convolve_separable) separable_;
  std::optional<io::Table> kernel_, along_x_, along_y_;
  std::int32_t divisor_ = 1;
  bool normalize_ = false;
  ConvolveOptions options_;
};

class Slope : public WindowedStep {
 public:
  explicit Slope(decltype(&sobel) filter) : filter_(filter) {}

  Flags flags() override {
    return Flags{required({"--axis", "x|y", "The direction of the derivative", into(axis_, to_axis)}),
                 anchor_flag(options_.anchor)} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    return run(inputs, context, filter_, options_, axis_);
  }

 private:
  decltype(&sobel) filter_;
  Axis axis_ = Axis::x;
  ConvolveOptions options_;
};

class Laplace : public WindowedStep {
 public:
  Flags flags() override { return Flags{anchor_flag(options_.anchor)} + shared_flags(); }

  Results apply(Inputs inputs, Context& context) const override { return run(inputs, context, laplace, options_); }

 private:
  ConvolveOptions options_;
};

class Box : public WindowedStep {
 public:
  explicit Box(decltype(&box) filter) : filter_(filter) {}

  Flags flags() override {
    return Flags{rectangle_flag(options_.window), anchor_flag(options_.anchor)} + shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override { return run(inputs, context, filter_, options_); }

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    const bool mean = filter_ == box;
    return {mean, rescaled(mean ? 1 : static_cast<double>(options_.window.area())), tuning::per_sample};
  }

  decltype(&box) filter_;
  BoxOptions options_;
};

}  // namespace

Filters linear_filters() {
  return {
      {"convolve", "The weighted sum under a flipped kernel",
       "--kernel '1 2 1; 2 4 2; 1 2 1' --divisor 16 in.png out.png", step<WeightedSum>(convolve, convolve_separable)},
      {"correlate", "The weighted sum under a kernel as written", "--kernel '0 -1 0; -1 5 -1; 0 -1 0' in.png out.png",
       step<WeightedSum>(correlate, correlate_separable)},
      {"sobel", "The slope along an axis, smoothed by 1 2 1", "--axis x --type i16 in.png out.tif", step<Slope>(sobel)},
      {"scharr", "The slope along an axis, smoothed by 3 10 3", "--axis y --type f32 in.png out.tif",
       step<Slope>(scharr)},
      {"prewitt", "The slope along an axis, smoothed by 1 1 1", "--axis x --type i16 in.png out.npy",
       step<Slope>(prewitt)},
      {"laplace", "The sum of the second derivatives", "--type i16 in.png out.tif", step<Laplace>()},
      {"box", "The mean over a rectangle", "--window 15 in.png out.png", step<Box>(box)},
      {"box-sum", "The sum over a rectangle, in a wider type", "--window 9x3 in.png out.tif", step<Box>(box_sum)},
  };
}

}  // namespace tamis::cli
