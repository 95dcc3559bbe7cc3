#include "binding.hpp"

namespace tamis::python {

void bind_gradient(Bindings& filters) {
  filters.add("gradient", [](std::string_view kernel, std::string_view norm, std::optional<RealPair> spacing,
                             bool steepest_channel) {
    GradientOptions options{.kernel = to_enum("kernel", kernel, Derivative::sobel5),
                            .norm = to_enum("norm", norm, Norm::l1),
                            .steepest_channel = steepest_channel};
    if (spacing) options.spacing = to_spacing(*spacing);
    return [options](const Invocation& call) {
      const GradientOutputs outputs{
          .x = call.outputs[0], .y = call.outputs[1], .magnitude = call.outputs[2], .angle = call.outputs[3]};
      gradient(*call.inputs[0], outputs, call.with_shared(options), call.execution);
    };
  });

  // `places` says which of the outputs is the derivative along each axis.
  filters.add_for_volumes("gradient", [](std::string_view kernel, std::string_view norm,
                                         std::optional<RealTriple> spacing, std::array<std::size_t, 3> places) {
    const volume::GradientOptions options{.kernel = to_enum("kernel", kernel, Derivative::sobel5),
                                          .norm = to_enum("norm", norm, Norm::l1),
                                          .spacing = to_xyz<volume::Spacing>(spacing)};
    return [options, place = to_xyz<volume::PerAxis<std::size_t>>(places)](const VolumeInvocation& call) {
      const volume::GradientOutputs outputs{.x = call.outputs.at(place.x),
                                            .y = call.outputs.at(place.y),
                                            .z = call.outputs.at(place.z),
                                            .magnitude = call.outputs[2]};
      volume::gradient(*call.inputs[0], outputs, call.with_shared(options), call.execution);
    };
  });
}

}  // namespace tamis::python
