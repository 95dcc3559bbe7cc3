// Checks that a format can hold an image, and creates its sink.
#include <array>

#include "io/codecs.hpp"
#include "io/plain.hpp"

namespace tamis::io {
namespace {

namespace fs = std::filesystem;

bool holds(Format format, Type type) {
  switch (format) {
    case Format::jpeg: return type == Type::u8;
    case Format::png: return type == Type::u8 || type == Type::u16 || type == Type::boolean;
    case Format::pnm: return type == Type::f32 || holds(Format::png, type);
    case Format::tiff:
    case Format::npy: return type != Type::bf16;
    default: return true;
  }
}

void check_fits(Format format, const RawLayout& image, const Metadata& metadata) {
  const auto refuse = [&](ErrorCode code, const auto&... what) {
    constexpr std::array names{"PNG", "TIFF", "JPEG", "PBM/PGM/PPM/PFM", "NPY", "raw", "CSV"};
    fail_with(code, names.at(static_cast<std::size_t>(format)), " cannot hold ", what...);
  };
  if (image.size.width < 1 || image.size.height < 1 || image.batch < 1) {
    refuse(ErrorCode::bad_size, "an image with no pixels");
  }
  checked_bytes(image);
  if (!holds(format, image.type)) refuse(ErrorCode::bad_type, name(image.type), " samples");
  if (format == Format::tiff && image.channels > 65535) refuse(ErrorCode::bad_value, image.channels, " channels");
  if (format != Format::png && format != Format::jpeg && format != Format::pnm) return;

  if (image.type == Type::boolean && image.channels > 1) {
    refuse(ErrorCode::bad_type, "bool samples in ", image.channels, " channels");
  }
  if (image.batch > 1) refuse(ErrorCode::bad_size, image.batch, " pages");
  if (metadata.cmyk && format != Format::jpeg) refuse(ErrorCode::bad_value, "CMYK");
  if (metadata.alpha == Alpha::premultiplied) refuse(ErrorCode::bad_value, "premultiplied alpha");
  if (metadata.alpha == Alpha::straight && format != Format::png) refuse(ErrorCode::bad_value, "alpha");
  const bool holds_channels = format == Format::png ? image.channels <= 4
                              : metadata.cmyk       ? image.channels == 4
                                                    : image.channels == 1 || image.channels == 3;
  if (!holds_channels) refuse(ErrorCode::bad_value, image.channels, " channels");
  if (format == Format::jpeg && std::max(image.size.width, image.size.height) > 65500) {
    fail("JPEG cannot hold a side of more than 65500 pixels");
  }
}

/// `options` with their format set, once all of them have been found good for such an image.
WriteOptions checked(WriteOptions options, const fs::path& path, const RawLayout& layout) {
  if (!options.format) options.format = format_of(path);
  if (!options.format) {
    fail("the name does not end in .png, .tif, .jpg, .pbm, .pgm, .ppm, .pfm, .npy, .raw or .csv; set `format`");
  }
  if (options.quality < 1 || options.quality > 100) fail("`quality` is ", options.quality, ", not 1 to 100");
  if (options.compression < 0 || options.compression > 9)
    fail("`compression` is ", options.compression, ", not 0 to 9");
  const auto is_tile_side = [](std::int64_t side) { return side >= 16 && side <= 8192 && side % 16 == 0; };
  if (const auto& tile = options.tile; tile && !(is_tile_side(tile->width) && is_tile_side(tile->height))) {
    fail("`tile` is ", tile->width, "x", tile->height, ", but its sides are multiples of 16, up to 8192");
  }
  check_fits(*options.format, layout, options.metadata);
  return options;
}

/// A TIFF keeps an odd depth if every sample fits it. Until all have been seen, the parts wait in a scratch file.
class OddDepthSink : public Sink {
 public:
  OddDepthSink(OutputFile& file, const RawLayout& layout, Depth depth, const WriteOptions& options, Carried carried)
      : file_(file), layout_(layout), depth_(depth), options_(options), carried_(std::move(carried)) {
    block = tiff_block(layout, options);
  }

  void write(ConstView part, Place place) override {
    if (depth_ && !fits(part, *depth_)) depth_.reset();
    if (!sink_) {
      const bool decided = !depth_ || is_whole(part, layout_);
      if (!decided) waiting_ = file_.scratch();
      sink_ = decided ? create() : create_plain(waiting_.get(), layout_);
    }
    sink_->write(part, place);
  }

  void finish() override {
    if (waiting_) {
      sink_ = create();
      pour(*open_raw(InputFile(std::move(waiting_)), layout_), {}, *sink_, layout_);
    }
    sink_->finish();
  }

 private:
  std::unique_ptr<Sink> create() { return create_tiff(file_, layout_, depth_, options_, std::move(carried_)); }

  OutputFile& file_;
  RawLayout layout_;
  std::optional<Depth> depth_;
  const WriteOptions& options_;
  Carried carried_;
  File waiting_;
  std::unique_ptr<Sink> sink_;
};

std::unique_ptr<Sink> create_tiff_sink(OutputFile& file, const RawLayout& layout, const WriteOptions& options,
                                       Carried carried) {
  std::optional<Depth> depth = depth_of(layout.type, layout.channels, carried.metadata.max_value);
  if (depth && !depth->whole_bits()) depth.reset();
  if (!depth || layout.type == Type::boolean) return create_tiff(file, layout, depth, options, std::move(carried));
  return std::make_unique<OddDepthSink>(file, layout, *depth, options, std::move(carried));
}

std::unique_ptr<Sink> create_sink(OutputFile& file, const RawLayout& layout, const WriteOptions& options,
                                  Carried carried) {
  const auto gather_for = [&](decltype(encode_png)* encode) {
    return gather(layout, [&file, &options, encode, carried = std::move(carried)](ConstView image) {
      encode(file, image, options, carried);
    });
  };
  switch (*options.format) {
    case Format::tiff: return create_tiff_sink(file, layout, options, std::move(carried));
    case Format::npy: return create_npy(file, layout);
    case Format::png: return gather_for(encode_png);
    case Format::jpeg: return gather_for(encode_jpeg);
    case Format::pnm: return gather_for(encode_pnm);
    case Format::csv: return gather_for(encode_csv);
    default: return create_plain(file.file(), layout);
  }
}

void check_alignment(ConstView part, Place place, Size block, Size whole) {
  const auto aligned = [](std::int64_t start, std::int64_t length, std::int64_t step, std::int64_t limit) {
    return start % step == 0 && (length % step == 0 || start + length == limit);
  };
  if (!aligned(place.x, part.size.width, block.width, whole.width) ||
      !aligned(place.y, part.size.height, block.height, whole.height)) {
    fail_with(ErrorCode::bad_size, "the part is ", part.size.width, "x", part.size.height, " at (", place.x, ", ",
              place.y, "), which cuts a block of ", block.width, "x", block.height);
  }
}

std::string output_name(const fs::path& path) { return path == "-" ? "standard output" : path.string(); }

}  // namespace

struct Writer::State {
  State(const fs::path& path, const RawLayout& image, const WriteOptions& given)
      : layout(image), options(checked(given, path, image)), file(path) {
    Carried carried = carry(options.metadata, layout, *options.format, path.filename().string());
    omissions = std::move(carried.omissions);
    sink = create_sink(file, layout, options, std::move(carried));
  }

  /// Takes the sink away while it works, so that after a failure nothing more can be written or committed.
  std::unique_ptr<Sink> borrow_sink() {
    if (!sink) fail("the file has been committed, or has failed");
    return std::move(sink);
  }

  std::string name;
  RawLayout layout;
  WriteOptions options;
  OutputFile file;
  Subjects omissions;
  std::unique_ptr<Sink> sink;
  Size block;
  bool holds_parts = false;
  std::int64_t pixels_written = 0;
};

Writer::Writer(const fs::path& path, const RawLayout& layout, const WriteOptions& options) {
  const std::string name = output_name(path);
  state_ = naming(name, [&] { return std::make_unique<State>(path, layout, options); });
  state_->name = name;
  state_->block = state_->sink->block;
  state_->holds_parts = state_->sink->holds_parts;
}

Writer::Writer(Writer&& other) noexcept = default;
Writer& Writer::operator=(Writer&& other) noexcept = default;
Writer::~Writer() = default;

Size Writer::block() const { return state_->block; }
bool Writer::holds_parts() const { return state_->holds_parts; }
std::vector<std::string> Writer::omissions() const { return {state_->omissions.begin(), state_->omissions.end()}; }

void Writer::write(ConstView part, Place place) {
  State& state = *state_;
  naming(state.name, [&] {
    check_part(part, place, state.layout);
    if (part.empty()) return;
    check_alignment(part, place, state.block, state.layout.size);
    const Image downloaded = part.device.is_cuda() ? Image::from(part, Host{}) : Image{};
    std::unique_ptr<Sink> sink = state.borrow_sink();
    sink->write(part.device.is_cuda() ? downloaded.view() : part, place);
    state.sink = std::move(sink);
    state.pixels_written += part.size.area() * part.batch;
    state.file.start_saving();
  });
}

void Writer::commit() {
  State& state = *state_;
  naming(state.name, [&] {
    const std::int64_t pixels = state.layout.size.area() * state.layout.batch;
    if (state.sink && state.pixels_written != pixels) {
      fail_with(ErrorCode::bad_size, "the parts have ", state.pixels_written, " pixels but the image has ", pixels);
    }
    state.borrow_sink()->finish();
    state.file.commit();
  });
}

struct TextWriter::State {
  /// As `Writer::State::borrow_sink`.
  std::unique_ptr<OutputFile> borrow_file() {
    if (!file) fail("the file has been committed, or has failed");
    return std::move(file);
  }

  std::string name;
  std::unique_ptr<OutputFile> file;
};

TextWriter::TextWriter(const fs::path& path) : state_(std::make_unique<State>()) {
  state_->name = output_name(path);
  state_->file = naming(state_->name, [&] { return std::make_unique<OutputFile>(path); });
}

TextWriter::TextWriter(TextWriter&& other) noexcept = default;
TextWriter& TextWriter::operator=(TextWriter&& other) noexcept = default;
TextWriter::~TextWriter() = default;

void TextWriter::write(std::string_view text) {
  naming(state_->name, [&] {
    std::unique_ptr<OutputFile> file = state_->borrow_file();
    file->write(text);
    state_->file = std::move(file);
  });
}

void TextWriter::commit() {
  naming(state_->name, [&] { state_->borrow_file()->commit(); });
}

}  // namespace tamis::io
