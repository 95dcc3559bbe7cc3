// One step of a chain: a filter, and what its flags said.
#pragma once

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

  std::string_view name;       ///< As the catalogue has it.
  std::optional<Rect> region;  ///< What --region said. `apply` takes the context's.
};

inline void add_warnings(const Step& step, const Context& context, Warnings& warnings) {
  for (const std::string& warning : context.warnings) warnings.insert(std::string(step.name) + ": " + warning);
}

inline Results only(Picture picture) {
  Results results;
  results.push_back(std::move(picture));
  return results;
}

}  // namespace tamis::cli
