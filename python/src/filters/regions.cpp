// Each function is written once: the views of a call choose between its namesakes for images and for volumes.
#include <nanobind/stl/vector.h>

#include "binding.hpp"

namespace tamis::python {
namespace {

using Ends = std::optional<std::array<double, 2>>;

std::optional<Range> to_range(Ends ends) {
  return ends ? std::optional(Range{ends->front(), ends->back()}) : std::nullopt;
}
Point to_point(Pair pair) { return {pair[columns], pair[rows]}; }
volume::Point to_point(Triple triple) { return to_xyz<volume::Point>(triple); }

/// Counts, levels and tables are images. In a call on volumes, the package passes them as volumes of one slice.
std::optional<View> table(const std::optional<View>& view) { return view; }
std::optional<View> table(const std::optional<volume::View>& view) {
  return view ? std::optional(view->front) : std::nullopt;
}

template <class Indices>
void bind_areas(const auto& add) {
  add("label", [](int connectivity, Ends range, bool by_value) {
    return [options = RegionOptions{connectivity, to_range(range), by_value}](const auto& call) {
      label(*call.inputs[0], {*call.outputs[0], table(call.outputs[1])}, options, call.execution);
    };
  });

  add("relabel", [] {
    return
        [](const auto& call) { relabel(*call.inputs[0], {*call.outputs[0], table(call.outputs[1])}, call.execution); };
  });

  add("remove_small", [](std::int64_t min_area, int connectivity, Ends range, bool by_value) {
    return [=, options = RegionOptions{connectivity, to_range(range), by_value}](const auto& call) {
      remove_small(*call.inputs[0], *call.outputs[0], min_area, options, call.execution);
    };
  });

  add("clear_border", [](int connectivity, Ends range, bool by_value) {
    return [options = RegionOptions{connectivity, to_range(range), by_value}](const auto& call) {
      clear_border(*call.inputs[0], *call.outputs[0], options, call.execution);
    };
  });

  add("fill_holes", [](int connectivity, Ends range, std::optional<std::int64_t> max_area) {
    return [options = FillHolesOptions{connectivity, to_range(range), max_area}](const auto& call) {
      fill_holes(*call.inputs[0], *call.outputs[0], options, call.execution);
    };
  });

  add("flood", [](Indices seed, int connectivity, double tolerance, Ends range) {
    return [=, options = FloodOptions{connectivity, tolerance, to_range(range)}](const auto& call) {
      flood(*call.inputs[0], *call.outputs[0], to_point(seed), options, call.execution);
    };
  });

  add("flood_fill",
      [](Indices seed, int connectivity, double tolerance, Ends range, const std::vector<double>& colour) {
        return [=, options = FloodOptions{connectivity, tolerance, to_range(range)}](const auto& call) {
          const bool describes = call.execution.description != nullptr;  // Its image then has one channel.
          flood_fill(*call.inputs[0], *call.outputs[0], to_point(seed), describes ? std::vector{0.0} : colour, options,
                     call.execution);
        };
      });
}

template <class Steps>
void bind_landscapes(const auto& add) {
  add("reconstruct", [](int connectivity, bool by_erosion) {
    return [=](const auto& call) {
      reconstruct(*call.inputs[0], *call.inputs[1], *call.outputs[0], {connectivity, by_erosion}, call.execution);
    };
  });

  add("local_maxima", [](std::optional<int> connectivity, double prominence, double min_distance, Steps spacing) {
    return [=](const auto& call) {
      local_maxima(*call.inputs[0], *call.outputs[0],
                   {connectivity, prominence, min_distance, to_spacing(spacing), call.inputs[1]}, call.execution);
    };
  });

  add("watershed", [](int connectivity, bool invert) {
    return [=](const auto& call) {
      watershed(*call.inputs[0], *call.inputs[1], *call.outputs[0], {connectivity, invert, call.inputs[2]},
                call.execution);
    };
  });
}

template <class Steps>
void bind_statistics(const auto& add) {
  // The outputs are in the order of `MeasureOutputs`.
  add("measure", [](Steps spacing, const std::vector<double>& percentiles) {
    return [=](const auto& call) {
      const auto outputs =
          std::apply([](const auto&... views) { return MeasureOutputs{table(views)...}; }, call.outputs);
      measure(*call.inputs[0], outputs, {call.inputs[1], to_spacing(spacing), percentiles, call.shared.missing.value},
              call.execution);
    };
  });

  add("histogram", [](Ends range) {
    return [=](const auto& call) {
      histogram(*call.inputs[0], {table(call.outputs[0]), table(call.outputs[1])},
                {to_range(range), call.shared.missing.value}, call.execution);
    };
  });

  add("otsu", [] {
    return [](const auto& call) {
      otsu(*call.inputs[0], *table(call.outputs[0]), {call.shared.missing.value}, call.execution);
    };
  });

  // The level is the second input, or else the number, or else Otsu's.
  add("threshold", [](std::optional<double> number, bool below) {
    return [=](const auto& call) {
      ThresholdOptions options{.level = number, .below = below, .missing = call.shared.missing.value};
      if (call.inputs[1]) options.level = *table(call.inputs[1]);
      threshold(*call.inputs[0], *call.outputs[0], options, call.execution);
    };
  });
}

template <class Indices, class Steps>
void bind_all(const auto& add) {
  bind_areas<Indices>(add);
  bind_landscapes<Steps>(add);
  bind_statistics<Steps>(add);
}

}  // namespace

void bind_regions(Bindings& filters) {
  bind_all<Pair, RealPair>([&](const char* name, auto make) { filters.add(name, make); });
  bind_all<Triple, RealTriple>([&](const char* name, auto make) { filters.add_for_volumes(name, make); });
  filters.add("otsu_bin", [] {
    return [](const Invocation& call) { otsu_bin(*call.inputs[0], *call.outputs[0], call.execution); };
  });
}

}  // namespace tamis::python
