// tamis._core: the library's functions over arrays whose axes the Python package has already put in order.
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"
#include "released.hpp"

namespace tamis::python {
namespace {

namespace nb = nanobind;

Border to_border(std::string_view text) { return to_enum("border", text, Border::ignore); }

/// `region` is the corner, and then the shape.
SharedOptions shared_options(int threads, std::optional<Pair> anchor, std::optional<std::string_view> border,
                             double border_value, std::string_view rounding, std::optional<std::array<Pair, 2>> region,
                             bool skip_alpha) {
  SharedOptions shared{.threads = threads,
                       .border_value = border_value,
                       .rounding = to_enum("rounding", rounding, Rounding::toward_zero),
                       .skip_alpha = skip_alpha};
  if (anchor) shared.anchor = {.x = (*anchor)[columns], .y = (*anchor)[rows]};
  if (border) shared.border = to_border(*border);
  if (region) {
    const auto [corner, shape] = *region;
    shared.region = {.x = corner[columns], .y = corner[rows], .width = shape[columns], .height = shape[rows]};
  }
  return shared;
}

SharedOptions shared_volume_options(int threads, std::optional<Triple> anchor,
                                    const std::optional<std::array<std::string, 3>>& borders, double border_value,
                                    std::string_view rounding, std::optional<std::array<Triple, 2>> region,
                                    bool skip_alpha) {
  SharedOptions shared = shared_options(threads, {}, {}, border_value, rounding, {}, skip_alpha);
  shared.anchor = to_xyz<volume::Point>(anchor);
  if (borders) {
    const auto& [z, y, x] = *borders;
    shared.border = {to_border(x), to_border(y), to_border(z)};
  }
  if (region) {
    const auto [z, y, x] = region->front();
    const auto [depth, height, width] = region->back();
    shared.region = {x, y, z, width, height, depth};
  }
  return shared;
}

/// Any sample of any type, exactly.
using Sample = std::optional<std::variant<std::int64_t, std::uint64_t, double>>;

SharedOptions with_missing(SharedOptions shared, Sample value, Sample out, bool keep) {
  const auto number = [](const Sample& sample) -> std::optional<long double> {
    if (!sample) return {};
    return std::visit([](auto own) { return static_cast<long double>(own); }, *sample);
  };
  shared.missing = {number(value), number(out), keep};
  return shared;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const ErrorCode code = error.code();
    PyErr_SetString(code == ErrorCode::bad_type                            ? PyExc_TypeError
                    : code == ErrorCode::out_of_memory                     ? PyExc_MemoryError
                    : code == ErrorCode::no_gpu || code == ErrorCode::cuda ? PyExc_RuntimeError
                                                                           : PyExc_ValueError,
                    error.what());
  }
}

void define(nb::module_& module) {
  nb::register_exception_translator(translate);
  module.attr("version") = version();
  module.attr("max_outputs") = max_outputs;
  module.def("gpus", [] {
    std::vector<std::string> names;
    for (const GpuInfo& gpu : gpus().devices) names.push_back(gpu.name);
    return names;
  });
  module.def("new_array", new_array);
  const nb::call_guard<Released> no_gil;
  module.def("synchronize", [](int gpu) { synchronize(Cuda{gpu}); }, no_gil);

  nb::class_<Array>(module, "Array")
      .def(nb::init<nb::handle, int>())
      .def(nb::init<std::uintptr_t, Extents, Extents, int, int, int>())
      .def(nb::init<const nb::ndarray<nb::ro>&>(), nb::arg().noconvert())
      .def("dense_like", &Array::dense_like)
      .def("bools_as_bytes", &Array::bools_as_bytes)
      .def("fits", &Array::fits)
      .def("fits_beside", &Array::fits_beside)
      .def_ro("strides", &Array::strides)
      .def_ro("gpu", &Array::gpu);

  const nb::arg given;
  const auto optional = nb::arg().none();
  nb::class_<SharedOptions>(module, "SharedOptions").def("with_missing", with_missing, optional, optional, given);
  module.def("shared_options", shared_options, given, optional, optional, given, given, optional, given);
  module.def("shared_volume_options", shared_volume_options, given, optional, optional, given, given, optional, given);

  nb::class_<Filter>(module, "Filter")
      .def("result_type", &Filter::result_type)
      .def("halo", &Filter::halo)
      .def("run", &Filter::run);

  Bindings filters;
  for (const auto bind : {bind_adaptive, bind_distance, bind_edges, bind_gaussian, bind_gradient, bind_linear,
                          bind_order, bind_pointwise, bind_pyramid, bind_regions}) {
    bind(filters);
  }
  module.attr("filters") = filters.of_images();
  module.attr("volume_filters") = filters.of_volumes();
  bind_masks(module);
  bind_slices(module);
}

}  // namespace
}  // namespace tamis::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // PyTorch and JAX can keep the package's cached options alive until after the interpreter has gone.
  nanobind::set_leak_warnings(false);
  tamis::python::define(module);
}
