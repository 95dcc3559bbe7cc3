#include "binding.hpp"

namespace tamis::python {

void bind_gaussian(Bindings& filters) {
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

}  // namespace tamis::python
