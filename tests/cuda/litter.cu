#include "cuda/litter.hpp"

#include "cuda/runtime.hpp"

namespace tamis::test {
namespace {

/// Every other seed leaves all ones, which are NaN and the greatest key.
__global__ void litter(std::uint32_t seed, unsigned words) {
  extern __shared__ volatile std::uint32_t shared[];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) shared[i] = seed % 2 == 0 ? ~0U : (seed + i) * 0x9e37'79b1;
}

}  // namespace

void litter_shared_memory(std::uint32_t seed) {
  int device = 0;
  int bytes = 0;
  int multiprocessors = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  check(cudaFuncSetAttribute(litter, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  litter<<<2 * multiprocessors, 1024, bytes>>>(seed, bytes / sizeof(std::uint32_t));
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

}  // namespace tamis::test
