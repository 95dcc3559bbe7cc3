// Several threads each take a file from decoding to encoding. Only one at a time filters, since a filter fills the
// machine by itself; meanwhile the others are in their codecs.
#include "run.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "evaluate.hpp"
#include "pictures.hpp"
#include "plan.hpp"
#include "report.hpp"

namespace tamis::cli {
namespace {

/// The flags that would let a format hold what it refused.
const char* remedy(ErrorCode code, Type type) {
  switch (code) {
    case ErrorCode::bad_type:
      if (type == Type::bf16) return "; write .raw or .csv, or widen them with --type f32";
      return "; write .tif or .npy, or round them with --type u8, or rescale them with 'then convert --stretch --type "
             "u8'";
    case ErrorCode::bad_value:
      return "; write .tif or .npy, or add 'then convert' with --drop-alpha, --colour rgb or --channel N";
    case ErrorCode::bad_size: return "; write .tif or .npy, or choose one with --page N";
    default: return "";
  }
}

class Runner {
 public:
  explicit Runner(const Command& command) : command_(command), evaluator_(command, times_) {
    const bool filters =
        std::ranges::any_of(command.chain.links(), [](const auto& link) { return link.step->is_filter(); });
    if (command.device == DeviceChoice::cpu || (command.device == DeviceChoice::automatic && !filters)) return;
    const GpuList list = times_.measure("start CUDA", gpus);
    if (!list.devices.empty()) {
      device_ = Cuda{};
    } else if (command.device == DeviceChoice::cuda) {
      throw Error(ErrorCode::no_gpu, "--device cuda: " + list.why_none);
    }
  }

  void process(const Job& job) {
    Picture picture = times_.measure("decode", [&] { return io::read_picture(job.input, command_.read); });
    try {
      Picture result = filter(picture);
      picture = command_.compare ? montage(std::array<const Picture*, 2>{&picture, &result}, 2) : std::move(result);
    } catch (const Error& error) {
      throw Error(error.code(), job.input.string() + ": " + error.what());
    }
    times_.measure("encode", [&] { return write(job.output, picture), true; });
  }

  [[nodiscard]] const Times& times() const { return times_; }

 private:
  Picture filter(const Picture& input) {
    evaluator_.check(input);
    const std::scoped_lock lock(filtering_);
    try {
      return evaluator_.evaluate(input, device_);
    } catch (const Error& error) {
      const ErrorCode code = error.code();
      const bool gpu_at_fault =
          code == ErrorCode::out_of_memory || code == ErrorCode::cuda || code == ErrorCode::no_gpu;
      if (!gpu_at_fault || !device_.is_cuda() || command_.device == DeviceChoice::cuda) throw;
    }
    return evaluator_.evaluate(input, Host{});
  }

  void write(const std::filesystem::path& path, const Picture& picture) const {
    io::WriteOptions options = command_.write;
    options.metadata = picture.metadata;
    if (!options.format) options.format = io::format_of(path).value_or(picture.format);
    try {
      io::write(path, picture.image, options);
    } catch (const Error& error) {
      throw Error(error.code(), std::string(error.what()) + remedy(error.code(), picture.image.type()));
    }
  }

  const Command& command_;
  Times times_;
  Evaluator evaluator_;
  Device device_;
  std::mutex filtering_;
};

std::string failure_of(Runner& runner, const Job& job) {
  try {
    runner.process(job);
    return {};
  } catch (const std::bad_alloc&) {
    return job.input.string() + ": out of memory";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

bool run(const Command& command) {
  const Plan plan = make_plan(command);
  Runner runner(command);
  if (!plan.folder.empty()) std::filesystem::create_directories(plan.folder);

  Progress progress(plan.jobs.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < plan.jobs.size(); i = next++) progress.done(failure_of(runner, plan.jobs[i]));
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
