#include "plan.hpp"

#include <algorithm>
#include <map>

#include "catalogue.hpp"

namespace tamis::cli {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  std::error_code error;
  return path != "-" && fs::is_directory(path, error);
}

std::vector<fs::path> images_in(const fs::path& folder, bool raw) {
  std::vector<fs::path> images;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::optional<io::Format> format = io::format_of(entry.path());
    const bool wanted = format && format != io::Format::csv && (format == io::Format::raw) == raw;
    if (wanted && !entry.is_directory() && !entry.path().filename().string().starts_with('.'))
      images.push_back(entry.path());
  }
  if (images.empty()) throw UsageError(folder.string() + " has no images in it");
  std::ranges::sort(images);
  return images;
}

Plan plan_folder(const Command& command, std::span<const std::string> inputs, const fs::path& folder) {
  Plan plan{{}, folder};
  std::map<fs::path, fs::path> input_of;
  for (const std::string& argument : inputs) {
    if (argument == "-") throw UsageError("standard input has no name to take into a folder; name the output file");
    for (const fs::path& input :
         is_folder(argument) ? images_in(argument, !!command.read.raw) : std::vector<fs::path>{argument}) {
      fs::path output = folder / input.filename();
      if (command.chain.last_step().makes_table()) output.replace_extension(".csv");
      if (!command.extension.empty()) output.replace_extension(command.extension);
      if (const auto [earlier, is_new] = input_of.emplace(output, input); !is_new) {
        throw UsageError(earlier->second.string() + " and " + input.string() + " would both become " + output.string());
      }
      plan.jobs.push_back({input, output});
    }
  }
  return plan;
}

/// A table is CSV, and takes no other kind of name unless --format says so.
void check_table_output(const Command& command, const std::string& output, bool into_folder) {
  const std::string step(command.chain.last_step().name);
  if (command.compare) throw UsageError("--compare needs a picture, and " + step + " makes a table");
  const std::optional<io::Format> by_name = into_folder || output == "-" ? io::Format::csv : io::format_of(output);
  if ((command.write.format ? command.write.format : by_name) != io::Format::csv) {
    throw UsageError(step + " makes a table; write it to a .csv, or to -");
  }
}

}  // namespace

Plan make_plan(const Command& command) {
  if (command.paths.size() < 2) throw UsageError("name an input and an output, as in: tamis median in.png out.png");
  const std::span inputs(command.paths.begin(), command.paths.end() - 1);
  const std::string& output = command.paths.back();
  for (const std::string& input : inputs) {
    if (std::error_code error; find_filter(input) != nullptr && !fs::exists(input, error)) {
      throw UsageError("put 'then' before " + input + " to make it the next step");
    }
  }
  const bool into_folder = output.ends_with('/') || is_folder(output);
  if (command.chain.last_step().makes_table()) check_table_output(command, output, into_folder);
  if (into_folder) return plan_folder(command, inputs, output);
  if (inputs.size() > 1 || is_folder(inputs.front())) {
    throw UsageError("several inputs go into a folder, and " + output + " is not one; end its name with / to make it");
  }
  if (output != "-" && !command.write.format && !io::format_of(output)) {
    throw UsageError(output +
                     " does not end in .png, .tif, .jpg, .pbm, .pgm, .ppm, .pfm, .npy, .raw or .csv; add --format");
  }
  if (std::error_code error; !fs::is_directory(fs::absolute(output).parent_path(), error)) {
    throw Error(ErrorCode::io,
                output + ": cannot write: there is no folder " + fs::path(output).parent_path().string());
  }
  return {{{inputs.front(), output}}, {}};
}

}  // namespace tamis::cli
