// A distance map for every frame, from a CUDA graph that allocates nothing.
#include <cuda_runtime_api.h>

#include <iostream>
#include <tamis/tamis.hpp>

int main() {
  if (const tamis::GpuList gpus = tamis::gpus(); gpus.devices.empty()) {
    std::cout << gpus.why_none << '\n';
    return 77;
  }
  const tamis::Size size{200, 200};
  void* cells = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&cells, &pitch, size.width, size.height);
  const auto grid = tamis::cuda_view(static_cast<std::uint8_t*>(cells), size, static_cast<std::ptrdiff_t>(pitch));
  tamis::Image clearance = tamis::Image::like(grid, tamis::Type::f32);
  const tamis::DistanceOptions options{.sites = {1, 255}, .spacing = {0.05, 0.05}};

  tamis::ScratchBuffer scratch;
  tamis::distance_transform(grid, clearance, options, {.scratch_query = &scratch.size});
  cudaMalloc(&scratch.data, scratch.size);

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t frame = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  tamis::distance_transform(grid, clearance, options, {.stream = stream, .scratch = scratch});
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&frame, graph);

  cudaMemsetAsync(cells, 0, pitch * size.height, stream);
  cudaMemsetAsync(cells, 1, 1, stream);  // One obstacle, in the corner.
  cudaGraphLaunch(frame, stream);

  const tamis::Image on_host = clearance.to(tamis::Host{}, stream);
  const float metres = on_host.view().row<float>(40)[30];
  std::cout << metres << '\n';  // 2.5
  return metres == 2.5F ? 0 : 1;
}
