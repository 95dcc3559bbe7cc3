// Tells a file's format, and opens its source.
#include "io/codecs.hpp"
#include "io/plain.hpp"

namespace tamis::io {
namespace {

using namespace std::string_view_literals;

std::unique_ptr<Source> open_as(Format format, InputFile file, const ReadOptions& options) {
  switch (format) {
    case Format::tiff: return open_tiff(std::move(file), options);
    case Format::npy: return open_npy(std::move(file), options);
    case Format::png: return hold(decode_png(file, options), options.page);
    case Format::jpeg: return hold(decode_jpeg(file, options), options.page);
    case Format::pnm: return hold(decode_pnm(file, options), options.page);
    default: return open_raw(std::move(file), *options.raw, options.page);
  }
}

}  // namespace

std::optional<Format> sniff(InputFile& file) {
  const std::string start = file.peek(8);
  if (start.starts_with("\x89PNG")) return Format::png;
  if (start.starts_with("\xff\xd8\xff")) return Format::jpeg;
  if (start.starts_with("\x93NUMPY")) return Format::npy;
  for (const std::string_view magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start.starts_with(magic)) return Format::tiff;
  }
  if (start.size() > 2 && start[0] == 'P' && "1234567fF"sv.find(start[1]) != std::string_view::npos &&
      " \t\r\n#"sv.find(start[2]) != std::string_view::npos) {
    return Format::pnm;
  }
  return {};
}

std::unique_ptr<Source> open_source(InputFile file, const ReadOptions& options) {
  if (file.size() == 0) fail("the file is empty");
  const std::optional<Format> format = options.raw ? Format::raw : sniff(file);
  if (!format) fail("this is not PNG, TIFF, JPEG, PBM, PGM, PPM, PFM or NPY; `raw` describes a file with no header");
  std::unique_ptr<Source> source = open_as(*format, std::move(file), options);
  source->format = *format;
  return source;
}

struct Reader::State {
  std::string name;
  std::unique_ptr<Source> source;
};

Reader::Reader(const std::filesystem::path& path, const ReadOptions& options)
    : state_(new State{input_name(path), {}}) {
  state_->source = naming(state_->name, [&] { return open_source(InputFile(path), options); });
}

Reader::Reader(Reader&& other) noexcept = default;
Reader& Reader::operator=(Reader&& other) noexcept = default;
Reader::~Reader() = default;

const RawLayout& Reader::layout() const { return state_->source->layout; }
const Metadata& Reader::metadata() const { return state_->source->metadata; }
Format Reader::format() const { return state_->source->format; }
std::optional<Size> Reader::tile() const { return state_->source->tile; }

void Reader::read(View part, Place place) {
  naming(state_->name, [&] {
    if (part.device.is_cuda()) fail_with(ErrorCode::wrong_device, "the part is on a GPU, not on the host");
    check_part(part, place, layout());
    if (part.size.height > 1 && std::abs(part.row_stride) < part.row_bytes()) {
      fail_with(ErrorCode::bad_stride, "the part's row stride is ", part.row_stride, " bytes but a row is ",
                part.row_bytes());
    }
    if (!part.empty()) state_->source->read(part, place);
  });
}

}  // namespace tamis::io
