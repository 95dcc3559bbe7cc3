#include "binding.hpp"

namespace tamis::python {
namespace {

using nanobind::handle;

void bind_for_images(Bindings& filters) {
  for (const auto& [name, function] : {std::pair{"convolve", &convolve}, {"correlate", &correlate}}) {
    filters.add(name, [function = function](handle weights, std::int32_t divisor, double tolerance) {
      return usual(function, ConvolveOptions{.tolerance = tolerance}, Kernel(to_view(weights)).divided_by(divisor));
    });
  }

  for (const auto& [name, function] :
       {std::pair{"convolve_separable", &convolve_separable}, {"correlate_separable", &correlate_separable}}) {
    filters.add(name, [function = function](std::array<handle, 2> factors, std::int32_t divisor, double tolerance) {
      const auto [along_y, along_x] = factors;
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

void bind_for_volumes(Bindings& filters) {
  // A tolerance only allows an error, and the filters of volumes make no use of that.
  for (const auto& [name, function] : {std::pair{"convolve", &volume::convolve}, {"correlate", &volume::correlate}}) {
    filters.add_for_volumes(name, [function = function](handle weights, std::int32_t divisor, double /*tolerance*/) {
      return usual(function, volume::ConvolveOptions{}, volume::Kernel(to_volume_view(weights)).divided_by(divisor));
    });
  }

  for (const auto& [name, function] : {std::pair{"convolve_separable", &volume::convolve_separable},
                                       {"correlate_separable", &volume::correlate_separable}}) {
    filters.add_for_volumes(
        name, [function = function](std::array<handle, 3> factors, std::int32_t divisor, double /*tolerance*/) {
          const auto [along_z, along_y, along_x] = factors;
          return usual(function, volume::ConvolveOptions{}, Kernel(to_view(along_x)).divided_by(divisor),
                       Kernel(to_view(along_y)), Kernel(to_view(along_z)));
        });
  }

  for (const auto& [name, function] :
       {std::pair{"sobel", &volume::sobel}, {"scharr", &volume::scharr}, {"prewitt", &volume::prewitt}}) {
    filters.add_for_volumes(name, [function = function](std::array<bool, 3> is_the_axis) {
      using enum volume::Axis;
      const auto along = to_xyz<volume::PerAxis<bool>>(is_the_axis);
      return usual(function, volume::ConvolveOptions{}, along.x ? x : along.y ? y : z);
    });
  }

  filters.add_for_volumes("laplace", [] { return usual(volume::laplace, volume::ConvolveOptions{}); });

  for (const auto& [name, function] : {std::pair{"box", &volume::box}, {"box_sum", &volume::box_sum}}) {
    filters.add_for_volumes(name, [function = function](Triple window) {
      return usual(function, volume::BoxOptions{.window = to_xyz<volume::Size>(window)});
    });
  }
}

}  // namespace

void bind_linear(Bindings& filters) {
  bind_for_images(filters);
  bind_for_volumes(filters);
}

}  // namespace tamis::python
