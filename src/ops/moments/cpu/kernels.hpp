// A formula's work on whole rows.
#pragma once

#include "cpu/buffer.hpp"
#include "ops/moments/op.hpp"

namespace tamis::detail::cpu {

struct MomentKernels {
  Type sums;
  Type results;
  int terms;
  /// From a row of each input, in the type of the sums, to such a row for each term, end to end.
  void (*take_terms)(const Rows& inputs, std::byte* lanes, std::int64_t count);
  /// From their sums, which start `stride` lanes apart, to a row of each output. The first of those holds the centres
  /// before.
  void (*finish)(const Moments& job, const std::byte* lanes, std::int64_t stride, const Rows& results,
                 std::int64_t count);
};

MomentKernels kernels_for(const Moments& job);

}  // namespace tamis::detail::cpu
