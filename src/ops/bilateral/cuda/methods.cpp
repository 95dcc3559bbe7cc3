// Which of the GPU's methods runs a bilateral filter.
#include "ops/bilateral/cuda/methods.hpp"

#include "cuda/shapes.hpp"
#include "ops/bilateral/line.hpp"

namespace tamis::detail {
namespace {

std::int64_t steps_for(const BilateralMean& job) { return 20 + 8 * job.stencil.window.area(); }

/// `direct` takes any shape as it is.
template <const Method<BilateralMean>& Reshaping>
constexpr Method<BilateralMean> for_tiles{
    Reshaping.name,
    [](const BilateralMean& job, const Call& call) {
      return gpu::fit_tiled(job, call) == Fit::preferred ? Reshaping.fit(job, call) : Fit::unable;
    },
    Reshaping.run};

}  // namespace

template <>
Methods<BilateralMean> cuda_methods() {
  using namespace gpu;
  static constexpr Method<BilateralMean> methods[] = {
      line_method<bilateral_on_line, BilateralMean>,
      for_tiles<planar_method<BilateralMean>>,
      for_tiles<mosaic_method<steps_for, BilateralMean>>,
      {"tiled", fit_tiled, bilateral_in_tiles},
      {"direct", fit_direct, bilateral_directly, with_volumes},
      {"general", nullptr, bilateral_general, with_volumes},
  };
  return methods;
}

}  // namespace tamis::detail
