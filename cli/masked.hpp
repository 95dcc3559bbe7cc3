// What the filters over a mask share.
#pragma once

#include "windowed.hpp"

namespace tamis::cli {

class MaskedStep : public WindowedStep {
 protected:
  Flags window_flags() {
    return {{"--window", "SHAPE",
             "A size such as 5, 5x3 or 5x5x3, cross:SIZE, disk:RADIUS, ball:RADIUS or ellipsoid:4x4x1.5; by default 3, "
             "or 5 for bilateral",
             into_axes(window_, to_window)},
            {"--mask", "TABLE", "The window as numbers, or a file of them; a cell counts unless it is 0",
             into_axes(mask_, to_mask)}};
  }

  /// `options` with the window that the flags gave, if they gave one.
  template <class Options>
  [[nodiscard]] Options with_window(Options options) const {
    if (window_ && mask_) throw UsageError("give either --window or --mask, not both");
    const std::optional<Window>& given = mask_ ? mask_ : window_;
    if (!given) return options;
    if constexpr (OfVolumes<Options>) {
      options.window = given->solid();
    } else {
      options.window = *given->flat;
    }
    return options;
  }

 private:
  static ForAxes<Window> to_mask(Text text) {
    const auto [cells, axes] = to_cells(text);
    // A mask only refers to its cells, so `solid` holds them for both.
    const auto set = std::make_shared<std::vector<std::uint8_t>>();
    for (const double value : cells.values) set->push_back(value != 0 ? 1 : 0);
    const auto solid = [set, size = cells.size] { return volume::Mask(volume::host_view(set->data(), size)); };
    return {{Mask(host_view(set->data(), cells.size.slice())), solid}, axes};
  }

  std::optional<Window> window_;
  std::optional<Window> mask_;
};

}  // namespace tamis::cli
