#include "binding.hpp"

namespace tamis::python {

void bind_edges(Bindings& filters) {
  filters.add("canny", [](double low, double high, double sigma, std::string_view norm, std::string_view kernel,
                          std::string_view rules) {
    const CannyOptions options{.sigma = sigma,
                               .kernel = to_enum("kernel", kernel, Derivative::sobel5),
                               .norm = to_enum("norm", norm, Norm::l1),
                               .rules = to_enum("rules", rules, CannyRules::npp)};
    return usual(canny, options, low, high);
  });

  filters.add("harris", [](Pair window, double k, std::string_view kernel, double scale) {
    return usual(harris, HarrisOptions{to_size(window), k, to_enum("kernel", kernel, Derivative::sobel5), scale});
  });
}

}  // namespace tamis::python
