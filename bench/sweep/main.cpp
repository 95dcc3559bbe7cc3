// Looks for cliffs: calls that take much longer than an ordinary one, for their type, shape or window. Writes TSV.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <regex>
#include <tuple>

#include "limits.hpp"
#include "rows/inputs.hpp"
#include "tamis/methods.hpp"

namespace bench {
namespace {

using namespace tamis;

struct Timing {
  double ms;
  std::string method;
};

class Timer {
 public:
  explicit Timer(Device device) : device_(device) {}

  /// The result is checked, and then the quickest of a few runs of calls counts.
  const Timing& operator()(const Call& call) {
    const auto known = timings_.find(call.name());
    return known != timings_.end() ? known->second : timings_[call.name()] = measure(call, true);
  }

  /// Two calls take turns, since a machine's speed may have drifted between their first timings. Returns the least of
  /// these new times for each.
  std::pair<double, double> side_by_side(const Call& a, const Call& b) {
    std::pair best{HUGE_VAL, HUGE_VAL};
    for (int turn = 0; turn < 3; ++turn)
      best = {std::min(best.first, measure(a, false).ms), std::min(best.second, measure(b, false).ms)};
    return best;
  }

 private:
  struct Input {
    Image on_host;
    Image on_device;
  };

  Timing measure(const Call& call, bool checks) {
    const Row row(call.row);
    const Input& src = input_for(row, call);
    Image dst(row.output_type, call.size, row.channels, device_, call.batch);
    const auto time_of = [&](int calls) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < calls; ++i) row.run(src.on_device, dst.view(), {});
      Image::from(dst.view().item(0).crop({0, 0, 1, 1}), Host{});  // Waits for the device.
      return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / calls;
    };
    time_of(1);
    Timing timing{time_of(1), std::string(last_method())};
    if (checks) check(row, src.on_host, dst, Rounding::nearest_even);
    constexpr double run_ms = 5;
    for (int run = 0; run < 3 && timing.ms < 10 * run_ms; ++run)
      timing.ms = std::min(timing.ms, time_of(1 + static_cast<int>(run_ms / timing.ms)));
    return timing;
  }

  const Input& input_for(const Row& row, const Call& call) {
    const std::string samples = std::string(name(row.type)) + '/' + std::to_string(row.channels) +
                                (row.missing.value ? row.window_name.substr(row.window_name.find('@')) : "");
    const Call image{row.is_distance() ? row.window_name : samples, call.size, call.batch};
    const auto [input, is_new] = inputs_.try_emplace(image.name());
    if (is_new) {
      input->second.on_host = row.is_distance() ? sites(row.window_name, {}, call.size, call.batch)
                                                : noise(row.type, call.size, row.channels, call.batch);
      punch_holes(row, input->second.on_host);
      input->second.on_device = Image::from(input->second.on_host, device_);
    }
    return input->second;
  }

  Device device_;
  std::map<std::string, Input> inputs_;
  std::map<std::string, Timing> timings_;
};

struct Settings {
  std::pair<std::int64_t, std::int64_t> size = {3840, 2160};
  std::string only;
  bool cuda = false;
  bool all = false;
};

int run(const Settings& settings) {
  Timer timer(settings.cuda ? Device(Cuda{}) : Device(Host{}));
  const std::regex wanted(settings.only);
  std::puts("group\tcall\tms\tordinary_ms\tratio\tlimit\tmethod");
  int status = 0;
  for (const Limit& limit : limits({settings.size.first, settings.size.second}, settings.cuda)) {
    const std::string name = limit.call.name();
    if (!std::regex_search(limit.group + ' ' + name, wanted)) continue;
    try {
      Timing timing = timer(limit.call);
      double ordinary = timer(limit.ordinary).ms;
      // A shared processor drifts by a third, which could take a call to either side of its limit.
      if (!settings.cuda && timing.ms > 0.7 * limit.most * ordinary)
        std::tie(timing.ms, ordinary) = timer.side_by_side(limit.call, limit.ordinary);
      if (!settings.all && timing.ms <= limit.most * ordinary) continue;
      std::printf("%s\t%s\t%.4g\t%.4g\t%.2f\t%.2g\t%s\n", limit.group.c_str(), name.c_str(), timing.ms, ordinary,
                  timing.ms / ordinary, limit.most, timing.method.c_str());
      std::fflush(stdout);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
      status = 1;
    }
  }
  return status;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  bench::Settings settings;
  CLI::App app("Prints the calls that take too much longer than an ordinary one");
  app.add_flag("--cuda", settings.cuda, "On the GPU, not the CPU");
  app.add_option("--size", settings.size, "An ordinary image's WIDTHxHEIGHT")->delimiter('x');
  app.add_option("--only", settings.only, "A regular expression to find in a row's group and call");
  app.add_flag("--all", settings.all, "Also print those within their limit");
  CLI11_PARSE(app, count, arguments);
  try {
    return bench::run(settings);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tamis_sweep: %s\n", error.what());
    return 1;
  }
}
