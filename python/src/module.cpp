// tamis._core: the library's functions over arrays whose axes the Python package has already put in order.
// Pairs are (row, column), as everywhere in Python.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <map>

#include "array.hpp"
#include "tamis/tamis.hpp"

namespace tamis::python {
namespace {

namespace nb = nanobind;
using Pair = std::array<std::int64_t, 2>;

Size size_of_pair(Pair pair) { return {pair[1], pair[0]}; }

template <class Enum>
Enum named(const char* option, std::string_view text, Enum last) {
  std::string choices;
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name(static_cast<Enum>(value)) == text) return static_cast<Enum>(value);
    choices.append(value == 0 ? "" : ", ").append(name(static_cast<Enum>(value)));
  }
  throw Error(ErrorCode::bad_value,
              std::string(option) + " is '" + std::string(text) + "'; it must be one of " + choices);
}

Mask mask_of(Pair size, const Array* cells, const Array* heights) {
  const Mask mask = cells != nullptr ? Mask(cells->image(false)) : Mask(size_of_pair(size));
  return heights != nullptr ? mask.with_heights(heights->image(false)) : mask;
}

/// What all filters share. Each method runs one, without the GIL, while the caller keeps the arrays alive.
class Call {
 public:
  Call(const Array& src, const Array* dst, bool interleaved, std::uintptr_t stream, int threads,
       std::optional<Pair> anchor, std::string_view border, double border_value, std::string_view rounding,
       std::optional<std::array<std::int64_t, 4>> region, bool skip_alpha)
      : src_{&src, interleaved},
        dst_{dst, interleaved},
        execution_{.stream = reinterpret_cast<Stream>(stream), .threads = threads},
        options_{{},           named("border", border, Border::ignore),
                 border_value, named("rounding", rounding, Rounding::toward_zero),
                 {},           skip_alpha} {
    if (anchor) options_.anchor = Point{(*anchor)[1], (*anchor)[0]};
    if (region) options_.region = Rect{(*region)[1], (*region)[0], (*region)[3], (*region)[2]};
  }

  void convolve(bool flip, const Array& weights, std::int32_t divisor) const {
    each(flip ? tamis::convolve : correlate, Kernel(weights.image(false)).divided_by(divisor), options_);
  }

  void separable(bool flip, const Array& along_y, const Array& along_x, std::int32_t divisor) const {
    each(flip ? convolve_separable : correlate_separable, Kernel(along_x.image(false)).divided_by(divisor),
         Kernel(along_y.image(false)), options_);
  }

  void gaussian(std::array<double, 2> sigma, std::optional<Pair> window) const {
    auto options = with_shared(GaussianOptions{sigma[1], sigma[0]});
    if (window) options.window = size_of_pair(*window);
    each(tamis::gaussian, options);
  }

  void derivative(std::string_view filter, bool along_x) const {
    if (filter == "laplace") return each(laplace, options_);
    each(filter == "sobel" ? sobel : filter == "scharr" ? scharr : prewitt, along_x ? Axis::x : Axis::y, options_);
  }

  void box(bool mean, Pair window) const {
    each(mean ? tamis::box : box_sum, with_shared(BoxOptions{size_of_pair(window)}));
  }

  void morphology(std::string_view filter, Pair size, const Array* cells, const Array* heights) const {
    static const std::map<std::string_view, decltype(&erode)> filters{
        {"minimum", minimum}, {"maximum", maximum},     {"erode", erode},
        {"dilate", dilate},   {"open", tamis::open},    {"close", tamis::close},
        {"top_hat", top_hat}, {"black_hat", black_hat}, {"morphological_gradient", morphological_gradient}};
    each(filters.at(filter), with_shared(MorphologyOptions{mask_of(size, cells, heights)}));
  }

  void order(Pair size, const Array* cells, std::optional<std::int64_t> index, std::optional<double> percent) const {
    const auto options = with_shared(RankOptions{mask_of(size, cells, nullptr)});
    if (index)
      each(rank, *index, options);
    else if (percent)
      each(percentile, *percent, options);
    else
      each(median, options);
  }

  void distance(const Array* distance, const Array* squared, const Array* nearest, std::array<double, 2> sites,
                std::array<double, 2> spacing, std::optional<double> max_distance, bool is_signed) const {
    const DistanceOptions options{{sites[0], sites[1]}, {spacing[1], spacing[0]}, max_distance, is_signed,
                                  options_.rounding,    options_.region};
    for (const auto& views : batches({src_, {distance, false}, {squared, false}, {nearest, true}}, batch_axes())) {
      const auto given = [&](const Array* array, int i) {
        return array != nullptr ? std::optional(views[i]) : std::nullopt;
      };
      distance_transform(views[0], DistanceOutputs{given(distance, 1), given(squared, 2), given(nearest, 3)}, options,
                         execution_);
    }
  }

  void count(double low, double high) const { each(count_in_range, Range{low, high}); }

 private:
  [[nodiscard]] std::size_t batch_axes() const { return src_.array->shape.size() - (src_.interleaved ? 3 : 2); }

  template <class Options>
  [[nodiscard]] Options with_shared(Options options) const {
    if constexpr (requires { options.anchor; }) options.anchor = options_.anchor;
    if constexpr (requires { options.rounding; }) options.rounding = options_.rounding;
    options.border = options_.border;
    options.border_value = options_.border_value;
    options.region = options_.region;
    options.skip_alpha = options_.skip_alpha;
    return options;
  }

  template <class Filter, class... Arguments>
  void each(Filter filter, const Arguments&... arguments) const {
    for (const auto& views : batches({src_, dst_}, batch_axes())) filter(views[0], views[1], arguments..., execution_);
  }

  Operand src_;
  Operand dst_;
  Execution execution_;
  ConvolveOptions options_;
};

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
  module.def("gpus", [] {
    std::vector<std::string> names;
    for (const GpuInfo& gpu : gpus().devices) names.push_back(gpu.name);
    return names;
  });
  module.def("new_array", new_array);
  const nb::call_guard<nb::gil_scoped_release> no_gil;
  module.def("synchronize", [](int gpu) { synchronize(Cuda{gpu}); }, no_gil);

  nb::class_<Array>(module, "Array")
      .def(nb::init<nb::handle, int>())
      .def(nb::init<std::uintptr_t, Extents, Extents, int, int, int>())
      .def(nb::init<const nb::ndarray<nb::ro>&>(), nb::arg().noconvert())
      .def("dense_like", &Array::dense_like)
      .def("fits", &Array::fits)
      .def_ro("gpu", &Array::gpu);

  const nb::arg given;
  const auto optional = nb::arg().none();
  nb::class_<Call>(module, "Call")
      .def(nb::init<const Array&, const Array*, bool, std::uintptr_t, int, std::optional<Pair>, std::string_view,
                    double, std::string_view, std::optional<std::array<std::int64_t, 4>>, bool>(),
           given, optional, given, given, given, optional, given, given, given, optional, given)
      .def("convolve", &Call::convolve, no_gil)
      .def("separable", &Call::separable, no_gil)
      .def("gaussian", &Call::gaussian, given, optional, no_gil)
      .def("derivative", &Call::derivative, no_gil)
      .def("box", &Call::box, no_gil)
      .def("morphology", &Call::morphology, given, given, optional, optional, no_gil)
      .def("order", &Call::order, given, optional, optional, optional, no_gil)
      .def("distance", &Call::distance, optional, optional, optional, given, given, optional, given, no_gil)
      .def("count", &Call::count, no_gil);
}

}  // namespace
}  // namespace tamis::python

NB_MODULE(_core, module) { tamis::python::define(module); }  // NOLINT(performance-unnecessary-value-param)
