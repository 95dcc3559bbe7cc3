#include "binding.hpp"

namespace tamis::python {
namespace {

using nanobind::handle;

void bind_for_images(Bindings& filters) {
  for (const auto& [name, function] : {std::pair{"minimum", &minimum},
                                       {"maximum", &maximum},
                                       {"erode", &erode},
                                       {"dilate", &dilate},
                                       {"open", &open},
                                       {"close", &close},
                                       {"top_hat", &top_hat},
                                       {"black_hat", &black_hat},
                                       {"morphological_gradient", &morphological_gradient}}) {
    filters.add(name, [function = function](Pair size, handle cells, handle heights) {
      return usual(function, MorphologyOptions{.window = to_mask(size, cells, heights)});
    });
  }

  filters.add("median",
              [](Pair size, handle cells) { return usual(median, RankOptions{.window = to_mask(size, cells)}); });

  filters.add("rank", [](Pair size, handle cells, std::int64_t index) {
    return usual(rank, RankOptions{.window = to_mask(size, cells)}, index);
  });

  filters.add("percentile", [](Pair size, handle cells, double percent) {
    return usual(percentile, RankOptions{.window = to_mask(size, cells)}, percent);
  });
}

void bind_for_volumes(Bindings& filters) {
  for (const auto& [name, function] : {std::pair{"minimum", &volume::minimum},
                                       {"maximum", &volume::maximum},
                                       {"erode", &volume::erode},
                                       {"dilate", &volume::dilate},
                                       {"open", &volume::open},
                                       {"close", &volume::close},
                                       {"top_hat", &volume::top_hat},
                                       {"black_hat", &volume::black_hat},
                                       {"morphological_gradient", &volume::morphological_gradient}}) {
    filters.add_for_volumes(name, [function = function](Triple size, handle cells, handle heights) {
      return usual(function, volume::MorphologyOptions{.window = to_mask(size, cells, heights)});
    });
  }

  filters.add_for_volumes("median", [](Triple size, handle cells) {
    return usual(volume::median, volume::RankOptions{.window = to_mask(size, cells)});
  });

  filters.add_for_volumes("rank", [](Triple size, handle cells, std::int64_t index) {
    return usual(volume::rank, volume::RankOptions{.window = to_mask(size, cells)}, index);
  });

  filters.add_for_volumes("percentile", [](Triple size, handle cells, double percent) {
    return usual(volume::percentile, volume::RankOptions{.window = to_mask(size, cells)}, percent);
  });
}

}  // namespace

void bind_order(Bindings& filters) {
  bind_for_images(filters);
  bind_for_volumes(filters);
}

}  // namespace tamis::python
