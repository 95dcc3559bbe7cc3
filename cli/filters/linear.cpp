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

ForAxes<volume::Axis> to_axis(std::string_view text) {
  using enum volume::Axis;
  return to_choice<ForAxes<volume::Axis>>(text, {{"x", {x}}, {"y", {y}}, {"z", {z, 3}}});
}

Cells to_factor(Text text) {
  io::Table table = to_table(text);
  return {{table.size.width, table.size.height, 1}, std::move(table.values), table.divisor};
}

/// The forms of convolution, or of correlation.
struct Weighings {
  decltype(&convolve) whole;
  decltype(&convolve_separable) separable;
  decltype(&volume::convolve) whole_in_volume;
  decltype(&volume::convolve_separable) separable_in_volume;
};

constexpr Weighings convolutions{convolve, convolve_separable, volume::convolve, volume::convolve_separable};
constexpr Weighings correlations{correlate, correlate_separable, volume::correlate, volume::correlate_separable};

class WeightedSum : public WindowedStep {
 public:
  explicit WeightedSum(Weighings filters) : filters_(filters) {}

  Flags flags() override {
    const auto to_z_factor = [](Text text) { return ForAxes<Cells>{to_factor(text), 3}; };
    return Flags{
               {"--kernel", "TABLE", "The weights, such as '1 2 1; 2 4 2; 1 2 1', or a text, CSV or NPY file of them",
                into_axes(kernel_, to_cells)},
               {"--kernel-x", "TABLE", "Instead, the weights along x of a separable kernel", into(along_x_, to_factor)},
               {"--kernel-y", "TABLE", "And those along y", into(along_y_, to_factor)},
               {"--kernel-z", "TABLE", "And those along z, in a volume", into_axes(along_z_, to_z_factor)},
               {"--divisor", "N", "Divide by this whole number", into(divisor_, to_divisor)},
               {"--normalize", "", "Divide by the sum of the weights", sets(normalize_)},
               {"--tolerance", "NUMBER",
                "Allow an error of this share of the largest possible result; 1e-5 lets an FFT run on images",
                into(options_.tolerance, to_number)},
               anchor_flag()} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    if (kernel_.has_value() == (along_x_ || along_y_ || along_z_)) {
      throw UsageError("give the weights either with --kernel, or with --kernel-x, --kernel-y and --kernel-z");
    }
    if (kernel_ && !in_volume) return run(inputs, context, filters_.whole, options_, kernel_of(kernel_, divisor_));
    if (kernel_) {
      const Cells cells = divided(*kernel_, divisor_);
      const volume::Kernel kernel = volume::Kernel(cells.size, cells.values).divided_by(cells.divisor);
      return run(inputs, context, filters_.whole_in_volume, volume::ConvolveOptions{}, kernel);
    }
    const Kernel x = kernel_of(along_x_, divisor_);
    const Kernel y = kernel_of(along_y_, 1);
    if (!in_volume) return run(inputs, context, filters_.separable, options_, x, y);
    return run(inputs, context, filters_.separable_in_volume, volume::ConvolveOptions{}, x, y, kernel_of(along_z_, 1));
  }

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    double total = 1. / divisor_;
    for (const std::optional<Cells>* given : {&kernel_, &along_x_, &along_y_, &along_z_}) {
      if (!*given) continue;
      const auto& [size, weights, divisor] = **given;
      if (!normalize_) total *= std::accumulate(weights.begin(), weights.end(), 0.0) / divisor;
    }
    Traits traits{.same_quantity = std::abs(total - 1) < 1e-3};
    if (kernel_ && (options_.tolerance == 0 || in_volume))
      traits.nanoseconds = tuning::per_sample + tuning::per_tap * kernel_->size.count();
    return traits;
  }

  /// `cells` after --normalize, and over `further_divisor`.
  [[nodiscard]] Cells divided(Cells cells, std::int32_t further_divisor) const {
    double divisor = cells.divisor;
    if (normalize_) {
      divisor = std::accumulate(cells.values.begin(), cells.values.end(), 0.0);
      const double largest = std::abs(std::ranges::max(cells.values, {}, [](double value) { return std::abs(value); }));
      if (std::abs(divisor) <= 1e-12 * largest) throw UsageError("--normalize: the weights sum to 0");
    }
    divisor *= further_divisor;
    if (fits_i32(divisor)) return {cells.size, std::move(cells.values), static_cast<std::int32_t>(divisor)};
    for (double& value : cells.values) value /= divisor;
    return {cells.size, std::move(cells.values)};
  }

  /// For one slice of cells. With none, the kernel only divides.
  [[nodiscard]] Kernel kernel_of(const std::optional<Cells>& given, std::int32_t further_divisor) const {
    const Cells cells = divided(given.value_or(Cells{{1, 1, 1}, {1}}), further_divisor);
    return Kernel(cells.size.slice(), cells.values).divided_by(cells.divisor);
  }

  Weighings filters_;
  std::optional<Cells> kernel_, along_x_, along_y_, along_z_;
  std::int32_t divisor_ = 1;
  bool normalize_ = false;
  ConvolveOptions options_;
};

class Slope : public WindowedStep {
 public:
  Slope(decltype(&sobel) of_images, decltype(&volume::sobel) of_volumes)
      : of_images_(of_images), of_volumes_(of_volumes) {}

  Flags flags() override {
    return Flags{required({"--axis", "x|y|z", "The direction of the derivative", into_axes(axis_, to_axis)}),
                 anchor_flag()} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    if (in_volume) return run(inputs, context, of_volumes_, volume::ConvolveOptions{}, axis_);
    return run(inputs, context, of_images_, ConvolveOptions{}, axis_ == volume::Axis::x ? Axis::x : Axis::y);
  }

 private:
  decltype(&sobel) of_images_;
  decltype(&volume::sobel) of_volumes_;
  volume::Axis axis_ = volume::Axis::x;
};

class Laplace : public WindowedStep {
 public:
  Flags flags() override { return Flags{anchor_flag()} + shared_flags(); }

  Results apply(Inputs inputs, Context& context) const override {
    if (in_volume) return run(inputs, context, volume::laplace, volume::ConvolveOptions{});
    return run(inputs, context, laplace, ConvolveOptions{});
  }
};

class Box : public WindowedStep {
 public:
  Box(decltype(&box) of_images, decltype(&volume::box) of_volumes) : of_images_(of_images), of_volumes_(of_volumes) {}

  Flags flags() override { return Flags{rectangle_flag(), anchor_flag()} + shared_flags(); }

  Results apply(Inputs inputs, Context& context) const override {
    if (in_volume) return run(inputs, context, of_volumes_, volume::BoxOptions{});
    return run(inputs, context, of_images_, BoxOptions{});
  }

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    return {of_images_ == box, tuning::per_sample};
  }

  decltype(&box) of_images_;
  decltype(&volume::box) of_volumes_;
};

}  // namespace

Filters linear_filters() {
  return {
      {"convolve", "The weighted sum under a flipped kernel",
       "--kernel '1 2 1; 2 4 2; 1 2 1' --divisor 16 in.png out.png", step<WeightedSum>(convolutions)},
      {"correlate", "The weighted sum under a kernel as written", "--kernel '0 -1 0; -1 5 -1; 0 -1 0' in.png out.png",
       step<WeightedSum>(correlations)},
      {"sobel", "The slope along an axis, smoothed by 1 2 1", "--axis x --type i16 in.png out.tif",
       step<Slope>(sobel, volume::sobel)},
      {"scharr", "The slope along an axis, smoothed by 3 10 3", "--axis y --type f32 in.png out.tif",
       step<Slope>(scharr, volume::scharr)},
      {"prewitt", "The slope along an axis, smoothed by 1 1 1", "--axis x --type i16 in.png out.npy",
       step<Slope>(prewitt, volume::prewitt)},
      {"laplace", "The sum of the second derivatives", "--type i16 in.png out.tif", step<Laplace>()},
      {"box", "The mean over a rectangle", "--window 15 in.png out.png", step<Box>(box, volume::box)},
      {"box-sum", "The sum over a rectangle, in a wider type", "--window 9x3 in.png out.tif",
       step<Box>(box_sum, volume::box_sum)},
  };
}

}  // namespace tamis::cli
