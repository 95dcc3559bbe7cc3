// The time that a call spends away from the interpreter.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

#include "tamis/execution.hpp"

namespace tamis::python {

/// Releases the GIL for its life. As a watcher it takes it back now and then, to let a signal such as Ctrl-C raise.
class Released final : public Watcher {
 public:
  Released() : state_(PyEval_SaveThread()) {}
  ~Released() override { acquire(); }
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;

  void poll() override;

 private:
  void acquire() const;

  PyThreadState* state_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_look_ = {};
};

/// `threads`, or for 0 what OMP_NUM_THREADS says. It needs the GIL, under which Python changes the environment.
int threads_or_default(int threads);

}  // namespace tamis::python
