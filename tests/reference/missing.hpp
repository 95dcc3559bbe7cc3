// The filters of the samples present. Each gives nothing for an output that is missing.
#pragma once

#include <functional>

#include "reference/filters.hpp"

namespace tamis::reference {

/// Whether a cell of the window is missing, or is left out by the border.
bool has_a_hole(const Plane& src, Point p, const Window& window, const Holes& holes);

/// Whether no factor has weights of both signs.
bool has_one_sign(const Weights& weights);

std::optional<Expected> sum_of_present(const Plane& src, Point p, const Window& window, const Weights& weights,
                                       const Holes& holes, Type output, Rounding rounding);

/// `index_among(present)` is the place in ascending order, or none for the median.
std::optional<Expected> order_of_present(const Plane& src, Point p, const Window& window, const Cells& mask,
                                         const Holes& holes,
                                         const std::function<std::optional<std::int64_t>(std::int64_t)>& index_among,
                                         Rounding rounding);

}  // namespace tamis::reference
