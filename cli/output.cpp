#include "output.hpp"

#include <algorithm>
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
      // These are often labels, which a stretch would merge.
      if (type == Type::i32 || type == Type::u32)
        return "; write .tif or .npy, or if they fit, narrow them with --type u16 or --type u8";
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

io::Writer open_picture(const Command& command, const Job& job, const Survey& survey, std::optional<Size> input_tile) {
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

/// Calls `visit(name, index)` with the place of `page` along each axis that tells a table's lines apart.
template <class Visit>
void for_each_place(const Survey& survey, bool of_volumes, std::int64_t page, Visit visit) {
  const std::vector<io::Dimension>& axes = survey.axes();
  const std::span pages(axes.begin(), std::ranges::find(axes, 'Y', &io::Dimension::name));
  std::int64_t stride = 1;
  for (const io::Dimension& axis : pages) stride *= axis.size;
  for (const io::Dimension& axis : pages) {
    stride /= axis.size;
    if (of_volumes && (axis.name == 'Z' || pages.size() == 1)) continue;
    const std::string letter(1, static_cast<char>(std::tolower(axis.name)));
    visit(axis.name != 'I' ? letter : pages.size() == 1 ? "page" : "series", page / stride % axis.size);
  }
}

}  // namespace

Output::Output(const Command& command, const Job& job, const Survey& survey, std::optional<Size> input_tile)
    : job_(job), survey_(survey), of_volumes_(command.chain.last_step().in_volume) {
  if (!command.chain.last_step().makes_table()) {
    picture_ = open_picture(command, job, survey, input_tile);
    return;
  }
  table_.emplace(job.output);
  if (survey.header().empty()) return;
  Line header;
  for_each_place(survey, of_volumes_, 0, [&](Text name, std::int64_t /*index*/) { header << name; });
  table_->write((header << survey.header()).text());
}

Warnings Output::warnings() const {
  Warnings warnings;
  if (const auto omissions = picture_ ? picture_->omissions() : std::vector<std::string>{}; !omissions.empty()) {
    warnings.insert("left out: " + listed(omissions));
  }
  const std::vector<std::string> unread = sidecars_of(job_.input);
  const std::vector<std::string> stale = picture_ ? sidecars_of(job_.output) : std::vector<std::string>{};
  if (!unread.empty() && unread != stale) warnings.insert("not read: " + listed(unread));
  if (!stale.empty()) warnings.insert("not updated for the new pixels: " + listed(stale));
  return warnings;
}

void Output::write(const Product& product, const Part& part) {
  const Stacking& stacking = survey_.stacking();
  if (picture_) {
    for (const PageRun& run : stacking.runs_of(part))
      picture_->write(run.of(product.picture.image.view()), {part.cuboid.x, part.cuboid.y, run.in_file});
    return;
  }
  for (std::int64_t item = 0; item < std::ssize(product.table.lines); ++item) {
    Line place;
    if (!survey_.header().empty()) {
      const std::int64_t page = stacking.page_of(part, of_volumes_ ? item * part.cuboid.depth : item);
      for_each_place(survey_, of_volumes_, page, [&](Text /*name*/, std::int64_t index) { place << index; });
    }
    for (const Line& line : product.table.lines[item]) table_->write((Line(place) << line).text());
  }
}

}  // namespace tamis::cli
