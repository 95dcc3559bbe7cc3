// A family offers each back end's methods as a list, best first; the last is general.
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
  Fit (*fit)(const Job&, const Call&);  ///< Null for the general method.
  /// Takes all the scratch it needs before it writes to an output.
  void (*run)(const Job&, Call&);
};

template <class Job>
using Methods = std::span<const Method<Job>>;

std::string_view forced_method();
void record_method(std::string_view name);

/// Spares a `fit` its costly tests when the method would not be chosen whatever they say.
inline bool worth_a_look(bool preferred) { return preferred || !forced_method().empty(); }

/// Runs the forced method if it is able, else the first that is preferred. A CPU query only names it.
template <class Job>
void run_best(Methods<Job> methods, const Job& job, Call& call) {
  const auto fit = [&](const Method<Job>& method) { return method.fit ? method.fit(job, call) : Fit::preferred; };
  const Method<Job>* chosen = nullptr;
  if (const std::string_view forced = forced_method(); !forced.empty()) {
    for (const Method<Job>& method : methods) {
      if (method.name == forced && fit(method) != Fit::unable) chosen = &method;
    }
  }
  for (auto method = methods.begin(); chosen == nullptr; ++method) {
    if (fit(*method) == Fit::preferred) chosen = &*method;
  }
  const Call::ScratchScope scope(call);
  if (call.on_gpu() || !call.is_query()) chosen->run(job, call);
  record_method(chosen->name);
}

/// Each family defines these two for its job. The second exists only in a build with CUDA.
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

template <class Job>
void run(const Job& job, Call& call) {
  run_best(methods_on<Job>(call.device()), job, call);
}

}  // namespace tamis::detail
