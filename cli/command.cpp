#include "command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "values.hpp"

namespace tamis::cli {
namespace {

using Text = const std::string&;

int to_count(Text text, int least, int most) { return static_cast<int>(to_integer(text, least, most)); }

// clang-format off
constexpr Flag<Command> common_flags[] = {
  {"--device", "auto|cpu|cuda", "auto, the default, is the GPU when there is one with room",
   [](Command& command, Text text) {
     command.device = to_choice<Where>(text, {{"auto", Where::automatic}, {"cpu", Where::cpu}, {"cuda", Where::cuda}});
   }},
  {"--threads", "N", "The most CPU threads for a filter",
   [](Command& command, Text text) { command.threads = to_count(text, 1, 4096); }},
  {"--jobs", "N", "The most files in memory at once",
   [](Command& command, Text text) { command.jobs = to_count(text, 1, 4096); }},
  {"--time", "", "Show where the time went", [](Command& command, Text) { command.time = true; }},
  {"--compare", "", "Write the input and the result side by side", [](Command& command, Text) { command.compare = true; }},
  {"--page", "N", "Read only this page of a stack, counting from 0",
   [](Command& command, Text text) { command.read.page = to_integer(text, 0, max_image_side); }},
  {"--raw", "WxH[xC[xN]]:TYPE", "Inputs have no header, but this size, channels, pages and type",
   [](Command& command, Text text) { command.read.raw = to_layout(text); }},
  {"--axes", "nhw|hwc", "An NPY array of three axes is a stack, or one image with channels",
   [](Command& command, Text text) {
     command.read.axes = to_choice<io::Axes>(text, {{"nhw", io::Axes::nhw}, {"hwc", io::Axes::hwc}});
   }},
  {"--max-bytes", "SIZE", "Refuse an image that decodes to more; by default 8G",
   [](Command& command, Text text) { command.read.max_bytes = to_bytes(text); }},
  {"--format", "NAME", "Write png, tif, jpg, pgm, ppm, pfm, npy, raw or csv, whatever the name",
   [](Command& command, Text text) {
     command.extension = "." + text;
     command.write.format = io::format_of("name" + command.extension);
     if (!command.write.format) expected("one of png, tif, jpg, pgm, ppm, pfm, npy, raw, csv", text);
   }},
  {"--quality", "1..100", "Of a JPEG; by default 95",
   [](Command& command, Text text) { command.write.quality = to_count(text, 1, 100); }},
  {"--compression", "0..9", "Of a PNG or TIFF, without loss; by default 2",
   [](Command& command, Text text) { command.write.compression = to_count(text, 0, 9); }},
};
// clang-format on

template <class Target>
void add_flag(CLI::App& app, const Flag<Target>& flag, Target& target, const char* group) {
  const auto set = [&flag, &target](Text text) {
    try {
      flag.set(target, text);
    } catch (const std::runtime_error& error) {
      const std::string_view names = flag.name;
      throw UsageError(std::string(names.substr(0, names.find(','))) + ": " + error.what());
    }
  };
  CLI::Option* option =
      *flag.placeholder == '\0'
          ? app.add_flag_callback(
                flag.name, [set] { set({}); }, flag.help)
          : app.add_option_function<std::string>(flag.name, set, flag.help)->type_name(flag.placeholder);
  option->group(group)->required(flag.required);
}

const Filter& filter_named(Text name) {
  if (const Filter* filter = find_filter(name)) return *filter;
  if (name.starts_with('-'))
    throw UsageError("the filter comes before " + name + ": tamis FILTER [flags] INPUT OUTPUT");
  throw UsageError("there is no filter '" + name + "'; tamis --help lists them");
}

/// Adds one step to `command`, with any common flags and paths among its words. False if it printed help instead.
bool parse_step(std::span<const std::string> words, Command& command) {
  if (words.empty()) throw UsageError("'then' goes between two filters");
  const Filter& filter = filter_named(words.front());
  const std::string name(filter.name);
  Settings settings;
  CLI::App app(std::string(filter.summary) + "\n\nExample: tamis " + name + " " + std::string(filter.example) + "\n",
               "tamis " + name);
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("OPTIONS", "flags");
  app.footer("The inputs and then the output come last; tamis --help says more.");
  app.get_formatter()->label("REQUIRED", "(required)");
  for (const Flag<Settings>& flag : filter.flags) add_flag(app, flag, settings, "Flags of this filter");
  for (const Flag<Command>& flag : common_flags) add_flag(app, flag, command, "Flags of the whole command");
  app.set_help_flag("-h,--help", "Show this")->group("Flags of the whole command");
  app.allow_extras();
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend() - 1));
  } catch (const CLI::CallForHelp&) {
    std::fputs(app.help().c_str(), stdout);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(name + ": " + error.what());
  }

  bool only_paths = false;
  for (const std::string& word : app.remaining()) {
    if (only_paths || !word.starts_with('-') || word == "-") {
      command.paths.push_back(word);
    } else if (word == "--") {
      only_paths = true;
    } else {
      throw UsageError(
          std::string(name).append(" has no flag ").append(word).append("; see tamis ").append(name).append(" --help"));
    }
  }
  command.steps.push_back({&filter, std::move(settings)});
  return true;
}

}  // namespace

std::optional<Command> parse_command(std::span<const std::string> arguments) {
  Command command;
  while (true) {
    const auto flags_end = std::ranges::find(arguments, "--");
    const auto then = std::find(arguments.begin(), flags_end, "then");
    if (!parse_step({arguments.begin(), then == flags_end ? arguments.end() : then}, command)) return {};
    if (then == flags_end) return command;
    arguments = {then + 1, arguments.end()};
  }
}

void print_help() {
  std::puts(
      "Fast, exact image filters for NVIDIA GPUs and CPUs\n\n"
      "Usage: tamis FILTER [flags] [then FILTER [flags]]... INPUT OUTPUT\n"
      "       tamis FILTER [flags] [then FILTER [flags]]... INPUT... FOLDER/\n"
      "       tamis FILTER --help    that filter's flags\n"
      "       tamis info             the version, the GPU and the SIMD target\n\n"
      "An input is PNG, TIFF, JPEG, PGM, PPM, PFM, NPY or raw, or a folder of them. - is standard input or output.\n\n"
      "  tamis median --window 5 then top-hat --window disk:15 then distance --sites 40: cells.tif out.tif\n"
      "  tamis gaussian --sigma 2 --format png frames/ smooth/\n\n"
      "Filters:");
  for (const Filter& filter : catalogue()) {
    const std::string name(filter.name);
    std::printf("  %-24s%s\n  %-24s  tamis %s %s\n", name.c_str(), std::string(filter.summary).c_str(), "",
                name.c_str(), std::string(filter.example).c_str());
  }
  std::puts("\nFlags of the whole command, after any filter:");
  for (const Flag<Command>& flag : common_flags) {
    std::printf("  %-24s%s\n", (std::string(flag.name) + " " + flag.placeholder).c_str(), flag.help);
  }
}

}  // namespace tamis::cli
