// Samples that are no measurement, such as the holes in a depth map. docs/missing.md says what each filter does.
#pragma once

#include <optional>

namespace tamis {

/// The option `missing`, as in `.missing = {NAN}` or `.missing = {.value = -9999, .keep = true}`.
///
/// Its numbers are long doubles so that any 64-bit integer can be named. An integer type must hold them exactly, and a
/// float type rounds them.
struct Missing {
  /// Samples that equal this do not count, and nor does a constant border that does. NaN stands for every NaN.
  std::optional<long double> value = {};
  /// What a missing output gets, for when a true result can equal `value`. By default it is `value`, which dst's type
  /// must then hold exactly; but NaN in a float result of an integer image.
  std::optional<long double> out = {};
  bool keep = false;  ///< Whether an output is missing if its own sample is. Otherwise holes are filled from around.
};

}  // namespace tamis
