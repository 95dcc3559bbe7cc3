// Circumstances that a program may put its calls in.
#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <thread>

#include "cuda/runtime.hpp"

namespace tamis::test {

/// Does `work` on another thread while this one captures a graph in global mode, and expects both to succeed.
inline void expect_to_work_beside_a_capture(const std::function<void()>& work) {
  const SideStream stream;
  void* bytes = nullptr;
  check(cudaMalloc(&bytes, 16));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(cudaMemsetAsync(bytes, 0, 16, stream));
  std::thread([&] { EXPECT_NO_THROW(work()); }).join();
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  if (graph != nullptr) check(cudaGraphDestroy(graph));
  cudaGetLastError();
  check(cudaFree(bytes));
}

/// For what lasts as long as a process. The new one runs the test from its start, and is no fork of this one's context.
inline void expect_in_a_new_process(const std::function<bool()>& holds) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(holds() ? 0 : 1), testing::ExitedWithCode(0), "");
}

/// As `ulimit -v` does, leaving 32 GiB: plenty for cudaMalloc, but too little for an H100's pool.
inline void limit_address_space() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t most = pages * sysconf(_SC_PAGESIZE) + (rlim_t{32} << 30);
  const rlimit limit{most, most};
  if (setrlimit(RLIMIT_AS, &limit) != 0) throw std::runtime_error("setrlimit failed");
}

}  // namespace tamis::test
