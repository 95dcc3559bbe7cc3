// The GPU's general method for the bilateral filter: the shared step.
#include "cuda/cells.hpp"
#include "cuda/processor.cuh"
#include "ops/bilateral/cuda/methods.hpp"
#include "ops/bilateral/steps.hpp"

namespace tamis::detail::gpu {

bool bilateral_general(const BilateralMean& job, Call& call) {
  BilateralMean uploaded = job;
  uploaded.mask = upload(call, job.mask);
  Processor processor(call);
  weigh_each_sample(uploaded, processor);
  return true;
}

}  // namespace tamis::detail::gpu
