// Python's slices from arrays of their ends, in a third of the time that Python would take.
#include "binding.hpp"

namespace tamis::python {

namespace nb = nanobind;

void bind_slices(nb::module_& module) {
  using Ends = nb::ndarray<const std::int64_t, nb::ndim<2>, nb::device::cpu>;
  module.def("boxes_as_slices", [](const Ends& starts, const Ends& stops) {
    if (starts.shape(0) != stops.shape(0) || starts.shape(1) != stops.shape(1))
      throw nb::value_error("starts and stops must have one shape");
    nb::list boxes;
    for (std::size_t line = 0; line < starts.shape(1); ++line) {
      const nb::object box = nb::steal(PyTuple_New(static_cast<Py_ssize_t>(starts.shape(0))));
      if (!box) throw nb::python_error();
      for (std::size_t axis = 0; axis < starts.shape(0); ++axis) {
        nb::slice side(nb::int_(starts(axis, line)), nb::int_(stops(axis, line)), nb::none());
        PyTuple_SetItem(box.ptr(), static_cast<Py_ssize_t>(axis), side.release().ptr());
      }
      boxes.append(box);
    }
    return boxes;
  });
}

}  // namespace tamis::python
