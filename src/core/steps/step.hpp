// An algorithm in steps is written once, for the `Processor` of either back end (cpu/processor.hpp,
// cuda/processor.cuh).
//
// `processor.each(places, step)` runs a step on every place, on many threads and in no order, and the next step sees
// all that it wrote. Within one step, threads share memory only through the functions here.
#pragma once

#include <atomic>
#include <bit>

#include "core/method.hpp"
#include "core/steps/lattice.hpp"

namespace tamis::detail {

/// The pixels of one row that a thread takes: every `Lanes`th from `first`, `count` in all.
template <int Lanes>
struct Stretch {
  static constexpr int lanes = Lanes;
  Voxel first;
  int count;
};

/// The method that runs a job's steps.
template <class Job, class Processor, void (*Solve)(const Job&, Processor&)>
inline constexpr Method<Job> in_steps{"general", nullptr, [](const Job& job, Call& call) {
                                        Processor processor(call);
                                        Solve(job, processor);
                                        return true;
                                      }};

/// The list of a job that has no other.
template <class Job, class Processor, void (*Solve)(const Job&, Processor&)>
Methods<Job> only_steps() {
  return {&in_steps<Job, Processor, Solve>, 1};
}

TAMIS_HD inline int count_bits(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return std::popcount(word);
#endif
}

/// The place of the lowest bit that is set, of which there is one.
TAMIS_HD inline int first_bit(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(word)) - 1;
#else
  return std::countr_zero(word);
#endif
}

/// Relaxed operations on unsigned integers of 32 or 64 bits.
namespace atomic {

#ifdef __CUDA_ARCH__
template <class T>
__device__ auto* native(T& target) {
  return reinterpret_cast<std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>*>(&target);
}
#endif

template <class T>
TAMIS_HD T load(T& target) {
#ifdef __CUDA_ARCH__
  return static_cast<volatile T&>(target);
#else
  return std::atomic_ref(target).load(std::memory_order_relaxed);
#endif
}

/// Any value that the target has had during this step. A GPU can take it from a multiprocessor's own cache, where many
/// threads that want the same one do not queue.
template <class T>
TAMIS_HD T glance(T& target) {
#ifdef __CUDA_ARCH__
  return target;
#else
  return load(target);
#endif
}

template <class T>
TAMIS_HD void store(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  static_cast<volatile T&>(target) = value;
#else
  std::atomic_ref(target).store(value, std::memory_order_relaxed);
#endif
}

/// Returns the old value.
template <class T>
TAMIS_HD T add(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(native(target), value);
#else
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Stores `value` if the target is `expected`, and returns what it was.
template <class T>
TAMIS_HD T replace(T& target, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(native(target), expected, value);
#else
  std::atomic_ref(target).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

/// Raises the target to `value`, and returns whether it was less.
template <class T>
TAMIS_HD bool raise(T& target, std::type_identity_t<T> value) {
  T seen = glance(target);
#ifdef __CUDA_ARCH__
  return seen < value && atomicMax(native(target), value) < value;
#else
  while (seen < value && !std::atomic_ref(target).compare_exchange_weak(seen, value, std::memory_order_relaxed))
    continue;
  return seen < value;
#endif
}

template <class T>
TAMIS_HD void lower(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  atomicMin(native(target), value);
#else
  T seen = load(target);
  while (seen > value && !std::atomic_ref(target).compare_exchange_weak(seen, value, std::memory_order_relaxed))
    continue;
#endif
}

}  // namespace atomic
}  // namespace tamis::detail
