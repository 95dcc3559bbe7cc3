#include <json-c/json.h>

#include <algorithm>

#include "io/metadata/dialects.hpp"

namespace tamis::io {
namespace {

using Shape = std::vector<std::int64_t>;

class Json {
 public:
  explicit Json(std::string_view text) : root_(json_tokener_parse(std::string(text).c_str()), json_object_put) {}

  operator json_object*() const { return root_.get(); }
  /// Null if there is no such member.
  [[nodiscard]] json_object* member(const char* key) const { return json_object_object_get(*this, key); }

  /// Empty unless it is an array.
  [[nodiscard]] Shape shape() const {
    json_object* array = member("shape");
    Shape sizes(json_object_is_type(array, json_type_array) != 0 ? json_object_array_length(array) : 0);
    for (std::size_t i = 0; i < sizes.size(); ++i)
      sizes[i] = json_object_get_int64(json_object_array_get_idx(array, i));
    return sizes;
  }

  /// Empty unless there is a letter for each axis.
  [[nodiscard]] std::string axes() const {
    const char* letters = json_object_get_string(member("axes"));
    return letters != nullptr && std::string_view(letters).size() == shape().size() ? letters : "";
  }

 private:
  std::unique_ptr<json_object, decltype(&json_object_put)> root_;
};

/// The axes of one page, and their letters.
std::pair<Shape, std::string> page_axes(const RawLayout& layout, bool planar) {
  const auto [width, height] = layout.size;
  if (layout.channels == 1) return {{height, width}, "YX"};
  if (planar) return {{layout.channels, height, width}, "SYX"};
  return {{height, width, layout.channels}, "YXS"};
}

/// Where a page's axes start in `shape`, in which only axes of 1 may follow them.
std::optional<std::size_t> find_page_axes(const Shape& shape, const Shape& page) {
  const auto found = std::find_end(shape.begin(), shape.end(), page.begin(), page.end());
  if (found == shape.end() || !std::all_of(found + std::ssize(page), shape.end(), [](auto n) { return n == 1; })) {
    return {};
  }
  return found - shape.begin();
}

}  // namespace

bool is_shaped(std::string_view description) {
  return description.starts_with('{') && !Json(description).shape().empty();
}

bool says_more_than_shape(std::string_view json) {
  const Json object(json);
  return json_object_object_length(object) > (object.member("truncated") != nullptr ? 2 : 1);
}

std::int64_t truncated_samples(std::string_view json) {
  const Json object(json);
  std::int64_t samples = json_object_get_boolean(object.member("truncated"));
  for (const std::int64_t size : object.shape()) {
    if (size < 0 || __builtin_mul_overflow(samples, size, &samples)) return INT64_MAX;
  }
  return samples;
}

std::string adjust_shaped(std::string_view json, const Change& change) {
  const Json object(json);
  const bool same_axes = change.channels.empty() && change.is_planar == change.was_planar;
  const bool same_shape = same_axes && !change.page && !change.restacked() && change.from.size == change.to.size;
  if (same_shape && object.member("truncated") == nullptr) return std::string(json);
  json_object_object_del(object, "truncated");

  if (!same_shape) {
    Shape shape = object.shape();
    std::string axes = object.axes();
    const auto [old_page, old_letters] = page_axes(change.from, change.was_planar);
    auto [new_page, new_letters] = page_axes(change.to, change.is_planar);
    const std::optional<std::size_t> start = find_page_axes(shape, old_page);
    if (start && !axes.empty() && same_axes) new_letters = axes.substr(*start, new_letters.size());
    if (change.page || change.restacked() || !start) {
      shape.assign(change.to.batch > 1 ? 1 : 0, change.to.batch);
      axes.assign(shape.size(), 'I');
    } else {
      shape.resize(*start);
      axes.resize(*start, 'Q');
    }
    shape.insert(shape.end(), new_page.begin(), new_page.end());

    json_object* array = json_object_new_array();
    for (const std::int64_t size : shape) json_object_array_add(array, json_object_new_int64(size));
    json_object_object_add(object, "shape", array);
    if (object.member("axes") != nullptr) {
      json_object_object_add(object, "axes", json_object_new_string((axes + new_letters).c_str()));
    }
  }
  return json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
}

void calibrate_shaped(std::string_view json, const RawLayout& layout, bool planar, Calibration& calibration) {
  const Json object(json);
  const Shape shape = object.shape();
  const std::string axes = object.axes();
  const std::size_t count = find_page_axes(shape, page_axes(layout, planar).first).value_or(0);
  calibration.pages.clear();
  for (std::size_t i = 0; i < count; ++i) {
    const bool known = !axes.empty() && std::string_view("TZC").find(axes[i]) != std::string_view::npos;
    calibration.pages.push_back({known ? axes[i] : 'I', shape[i]});
  }
}

}  // namespace tamis::io
