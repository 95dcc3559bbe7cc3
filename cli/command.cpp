#include "command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "catalogue.hpp"

namespace tamis::cli {
namespace {

constexpr const char* whole_command = "Flags of the whole command";

auto count_in(int least, int most) {
  return [=](Text text) { return static_cast<int>(to_integer(text, least, most)); };
}

DeviceChoice to_device(Text text) {
  using enum DeviceChoice;
  return to_choice<DeviceChoice>(text, {{"auto", automatic}, {"cpu", cpu}, {"cuda", cuda}});
}

io::Axes to_axes(Text text) { return to_choice<io::Axes>(text, {{"nhw", io::Axes::nhw}, {"hwc", io::Axes::hwc}}); }

io::Palette to_palette(Text text) {
  return to_choice<io::Palette>(text, {{"keep", io::Palette::keep}, {"expand", io::Palette::expand}});
}

/// The flags that say which image a file holds.
Flags reading_flags(io::ReadOptions& read) {
  return {
      {"--page", "N", "Read only this page of a stack, counting from 0", into(read.page, count_in(0, max_image_side))},
      {"--raw", "WxH[xC[xN]]:TYPE", "Inputs have no header, but this size, channels, pages and type",
       into(read.raw, to_layout)},
      {"--axes", "nhw|hwc", "An NPY array of three axes is a stack, or one image with channels",
       into(read.axes, to_axes)},
      {"--max-bytes", "SIZE", "The largest image, or part of one, to hold in memory; by default 8G",
       into(read.max_bytes, to_bytes)}};
}

Flags command_flags(Command& command) {
  const auto set_format = [&](Text text) {
    command.extension = "." + text;
    command.write.format = io::format_of("name" + command.extension);
    if (!command.write.format) expected("one of png, tif, jpg, pbm, pgm, ppm, pfm, npy, raw, csv", text);
  };
  const auto set_threads = [&](Text text) { command.read.threads = command.threads = count_in(1, 4096)(text); };
  const auto set_nodata = [&](Text text) {
    command.ignore_nodata = text == "none";
    if (!command.ignore_nodata) command.nodata = to_number(text);
  };
  const Flags running{{"--device", "auto|cpu|cuda", "auto, the default, is the GPU when the work repays starting it",
                       into(command.device, to_device)},
                      {"--threads", "N", "The most CPU threads for a filter or a codec", set_threads},
                      {"--jobs", "N", "The most files in memory at once", into(command.jobs, count_in(1, 4096))},
                      {"--time", "", "Show where the time went", sets(command.time)},
                      {"--compare", "", "Write the input and the result side by side", sets(command.compare)}};
  const Flags samples{
      {"--volume", "", "Filter a stack in three dimensions, as any flag with three sides also asks",
       sets(command.volumes)},
      {"--stored-types", "", "Read u32, i64 and u64 as they are, not as f64; bits as bool; a palette as its indices",
       sets(command.read.stored_types)},
      {"--palette", "keep|expand", "Filter a palette's indices, or its colours; by default only ImageJ's is kept",
       into(command.read.palette, to_palette)},
      {"--missing,--nodata", "NUMBER|none", "The inputs' value for no measurement, whatever they declare", set_nodata},
      {"--missing-out,--nodata-out", "NUMBER", "The results' value for it", into(command.nodata_out, to_number)}};
  const Flags writing{
      {"--format", "NAME", "Write png, tif, jpg, pbm, pgm, ppm, pfm, npy, raw or csv, whatever the name", set_format},
      {"--quality", "1..100", "Of a JPEG; by default 95", into(command.write.quality, count_in(1, 100))},
      {"--compression", "0..9", "Of a PNG or TIFF, without loss; by default 2",
       into(command.write.compression, count_in(0, 9))}};
  return running + reading_flags(command.read) + samples + writing;
}

Flags naming_flags(NamedStep& step) {
  return {{"--as", "NAME", "Name the result, for later steps", into(step.names, to_words)},
          {"--from", "NAME|FILE", "Start from this and not from the previous result; 'input' is the command's input",
           [&](Text text) { step.from = text; }}};
}

/// What to tell someone who gave the step `name` the flag `word`, which it does not have.
std::string advice(Text name, const Flags& flags, std::string_view word) {
  using Synonym = std::pair<std::string_view, std::string_view>;
  constexpr Synonym scipy_names[] = {{"--size", "--window"},       {"--footprint", "--mask"},
                                     {"--structure", "--heights"}, {"--mode", "--border"},
                                     {"--cval", "--border-value"}, {"--origin", "--anchor"},
                                     {"--truncate", "--window"},   {"--radius", "--window"},
                                     {"--sampling", "--spacing"},  {"--return-indices", "--measure"}};
  for (const auto& [theirs, ours] : scipy_names) {
    if (word.substr(0, word.find('=')) == theirs && std::ranges::count(flags, ours, &Flag::name) != 0) {
      return "use " + std::string(ours);
    }
  }
  return "see tamis " + name + " --help";
}

void add_flag(CLI::App& app, const Flag& flag, const char* group) {
  const auto set = [flag](Text text) {
    try {
      flag.set(text);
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

/// Reads `words` with the flags of `app`, and adds the others to `paths`. False if it printed help instead.
bool parse_words(CLI::App& app, Text name, const Flags& own_flags, std::span<const std::string> words,
                 std::vector<std::string>& paths) {
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("OPTIONS", "flags");
  app.get_formatter()->label("REQUIRED", "(required)");
  app.set_help_flag("-h,--help", "Show this")->group(whole_command);
  app.allow_extras();
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    std::fputs(app.help().c_str(), stdout);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(name + ": " + error.what());
  }

  bool only_paths = false;
  for (const std::string& word : app.remaining()) {
    if (only_paths || !word.starts_with('-') || word == "-") {
      paths.push_back(word);
    } else if (word == "--") {
      only_paths = true;
    } else {
      throw UsageError(
          std::string(name).append(" has no flag ").append(word).append("; ").append(advice(name, own_flags, word)));
    }
  }
  return true;
}

/// Reads one step, and stores in `command` any of its flags and paths among the words. Gives nothing if it printed
/// help instead.
std::optional<NamedStep> parse_step(std::span<const std::string> words, Command& command) {
  if (words.empty()) throw UsageError("'then' goes between two filters");
  const Filter& filter = filter_named(words.front());
  const std::string name(filter.name);
  NamedStep given{filter.make_step()};
  given.step->name = filter.name;
  const Flags own_flags = given.step->flags();
  CLI::App app(std::string(filter.summary) + "\n\nExample: tamis " + name + " " + std::string(filter.example) + "\n",
               "tamis " + name);
  app.footer("The inputs and then the output come last; tamis --help says more.");
  for (const Flag& flag : own_flags) add_flag(app, flag, "Flags of this filter");
  for (const Flag& flag : naming_flags(given)) add_flag(app, flag, "Flags of any step");
  for (const Flag& flag : command_flags(command)) add_flag(app, flag, whole_command);
  if (!parse_words(app, name, own_flags, words.subspan(1), command.paths)) return {};
  return given;
}

/// If any step or --volume asks for three dimensions, every step works in them unless its own flags have two axes.
void choose_dimensions(std::span<NamedStep> steps, Command& command) {
  const auto with_axes = [&](int axes) {
    return std::ranges::find(steps, axes, [](const NamedStep& given) { return given.step->axes(); });
  };
  if (!command.volumes && with_axes(3) == steps.end()) return;
  bool any = false;
  for (NamedStep& given : steps) {
    given.step->in_volume = given.step->takes_volumes() && given.step->axes() != 2;
    any = any || given.step->in_volume;
  }
  if (const auto flat = with_axes(2); !any && flat != steps.end()) {
    throw UsageError("--volume: the flags of " + std::string(flat->step->name) +
                     " have two axes; give them three, as in 5x5x3, ball:2 or a table with several pages");
  }
  if (any && command.read.page)
    throw UsageError("--page takes one slice, and a step in three dimensions needs them all");
  if (!command.read.axes) command.read.axes = io::Axes::nhw;
}

void print_flags(const char* heading, const Flags& flags) {
  std::printf("\n%s:\n", heading);
  for (const Flag& flag : flags) {
    const std::string usage = std::string(flag.name) + " " + flag.placeholder;
    if (usage.size() >= 24) std::printf("  %s\n", usage.c_str());
    std::printf("  %-24s%s\n", usage.size() >= 24 ? "" : usage.c_str(), flag.help);
  }
}

}  // namespace

std::optional<Command> parse_command(std::span<const std::string> arguments) {
  Command command;
  std::vector<NamedStep> steps;
  while (true) {
    const auto flags_end = std::ranges::find(arguments, "--");
    const auto then = std::find(arguments.begin(), flags_end, "then");
    auto step = parse_step({arguments.begin(), then == flags_end ? arguments.end() : then}, command);
    if (!step) return {};
    steps.push_back(std::move(*step));
    if (then == flags_end) break;
    arguments = {then + 1, arguments.end()};
  }
  choose_dimensions(steps, command);
  command.chain = Chain(std::move(steps));
  return command;
}

std::optional<Command> parse_info(std::span<const std::string> arguments) {
  Command command;
  CLI::App app("The samples, axes and metadata of each file; with none, the version, the GPU and the SIMD target\n",
               "tamis info");
  for (const Flag& flag : reading_flags(command.read)) add_flag(app, flag, whole_command);
  if (!parse_words(app, "info", {}, arguments, command.paths)) return {};
  return command;
}

void print_help() {
  std::puts(
      "Fast, exact image filters for NVIDIA GPUs and CPUs\n\n"
      "Usage: tamis FILTER [flags] [then FILTER [flags]]... INPUT OUTPUT\n"
      "       tamis FILTER [flags] [then FILTER [flags]]... INPUT... FOLDER/\n"
      "       tamis FILTER --help    that filter's flags\n"
      "       tamis info FILE...     each file's samples, axes and metadata\n"
      "       tamis info             the version, the GPU and the SIMD target\n\n"
      "An input is PNG, TIFF, JPEG, PBM, PGM, PPM, PFM, NPY or raw, or a folder of them. - is standard input or "
      "output.\n\n"
      "  tamis median --window 5 then top-hat --window disk:15 then distance --sites 40: cells.tif out.tif\n"
      "  tamis median --window 51 --as sky then subtract --from input --minus sky stars.tif out.tif\n"
      "  tamis median --window 5x5x3 then distance --sites :40 stack.ome.tif out.ome.tif\n"
      "  tamis threshold then fill-holes then label then measure --image input cells.tif cells.csv\n"
      "  tamis gaussian --sigma 2 --format png frames/ smooth/\n\n"
      "Filters:");
  for (const Filter& filter : catalogue()) {
    const std::string name(filter.name);
    std::printf("  %-24s%s\n  %-24s  tamis %s %s\n", name.c_str(), std::string(filter.summary).c_str(), "",
                name.c_str(), std::string(filter.example).c_str());
  }
  NamedStep step;
  print_flags("Flags of any step", naming_flags(step));
  Command command;
  print_flags("Flags of the whole command, after any filter", command_flags(command));
}

}  // namespace tamis::cli
