#include "binding.hpp"

namespace tamis::python {

void bind_distance(Bindings& filters) {
  filters.add("distance_transform", [](double low, double high, RealPair spacing, std::optional<double> max_distance,
                                       bool is_signed, bool by_value) {
    const DistanceOptions options{.sites = {low, high},
                                  .spacing = to_spacing(spacing),
                                  .max_distance = max_distance,
                                  .signed_distance = is_signed,
                                  .by_value = by_value};
    return [options](const Invocation& call) {
      const DistanceOutputs outputs{
          .distance = call.outputs[0], .squared = call.outputs[1], .nearest = call.outputs[2]};
      distance_transform(*call.inputs[0], outputs, call.with_shared(options), call.execution);
    };
  });

  filters.add_for_volumes("distance_transform", [](double low, double high, RealTriple spacing,
                                                   std::optional<double> max_distance, bool is_signed, bool by_value) {
    const volume::DistanceOptions options{.sites = {low, high},
                                          .spacing = to_xyz<volume::Spacing>(spacing),
                                          .max_distance = max_distance,
                                          .signed_distance = is_signed,
                                          .by_value = by_value};
    return [options](const VolumeInvocation& call) {
      const volume::DistanceOutputs outputs{
          .distance = call.outputs[0], .squared = call.outputs[1], .nearest = call.outputs[2]};
      volume::distance_transform(*call.inputs[0], outputs, call.with_shared(options), call.execution);
    };
  });

  filters.add("count_in_range", [](double low, double high) { return usual(count_in_range, Range{low, high}); });
}

}  // namespace tamis::python
