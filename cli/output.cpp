#include "output.hpp"

#include <array>
#include <cctype>

#include "numbers.hpp"
#include "pictures.hpp"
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

/// Some files have tiles that the standard does not allow, and a small result needs none.
bool suits(Size tile, Size image) {
  const auto allowed = [](std::int64_t side) { return side % 16 == 0 && side <= 8192; };
  return allowed(tile.width) && allowed(tile.height) && (image.width > tile.width || image.height > tile.height);
}

/// The files beside a picture in which GIS programs keep its overviews, metadata, mask and place on the map.
std::vector<std::string> sidecars_of(const std::filesystem::path& picture) {
  const std::string extension = picture.extension();
  if (extension.size() < 2) return {};
  const std::string name = picture;
  const std::string stem = name.substr(0, name.size() - extension.size());
  const char w = std::isupper(static_cast<unsigned char>(extension.back())) != 0 ? 'W' : 'w';
  std::vector<std::string> names{name + ".ovr", name + ".aux.xml", name + ".msk",
                                 name + w,      stem + ".wld",     stem + '.' + extension[1] + extension.back() + w};
  std::error_code error;
  std::erase_if(names, [&](const std::string& sidecar) { return !std::filesystem::exists(sidecar, error); });
  return names;
}

}  // namespace

io::Writer open_output(const Command& command, const Job& job, const Survey& survey, std::optional<Size> input_tile) {
  const Picture& result = survey.blank(command.chain.output_slot());
  const Picture compared =
      command.compare ? montage(std::array{&survey.blank(Chain::input_slot), &result}, 2) : Picture{};
  const Picture& model = command.compare ? compared : result;
  const io::RawLayout layout{model.image.type(), model.image.size(), model.image.channels(),
                             survey.layout(command.chain.output_slot()).batch};
  io::WriteOptions options = command.write;
  options.metadata = model.metadata;
  options.threads = command.threads;
  if (!options.format) options.format = io::format_of(job.output).value_or(model.format);
  if (input_tile && suits(*input_tile, layout.size)) options.tile = input_tile;
  try {
    io::Writer writer(job.output, layout, options);
    const auto limit = static_cast<double>(command.read.max_bytes);
    if (writer.holds_parts() && std::min(bytes_of(layout), bytes_of(survey.layout(Chain::input_slot))) > limit) {
      throw Error(ErrorCode::out_of_memory,
                  job.output.string() + ": only TIFF, NPY and raw are written in parts, and " + "the image takes " +
                      over_limit(bytes_of(layout), command.read.max_bytes));
    }
    return writer;
  } catch (const Error& error) {
    throw Error(error.code(), std::string(error.what()) + remedy(error.code(), layout.type));
  }
}

Warnings output_warnings(const Job& job, const io::Writer& writer) {
  Warnings warnings;
  if (const std::vector<std::string> omissions = writer.omissions(); !omissions.empty()) {
    warnings.insert("left out: " + listed(omissions));
  }
  const std::vector<std::string> unread = sidecars_of(job.input);
  const std::vector<std::string> stale = sidecars_of(job.output);
  if (!unread.empty() && unread != stale) warnings.insert("not read: " + listed(unread));
  if (!stale.empty()) warnings.insert("not updated for the new pixels: " + listed(stale));
  return warnings;
}

}  // namespace tamis::cli
