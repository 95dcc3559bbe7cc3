// The one property: a filter writes what its reference allows, and nothing else.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "reference/filters.hpp"
#include "support/back_end.hpp"
#include "support/scene.hpp"
#include "support/text.hpp"

namespace tamis::test {

/// One sample of dst.
struct Output {
  Point point;  ///< In src.
  int channel;
  const std::byte* pixel;  ///< What the filter wrote there.
  std::int64_t item;
  std::span<const reference::Plane> planes;  ///< All the channels of this image of src.
};

using Oracle = std::function<reference::Expected(const Output&)>;

struct Case {
  Scene scene;
  std::string call;  ///< The function, and the arguments that the scene does not describe.
  std::function<void(ConstView src, View dst, const Execution&)> run;
  std::function<Oracle(const reference::Plane& src)> oracle;
};

class PropertyTest : public BackEndTest {
 protected:
  /// The most samples that a case should have if a general method spends `steps` on each.
  static double affordable(double steps);

  /// Checks TAMIS_TEST_CASES cases, and fails if it cannot find that many.
  /// When a method is forced, only the cases that it takes count.
  static void holds_for(const std::function<Case()>& draw);
};

}  // namespace tamis::test
