// Joins the families in the order that the help lists them. A new filter goes in its family's file in filters/.
#include "catalogue.hpp"

#include <algorithm>
#include <iterator>

namespace tamis::cli {

std::span<const Filter> catalogue() {
  static const Filters filters = [] {
    Filters all;
    for (const auto family :
         {linear_filters, gaussian_filters, gradient_filters, edge_filters, adaptive_filters, pyramid_filters,
          order_filters, distance_filters, region_filters, label_painting_filters, table_filters, pointwise_filters}) {
      std::ranges::move(family(), std::back_inserter(all));
    }
    return all;
  }();
  return filters;
}

const Filter* find_filter(std::string_view name) {
  const auto found = std::ranges::find(catalogue(), name, &Filter::name);
  return found == catalogue().end() ? nullptr : &*found;
}

}  // namespace tamis::cli
