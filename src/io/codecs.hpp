// A decoder and an encoder for each format. Encoders get a host image that their format can hold.
#pragma once

#include "io/fail.hpp"
#include "io/file.hpp"
#include "tamis/io.hpp"

namespace tamis::io {

Picture decode_png(Source& source, const ReadOptions& options);
Picture decode_tiff(Source& source, const ReadOptions& options);
Picture decode_jpeg(Source& source, const ReadOptions& options);
Picture decode_pnm(Source& source, const ReadOptions& options);
Picture decode_npy(Source& source, const ReadOptions& options);
Picture decode_raw(Source& source, const ReadOptions& options);

void encode_png(Sink& sink, ConstView image, const WriteOptions& options);
void encode_tiff(Sink& sink, ConstView image, const WriteOptions& options);
void encode_jpeg(Sink& sink, ConstView image, const WriteOptions& options);
void encode_pnm(Sink& sink, ConstView image, const WriteOptions& options);
void encode_npy(Sink& sink, ConstView image, const WriteOptions& options);
void encode_raw(Sink& sink, ConstView image, const WriteOptions& options);
void encode_csv(Sink& sink, ConstView image, const WriteOptions& options);

/// A spreadsheet's one line "1;2;1" is a row, but typed it is a column.
enum class Origin : std::uint8_t { typed, saved };

Table decode_table(std::string_view text, Origin origin);

}  // namespace tamis::io
