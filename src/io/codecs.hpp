// A decoder and an encoder for each format. Encoders get a host image that their format can hold.
#pragma once

#include "io/fail.hpp"
#include "io/file.hpp"
#include "tamis/io.hpp"

namespace tamis::io {

Picture decode_png(InputFile& source, const ReadOptions& options);
Picture decode_tiff(InputFile& source, const ReadOptions& options);
Picture decode_jpeg(InputFile& source, const ReadOptions& options);
Picture decode_pnm(InputFile& source, const ReadOptions& options);
Picture decode_npy(InputFile& source, const ReadOptions& options);
Picture decode_raw(InputFile& source, const ReadOptions& options);

void encode_png(OutputFile& sink, ConstView image, const WriteOptions& options);
void encode_tiff(OutputFile& sink, ConstView image, const WriteOptions& options);
void encode_jpeg(OutputFile& sink, ConstView image, const WriteOptions& options);
void encode_pnm(OutputFile& sink, ConstView image, const WriteOptions& options);
void encode_npy(OutputFile& sink, ConstView image, const WriteOptions& options);
void encode_raw(OutputFile& sink, ConstView image, const WriteOptions& options);
void encode_csv(OutputFile& sink, ConstView image, const WriteOptions& options);

/// A spreadsheet's one line "1;2;1" is a row, but typed it is a column.
enum class Origin : std::uint8_t { typed, saved };

Table decode_table(std::string_view text, Origin origin);

}  // namespace tamis::io
