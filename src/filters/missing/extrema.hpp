// One pass of morphology where samples may be missing.
#pragma once

#include "filters/missing/holes.hpp"
#include "filters/volume/cuboid.hpp"

namespace tamis::detail {

/// What a pass needs to know of missing samples, beside its job.
struct Gaps {
  Absence absence;
  /// For a pass with an epilogue, whose output is missing where the other image is. This says whether that covers the
  /// windows with no sample present.
  bool only_where_other_is = false;

  explicit operator bool() const { return static_cast<bool>(absence.is_missing); }

  /// For a pass whose result another pass reads, and so must have the missing value itself.
  [[nodiscard]] Gaps between_passes(Type type) const;
};

/// The stencil has its border as given.
void run_on_present(const CuboidExtremum& job, const Gaps& gaps, Call& call);

/// Whether the host can see that an output's own sample is in its window. `corner` is where dst lies in src.
bool holds_own_sample(const CuboidExtremum& job, volume::Point corner);
/// Whether it can see that two passes take the same samples for each output.
bool have_one_window(const CuboidExtremum& a, const CuboidExtremum& b);

}  // namespace tamis::detail
