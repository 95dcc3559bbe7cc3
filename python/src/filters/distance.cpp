#include "binding.hpp"

namespace tamis::python {

void bind_distance(Bindings& filters) {
  filters.add("distance_transform",
              [](std::array<double, 2> sites, RealPair spacing, std::optional<double> max_distance, bool is_signed) {
                const DistanceOptions options{.sites = {sites.front(), sites.back()},
                                              .spacing = to_spacing(spacing),
                                              .max_distance = max_distance,
                                              .signed_distance = is_signed};
                return [options](const Invocation& call) {
                  const DistanceOutputs outputs{
                      .distance = call.outputs[0], .squared = call.outputs[1], .nearest = call.outputs[2]};
                  distance_transform(*call.inputs[0], outputs, call.with_shared(options), call.execution);
                };
              });

  filters.add("count_in_range", [](double low, double high) { return usual(count_in_range, Range{low, high}); });
}

}  // namespace tamis::python
