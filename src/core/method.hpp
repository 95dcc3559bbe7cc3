// An operation has a list of methods for each back end, best first, of which the last takes any job. The list and the
// rules that choose from it are in the operation's cpu/methods.cpp and cuda/methods.cpp.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/call.hpp"

namespace tamis::detail {

enum class Fit {
  unable,
  able,  ///< Right, but a later method is faster: used only when forced.
  preferred,
};

constexpr Fit fit_if(bool able, bool preferred = true) {
  return !able ? Fit::unable : preferred ? Fit::preferred : Fit::able;
}

template <class Job>
struct Method {
  std::string_view name;
  /// Whether the method is meant for the job, without planning it. Null for the general method.
  Fit (*fit)(const Job&, const Call&);
  /// Plans the job and runs it. If the plan finds no room, it returns false with nothing done, and the next method is
  /// tried. It takes all the scratch that it needs before it writes to an output.
  bool (*run)(const Job&, Call&);
  /// Whether it takes a stencil that has a `depth`.
  bool takes_volumes = false;
};

inline constexpr bool with_volumes = true;

template <class Job>
using Methods = std::span<const Method<Job>>;

std::string_view forced_method();
void record_method(std::string_view name);

/// Spares a `fit` its costly tests when the method would not be chosen whatever they say.
inline bool worth_a_look(bool preferred) { return preferred || !forced_method().empty(); }

/// Runs the forced method if it is able, else the first that is preferred. A CPU query only names it. False if
/// none ran, which cannot be in a list that has a general method.
template <class Job>
bool run_best(Methods<Job> methods, const Job& job, Call& call) {
  const auto has_run = [&](const Method<Job>& method, Fit least) {
    if constexpr (requires { job.stencil.depth; }) {
      if (job.stencil.depth != nullptr && !method.takes_volumes) return false;
    }
    if (method.fit != nullptr && method.fit(job, call) < least) return false;
    const Call::ScratchScope scope(call);
    if ((call.on_gpu() || !call.is_query()) && !method.run(job, call)) return false;
    record_method(method.name);
    return true;
  };
  if (const std::string_view forced = forced_method(); !forced.empty()) {
    for (const Method<Job>& method : methods) {
      if (method.name == forced && has_run(method, Fit::able)) return true;
    }
  }
  for (const Method<Job>& method : methods) {
    if (has_run(method, Fit::preferred)) return true;
  }
  return false;
}

/// Each operation defines these two for its job. The second exists only in a build with CUDA.
template <class Job>
Methods<Job> cpu_methods();
template <class Job>
Methods<Job> cuda_methods();

template <class Job>
Methods<Job> methods_on(Device device) {
  if (!device.is_cuda()) return cpu_methods<Job>();
  if constexpr (with_cuda) return cuda_methods<Job>();
  return {};
}

/// How a recipe runs an operation, as often as it likes within one call. A job that is empty does nothing, but its
/// window still counts toward the call's reach, so a description needs no code of its own.
template <class Job>
void run(const Job& job, Call& call) {
  if constexpr (requires { job.stencil; }) {
    if (call.is_describing()) call.reaches(job.stencil.reach());
    if (job.stencil.empty()) return;
  }
  run_best(methods_on<Job>(call.device()), job, call);
}

}  // namespace tamis::detail
