#include "binding.hpp"

namespace tamis::python {

void bind_pointwise(Bindings& filters) {
  filters.add("subtract", [] {
    return [](const Invocation& call) {
      subtract(*call.inputs[0], *call.inputs[1], *call.outputs[0], call.with_shared(SubtractOptions{}), call.execution);
    };
  });

  filters.add("scale", [](double factor, double offset) {
    return usual(scale, ScaleOptions{.factor = factor, .offset = offset});
  });

  // Each of the two numbers is used only if there is no image in its place.
  filters.add("where", [](double if_true, double if_false, std::optional<std::array<double, 2>> range) {
    WhereOptions options;
    if (range) options.range = Range{range->front(), range->back()};
    return [=](const Invocation& call) {
      const auto choice = [&](std::size_t place, double number) {
        return call.inputs[place] ? ImageOrNumber(*call.inputs[place]) : ImageOrNumber(number);
      };
      where(*call.inputs[0], choice(1, if_true), choice(2, if_false), *call.outputs[0], call.with_shared(options),
            call.execution);
    };
  });
}

}  // namespace tamis::python
