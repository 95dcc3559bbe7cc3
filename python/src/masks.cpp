// The library's masks in three dimensions, as NumPy arrays.
#include "binding.hpp"

namespace tamis::python {
namespace {

namespace nb = nanobind;

/// An array that owns the mask's cells.
nb::ndarray<nb::numpy, bool> to_array(volume::Mask mask) {
  auto kept = std::make_unique<volume::Mask>(std::move(mask));
  const volume::ConstView cells = *kept->cells();
  const nb::capsule owner(kept.release(), [](void* data) noexcept { delete static_cast<volume::Mask*>(data); });
  const auto [width, height, depth] = cells.size();
  return {const_cast<void*>(cells.front.data),
          {static_cast<std::size_t>(depth), static_cast<std::size_t>(height), static_cast<std::size_t>(width)},
          owner,
          {cells.slice_stride, cells.front.row_stride, 1}};
}

}  // namespace

void bind_masks(nb::module_& module) {
  module.def("ball", [](std::int64_t radius) { return to_array(volume::Mask::ball(radius)); });
  module.def("ellipsoid", [](RealTriple radii) {
    const auto [z, y, x] = radii;
    return to_array(volume::Mask::ellipsoid(x, y, z));
  });
  module.def("volume_cross", [](Triple size) { return to_array(volume::Mask::cross(to_xyz<volume::Size>(size))); });
}

}  // namespace tamis::python
