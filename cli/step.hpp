// One step of a chain: a filter, and what its flags said.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "context.hpp"
#include "flags.hpp"
#include "tamis/io.hpp"
#include "tamis/tamis.hpp"

namespace tamis::cli {

using io::Picture;

/// The picture that a step starts from, and then one for each of its `Step::other_inputs`.
using Inputs = std::span<const Picture* const>;
using Results = std::vector<Picture>;

/// Each filter is a class derived from this, in filters/.
class Step {
 public:
  virtual ~Step() = default;

  /// The filter's flags, which store their values in this object.
  virtual Flags flags() = 0;

  /// The results, on the device that the inputs are on. It is first given inputs with no pages, to check it
  /// and to learn its `Context::needs`, and then any parts that those allow.
  [[nodiscard]] virtual Results apply(Inputs inputs, Context& context) const = 0;

  /// The names or files that the flags gave for further inputs.
  [[nodiscard]] virtual std::vector<std::string> other_inputs() const { return {}; }
  [[nodiscard]] virtual std::size_t result_count() const { return 1; }
  /// If false, the step takes its input as it is and wherever it is, and is no reason to start a GPU.
  [[nodiscard]] virtual bool is_filter() const { return true; }
  /// If true, the step ends the chain and fills in `Context::table`. Its result has its input's size and no pages.
  [[nodiscard]] virtual bool makes_table() const { return false; }

  /// Whether the step has a form in three dimensions.
  [[nodiscard]] virtual bool takes_volumes() const { return false; }
  /// The number of axes that its flags were written for, or 1 if they suit any.
  [[nodiscard]] int axes() const { return axes_; }

  std::string_view name;       ///< As the catalogue has it.
  std::optional<Rect> region;  ///< What --region said. `apply` takes the context's.
  bool in_volume = false;      ///< It works in three dimensions, and not page by page.

 protected:
  /// How many pages the step treats as one.
  [[nodiscard]] std::int64_t depth(const Context& context) const { return in_volume ? context.depth : 1; }

  /// As `into`, for a `parse` that gives a `ForAxes`.
  template <class Target, class Parse>
  auto into_axes(Target& target, Parse parse) {
    return [this, &target, parse](Text text) {
      auto given = parse(text);
      settle_axes(given.axes);
      target = std::move(given.value);
    };
  }

  /// Notes that a flag was written for so many axes.
  void settle_axes(int axes) {
    if (axes == 1) return;
    if (axes_ != 1 && axes_ != axes) {
      throw UsageError("this is for " + std::to_string(axes) + " axes, but another flag of " + std::string(name) +
                       " is for " + std::to_string(axes_));
    }
    axes_ = axes;
  }

 private:
  int axes_ = 1;
};

inline void add_warnings(const Step& step, const Context& context, Warnings& warnings) {
  for (const std::string& warning : context.warnings) warnings.insert(std::string(step.name) + ": " + warning);
}

/// Those of the longest input.
inline std::int64_t pages_of(Inputs inputs) {
  std::int64_t pages = 0;
  for (const Picture* input : inputs) pages = std::max(pages, input->image.batch());
  return pages;
}

inline Results only(Picture picture) {
  Results results;
  results.push_back(std::move(picture));
  return results;
}

}  // namespace tamis::cli
