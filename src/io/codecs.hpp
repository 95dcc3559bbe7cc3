// Each format's way in and out. TIFF, NPY and raw work in parts, and the others on whole images. What is written is
// on the host, and its format can hold it.
#pragma once

#include "io/fail.hpp"
#include "io/input_file.hpp"
#include "io/metadata/carry.hpp"
#include "io/output_file.hpp"
#include "io/parts.hpp"
#include "io/samples.hpp"

namespace tamis::io {

std::optional<Format> sniff(InputFile& file);

/// For a file of any format.
std::unique_ptr<Source> open_source(InputFile file, const ReadOptions& options);

std::unique_ptr<Source> open_tiff(InputFile file, const ReadOptions& options);
std::unique_ptr<Source> open_npy(InputFile file, const ReadOptions& options);
Picture decode_png(InputFile& source, const ReadOptions& options);
Picture decode_jpeg(InputFile& source, const ReadOptions& options);
Picture decode_pnm(InputFile& source, const ReadOptions& options);

/// With a `depth`, which holds every sample, the samples are packed in its bits.
std::unique_ptr<Sink> create_tiff(OutputFile& file, const RawLayout& layout, std::optional<Depth> depth,
                                  const WriteOptions& options, Carried carried);
/// The size of such a TIFF's tiles or strips.
Size tiff_block(const RawLayout& layout, const WriteOptions& options);
std::unique_ptr<Sink> create_npy(OutputFile& file, const RawLayout& image);
// These take the metadata from `carried`, not from `options`.
void encode_png(OutputFile& sink, ConstView image, const WriteOptions& options, const Carried& carried);
void encode_jpeg(OutputFile& sink, ConstView image, const WriteOptions& options, const Carried& carried);
void encode_pnm(OutputFile& sink, ConstView image, const WriteOptions& options, const Carried& carried);
void encode_csv(OutputFile& sink, ConstView image, const WriteOptions& options, const Carried& carried);

/// A spreadsheet's one line "1;2;1" is a row, but typed it is a column.
enum class Origin : std::uint8_t { typed, saved };

Table decode_table(std::string_view text, Origin origin);

}  // namespace tamis::io
