// The Gaussian, and the filters made from it.
#include "catalogue.hpp"
#include "windowed.hpp"

namespace tamis::cli {
namespace {

class BlurringStep : public WindowedStep {
 protected:
  Flag sigma_flag() {
    return required({"--sigma", "NUMBER", "In pixels, or one for each axis, such as 2x0.5 or 2x2x0.5",
                     into_axes(sigma_, to_numbers)});
  }

  /// `options` with what --sigma said.
  template <class Options>
  [[nodiscard]] Options with_sigma(Options options) const {
    if constexpr (OfVolumes<Options>) {
      options.sigma = sigma_;
    } else {
      options.sigma = sigma_.x;
      options.sigma_y = sigma_.y;
    }
    return options;
  }

 private:
  volume::PerAxis<double> sigma_;
};

class Gaussian : public BlurringStep {
 public:
  Flags flags() override {
    return Flags{sigma_flag(),
                 {"--order", "N", "Differentiate this many times along every axis, or along each, such as 1x0",
                  into_axes(order_, to_counts)},
                 rectangle_flag()} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    if (in_volume) return run(inputs, context, volume::gaussian, with_sigma(volume::GaussianOptions{.order = order_}));
    return run(inputs, context, gaussian, with_sigma(GaussianOptions{.order_x = order_.x, .order_y = order_.y}));
  }

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    return {.same_quantity = order_ == volume::PerAxis(0)};
  }

  volume::PerAxis<int> order_;
};

class GaussianLaplace : public BlurringStep {
 public:
  Flags flags() override { return Flags{sigma_flag(), rectangle_flag()} + shared_flags(); }

  Results apply(Inputs inputs, Context& context) const override {
    if (in_volume) return run(inputs, context, volume::gaussian_laplace, with_sigma(volume::GaussianLaplaceOptions{}));
    return run(inputs, context, gaussian_laplace, with_sigma(GaussianLaplaceOptions{}));
  }
};

class DifferenceOfGaussians : public WindowedStep {
 public:
  Flags flags() override {
    return Flags{required({"--low-sigma", "NUMBER", "Of the narrower blur, or one for each axis, such as 2x0.5",
                           into_axes(options_.low_sigma, to_numbers)}),
                 {"--high-sigma", "NUMBER", "Of the wider blur; by default 1.6 times --low-sigma",
                  into_axes(options_.high_sigma, to_numbers)}} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    if (in_volume) return run(inputs, context, volume::difference_of_gaussians, options_);
    DifferenceOfGaussiansOptions flat{.low_sigma = options_.low_sigma.x, .low_sigma_y = options_.low_sigma.y};
    if (options_.high_sigma) {
      flat.high_sigma = options_.high_sigma->x;
      flat.high_sigma_y = options_.high_sigma->y;
    }
    return run(inputs, context, difference_of_gaussians, flat);
  }

 private:
  volume::DifferenceOfGaussiansOptions options_;
};

class Unsharp : public BlurringStep {
 public:
  Flags flags() override {
    return Flags{
               sigma_flag(),
               {"--amount", "NUMBER", "How much of the detail to add; by default 1", into(options_.amount, to_number)},
               {"--threshold", "NUMBER", "Leave detail weaker than this as it is", into(options_.threshold, to_number)},
               rectangle_flag()} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    if (!in_volume) return run(inputs, context, unsharp, with_sigma(options_));
    const volume::UnsharpOptions options{.amount = options_.amount, .threshold = options_.threshold};
    return run(inputs, context, volume::unsharp, with_sigma(options));
  }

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
