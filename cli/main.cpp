#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include "command.hpp"
#include "report.hpp"
#include "run.hpp"

namespace {

enum Status { success = 0, failure = 1, misuse = 2 };

void print_version() { std::printf("tamis %s\n", std::string(tamis::version()).c_str()); }

void print_info() {
  print_version();
  const tamis::GpuList list = tamis::gpus();
  if (list.devices.empty()) std::printf("GPU: none (%s)\n", list.why_none.c_str());
  for (int index = 0; const tamis::GpuInfo& gpu : list.devices) {
    std::printf("GPU %d: %s, sm_%d, %zu MiB\n", index++, gpu.name.c_str(), gpu.compute_capability, gpu.memory >> 20);
  }
  std::printf("SIMD: %s\n", std::string(tamis::simd_target()).c_str());
}

Status dispatch(std::vector<std::string> arguments) {
  using namespace tamis::cli;
  if (arguments.size() == 2 && arguments[0] == "help") arguments = {arguments[1], "--help"};
  if (arguments.empty()) throw UsageError("name a filter, as in: tamis median in.png out.png; tamis --help lists them");
  const std::string& first = arguments.front();
  if (first == "--help" || first == "-h" || first == "help") {
    print_help();
  } else if (first == "--version") {
    print_version();
  } else if (first == "info") {
    if (arguments.size() > 1) throw UsageError("info describes this machine, and takes no arguments");
    print_info();
  } else if (const std::optional<Command> command = parse_command(arguments)) {
    return run(*command) ? success : failure;
  }
  return success;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit is then an error like a full disk, not a death.
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const tamis::cli::UsageError& error) {
    tamis::cli::print_error(error.what());
    return misuse;
  } catch (const std::exception& error) {
    tamis::cli::print_error(error.what());
    return failure;
  }
}
