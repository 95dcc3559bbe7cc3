// What input and output files share.
#pragma once

#include <cstdio>
#include <memory>

namespace tamis::io {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Owns what `fopen` or `fdopen` gave. If that is null, fails to do `verb`.
File opened(std::FILE* file, const char* verb);

/// A file with no name, in the folder that TMPDIR names.
File scratch_file();

void copy_rest(std::FILE* from, std::FILE* to);

}  // namespace tamis::io
