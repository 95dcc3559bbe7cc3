// A call of each public filter, for the promises that they all make.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis::test {

struct Filter {
  const char* name;
  std::function<void(ConstView src, View dst, const Execution&)> run;
};

/// Windows are `side` x `side` where there is a choice. Weights and masks are on the host, are whole numbers, and die
/// as the call returns. Distances are to the samples that are 8. The filters before that transform have methods for
/// awkward shapes and for each size of window.
std::vector<Filter> every_filter(std::int64_t side = 5);

/// The same for volumes, whose slices are eight rows of the image. Windows are 3x3x3.
std::vector<Filter> every_volume_filter();

/// The functions on regions, for `i32` images of values from 0 to 99. Those that give a table write it to the first
/// rows of dst, which is at least 64x2.
std::vector<Filter> every_region_filter();

}  // namespace tamis::test
