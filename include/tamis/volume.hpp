// Filters in three dimensions. Each has the name and the definition of its namesake for images, and keeps its promises.
#pragma once

#include "tamis/description.hpp"
#include "tamis/volume/adaptive.hpp"
#include "tamis/volume/distance.hpp"
#include "tamis/volume/linear.hpp"
#include "tamis/volume/order.hpp"
#include "tamis/volume/regions.hpp"

namespace tamis::volume {

/// For a filter of the usual form: `volume::describe(volume::gaussian, src, volume::GaussianOptions{.sigma = 2})`.
template <class Filter, class... Arguments>
Description describe(Filter filter, ConstView src, const Arguments&... arguments) {
  Description description;
  filter(src, View{}, arguments..., Execution{.description = &description});
  return description;
}

}  // namespace tamis::volume
