#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <system_error>
#include <vector>

#include "info.hpp"
#include "report.hpp"
#include "run.hpp"

namespace {

enum Status { success = 0, failure = 1, misuse = 2 };

/// A file that is opened would otherwise take the place of a closed stream. Now any use of that stream fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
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
    const std::optional<Command> command = parse_info(std::span(arguments).subspan(1));
    if (command && !print_info(*command)) return failure;
  } else if (const std::optional<Command> command = parse_command(arguments)) {
    return run(*command) ? success : failure;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "standard output: cannot write");
  }
  return success;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit is then an error like a full disk, not a death.
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);  // Parts pass from thread to thread, and each thread's own heap would keep room for some.
#endif
  occupy_closed_streams();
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
