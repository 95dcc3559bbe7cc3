// What a call would produce, and how far it would look: what it takes to allocate a result, or to filter in parts.
#pragma once

#include <cstdint>
#include <optional>

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis {

/// How many pixels beyond an output's own, on each side, its value can depend on.
struct Reach {
  std::int64_t left = 0;
  std::int64_t top = 0;
  std::int64_t right = 0;
  std::int64_t bottom = 0;
  std::int64_t front = 0;  ///< In a volume, toward its first slice.
  std::int64_t back = 0;

  friend constexpr bool operator==(Reach, Reach) = default;
};

/// Any filter fills this in, and does nothing else, if `Execution::description` points to it.
///
/// Only the sample types and channels of the input images count, so they may be empty or have null pointers. The
/// outputs and `region` are not looked at. Of a filter with several outputs, the first one that is given is described,
/// and `View{}` will do for it.
struct Description {
  Type type = Type::u8;  ///< The sample type to give dst, for want of a reason to choose another.
  int channels = 1;
  std::optional<Reach> reach = {};  ///< Empty if an output can depend on the whole image.
};

/// For a filter of the usual form: `describe(gaussian, src, GaussianOptions{.sigma = 2})`.
template <class Filter, class... Arguments>
Description describe(Filter filter, ConstView src, const Arguments&... arguments) {
  Description description;
  filter(src, View{}, arguments..., Execution{.description = &description});
  return description;
}

}  // namespace tamis
