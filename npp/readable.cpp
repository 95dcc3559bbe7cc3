// Only the kernel knows for sure, but asking it is a quarter of all that a call's checks may cost. So the places where
// programs keep their weights are recognised first: the stack, the heap and static data.
#include "readable.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "memory.hpp"

namespace tamis::npp {
namespace {

const std::int64_t heap_at_load = address_of(sbrk(0));

bool is_on_heap(std::int64_t address) {
  return heap_at_load > 0 && address >= heap_at_load && address < address_of(sbrk(0));
}

Extent stack_of_thread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* base = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &base, &size);
  pthread_attr_destroy(&attributes);
  return {address_of(base), address_of(base) + static_cast<std::int64_t>(size)};
}

bool is_in_a_callers_frame(std::int64_t address) {
  thread_local const Extent stack = stack_of_thread();
  const std::int64_t frame = address_of(__builtin_frame_address(0));  // A coroutine's may lie elsewhere.
  return stack.begin <= frame && frame <= address && address < stack.end;
}

bool is_static([[maybe_unused]] std::int64_t address) {
#ifdef DLFO_EH_SEGMENT_TYPE  // glibc 2.35
  dl_find_object object;
  return _dl_find_object(reinterpret_cast<void*>(address), &object) == 0;
#else
  return false;
#endif
}

/// The kernel copies a signal set in before it looks at the (invalid) request, and answers EFAULT if it cannot.
/// No other system call tells this so cheaply, or is as sure to be allowed in a sandbox.
bool kernel_can_read(std::int64_t address) {
  const std::int64_t word = address & ~std::int64_t{7};
  const int saved = errno;
  const bool faults = word == 0 || (syscall(SYS_rt_sigprocmask, -1, word, nullptr, 8) == -1 && errno == EFAULT);
  errno = saved;
  return !faults;
}

}  // namespace

bool is_readable(std::int64_t address) {
  return is_on_heap(address) || is_in_a_callers_frame(address) || is_static(address) || kernel_can_read(address);
}

}  // namespace tamis::npp
