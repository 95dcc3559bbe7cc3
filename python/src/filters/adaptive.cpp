#include "binding.hpp"

namespace tamis::python {

void bind_adaptive(Bindings& filters) {
  using nanobind::handle;

  filters.add("bilateral", [](Pair size, handle cells, RealPair sigma_space, double sigma_range, std::string_view norm,
                              bool per_channel) {
    return usual(bilateral, BilateralOptions{.window = to_mask(size, cells),
                                             .sigma_space = sigma_space[columns],
                                             .sigma_space_y = sigma_space[rows],
                                             .sigma_range = sigma_range,
                                             .norm = to_enum("norm", norm, Norm::l1),
                                             .per_channel = per_channel});
  });

  filters.add_for_volumes("bilateral", [](Triple size, handle cells, RealTriple sigma_space, double sigma_range,
                                          std::string_view norm, bool per_channel) {
    return usual(volume::bilateral,
                 volume::BilateralOptions{.window = to_mask(size, cells),
                                          .sigma_space = to_xyz<volume::PerAxis<double>>(sigma_space),
                                          .sigma_range = sigma_range,
                                          .norm = to_enum("norm", norm, Norm::l1),
                                          .per_channel = per_channel});
  });

  filters.add("guided", [](Pair window, double epsilon) {
    return [options = GuidedOptions{to_size(window), epsilon}](const Invocation& call) {
      const View& src = *call.inputs[0];
      guided(src, call.inputs[1].value_or(src), *call.outputs[0], call.with_shared(options), call.execution);
    };
  });

  filters.add("wiener", [](Pair window, double noise) { return usual(wiener, WienerOptions{to_size(window), noise}); });

  filters.add("local_threshold", [](Pair window, std::string_view level, double offset, std::optional<double> sigma,
                                    double k, std::optional<double> r) {
    const LocalLevel kind = to_enum("level", level, LocalLevel::sauvola);
    return usual(local_threshold, LocalThresholdOptions{to_size(window), kind, offset, sigma, k, r});
  });
}

}  // namespace tamis::python
