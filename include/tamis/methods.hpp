// For tests and benchmarks: which algorithm a call uses. Methods and their names change from release to release.
#pragma once

#include <string_view>
#include <vector>

#include "tamis/device.hpp"

namespace tamis {

enum class Family {
  convolve,
  box,
  morphology,
  median,
  distance,
  gradient,
  volume_distance,
  components,
  flooding,
  ridges,
  bilateral,
  pyramid,
  moments
};

/// The names of a family's methods on a device. The last is the general one, which takes any call.
TAMIS_API std::vector<std::string_view> methods(Family family, Device device);

/// While it lives, this thread's calls use the named method wherever it can do the job, however slowly.
class TAMIS_API ForceMethod {
 public:
  /// `name` must outlive this object. An empty name restores the automatic choice.
  explicit ForceMethod(std::string_view name);
  ~ForceMethod();
  ForceMethod(const ForceMethod&) = delete;
  ForceMethod& operator=(const ForceMethod&) = delete;

 private:
  std::string_view previous_;
};

/// The method that this thread's latest call used.
TAMIS_API std::string_view last_method();

}  // namespace tamis
