// Chooses among the copies of a kernel that Highway compiles, one for each SIMD target.
//
// Kernels work on whole rows and are reached through pointers, so the code that plans and feeds them is
// plain C++, compiled once. Highway's fallback targets get no kernels: such a machine runs the general methods.
#pragma once

#include <hwy/detect_targets.h>

#include <cstdint>

/// In a file that Highway includes once for each target: whether this one gets kernels.
#define TAMIS_SIMD (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

/// This machine's copy of `function`, which is declared with the same type outside the targets' namespaces.
#define TAMIS_DISPATCH(function)                                 \
  ::tamis::detail::cpu::for_this_machine<decltype(&(function))>( \
      HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function), TAMIS_CHOOSE_NEON(function))

namespace tamis::detail::cpu {

/// Highway's bit for the best target that both the build and the machine have.
std::int64_t best_target();

inline bool has_simd() { return (best_target() & (HWY_SCALAR | HWY_EMU128)) == 0; }

template <class Pointer>
Pointer for_this_machine(Pointer avx3, Pointer avx2, Pointer sse4, Pointer neon) {
  const std::int64_t target = best_target();
  return target == HWY_AVX3 ? avx3 : target == HWY_AVX2 ? avx2 : target == HWY_SSE4 ? sse4 : neon;
}

}  // namespace tamis::detail::cpu

// The NEON that every aarch64 has, under the name that this Highway gives it.
#ifdef HWY_NEON_WITHOUT_AES
#define TAMIS_CHOOSE_NEON HWY_CHOOSE_NEON_WITHOUT_AES
#else
#define TAMIS_CHOOSE_NEON HWY_CHOOSE_NEON
#endif
