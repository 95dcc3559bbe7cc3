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
      const auto& [x, y, magnitude, angle] = call.outputs;
      gradient(*call.inputs[0], {x, y, magnitude, angle}, call.with_shared(options), call.execution);
    };
  });
}

}  // namespace tamis::python
