#pragma once

#include <cstddef>

/// For the arithmetic that both back ends share.
#ifdef __CUDACC__
#define TAMIS_HD __host__ __device__
#else
#define TAMIS_HD
#endif

namespace tamis::detail {

using Int128 = __int128_t;

/// For `a` >= 0 and `b` > 0.
template <class A, class B>
TAMIS_HD constexpr auto ceil_div(A a, B b) {
  return (a + b - 1) / b;
}

template <class A, class B>
TAMIS_HD constexpr auto round_up(A a, B multiple) {
  return ceil_div(a, multiple) * multiple;
}

/// `pointer` + `count`, except that null stays null, as scratch is in a query.
template <class T>
constexpr T* advanced(T* pointer, std::ptrdiff_t count) {
  return pointer == nullptr ? nullptr : pointer + count;
}

}  // namespace tamis::detail
