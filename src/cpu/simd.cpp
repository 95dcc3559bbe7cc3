#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "tamis/device.hpp"

namespace tamis::detail::cpu::HWY_NAMESPACE {
const char* target_name() { return hwy::TargetName(HWY_TARGET); }
}  // namespace tamis::detail::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace tamis::detail::cpu {
HWY_EXPORT(target_name);
std::string_view best_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }
}  // namespace tamis::detail::cpu

std::string_view tamis::simd_target() { return detail::cpu::best_target(); }
#endif
