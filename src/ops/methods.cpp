#include "tamis/methods.hpp"

#include <utility>

#include "ops/bilateral/op.hpp"
#include "ops/box/op.hpp"
#include "ops/components/op.hpp"
#include "ops/correlate/op.hpp"
#include "ops/distance/op.hpp"
#include "ops/extrema/op.hpp"
#include "ops/flooding/op.hpp"
#include "ops/gradient/op.hpp"
#include "ops/moments/op.hpp"
#include "ops/pyramid/op.hpp"
#include "ops/rank/op.hpp"
#include "ops/ridges/op.hpp"
#include "ops/volume_distance/op.hpp"

namespace tamis {
namespace {

thread_local std::string_view forced;
thread_local std::string_view last;

template <class Job>
std::vector<std::string_view> names_on(Device device) {
  std::vector<std::string_view> names;
  for (const auto& method : detail::methods_on<Job>(device)) names.push_back(method.name);
  return names;
}

}  // namespace

std::string_view detail::forced_method() { return forced; }
void detail::record_method(std::string_view name) { last = name; }

std::vector<std::string_view> methods(Family family, Device device) {
  switch (family) {
    case Family::convolve: return names_on<detail::Correlation>(device);
    case Family::box: return names_on<detail::BoxSum>(device);
    case Family::morphology: return names_on<detail::Extremum>(device);
    case Family::median: return names_on<detail::Ranking>(device);
    case Family::distance: return names_on<detail::DistanceMap>(device);
    case Family::gradient: return names_on<detail::Gradient>(device);
    case Family::volume_distance: return names_on<detail::VolumeDistanceMap>(device);
    case Family::components: return names_on<detail::Components>(device);
    case Family::flooding: return names_on<detail::Flooding>(device);
    case Family::ridges: return names_on<detail::Ridges>(device);
    case Family::bilateral: return names_on<detail::BilateralMean>(device);
    case Family::pyramid: return names_on<detail::PyramidStep>(device);
    case Family::moments: return names_on<detail::Moments>(device);
  }
  return {};
}

ForceMethod::ForceMethod(std::string_view name) : previous_(std::exchange(forced, name)) {}
ForceMethod::~ForceMethod() { forced = previous_; }

std::string_view last_method() { return last; }

}  // namespace tamis
