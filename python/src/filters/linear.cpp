#include "binding.hpp"

namespace tamis::python {

void bind_linear(Bindings& filters) {
  using nanobind::handle;

  for (const auto& [name, function] : {std::pair{"convolve", &convolve}, {"correlate", &correlate}}) {
    filters.add(name, [function = function](handle weights, std::int32_t divisor, double tolerance) {
      return usual(function, ConvolveOptions{.tolerance = tolerance}, Kernel(to_view(weights)).divided_by(divisor));
    });
  }

  for (const auto& [name, function] :
       {std::pair{"convolve_separable", &convolve_separable}, {"correlate_separable", &correlate_separable}}) {
    filters.add(name, [function = function](handle along_y, handle along_x, std::int32_t divisor, double tolerance) {
      return usual(function, ConvolveOptions{.tolerance = tolerance}, Kernel(to_view(along_x)).divided_by(divisor),
                   Kernel(to_view(along_y)));
    });
  }

  for (const auto& [name, function] : {std::pair{"sobel", &sobel}, {"scharr", &scharr}, {"prewitt", &prewitt}}) {
    filters.add(name, [function = function](bool along_x) {
      return usual(function, ConvolveOptions{}, along_x ? Axis::x : Axis::y);
    });
  }

  filters.add("laplace", [] { return usual(laplace, ConvolveOptions{}); });
  filters.add("box", [](Pair window) { return usual(box, BoxOptions{.window = to_size(window)}); });
  filters.add("box_sum", [](Pair window) { return usual(box_sum, BoxOptions{.window = to_size(window)}); });
}

}  // namespace tamis::python
