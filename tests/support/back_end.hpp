// The fixture that runs a test on each device, SIMD target and method.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tamis/methods.hpp"

namespace tamis::test {

struct BackEnd {
  std::string name;  ///< Such as "cuda_auto" or "cpu_AVX2_network".
  Device device = {};
  std::int64_t simd_target = 0;  ///< Highway's bit, or 0 for the best.
  std::string_view method = {};  ///< Empty for the automatic choice.
};

inline void PrintTo(const BackEnd& back_end, std::ostream* out) { *out << back_end.name; }

/// With the automatic choice of method.
inline const BackEnd on_cpu{"cpu_auto", Host{}};
inline const BackEnd on_cuda{"cuda_auto", Cuda{}};

/// The automatic choice and each forced method, on the GPU and on each SIMD target that this machine has.
std::vector<BackEnd> back_ends(Family family, bool for_volumes = false);

/// The automatic choice on each SIMD target that this machine has.
std::vector<BackEnd> automatic_on_each_target();
/// The same, and on the GPU.
std::vector<BackEnd> automatic_everywhere();

/// The value of an environment variable.
std::optional<std::int64_t> setting(const char* name);

/// Skips the test if it needs a GPU and there is none, or fails it if TAMIS_REQUIRE_GPU is 1.
class BackEndTest : public testing::TestWithParam<BackEnd> {
 protected:
  void SetUp() override;
  void TearDown() override;

  static Device device() { return GetParam().device; }

 private:
  std::optional<ForceMethod> forced_;
};

}  // namespace tamis::test

#define TAMIS_INSTANTIATE(Suite, values) INSTANTIATE_TEST_SUITE_P(, Suite, values, testing::PrintToStringParamName())
