// Samples that lie in a file as they do in memory, row after row: raw files, and NPY after its header.
#pragma once

#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "io/parts.hpp"
#include "io/samples.hpp"

namespace tamis::io {

/// The samples are exactly the rest of `file`. Their `encoding` has whole bytes.
std::unique_ptr<Source> open_plain(InputFile file, const RawLayout& layout, Encoding encoding, bool big_endian,
                                   std::optional<std::int64_t> page);

std::unique_ptr<Source> open_raw(InputFile file, const RawLayout& layout, std::optional<std::int64_t> page = {});

/// The samples follow `header`.
std::unique_ptr<Sink> create_plain(std::FILE* file, const RawLayout& layout, std::string_view header = {});

}  // namespace tamis::io
