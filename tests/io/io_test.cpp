// What only the C++ API can show, and the table reader. The formats are tested against other readers, in Python.
#include "tamis/io_parts.hpp"

#include <gtest/gtest.h>

#include <array>
#include <fstream>
#include <numeric>

namespace tamis::io {
namespace {

using namespace std::string_view_literals;

std::filesystem::path temporary(const char* name) { return testing::TempDir() + std::to_string(getpid()) + name; }

Table saved(std::string_view text) {
  const std::filesystem::path path = temporary("table.txt");
  std::ofstream(path, std::ios::binary) << text;
  const std::shared_ptr<void> remove(nullptr, [&](void*) { std::filesystem::remove(path); });
  return read_table(path);
}

std::string refusal(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

void expect_table(const Table& table, Size size, const std::vector<double>& values, int divisor = 1) {
  EXPECT_EQ(table.size, size);
  EXPECT_EQ(table.values, values);
  EXPECT_EQ(table.divisor, divisor);
}

TEST(Table, ReadsWholeNumbersHoweverTheyAreLaidOut) {
  for (const std::string_view text :
       {"1 -2 3; 4 5 6"sv, "1,-2,3;4,5,6"sv, "1, -2, 3; 4, 5, 6;"sv, "[1 -2 3; 4 5 6]"sv, "[[1,-2,3],[4,5,6]]"sv,
        "K = [1 -2 3\n     4 5 6];"sv, "array([[ 1, -2,\n  3],\n [4, 5, 6]])"sv, "((1, -2, 3), (4, 5, 6))"sv,
        "{{1, -2, 3},\n {4, 5, 6}};"sv, "1;-2;3\r\n4;5;6\r\n"sv, "1\t-2\t3\r4\t5\t6"sv, "1 -2 3;\n4 5 6;"sv,
        "\ufeff1,\u22122,3\n4,5,+6"sv, "# mine\n\n1 -2 3 // top\n4 5 6 # bottom\n% end"sv,
        "Kernel 1\nx,y,z\n1,-2,3\n4,5,6"sv, "sep=;\n;;;\n;1;-2;3;\n;4;5;6;\n;;;"sv,
        "\"1\",\"-2\",\"3\"\n\"4\",\"5\",\"6\""sv, "1e0 -2.0 3.\n4 5 6.0f"sv,
        "\xff\xfe"
        "1\0 \0-\0"
        "2\0 \0"
        "3\0\n\0"
        "4\0 \0"
        "5\0 \0"
        "6\0"sv}) {
    SCOPED_TRACE(text);
    expect_table(saved(text), {3, 2}, {1, -2, 3, 4, 5, 6});
  }
}

TEST(Table, ReadsDecimalCommasWhereTheyCannotBeSeparators) {
  for (const char* text : {"0,5;1\n-1,25;2", "0,5\t1\n-1,25\t2", "0,5 1; -1,25 2", "\"0,5\",1\n\"-1,25\",2"}) {
    SCOPED_TRACE(text);
    expect_table(saved(text), {2, 2}, {0.5, 1, -1.25, 2});
  }
}

TEST(Table, LeavesOutRowNamesAndReadsAnyDash) {
  for (const char* text :
       {"\"\",\"V1\",\"V2\"\n\"1\",-1,-2\n\"2\",3,4", "\"V1\" \"V2\"\n\"1\" -1 -2\n\"2\" 3 4", "V1 V2\n1 -1 -2\n2 3 4",
        "\"1\" -1 -2\n\"2\" 3 4", "\"\";\"x\";\"y\"\n\"a\";-1;-2\n\"b\";3;4", ",x,y,\n0.0,-1,-2,\n1.0,3,4,",
        "\tx\ty\n0\t-1\t-2\n1\t3\t4", "\u20141 \u20112\n3 4", "-1 \t-2\t# top\n3 4", "\t-1\t-2\n\t3\t4\n"}) {
    SCOPED_TRACE(text);
    expect_table(saved(text), {2, 2}, {-1, -2, 3, 4});
  }
}

TEST(Table, KeepsFractionsExact) {
  expect_table(parse_table("1/6 1/4 1 -1/3"), {4, 1}, {2, 3, 12, -4}, 12);
  expect_table(parse_table("1/4 0.5"), {2, 1}, {0.25, 0.5});
}

TEST(Table, OneLineOfSemicolonsIsAColumnTypedAndARowSaved) {
  expect_table(parse_table("1;2;1"), {1, 3}, {1, 2, 1});
  expect_table(saved("1;2;1"), {3, 1}, {1, 2, 1});
}

TEST(Table, RefusalsNameTheLineAndTheCause) {
  for (const auto& [text, cause] : std::vector<std::pair<const char*, const char*>>{
           {"1 2 3\n\n4 5", "line 3: this row has 2 number(s) but the first, on line 1, has 3"},
           {"l,2,1\n2,4,2", "line 1: 'l' is not a number"},
           {"1,2,1\n2,,2", "line 2: a cell is empty"},
           {"1\t\t-1\n2\t\t-2", "line 1: a cell is empty"},
           {"1,2,1\n,,\n1,2,1", "line 2: this row is empty"},
           {"1\n\n-1\n", "line 2: this row is empty"},
           {"#DIV/0!\n2\n1", "is not a number"},
           {"n/a\n2\n1", "is not a number"},
           {"\t\t\n1\t2\t1\n1\t2\t1", "line 1: this row is empty"},
           {",4,6,4,1", "the first column is empty"},
           {",x,y\n7,1,2\n9,3,4", "the rows' numbers"},
           {",1,2\n,3,4\n,5,6", "the first column is empty"},
           {"1;2;\n3;4;\n5;6;", "the last column is empty"},
           {"1 200\t5\n1 300\t6", "line 1: '1 200' is not a number"},
           {"x y\n1 5 6\n2 7 8", "the rows' numbers"},
           {"\u00bc \u00bd \u00bc\n1 2 1", "line 1"},
           {"1,2,1\n2,4,#DIV/0!", "line 2: '#DIV/0!' is not a number"},
           {"#N/A,2,1\n2,4,2", "line 1: '#N/A' is not a number"},
           {"1\t2\t#REF!\n2\t4\t#NUM!", "line 1: '#REF!' is not a number"},
           {"0,25\n0,5", "line 1: '0,25' could be one number"},
           {"1,2;3,4", "could be one row with decimal commas"},
           {"1,000;2\n3;4", "decimals or thousands"},
           {"1.000;0,5\n3;4", "other numbers have decimal points"},
           {"0,1,2\n1,1,1\n1,1,1\n1,1,1", "the columns' numbers"},
           {"[[1, 2], [3, 4]", "still open"},
           {"2 * [1 2]", "stands before a bracket"},
           {"(1),2", "could be negative"},
           {"1 1/0", "not finite"},
           {"1 nan", "not finite"},
           {"50% 50%", "'50%' is not a number"},
           {"# nothing\n", "no numbers"}}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, refusal([text = text] { saved(text); }));
  }
}

TEST(Table, HasOnePageUnlessSeveralAreAskedFor) {
  const std::filesystem::path path = temporary("table.npy");
  const std::array<std::uint8_t, 6> weights{1, 2, 3, 4, 5, 6};
  write(path, host_view(weights.data(), {1, 2}, 0, 3));  // The shape is (2, 1, 3).
  const std::vector<Table> tables = read_tables(path);
  ASSERT_EQ(tables.size(), 2);
  expect_table(tables[1], {3, 1}, {4, 5, 6});
  EXPECT_NE(refusal([&] { read_table(path); }).find("three axes"), std::string::npos);
  std::filesystem::remove(path);
}

TEST(Dimension, HasASpacingInAnyKnownLength) {
  EXPECT_DOUBLE_EQ(*spacing_in({'Z', 9, 250, "nm"}, "micron"), 0.25);
  EXPECT_EQ(spacing_in({'Z', 9, 250, "steps"}, "steps"), 250);
  EXPECT_FALSE(spacing_in({'Z', 9, 250, "steps"}, "mm"));
  EXPECT_FALSE(spacing_in({'Z', 9, {}, "mm"}, "mm"));
}

TEST(Write, FollowsAViewsStrides) {
  const std::array<std::uint8_t, 6> samples{1, 2, 99, 3, 4, 99};
  for (const char* name : {"strides.png", "strides.tif", "strides.pgm", "strides.npy"}) {
    const std::filesystem::path path = temporary(name);
    write(path, host_view(&samples[3], {2, 2}, -3));
    const Image image = read(path);
    std::filesystem::remove(path);
    const auto* got = image.view().row<std::uint8_t>(0);
    EXPECT_EQ(std::vector(got, got + 4), (std::vector<std::uint8_t>{3, 4, 1, 2})) << name;
  }
}

TEST(Read, KeepsStoredTypesOnlyIfAsked) {
  const std::uint64_t zero = 0;
  for (const char* name : {"stored.tif", "stored.npy"}) {
    const std::filesystem::path path = temporary(name);
    for (const Type type : {Type::boolean, Type::u32, Type::i64, Type::u64}) {
      ConstView sample = host_view(&zero, {1, 1});
      sample.type = type;
      write(path, sample);
      EXPECT_EQ(read(path).type(), type == Type::boolean ? Type::u8 : Type::f64) << name;
      const Picture stored = read_picture(path, {.stored_types = true});
      EXPECT_EQ(stored.image.type(), type) << name;
      EXPECT_EQ(stored.metadata.max_value, 0U) << name;
    }
    std::filesystem::remove(path);
  }
}

TEST(Parts, ComeInAnyOrderAndAreReadAnywhere) {
  std::vector<std::uint16_t> samples(2 * 40 * 50);
  std::iota(samples.begin(), samples.end(), 0);
  const ConstView whole = host_view(samples.data(), {50, 40}).batched(2, 40 * 50 * 2);
  for (const char* name : {"parts.tif", "parts.npy"}) {
    const std::filesystem::path path = temporary(name);
    Writer writer(path, {Type::u16, {50, 40}, 1, 2}, {.tile = Size{16, 16}});
    writer.write(whole.crop({32, 0, 18, 40}), {32, 0});
    writer.write(whole.item(1).crop({0, 0, 32, 40}), {.page = 1});
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "but the image has 4000", refusal([&] { writer.commit(); }));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "but the file is 50x40", refusal([&] { writer.write(whole, {1, 0}); }));
    writer.write(whole.item(0).crop({0, 0, 32, 40}));
    EXPECT_FALSE(std::filesystem::exists(path));
    writer.commit();

    Reader reader(path, {.axes = Axes::nhw});
    std::filesystem::remove(path);
    std::array<std::uint16_t, 4> corner{};
    reader.read(host_view(corner.data(), {2, 2}), {31, 15, 1});
    EXPECT_EQ(corner, (std::array<std::uint16_t, 4>{2781, 2782, 2831, 2832})) << name;
  }
}

TEST(Parts, OfATiffFitItsBlocksAndComeOnce) {
  const std::array<std::uint8_t, 256> samples{};
  const ConstView tile = host_view(samples.data(), {16, 16});
  Writer writer(temporary("blocks.tif"), {.size = {32, 16}}, {.tile = tile.size});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "cuts a block of 16x16", refusal([&] { writer.write(tile, {8, 0}); }));
  writer.write(tile);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "overlaps", refusal([&] { writer.write(tile); }));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "has failed", refusal([&] { writer.commit(); }));
}

TEST(Write, RefusesBeforeMakingAFile) {
  const float sample = 1;
  const std::filesystem::path path = temporary("refused.png");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "PNG cannot hold f32",
                      refusal([&] { write(path, host_view(&sample, {1, 1})); }));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no pixels", refusal([&] { write(path, Image{}); }));
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace tamis::io
