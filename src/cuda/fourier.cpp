#include "cuda/fourier.hpp"

#include <cufft.h>
#include <dlfcn.h>

#include <bit>
#include <map>
#include <mutex>
#include <string>

#include "cuda/capture.hpp"

namespace tamis::detail::gpu {
namespace {

struct Library {
  void* handle = dlopen(("libcufft.so." + std::to_string(CUFFT_VER_MAJOR)).c_str(), RTLD_LAZY | RTLD_LOCAL);

  template <class Function>
  Function* find(const char* name) const {
    return handle == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(handle, name));
  }

  decltype(&cufftCreate) create = find<decltype(cufftCreate)>("cufftCreate");
  decltype(&cufftSetAutoAllocation) set_allocation = find<decltype(cufftSetAutoAllocation)>("cufftSetAutoAllocation");
  decltype(&cufftMakePlanMany) make_plan = find<decltype(cufftMakePlanMany)>("cufftMakePlanMany");
  decltype(&cufftSetStream) set_stream = find<decltype(cufftSetStream)>("cufftSetStream");
  decltype(&cufftSetWorkArea) set_work_area = find<decltype(cufftSetWorkArea)>("cufftSetWorkArea");
  decltype(&cufftExecC2C) execute = find<decltype(cufftExecC2C)>("cufftExecC2C");
};

const Library& cufft() {
  static const Library library = [] {
    const RelaxedCapture relaxed;
    return Library{};
  }();
  return library;
}

void check(const Call& call, cufftResult status) {
  if (status == CUFFT_SUCCESS) return;
  call.refuse(status == CUFFT_ALLOC_FAILED ? ErrorCode::out_of_memory : ErrorCode::cuda, "cuFFT reports error ",
              static_cast<int>(status));
}

struct Plan {
  cufftHandle handle;
  std::size_t work_bytes;
};

/// A plan holds its stream and work area, so only one thread at a time may use it.
std::mutex plans_mutex;

/// Plans take milliseconds to make, and are kept. To keep them few, `count` is a power of two.
const Plan& plan_for(const Call& call, Size size, int count) {
  static std::map<std::array<int, 4>, Plan> plans;
  int sides[] = {static_cast<int>(size.height), static_cast<int>(size.width)};
  const std::array key{call.device().index(), sides[0], sides[1], count};
  if (const auto known = plans.find(key); known != plans.end()) return known->second;
  const RelaxedCapture relaxed;
  Plan plan{};
  check(call, cufft().create(&plan.handle));
  check(call, cufft().set_allocation(plan.handle, 0));
  check(call,
        cufft().make_plan(plan.handle, 2, sides, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, count, &plan.work_bytes));
  return plans[key] = plan;
}

}  // namespace

bool has_fourier() { return cufft().handle != nullptr; }

Fourier::Fourier(Call& call, Size size, int most_planes) : call_(call), size_(size) {
  std::size_t bytes = 0;
  {
    const std::lock_guard lock(plans_mutex);
    for (int count = 1; count <= most_planes; count *= 2)
      bytes = std::max(bytes, plan_for(call, size, count).work_bytes);
  }
  work_area_ = call.scratch(bytes);
}

void Fourier::operator()(float2* planes, int count, Direction direction) const {
  if (call_.is_query()) return;
  const std::lock_guard lock(plans_mutex);
  while (count > 0) {
    const auto part = static_cast<int>(std::bit_floor(static_cast<unsigned>(count)));
    const cufftHandle plan = plan_for(call_, size_, part).handle;
    check(call_, cufft().set_stream(plan, call_.execution().stream));
    check(call_, cufft().set_work_area(plan, work_area_));
    check(call_,
          cufft().execute(plan, planes, planes, direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE));
    planes += part * size_.area();
    count -= part;
  }
}

}  // namespace tamis::detail::gpu
