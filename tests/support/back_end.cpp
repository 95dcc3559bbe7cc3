#include "support/back_end.hpp"

#include <hwy/targets.h>

#include <cstdlib>

#include "support/text.hpp"

namespace tamis::test {
namespace {

/// The targets that both the machine and the library have, best first.
std::vector<std::int64_t> simd_targets() {
  std::vector<std::int64_t> targets;
  for (std::int64_t rest = hwy::SupportedTargets() & ~(HWY_SCALAR | HWY_EMU128); rest != 0; rest &= rest - 1) {
    const std::int64_t target = rest & -rest;
    hwy::SetSupportedTargetsForTest(target);
    if (simd_target() == hwy::TargetName(target)) targets.push_back(target);
  }
  hwy::SetSupportedTargetsForTest(0);
  return targets;
}

}  // namespace

std::vector<BackEnd> back_ends(Family family, bool for_volumes) {
  std::vector<BackEnd> result{on_cpu, on_cuda};
  std::vector<std::string_view> tuned = methods(family, Host{});
  result.push_back({text("cpu_", tuned.back()), Host{}, 0, tuned.back()});
  tuned.pop_back();
  const std::vector<std::int64_t> targets = simd_targets();
  for (const std::int64_t target : targets) {
    for (const std::string_view method : tuned) {
      // They only rearrange a job for the other methods. tests/cpu/fold_test.cpp folds on every target.
      if ((method == "line" || method == "folded") && target != targets.front()) continue;
      result.push_back({text("cpu_", hwy::TargetName(target), '_', method), Host{}, target, method});
    }
  }
  for (const std::string_view method : methods(family, Cuda{})) {
    const bool needs_a_depth = method == "ring" || method == "cube" || method == "bisection";
    // These take few formulas, whose tests name them.
    if (family == Family::moments && (method == "vectors" || method == "strips")) continue;
    if (for_volumes || !needs_a_depth) result.push_back({text("cuda_", method), Cuda{}, 0, method});
  }
  return result;
}

std::vector<BackEnd> automatic_on_each_target() {
  std::vector<BackEnd> result;
  for (const std::int64_t target : simd_targets())
    result.push_back({text("cpu_", hwy::TargetName(target), "_auto"), Host{}, target});
  return result;
}

std::vector<BackEnd> automatic_everywhere() {
  std::vector<BackEnd> result = automatic_on_each_target();
  result.push_back(on_cuda);
  return result;
}

std::optional<std::int64_t> setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? std::optional(std::stoll(value)) : std::nullopt;
}

void BackEndTest::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().simd_target);
  forced_.emplace(GetParam().method);
  if (!device().is_cuda()) return;
  static const GpuList found = gpus();
  if (!found.devices.empty()) return;
  if (setting("TAMIS_REQUIRE_GPU") == 1) FAIL() << found.why_none;
  GTEST_SKIP() << found.why_none;
}

void BackEndTest::TearDown() { hwy::SetSupportedTargetsForTest(0); }

}  // namespace tamis::test
