#include "binding.hpp"

namespace tamis::python {

void bind_pyramid(Bindings& filters) {
  filters.add("pyramid_down", [] { return usual(pyramid_down, PyramidDownOptions{}); });
  filters.add("pyramid_up", [] { return usual(pyramid_up, PyramidUpOptions{}); });
}

}  // namespace tamis::python
