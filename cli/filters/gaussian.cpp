// The Gaussian, and the filters made from it.
#include <tuple>

#include "catalogue.hpp"
#include "windowed.hpp"

namespace tamis::cli {
namespace {

/// Stores a value such as 2 or 2x0.5 in an option for each axis.
template <class AlongX>
auto into_axes(AlongX& along_x, std::optional<double>& along_y) {
  return [&](Text text) {
    const Spacing pair = to_pair(text);
    along_x = pair.x;
    along_y = pair.y;
  };
}

template <class Options>
Flag sigma_flag(Options& options) {
  return required({"--sigma", "NUMBER", "In pixels, or one for each axis, such as 2x0.5",
                   into_axes(options.sigma, options.sigma_y)});
}

class Gaussian : public WindowedStep {
 public:
  Flags flags() override {
    const auto set_order = [this](Text text) { std::tie(options_.order_x, options_.order_y) = to_counts(text); };
    return Flags{
               sigma_flag(options_),
               {"--order", "N", "Differentiate this many times along both axes, or along each, such as 1x0", set_order},
               rectangle_flag(options_.window)} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override { return run(inputs, context, gaussian, options_); }

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    return options_.order_x == 0 && options_.order_y == 0 ? Traits{true, rescaled(1)} : Traits{};
  }

  GaussianOptions options_;
};

class GaussianLaplace : public WindowedStep {
 public:
  Flags flags() override { return Flags{sigma_flag(options_), rectangle_flag(options_.window)} + shared_flags(); }

  Results apply(Inputs inputs, Context& context) const override {
    return run(inputs, context, gaussian_laplace, options_);
  }

 private:
  GaussianLaplaceOptions options_;
};

class DifferenceOfGaussians : public WindowedStep {
 public:
  Flags flags() override {
    return Flags{required({"--low-sigma", "NUMBER", "Of the narrower blur, or one for each axis, such as 2x0.5",
                           into_axes(options_.low_sigma, options_.low_sigma_y)}),
                 {"--high-sigma", "NUMBER", "Of the wider blur; by default 1.6 times --low-sigma",
                  into_axes(options_.high_sigma, options_.high_sigma_y)}} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    return run(inputs, context, difference_of_gaussians, options_);
  }

 private:
  DifferenceOfGaussiansOptions options_;
};

class Unsharp : public WindowedStep {
 public:
  Flags flags() override {
    return Flags{
               sigma_flag(options_),
               {"--amount", "NUMBER", "How much of the detail to add; by default 1", into(options_.amount, to_number)},
               {"--threshold", "NUMBER", "Leave detail weaker than this as it is", into(options_.threshold, to_number)},
               rectangle_flag(options_.window)} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override { return run(inputs, context, unsharp, options_); }

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override { return {.same_quantity = true}; }

  UnsharpOptions options_;
};

}  // namespace

Filters gaussian_filters() {
  return {
      {"gaussian", "Blur, out to 4 sigma unless --window says", "--sigma 2.5 in.png out.png", step<Gaussian>()},
      {"gaussian-laplace", "The blur's summed second derivatives: bright blobs are negative",
       "--sigma 2 in.png out.tif", step<GaussianLaplace>()},
      {"difference-of-gaussians", "A narrow blur minus a wide one: the detail between two sizes",
       "--low-sigma 1 --high-sigma 4 in.png out.tif", step<DifferenceOfGaussians>()},
      {"unsharp", "Sharpen, by adding the detail that a blur removes", "--sigma 2 --amount 1.5 in.png out.png",
       step<Unsharp>()},
  };
}

}  // namespace tamis::cli
