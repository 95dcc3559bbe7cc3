#include "cpu/simd.hpp"

#include "tamis/device.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace tamis::detail::cpu::HWY_NAMESPACE {
std::int64_t own_target() { return HWY_TARGET; }
}  // namespace tamis::detail::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace tamis::detail::cpu {
HWY_EXPORT(own_target);
std::int64_t best_target() { return HWY_DYNAMIC_DISPATCH(own_target)(); }
}  // namespace tamis::detail::cpu

std::string_view tamis::simd_target() { return hwy::TargetName(detail::cpu::best_target()); }
#endif
