#include "input.hpp"

#include <algorithm>

#include "numbers.hpp"

namespace tamis::cli {
namespace {

/// Calls `visit(start, done, length)` for each run that lies within one period of a repeating axis.
template <class Visit>
void for_each_period(std::int64_t first, std::int64_t count, std::int64_t period, Visit visit) {
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t start = ((first + done) % period + period) % period;
    const std::int64_t length = std::min(count - done, period - start);
    visit(start, done, length);
    done += length;
  }
}

}  // namespace

Input Input::open(const std::filesystem::path& path, const Command& command) {
  Input input(io::Reader(path, command.read), {}, 0);
  if (command.nodata && !holds(input.layout_.type, *command.nodata)) {
    throw Error(ErrorCode::bad_value,
                path.string() + ": --missing is no value of " + std::string(name(input.layout_.type)) + ", its type");
  }
  input.override_nodata(command);
  return input;
}

Input Input::open_other(const std::filesystem::path& path, const Command& command) {
  io::ReadOptions options = command.read;
  options.page = {};
  if (io::format_of(path).value_or(io::Format::raw) != io::Format::raw) options.raw = {};
  io::Reader reader(path, options);
  const std::int64_t pages = reader.layout().batch;
  const std::optional<std::int64_t> page = pages > 1 ? command.read.page : std::nullopt;
  if (page >= pages) {
    throw Error(ErrorCode::io, path.string() + ": `page` is " + std::to_string(*page) + " but the last is " +
                                   std::to_string(pages - 1));
  }
  Input input(std::move(reader), page, std::min<std::uint64_t>(tuning::most_held_bytes, options.max_bytes));
  input.override_nodata(command);
  return input;
}

void Input::override_nodata(const Command& command) {
  if (command.ignore_nodata || command.nodata) metadata_.nodata.reset();
  if (command.nodata && holds(layout_.type, *command.nodata))
    metadata_.nodata = as_sample(*command.nodata, layout_.type);
}

Input::Input(io::Reader reader, std::optional<std::int64_t> page, std::uint64_t most_held)
    : reader_(std::move(reader)),
      layout_(reader_->layout()),
      metadata_(reader_->metadata()),
      format_(reader_->format()),
      tile_(reader_->tile()),
      first_page_(page.value_or(0)) {
  if (page) {
    layout_.batch = 1;
    metadata_.provenance.page = page;
  }
  if (bytes_of(layout_) > static_cast<double>(most_held)) return;
  held_ = read({{0, 0, 0, layout_.size.width, layout_.size.height, layout_.batch}}, Stacking(layout_.batch)).image;
  close();
}

Picture Input::blank() const {
  return {Image(layout_.type, layout_.size, layout_.channels, Host{}, 0), metadata_, format_};
}

Picture Input::read(Part part, const Stacking& stacking) {
  const Rect rect = part.cuboid.slice();
  if (layout_.batch == 1) part = {{rect.x, rect.y, 0, rect.width, rect.height, 1}};
  const std::int64_t pages = part.volumes * part.cuboid.depth;
  Picture picture{Image(layout_.type, rect.size(), layout_.channels, Host{}, pages), metadata_, format_};
  const std::scoped_lock lock(*mutex_);
  for (const PageRun& run : stacking.runs_of(part)) {
    for_each_period(rect.y, rect.height, layout_.size.height, [&](auto y, auto above, auto rows) {
      for_each_period(rect.x, rect.width, layout_.size.width, [&](auto x, auto before, auto columns) {
        const View to = run.of(picture.image.view()).crop({before, above, columns, rows});
        if (reader_) return reader_->read(to, {x, y, first_page_ + run.in_file});
        copy(Selection{Rect{x, y, columns, rows}, Pages{run.in_file, run.count}}.of(held_), to);
      });
    });
  }
  return picture;
}

}  // namespace tamis::cli
