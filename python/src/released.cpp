#include "released.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace tamis::python {

void Released::poll() {
  if (std::this_thread::get_id() != caller_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return;
  // To take the GIL from a busy thread costs milliseconds, so a short call never does.
  const bool is_first = next_look_.time_since_epoch().count() == 0;
  next_look_ = now + std::chrono::milliseconds(100);
  if (is_first) return;
  acquire();
  std::exception_ptr raised;
  if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nanobind::python_error());
  PyEval_SaveThread();
  if (raised) std::rethrow_exception(raised);
}

void Released::acquire() const {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // At exit, Python before 3.14 ends a daemon thread here by unwinding it, which would abort the process.
    for (;;) pause();
  }
}

int threads_or_default(int threads) {
  const char* setting = threads == 0 ? std::getenv("OMP_NUM_THREADS") : nullptr;
  return setting == nullptr ? threads : static_cast<int>(std::clamp(std::strtol(setting, nullptr, 10), 0L, 1L << 20));
}

}  // namespace tamis::python
