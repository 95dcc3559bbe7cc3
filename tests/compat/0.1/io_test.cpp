// tamis/io.hpp. It runs in the folder that holds files/.
#include <unistd.h>

#include <tamis/io.hpp>
#include <type_traits>

#include "samples.hpp"

namespace compat {
namespace {

namespace fs = std::filesystem;
using io::Alpha;
using io::Axes;
using io::Format;

static_assert(int(Format::png) == 0 && int(Format::tiff) == 1 && int(Format::jpeg) == 2 && int(Format::pnm) == 3);
static_assert(int(Format::npy) == 4 && int(Format::raw) == 5 && int(Format::csv) == 6);
static_assert(int(Alpha::none) == 0 && int(Alpha::straight) == 1 && int(Alpha::premultiplied) == 2);
static_assert(int(Axes::hwc) == 0 && int(Axes::nhw) == 1);

static_assert(std::is_same_v<decltype(&io::format_of), std::optional<Format> (*)(const fs::path&)>);
static_assert(std::is_same_v<decltype(&io::read_picture), io::Picture (*)(const fs::path&, const io::ReadOptions&)>);
static_assert(std::is_same_v<decltype(&io::read), Image (*)(const fs::path&, const io::ReadOptions&)>);
static_assert(std::is_same_v<decltype(&io::write), void (*)(const fs::path&, ConstView, const io::WriteOptions&)>);
static_assert(std::is_same_v<decltype(&io::parse_table), io::Table (*)(std::string_view)>);
static_assert(std::is_same_v<decltype(&io::read_table), io::Table (*)(const fs::path&)>);

class Files : public testing::Test {
 protected:
  Files() { fs::create_directories(folder); }
  ~Files() override { fs::remove_all(folder); }

  io::Picture round_trip(const char* file, ConstView image, const io::WriteOptions& options = {}) const {
    io::write(folder / file, image, options);
    return io::read_picture(folder / file);
  }

  const fs::path folder = fs::temp_directory_path() / ("tamis-compat-" + std::to_string(getpid()));
};

TEST_F(Files, OrderOfFields) {
  const io::Metadata metadata{Alpha::straight, true, 7, io::Resolution{1, 2, false}, {3}, {{"sRGB", {4}}}, "five"};
  EXPECT_TRUE(metadata.alpha == Alpha::straight && metadata.cmyk && metadata.max_value == 7);
  EXPECT_TRUE(metadata.resolution->x == 1 && metadata.resolution->y == 2 && !metadata.resolution->absolute);
  EXPECT_TRUE(metadata.icc_profile.at(0) == 3 && metadata.png_colour_chunks.at("sRGB").at(0) == 4);
  EXPECT_EQ(metadata.imagej_description, "five");

  const io::Picture picture{Image::like(grey), metadata, Format::npy};
  EXPECT_TRUE(picture.image.size() == grey.size && picture.metadata.cmyk && picture.format == Format::npy);

  const io::RawLayout layout{.type = Type::i8, .size = {3, 4}, .channels = 5, .batch = 6};
  for (const io::ReadOptions& set : {io::ReadOptions{1, 2, io::RawLayout{Type::i8, {3, 4}, 5, 6}, Axes::nhw},
                                     io::ReadOptions{.max_bytes = 1, .page = 2, .raw = layout, .axes = Axes::nhw}}) {
    EXPECT_TRUE(set.max_bytes == 1 && set.page == 2 && set.axes == Axes::nhw);
    EXPECT_TRUE(set.raw->type == Type::i8 && set.raw->size.height == 4 && set.raw->channels == 5 &&
                set.raw->batch == 6);
  }
  for (const io::WriteOptions& set :
       {io::WriteOptions{Format::npy, metadata, 1, 2},
        io::WriteOptions{.format = Format::npy, .metadata = metadata, .quality = 1, .compression = 2}}) {
    EXPECT_TRUE(set.format == Format::npy && set.metadata.cmyk && set.quality == 1 && set.compression == 2);
  }
  const io::Table table{{2, 1}, {3, 4}, 5};
  EXPECT_TRUE(table.size.width == 2 && table.values.at(1) == 4 && table.divisor == 5);
}

TEST_F(Files, ThatTheReleaseWrote) {
  const struct {
    const char* file;
    Format format;
    Type type;
    int channels;
    const char* samples;
  } cases[] = {
      {"grey.png", Format::png, Type::u8, 1, "9 2 7 4; 1 8 3 6; 5 0 12 10"},
      {"rgba16.png", Format::png, Type::u16, 4, "9000 2000 7000 4000; 1000 8000 3000 6000; 5000 0 12000 10000"},
      {"stack.tif", Format::tiff, Type::i16, 1, "4 -3 2; -1 -4 3 | -2 1 0; -5 7 5"},
      {"float.tif", Format::tiff, Type::f32, 1, "4.5 1 3.5 2; 0.5 4 1.5 3; 2.5 0 6 5"},
      {"grey.pgm", Format::pnm, Type::u8, 1, "9 2 7 4; 1 8 3 6; 5 0 12 10"},
      {"rgb.ppm", Format::pnm, Type::u8, 3, "9 2 7 4 1 8; 3 6 5 0 12 10"},
      {"float.pfm", Format::pnm, Type::f32, 1, "4.5 1 3.5 2; 0.5 4 1.5 3; 2.5 0 6 5"},
      {"rgb.npy", Format::npy, Type::f64, 3, "9 2 7 4 1 8; 3 6 5 0 12 10"},
  };
  for (const auto& [file, format, type, channels, samples] : cases) {
    SCOPED_TRACE(file);
    const io::Picture picture = io::read_picture(fs::path("files") / file);
    EXPECT_TRUE(picture.format == format && picture.image.type() == type && picture.image.channels() == channels);
    EXPECT_EQ(picture.metadata.alpha, channels == 4 ? Alpha::straight : Alpha::none);
    EXPECT_EQ(text(picture.image), samples);
    EXPECT_EQ(io::format_of(file), format);
    EXPECT_EQ(text(round_trip(file, picture.image, {.metadata = picture.metadata}).image), samples);
  }
  expect_near(io::read("files/grey.jpg"), {90, 20, 70, 40, 10, 80, 30, 60, 50, 0, 120, 100}, 2);
  EXPECT_EQ(text(io::read("files/grey.raw", {.raw = io::RawLayout{.size = {4, 3}}})), text(grey));
  EXPECT_EQ(text(io::read_table("files/grey.csv").kernel().weights()), text(grey));
}

TEST_F(Files, Options) {
  EXPECT_TRUE(io::format_of("A.JPEG") == Format::jpeg && io::format_of("a.tiff") == Format::tiff);
  EXPECT_TRUE(io::format_of("a.raw") == Format::raw && io::format_of("a.csv") == Format::csv && !io::format_of("a"));
  EXPECT_EQ(text(io::read("files/stack.tif", {.page = 1})), "-2 1 0; -5 7 5");
  EXPECT_EQ(text(io::read("files/rgb.npy", {.axes = Axes::nhw})), "9 2 7; 4 1 8 | 3 6 5; 0 12 10");
  EXPECT_EQ(io::read("files/rgb.npy", {.axes = Axes::hwc}).channels(), 3);
  EXPECT_EQ(round_trip("a.png", grey, {.format = Format::npy}).format, Format::npy);
  EXPECT_EQ(text(round_trip("a.tif", grey, {.compression = 0}).image), text(grey));
  expect_near(round_trip("a.jpg", grey, {.quality = 100}).image, {9, 2, 7, 4, 1, 8, 3, 6, 5, 0, 12, 10}, 2);

  EXPECT_REFUSED(io::read(folder / "missing.png"), io);
  EXPECT_TRUE(refusal([] { io::read("files/grey.png", {.max_bytes = 4}); }));
  EXPECT_REFUSED(io::write(folder / "a.png", io::read("files/float.tif")), bad_type);
  EXPECT_REFUSED(io::write(folder / "a.jpg", with_alpha), bad_value);
  EXPECT_REFUSED(io::write(folder / "a.pgm", grey.batched(2, 0)), bad_size);
}

TEST_F(Files, Metadata) {
  const ConstView four = host_view(pixels, {1, 3}, 0, 4);
  const io::Metadata tiff{.alpha = Alpha::premultiplied,
                          .resolution = io::Resolution{.x = 300, .y = 150, .absolute = true},
                          .icc_profile = {1, 2, 3, 4}};
  const io::Metadata kept = round_trip("a.tif", four, {.metadata = tiff}).metadata;
  EXPECT_TRUE(kept.alpha == tiff.alpha && kept.icc_profile == tiff.icc_profile);
  EXPECT_TRUE(kept.resolution && kept.resolution->x == 300 && kept.resolution->y == 150 && kept.resolution->absolute);
  EXPECT_TRUE(round_trip("a.tif", four, {.metadata = {.cmyk = true}}).metadata.cmyk);
  const std::uint16_t twelve_bits[] = {7, 4000};
  const ConstView deep = host_view(twelve_bits, {2, 1});
  EXPECT_EQ(round_trip("a.pgm", deep, {.metadata = {.max_value = 4095}}).metadata.max_value, 4095U);

  const io::Metadata png{.png_colour_chunks = {{"gAMA", {0, 0, 177, 143}}}};
  EXPECT_EQ(round_trip("a.png", grey, {.metadata = png}).metadata.png_colour_chunks, png.png_colour_chunks);
  const io::Metadata stack{.imagej_description = "ImageJ=1.53\nimages=2\nslices=2\nunit=um\n"};
  const io::Picture picture = round_trip("a.tif", grey.batched(2, 0), {.metadata = stack});
  EXPECT_NE(picture.metadata.imagej_description.find("unit=um"), std::string::npos);
}

TEST_F(Files, Tables) {
  for (const char* typed : {"1 2; 3 4", "[[1,2],[3,4]]", "# note\n1, 2\n3, 4\n", "1\t2\n3\t4"}) {
    EXPECT_EQ(text(io::parse_table(typed).kernel().weights()), "1 2; 3 4") << typed;
  }
  const Kernel exact = io::parse_table("1/16 1/8 1/16").kernel();
  EXPECT_TRUE(text(exact.weights()) == "1 2 1" && exact.divisor() == 16);
  const io::Table commas = io::parse_table("0,25 0,5");
  EXPECT_EQ(commas.values.at(0) / commas.divisor, 0.25);
  EXPECT_EQ(io::read_table("files/grey.png").size, grey.size);
  EXPECT_TRUE(refusal([] { io::parse_table("1 2; 3"); }));
}

}  // namespace
}  // namespace compat
