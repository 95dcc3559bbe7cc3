#include "binding.hpp"

namespace tamis::python {
namespace {

void bind_for_images(Bindings& filters) {
  filters.add("gaussian", [](RealPair sigma, std::array<int, 2> order, std::optional<Pair> window) {
    return usual(gaussian, GaussianOptions{.sigma = sigma[columns],
                                           .sigma_y = sigma[rows],
                                           .window = to_size(window),
                                           .order_x = order[columns],
                                           .order_y = order[rows]});
  });

  filters.add("gaussian_laplace", [](RealPair sigma, std::optional<Pair> window) {
    return usual(gaussian_laplace,
                 GaussianLaplaceOptions{.sigma = sigma[columns], .sigma_y = sigma[rows], .window = to_size(window)});
  });

  filters.add("difference_of_gaussians", [](RealPair low, std::optional<RealPair> high) {
    DifferenceOfGaussiansOptions options{.low_sigma = low[columns], .low_sigma_y = low[rows]};
    if (high) {
      options.high_sigma = (*high)[columns];
      options.high_sigma_y = (*high)[rows];
    }
    return usual(difference_of_gaussians, options);
  });

  filters.add("unsharp", [](RealPair sigma, double amount, double threshold, std::optional<Pair> window) {
    return usual(unsharp, UnsharpOptions{.sigma = sigma[columns],
                                         .sigma_y = sigma[rows],
                                         .amount = amount,
                                         .threshold = threshold,
                                         .window = to_size(window)});
  });
}

void bind_for_volumes(Bindings& filters) {
  using Sigma = volume::PerAxis<double>;

  filters.add_for_volumes("gaussian", [](RealTriple sigma, std::array<int, 3> order, std::optional<Triple> window) {
    return usual(volume::gaussian, volume::GaussianOptions{.sigma = to_xyz<Sigma>(sigma),
                                                           .order = to_xyz<volume::PerAxis<int>>(order),
                                                           .window = to_xyz<volume::Size>(window)});
  });

  filters.add_for_volumes("gaussian_laplace", [](RealTriple sigma, std::optional<Triple> window) {
    return usual(volume::gaussian_laplace,
                 volume::GaussianLaplaceOptions{.sigma = to_xyz<Sigma>(sigma), .window = to_xyz<volume::Size>(window)});
  });

  filters.add_for_volumes("difference_of_gaussians", [](RealTriple low, std::optional<RealTriple> high) {
    return usual(
        volume::difference_of_gaussians,
        volume::DifferenceOfGaussiansOptions{.low_sigma = to_xyz<Sigma>(low), .high_sigma = to_xyz<Sigma>(high)});
  });

  filters.add_for_volumes(
      "unsharp", [](RealTriple sigma, double amount, double threshold, std::optional<Triple> window) {
        return usual(volume::unsharp, volume::UnsharpOptions{.sigma = to_xyz<Sigma>(sigma),
                                                             .amount = amount,
                                                             .threshold = threshold,
                                                             .window = to_xyz<volume::Size>(window)});
      });
}

}  // namespace

void bind_gaussian(Bindings& filters) {
  bind_for_images(filters);
  bind_for_volumes(filters);
}

}  // namespace tamis::python
