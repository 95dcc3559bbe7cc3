// How much longer than an ordinary call a call may take that differs from it in one way.
#pragma once

#include <string>
#include <vector>

#include "tamis/tamis.hpp"

namespace bench {

struct Call {
  std::string row;  ///< As for `Row`.
  tamis::Size size;
  std::int64_t batch = 1;

  [[nodiscard]] std::string name() const;
};

struct Limit {
  std::string group;  ///< What differs, such as the type, the shape or the window.
  Call call;
  Call ordinary;
  double most;
};

/// For ordinary images of `size`.
std::vector<Limit> limits(tamis::Size size, bool on_gpu);

}  // namespace bench
