// Steps that end a chain with a table: of labels, of a histogram's bins, or of levels.
#include "catalogue.hpp"
#include "labels.hpp"
#include "volumes.hpp"

namespace tamis::cli {
namespace {

class TableStep : public Step {
 public:
  [[nodiscard]] bool makes_table() const override { return true; }
  [[nodiscard]] bool takes_volumes() const override { return true; }

  Results apply(Inputs inputs, Context& context) const override {
    context.needs = {.other_pages = false, .nanoseconds = tuning::per_area};
    context.table.lines.resize(pages_of(inputs) / depth(context));
    tabulate(inputs, context, context.table);
    return only({Image(Type::u8, inputs[0]->image.size(), 1, Host{}, 0), {}, io::Format::csv});
  }

 protected:
  [[nodiscard]] volume::ConstView volumes_of(const Picture& picture, const Context& context) const {
    return as_volumes(picture.image.view(), depth(context));
  }

  /// For each volume, a row of `width` pixels with its channels.
  static Image rows_for(const volume::ConstView& src, Type type, std::int64_t width) {
    return {type, {width, 1}, src.front.channels, src.front.device, src.front.batch};
  }

 private:
  /// `table` has an empty list of lines for each page or volume.
  virtual void tabulate(Inputs inputs, const Context& context, Table& table) const = 0;
};

/// The type in which a table shows samples exactly.
Type shown_as(Type type) { return size_of(type) == 8 ? type : is_float(type) ? Type::f32 : Type::i64; }

/// Adds a sample of a host image whose type is `shown_as` itself.
void add_sample(Line& line, ConstView image, std::int64_t item, std::int64_t y, std::int64_t at) {
  switch (image.type) {
    case Type::i64: line << image.row<std::int64_t>(y, item)[at]; break;
    case Type::u64: line << image.row<std::uint64_t>(y, item)[at]; break;
    case Type::f32: line << image.row<float>(y, item)[at]; break;
    default: line << image.row<double>(y, item)[at];
  }
}

using Words = std::vector<std::string>;

/// The outputs of the library's `measure`, with the names of their channels and rows.
class Columns {
 public:
  /// `counts` has the number of labels of each page or volume, on their device.
  Columns(const Image& counts, const Execution& execution)
      : counts_(counts.to(Host{})),
        width_(std::max<std::int64_t>(std::llround(limits_of(counts_, execution).high), 1)),
        device_(counts.device()) {}

  /// Room for columns that are called `name`, then a word of `parts`, then one of `rows`.
  View add(const std::string& name, Type type, const Words& parts = {""}, const Words& rows = {""}) {
    const int channels = static_cast<int>(parts.size());
    Group& group =
        groups_.emplace_back(Group{Image(type, {width_, std::ssize(rows)}, channels, device_, counts_.batch())});
    for (const std::string& row : rows) {
      for (const std::string& part : parts) group.names << std::string(name).append(part).append(row);
    }
    return group.values;
  }

  /// Each line ends with its `unit`.
  void write(Table& table, const std::string& unit) {
    for (Group& group : groups_) {
      if (device_.is_cuda()) group.values = group.values.to(Host{});
      table.header << group.names;
    }
    table.header << "unit";
    for (std::int64_t item = 0; item < counts_.batch(); ++item) {
      for (std::int64_t x = 0; x < *counts_.view().row<std::int64_t>(0, item); ++x) {
        table.lines[item].push_back(line_of(item, x) << unit);
      }
    }
  }

 private:
  struct Group {
    Image values;
    Line names = {};
  };

  [[nodiscard]] Line line_of(std::int64_t item, std::int64_t x) const {
    Line line;
    for (const Group& group : groups_) {
      const ConstView values = group.values;
      for (std::int64_t y = 0; y < values.size.height; ++y) {
        for (int c = 0; c < values.channels; ++c) add_sample(line, values, item, y, x * values.channels + c);
      }
    }
    return line;
  }

  Image counts_;
  std::int64_t width_;
  Device device_;
  std::vector<Group> groups_;
};

class Measure : public TableStep {
 public:
  Flags flags() override {
    const auto set_percentiles = [this](Text text) {
      for (Text word : to_words(text)) {
        percentiles_.push_back(to_number(word));
        percentile_names_.push_back("_" + word);
      }
    };
    return {{"--image", "NAME|FILE", "Also measure the samples of this under each label",
             [this](Text text) { image_ = text; }},
            {"--percentiles", "NUMBERS", "Also these of the image, from 0 to 100, such as 50 or 5,95", set_percentiles},
            {"--spacing", "NUMBER", "The size of a pixel, or one for each axis, such as 0.5x2; by default the file's",
             into_axes(spacing_, to_numbers)}};
  }

  [[nodiscard]] std::vector<std::string> other_inputs() const override { return image_ ? Words{*image_} : Words{}; }

 private:
  void tabulate(Inputs inputs, const Context& context, Table& table) const override {
    if (!image_ && !percentiles_.empty()) throw UsageError("measure: --percentiles needs --image");
    const Execution& execution = context.execution;
    const Samples samples = as_labels(*inputs[0], name, execution);
    const ConstView given = repeated(samples.view, pages_of(inputs));

    // Consecutive labels keep the columns short, however large the given ones are.
    Image labels = Image::like(given, Type::u32);
    Image counts(Type::i64, {1, 1}, 1, given.device, std::ssize(table.lines));
    volume::relabel(as_volumes(given, depth(context)), {as_volumes(labels.view(), depth(context)), counts}, execution);

    Columns columns(counts, execution);
    const View label = columns.add("label", shown_as(given.type));
    run(labels, {.area = columns.add("pixels", Type::i64), .minimum = label}, {}, given, context);
    const std::optional<volume::Spacing> size = spacing(context);
    const Words box =
        in_volume ? Words{"_x", "_y", "_z", "_width", "_height", "_depth"} : Words{"_x", "_y", "_width", "_height"};
    run(labels,
        {.area = columns.add("area", Type::f64),
         .box = columns.add("box", Type::i64, box),
         .centroid = columns.add("centroid", Type::f64, point())},
        {.spacing = size.value_or(volume::Spacing{})}, {}, context);
    if (image_) add_image(labels, *inputs[1], columns, context);
    columns.write(table, !size ? "pixel" : spacing_ ? "" : unit_of(context.axes));
  }

  void add_image(ConstView labels, const Picture& picture, Columns& columns, const Context& context) const {
    const int channels = picture.image.channels();
    Words rows(channels);
    for (int c = 0; c < channels && channels > 1; ++c) rows[c] = "_c" + std::to_string(c);
    const auto add = [&](Text column, Type type, const Words& parts = {""}) {
      return columns.add(column, type, parts, rows);
    };
    const Type type = picture.image.type();
    // A label whose samples are all missing has NaN.
    const Type sample = picture.metadata.nodata && !is_float(type) ? Type::f64 : shown_as(type);
    MeasureOutputs outputs{.sum = add("sum", is_float(type) || is_wide_integer(type) ? Type::f64 : Type::i64),
                           .mean = add("mean", Type::f64),
                           .variance = add("variance", Type::f64),
                           .minimum = add("minimum", sample),
                           .maximum = add("maximum", sample),
                           .minimum_at = add("minimum_at", Type::i64, point()),
                           .maximum_at = add("maximum_at", Type::i64, point()),
                           .weighted_centroid = add("weighted_centroid", Type::f64, point())};
    if (!percentiles_.empty()) outputs.percentiles = add("percentile", Type::f64, percentile_names_);
    const Samples samples = with_one_missing_value(picture, context.execution);
    run(labels, outputs,
        {.spacing = spacing(context).value_or(volume::Spacing{}),
         .percentiles = percentiles_,
         .missing = missing_value(picture)},
        samples.view, context);
  }

  /// The options are those for volumes, without their image.
  void run(ConstView labels, const MeasureOutputs& outputs, volume::MeasureOptions options,
           std::optional<ConstView> image, const Context& context) const {
    if (image) image = repeated(*image, labels.batch);
    if (!in_volume) {
      const Spacing size{options.spacing.x, options.spacing.y};
      return measure(labels, outputs, {image, size, options.percentiles, options.missing}, context.execution);
    }
    if (image) options.image = source_volumes(*image, context);
    volume::measure(source_volumes(labels, context), outputs, options, context.execution);
  }

  [[nodiscard]] Words point() const { return in_volume ? Words{"_x", "_y", "_z"} : Words{"_x", "_y"}; }

  [[nodiscard]] std::optional<volume::Spacing> spacing(const Context& context) const {
    return in_volume || spacing_ ? voxel_spacing(spacing_, context) : pixel_spacing(context);
  }

  /// Spreadsheets that do not expect UTF-8 would garble either of Unicode's signs for micro.
  static std::string unit_of(std::span<const io::Dimension> axes) {
    const std::string& unit = std::ranges::find(axes, 'X', &io::Dimension::name)->unit;
    return unit == "\u00b5m" || unit == "\u03bcm" ? "um" : unit;
  }

  std::optional<std::string> image_;
  std::vector<double> percentiles_;
  Words percentile_names_;
  std::optional<volume::PerAxis<double>> spacing_;
};

class Histogram : public TableStep {
 public:
  Flags flags() override {
    return {{"--bins", "N", "How many, of equal width; by default 256",
             [this](Text text) { bins_ = to_integer(text, 1, 1 << 20); }},
            {"--range", "LOW:HIGH", "What they cover; by default from the least sample to the greatest",
             into(range_, to_range)}};
  }

 private:
  void tabulate(Inputs inputs, const Context& context, Table& table) const override {
    const volume::ConstView src = volumes_of(*inputs.front(), context);
    Image counts = rows_for(src, Type::i64, bins_);
    Image limits = rows_for(src, Type::f64, 2);
    volume::histogram(src, {counts, limits}, {range_, missing_value(*inputs.front())}, context.execution);
    counts = counts.to(Host{});
    limits = limits.to(Host{});

    const int channels = counts.channels();
    if (channels > 1) table.header << "channel";
    table.header << "low" << "high" << "count";
    for (std::int64_t item = 0; item < counts.batch(); ++item) {
      for (int c = 0; c < channels; ++c) {
        const auto limit = [&](int end) { return limits.view().row<double>(0, item)[end * channels + c]; };
        const Range range = range_.value_or(Range{limit(0), limit(1)});
        for (std::int64_t bin = 0; bin < bins_; ++bin) {
          Line& line = table.lines[item].emplace_back();
          if (channels > 1) line << c;
          line << edge(range, bin) << edge(range, bin + 1)
               << counts.view().row<std::int64_t>(0, item)[bin * channels + c];
        }
      }
    }
  }

  [[nodiscard]] double edge(Range range, std::int64_t bin) const {
    if (range.low == range.high) range = {range.low - 0.5, range.high + 0.5};
    const auto bins = static_cast<double>(bins_);
    return bin == bins_ ? range.high : range.low + static_cast<double>(bin) * (range.high / bins - range.low / bins);
  }

  std::int64_t bins_ = 256;
  std::optional<Range> range_;
};

class Otsu : public TableStep {
 public:
  Flags flags() override { return {}; }

 private:
  void tabulate(Inputs inputs, const Context& context, Table& table) const override {
    const volume::ConstView src = volumes_of(*inputs.front(), context);
    Image levels = rows_for(src, Type::f64, 1);
    volume::otsu(src, levels, {missing_value(*inputs.front())}, context.execution);
    levels = levels.to(Host{});
    for (std::int64_t item = 0; item < levels.batch(); ++item) {
      Line& line = table.lines[item].emplace_back();
      for (int c = 0; c < levels.channels(); ++c) add_sample(line, levels, item, 0, c);
    }
  }
};

}  // namespace

Filters table_filters() {
  return {
      {"measure", "A table of each label's size, place and samples", "--image in.png markers.png out.csv",
       step<Measure>()},
      {"histogram", "A table of the number of samples in each bin", "--range 0:256 in.png out.csv", step<Histogram>()},
      {"otsu", "The level that threshold takes, for each channel and page", "in.png -", step<Otsu>()},
  };
}

}  // namespace tamis::cli
