// Runs the steps of core/steps/step.hpp as kernels. cpu/processor.hpp describes the members.
#pragma once

#include "core/steps/step.hpp"
#include "cuda/divider.hpp"
#include "cuda/samples.cuh"
#include "cuda/scan.hpp"

namespace tamis::detail::gpu {

template <class Step>
__global__ void run_step(std::int64_t count, const __grid_constant__ Step step) {
  for (std::int64_t i = first_index(); i < count; i += index_step()) step(i);
}

template <class Step>
__global__ void run_step_up_to(const std::uint32_t* last, const __grid_constant__ Step step) {
  for (std::int64_t i = first_index(), end = *last; i <= end; i += index_step()) step(i);
}

/// A lattice whose `voxel` takes no division, unless it is very large.
class Places {
 public:
  explicit Places(const Lattice& lattice) : lattice_(lattice), count_(lattice.count()) {
    if (count_ == 0 || count_ > Divider::max_divisor) return;
    for (int axis = 0; const std::int64_t side : {lattice.width, lattice.height, lattice.depth})
      by_[axis++] = Divider(static_cast<std::uint32_t>(side), Rounding::toward_zero);
  }

  [[nodiscard]] TAMIS_HD std::int64_t count() const { return count_; }
  [[nodiscard]] __device__ Voxel voxel(std::int64_t index) const {
    if (count_ > Divider::max_divisor) return lattice_.voxel(index);
    auto rest = static_cast<std::uint32_t>(index);
    const auto digit = [&](const Divider& by) {
      const std::uint32_t whole = rest;
      rest = by.of_index(whole);
      return whole - rest * by.divisor;
    };
    return {digit(by_[0]), digit(by_[1]), digit(by_[2]), rest};
  }

 private:
  Lattice lattice_;
  std::int64_t count_;
  Divider by_[3];
};

template <class Step>
__global__ void run_step_on(const __grid_constant__ Places places, const __grid_constant__ Step step) {
  for (std::int64_t i = first_index(); i < places.count(); i += index_step()) step(places.voxel(i), i);
}

/// The pixels that a warp takes.
inline constexpr std::int64_t stretch_length = 1024;

/// This thread's share of them, along the grid's x.
template <class Step>
__device__ void for_each_stretch(const Lattice& lattice, const Step& step) {
  const Lattice stretches = lattice.blocks(stretch_length);
  for (std::int64_t i = first_index() / 32; i < stretches.count(); i += index_step() / 32) {
    Voxel p = stretches.voxel(i);
    const std::int64_t end = min(lattice.width, (p.x + 1) * stretch_length);
    p.x = p.x * stretch_length + threadIdx.x % 32;
    if (p.x < end) step(Stretch<32>{p, ceil_div(static_cast<int>(end - p.x), 32)});
  }
}

template <class Step>
__global__ void run_step_along(Lattice lattice, const __grid_constant__ Step step) {
  for_each_stretch(lattice, step);
}

class Processor {
 public:
  static constexpr bool on_gpu = true;
  using Stretch = detail::Stretch<32>;

  explicit Processor(Call& call) : call(call) {}

  template <class Step>
  void each(std::int64_t count, const Step& step, double /*cycles*/ = 0) const {
    launch(call, run_step<Step>, grid_over(call, count), count, step);
  }

  template <class Step>
  void each_up_to(const std::uint32_t* last, const Step& step) const {
    launch(call, run_step_up_to<Step>, grid_over(call, std::int64_t{2048} * call.card().multiprocessors), last, step);
  }

  template <class Step>
  void each(const Lattice& lattice, const Step& step, double /*cycles*/ = 0) const {
    launch(call, run_step_on<Step>, grid_over(call, lattice.count()), Places(lattice), step);
  }

  template <class Step>
  void each_stretch(const Lattice& lattice, const Step& step) const {
    launch(call, run_step_along<Step>, grid_over(call, 32 * lattice.blocks(stretch_length).count()), lattice, step);
  }

  template <class T>
  [[nodiscard]] T* zeros(std::int64_t count) const {
    T* data = call.scratch<T>(count);
    if (!call.is_query()) check(call.function(), cudaMemsetAsync(data, 0, count * sizeof(T), call.execution().stream));
    return data;
  }

  void sum_before(std::uint32_t* numbers, std::int64_t count) const { gpu::sum_before(call, numbers, count); }

  Call& call;
};

}  // namespace tamis::detail::gpu
