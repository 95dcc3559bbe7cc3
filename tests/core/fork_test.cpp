// A child of a process that has other threads in the library.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "tamis/device.hpp"

namespace tamis::test {
namespace {

TEST(Fork, AChildLocatesMemoryWhateverAnotherThreadWasDoing) {
  if (!gpus().devices.empty()) GTEST_SKIP() << "CUDA's driver does not survive a fork";
  const int number = 0;
  ASSERT_EQ(locate(&number).kind, Allocation::Kind::unknown);
  const std::jthread other([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) static_cast<void>(locate(&number));
  });
  for (int turn = 0; turn < 30; ++turn) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      alarm(10);
      _exit(locate(&number).kind == Allocation::Kind::unknown ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0) << "fork " << turn;
  }
}

}  // namespace
}  // namespace tamis::test
