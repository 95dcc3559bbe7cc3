#include "info.hpp"

#include <array>
#include <cstdio>

#include "report.hpp"
#include "tamis/io_parts.hpp"

namespace tamis::cli {
namespace {

void print_machine() {
  print_version();
  const GpuList list = gpus();
  if (list.devices.empty()) std::printf("GPU: none (%s)\n", list.why_none.c_str());
  for (int index = 0; const GpuInfo& gpu : list.devices) {
    std::printf("GPU %d: %s, sm_%d, %zu MiB\n", index++, gpu.name.c_str(), gpu.compute_capability, gpu.memory >> 20);
  }
  std::printf("SIMD: %s\n", std::string(simd_target()).c_str());
}

void print_file(const std::string& path, io::ReadOptions options) {
  options.stored_types = true;
  options.palette = io::Palette::keep;
  const io::Reader reader(path, options);
  const io::Metadata& metadata = reader.metadata();
  constexpr std::array formats{"PNG", "TIFF", "JPEG", "PNM", "NPY", "raw"};
  std::printf("%s: %s, %s", printable(path).c_str(), formats.at(static_cast<std::size_t>(reader.format())),
              std::string(name(reader.layout().type)).c_str());
  if (metadata.max_value != 0) std::printf(" up to %u", metadata.max_value);
  if (metadata.alpha != io::Alpha::none) std::printf(", with alpha");
  if (const std::optional<Size> tile = reader.tile()) std::printf(", in tiles of %ldx%ld", tile->width, tile->height);
  std::puts("");

  for (const io::Dimension& axis : io::dimensions(reader.layout(), metadata)) {
    std::printf("  %c: %ld", axis.name, axis.size);
    if (axis.spacing)
      std::printf(", every %.9g%s%s", *axis.spacing, axis.unit.empty() ? "" : " ", printable(axis.unit).c_str());
    std::puts("");
  }
  if (metadata.nodata) std::printf("  nodata: %.10g\n", *metadata.nodata);
  if (const std::vector<std::string> subjects = io::subjects(metadata); !subjects.empty()) {
    std::printf("  metadata: %s\n", listed(subjects).c_str());
  }
}

}  // namespace

void print_version() { std::printf("tamis %s\n", std::string(version()).c_str()); }

bool print_info(const Command& command) {
  if (command.paths.empty()) print_machine();
  bool all_read = true;
  for (const std::string& path : command.paths) {
    try {
      print_file(path, command.read);
    } catch (const Error& error) {
      print_error(error.what());
      all_read = false;
    }
  }
  return all_read;
}

}  // namespace tamis::cli
