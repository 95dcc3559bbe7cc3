// A row through NPP's C API, in NVIDIA's libraries or in the drop-in. They are loaded at run time, so the benchmark
// needs neither them nor their headers to build.
#pragma once

#include <functional>

#include "rows/row.hpp"

namespace bench {

class Npp {
 public:
  /// Those of the libraries that can be loaded.
  explicit Npp(std::initializer_list<std::string> libraries);

  [[nodiscard]] bool found() const { return !libraries_.empty(); }

  /// Every entry point, or pair of passes, that does the row's job, with its weights on the GPU. The first replicates
  /// the border; the plain forms read beyond `src`, which must have room for a window all round. A call returns NPP's
  /// status.
  [[nodiscard]] std::vector<std::function<int()>> calls(const Row& row, tamis::ConstView src, tamis::View dst) const;

 private:
  std::vector<void*> libraries_;
};

}  // namespace bench
