// Several threads each take a file from decoding to encoding. Within a file, the next part is decoded and the last is
// encoded while this one is filtered. Only one part at a time is filtered, since a filter fills the machine by itself.
#include "run.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <thread>

#include "evaluate.hpp"
#include "output.hpp"
#include "partition.hpp"
#include "pictures.hpp"

namespace tamis::cli {
namespace {

/// Puts the input's name on an error of `action`. Those of readers and writers have their own.
template <class Action>
auto naming(const Job& job, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.code(), job.input.string() + ": " + error.what());
  }
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

/// The voxels of the files that a part is made from.
struct Loaded {
  Cuboids cuboids;
  Slots slots;
};

class Runner {
 public:
  Runner(const Command& command, std::size_t jobs) : command_(command), jobs_(jobs) {
    for (const auto& file : command.chain.files()) {
      others_.emplace(file.second, times_.measure("decode", [&] { return Input::open_other(file.first, command); }));
    }
    if (command.device == DeviceChoice::cuda && gpu_list().devices.empty()) {
      throw Error(ErrorCode::no_gpu, "--device cuda: " + gpu_list().why_none);
    }
  }

  /// Calls `advance` with the share that is done.
  Warnings process(const Job& job, const std::function<void(double)>& advance) {
    Input input = times_.measure("decode", [&] { return Input::open(job.input, command_); });
    Files files(command_.chain.slot_count());
    files[Chain::input_slot] = &input;
    for (auto& [slot, other] : others_) files[slot] = &other;
    const Survey survey = naming(job, [&] { return Survey(command_, files); });
    Output output(command_, job, survey, input.tile());
    Device device = choose_device(survey);
    const Partition parts = naming(job, [&] { return Partition(command_, files, survey, output.block(), device); });
    Warnings warnings = output.warnings();
    warnings.insert(survey.warnings().begin(), survey.warnings().end());

    const auto decode = [&](std::int64_t index) {
      Loaded loaded = times_.measure("decode", [&] { return load(files, survey, parts[index]); });
      if (index + 1 == parts.count()) input.close();
      return loaded;
    };
    const auto encode = [&](const Product& result, std::int64_t index) {
      times_.measure("encode", [&] { return output.write(result, parts[index]), true; });
      if (parts.count() > 1) advance(static_cast<double>(index + 1) / static_cast<double>(parts.count()));
    };
    std::future<Loaded> decoded = std::async(std::launch::deferred, decode, 0);
    std::future<void> encoded;
    for (std::int64_t index = 0; index < parts.count(); ++index) {
      Loaded loaded = decoded.get();
      const bool last = index + 1 == parts.count();
      if (!last) decoded = std::async(std::launch::async, decode, index + 1);
      Product result = naming(job, [&] { return filter(survey, std::move(loaded), device, warnings); });
      if (encoded.valid()) encoded.get();
      encoded = std::async(last ? std::launch::deferred : std::launch::async, encode, std::move(result), index);
    }
    encoded.get();
    times_.measure("encode", [&] { return output.commit(), true; });
    return warnings;
  }

  [[nodiscard]] const Times& times() const { return times_; }

 private:
  const GpuList& gpu_list() {
    std::call_once(started_, [&] { gpus_ = times_.measure("start CUDA", gpus); });
    return gpus_;
  }

  Device choose_device(const Survey& survey) {
    const int cores = std::min(command_.threads > 0 ? command_.threads : INT32_MAX, usable_cores());
    const bool wanted = command_.device == DeviceChoice::cuda ||
                        (command_.device == DeviceChoice::automatic && survey.repays_gpu(jobs_, cores));
    return wanted && !gpu_list().devices.empty() ? Device(Cuda{}) : Host{};
  }

  static Loaded load(const Files& files, const Survey& survey, Part part) {
    Loaded loaded{survey.cuboids_for(part.cuboid), Slots(files.size())};
    for (Chain::Slot slot = 0; slot < files.size(); ++slot) {
      if (files[slot] == nullptr || loaded.cuboids[slot].width == 0) continue;
      part.cuboid = loaded.cuboids[slot];
      loaded.slots[slot] = std::make_shared<Picture>(files[slot]->read(part, survey.stacking()));
    }
    return loaded;
  }

  /// If the GPU was not asked for and fails, `device` becomes the host.
  Product filter(const Survey& survey, Loaded loaded, Device& device, Warnings& warnings) {
    const std::scoped_lock lock(filtering_);
    const auto input = command_.compare ? loaded.slots[Chain::input_slot] : nullptr;
    const auto run = [&](Slots slots) {
      Product result = evaluate(command_, survey, loaded.cuboids, std::move(slots), device, times_, warnings);
      if (input) result.picture = montage(std::array<const Picture*, 2>{input.get(), &result.picture}, 2);
      return result;
    };
    if (!device.is_cuda() || command_.device == DeviceChoice::cuda) return run(std::move(loaded.slots));
    try {
      return run(loaded.slots);
    } catch (const Error& error) {
      const ErrorCode code = error.code();
      if (code != ErrorCode::out_of_memory && code != ErrorCode::cuda && code != ErrorCode::no_gpu) throw;
    }
    device = Host{};
    return run(std::move(loaded.slots));
  }

  const Command& command_;
  std::size_t jobs_;
  Times times_;
  std::map<Chain::Slot, Input> others_;
  std::once_flag started_;
  GpuList gpus_;
  std::mutex filtering_;
};

void run_job(Runner& runner, const Job& job, Progress& progress) {
  double reported = 0;
  std::string failure;
  try {
    const auto advance = [&](double done) { progress.advance(done - std::exchange(reported, done)); };
    for (const std::string& warning : runner.process(job, advance)) progress.warn(job.output.string(), warning);
  } catch (const std::bad_alloc&) {
    failure = job.input.string() + ": out of memory";
  } catch (const std::exception& error) {
    failure = error.what();
  }
  progress.done(1 - reported, failure);
}

}  // namespace

bool run(const Command& command) {
  const Plan plan = make_plan(command);
  Runner runner(command, plan.jobs.size());
  if (!plan.folder.empty()) std::filesystem::create_directories(plan.folder);

  Progress progress(plan.jobs.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < plan.jobs.size(); i = next++) run_job(runner, plan.jobs[i], progress);
  };
  const std::size_t jobs = command.jobs > 0 ? command.jobs : std::clamp(std::thread::hardware_concurrency(), 3U, 16U);
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min(jobs, plan.jobs.size())) others.emplace_back(work);
    work();
  }
  const bool all_written = progress.finish();
  if (command.time && (all_written || plan.jobs.size() > 1)) runner.times().print();
  return all_written;
}

}  // namespace tamis::cli
