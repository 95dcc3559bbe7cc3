#include <algorithm>
#include <map>
#include <ranges>

#include "io/metadata/dialects.hpp"
#include "io/metadata/xml.hpp"

namespace tamis::io {
namespace {

using Node = pugi::xml_node;

/// An attribute that there is one of for each axis, such as SizeZ.
pugi::xml_attribute along(Node node, const char* prefix, char axis, const char* suffix = "") {
  return node.attribute((prefix + std::string(1, axis) + suffix).c_str());
}

void set_along(Node node, const char* prefix, char axis, std::int64_t value) {
  attribute_of(node, (prefix + std::string(1, axis)).c_str()) = value;
}

std::int64_t count_in(pugi::xml_attribute attribute) { return std::clamp(attribute.as_int(), 1, 1 << 20); }

/// The planes of one image. A plane's index counts them in the order of its three axes, fastest first.
struct Stack {
  explicit Stack(Node image) : pixels(child_of(image, "Pixels")) {
    const std::string_view order = pixels.attribute("DimensionOrder").value();
    if (std::ranges::is_permutation(order, std::string_view("XYZCT")) && order.starts_with("XY"))
      axes = order.substr(2);
    const std::int64_t samples = count_in(child_of(pixels, "Channel").attribute("SamplesPerPixel"));
    for (int i = 0; i < 3; ++i) {
      sizes[i] = std::max<std::int64_t>(count_in(along(pixels, "Size", axes[i])) / (axes[i] == 'C' ? samples : 1), 1);
    }
  }

  [[nodiscard]] std::int64_t stride(int i) const { return i == 0 ? 1 : stride(i - 1) * sizes[i - 1]; }
  [[nodiscard]] std::int64_t planes() const { return stride(3); }
  [[nodiscard]] std::int64_t coordinate(std::int64_t index, int i) const { return index / stride(i) % sizes[i]; }

  /// The index of the plane that attributes such as FirstZ or TheZ give.
  [[nodiscard]] std::int64_t index_in(Node node, const char* prefix) const {
    std::int64_t index = 0;
    for (int i = 0; i < 3; ++i) {
      index += stride(i) * std::clamp<std::int64_t>(along(node, prefix, axes[i]).as_int(), 0, sizes[i]);
    }
    return index;
  }

  Node pixels;
  std::string axes = "ZCT";
  std::array<std::int64_t, 3> sizes = {};
};

/// For each of a stack's planes that is in this file, by its index, the page that it is on.
using PageOfPlane = std::map<std::int64_t, std::int64_t>;

class Document {
 public:
  Document(std::string_view xml, std::string_view file_name) : file_name_(file_name) {
    if (parse_xml(xml, document_)) root = document_.document_element();
    std::set<std::string_view> files;
    for (const Node data : all_tiff_data()) files.insert(child_of(data, "UUID").child_value());
    spans_files = files.size() > 1;
  }

  [[nodiscard]] std::string text() const { return print_xml(document_); }

  [[nodiscard]] std::vector<Node> all_tiff_data() const {
    std::vector<Node> all;
    for (const Node image : children_of(root, "Image")) {
      for (const Node data : children_of(child_of(image, "Pixels"), "TiffData")) all.push_back(data);
    }
    return all;
  }

  [[nodiscard]] PageOfPlane planes_here(const Stack& stack, std::int64_t pages) const {
    PageOfPlane planes;
    for (const Node data : children_of(stack.pixels, "TiffData")) {
      if (!is_here(child_of(data, "UUID"))) continue;
      const std::int64_t page = std::max(data.attribute("IFD").as_int(), 0);
      const std::int64_t plane = stack.index_in(data, "First");
      const std::int64_t count = data.attribute("PlaneCount")
                                     .as_llong(data.attribute("NumPlanes").as_llong(data.attribute("IFD") ? 1 : pages));
      for (std::int64_t i = 0; i < std::min({count, pages - page, stack.planes() - plane}); ++i) {
        planes[plane + i] = page + i;
      }
    }
    return planes;
  }

  /// Also removes the references to them. None of `nodes` is inside another.
  void remove(const std::vector<Node>& nodes) {
    std::set<std::string> ids;
    for (const Node node : nodes) {
      ids.insert(node.attribute("ID").value());
      node.parent().remove_child(node);
    }
    for (const pugi::xpath_node& found : document_.select_nodes("//*[@ID and not(*)]")) {
      const Node node = found.node();
      if (std::string_view(node.name()).ends_with("Ref") && ids.contains(node.attribute("ID").value())) {
        node.parent().remove_child(node);
      }
    }
  }

  Node root;  ///< Null if the XML is malformed.
  bool spans_files = false;

 private:
  [[nodiscard]] bool is_here(Node uuid) const {
    if (!spans_files || !uuid) return true;
    if (const pugi::xml_attribute own = root.attribute("UUID"))
      return std::string_view(own.value()) == uuid.child_value();
    return file_name_ == uuid.attribute("FileName").value();
  }

  pugi::xml_document document_;
  std::string_view file_name_;
};

/// Makes `stack` describe `planes` alone. Whether they fill a box, as they must.
bool shrink(const Stack& stack, const PageOfPlane& planes) {
  std::array<std::map<std::int64_t, std::int64_t>, 3> renumbered;
  for (int i = 0; i < 3; ++i) {
    for (const auto& [plane, page] : planes) renumbered[i][stack.coordinate(plane, i)];
    for (std::int64_t next = 0; auto& [old, coordinate] : renumbered[i]) coordinate = next++;
  }
  if (renumbered[0].size() * renumbered[1].size() * renumbered[2].size() != planes.size()) return false;
  const auto place = [&](Node node, const char* prefix, std::int64_t plane) {
    for (int i = 0; i < 3; ++i) set_along(node, prefix, stack.axes[i], renumbered[i][stack.coordinate(plane, i)]);
  };

  Node pixels = stack.pixels;
  const std::vector<Node> old_data = children_of(pixels, "TiffData");
  for (const auto& [plane, page] : planes) {
    Node data = pixels.insert_child_before(old_data.front().name(), old_data.front());
    data.append_attribute("IFD") = page;
    place(data, "First", plane);
    data.append_attribute("PlaneCount") = 1;
  }
  for (const Node data : old_data) pixels.remove_child(data);
  for (const Node node : children_of(pixels, "Plane")) {
    const std::int64_t plane = stack.index_in(node, "The");
    planes.contains(plane) ? place(node, "The", plane) : static_cast<void>(pixels.remove_child(node));
  }
  for (int i = 0; i < 3; ++i) {
    const std::int64_t samples =
        std::max<std::int64_t>(count_in(along(pixels, "Size", stack.axes[i])) / stack.sizes[i], 1);
    set_along(pixels, "Size", stack.axes[i], std::ssize(renumbered[i]) * samples);
  }
  for (std::int64_t c = 0; const Node channel : children_of(pixels, "Channel")) {
    if (!renumbered[stack.axes.find('C')].contains(c++)) pixels.remove_child(channel);
  }
  return true;
}

/// Leaves the planes that are in the new file. Whether that can be done.
bool keep_own_planes(Document& document, const Change& change) {
  std::vector<Node> unwanted;
  bool any = false;
  for (const Node image : children_of(document.root, "Image")) {
    const Stack stack(image);
    PageOfPlane planes = document.planes_here(stack, change.from.batch);
    if (change.page) {
      std::erase_if(planes, [&](const auto& entry) { return entry.second != *change.page; });
      for (auto& [plane, page] : planes) page = 0;
    }
    if (planes.empty()) {
      unwanted.push_back(image);
    } else if (shrink(stack, planes)) {
      any = true;
    } else {
      return false;
    }
  }
  // These split an axis in two, and no longer fit it.
  for (const Node note : children_of(child_of(document.root, "StructuredAnnotations"), "XMLAnnotation")) {
    if (std::string_view(note.attribute("Namespace").value()).ends_with("/modulo")) unwanted.push_back(note);
  }
  document.remove(unwanted);
  return any;
}

/// Null if OME has no such type.
const char* ome_type(Type type) {
  switch (type) {
    case Type::boolean: return "bit";
    case Type::u8: return "uint8";
    case Type::i8: return "int8";
    case Type::u16: return "uint16";
    case Type::i16: return "int16";
    case Type::u32: return "uint32";
    case Type::i32: return "int32";
    case Type::f32: return "float";
    case Type::f64: return "double";
    default: return nullptr;
  }
}

constexpr const char* micrometre = "\u00b5m";

/// Moves each plane's position on the stage, where that and the pixels' size are lengths.
void move_planes(Node pixels, char axis, std::int64_t count) {
  const double size = along(pixels, "PhysicalSize", axis).as_double();
  const std::optional<double> size_unit = in_metres(along(pixels, "PhysicalSize", axis, "Unit").as_string(micrometre));
  for (const Node plane : children_of(pixels, "Plane")) {
    const std::optional<double> unit = in_metres(along(plane, "Position", axis, "Unit").as_string(micrometre));
    if (count == 0 || !size_unit || !unit) continue;
    pugi::xml_attribute position = along(plane, "Position", axis);
    position = text_for(position.as_double() + static_cast<double>(count) * size * (*size_unit / *unit)).c_str();
  }
}

void adjust_pixels(const Stack& stack, const Change& change) {
  Node pixels = stack.pixels;
  set_along(pixels, "Size", 'X', change.to.size.width);
  set_along(pixels, "Size", 'Y', change.to.size.height);
  move_planes(pixels, 'X', change.origin.x);
  move_planes(pixels, 'Y', change.origin.y);
  (pixels.attribute("PixelType") ? pixels.attribute("PixelType") : attribute_of(pixels, "Type")) =
      ome_type(change.to.type);
  pixels.attribute("BigEndian") = false;
  if (change.to.type != change.from.type || !change.same_quantity) pixels.remove_attribute("SignificantBits");
  for (Node plane : children_of(pixels, "Plane")) plane.remove_child(child_of(plane, "HashSHA1"));
  if (change.channels.empty()) return;
  set_along(pixels, "Size", 'C', stack.sizes[stack.axes.find('C')] * change.to.channels);
  pixels.attribute("Interleaved") = change.to.channels > 1;
  for (const Node channel : children_of(pixels, "Channel"))
    attribute_of(channel, "SamplesPerPixel") = change.to.channels;
}

Dimension dimension_of(Node pixels, char axis, std::int64_t size) {
  const pugi::xml_attribute spacing =
      axis == 'T' ? pixels.attribute("TimeIncrement") : along(pixels, "PhysicalSize", axis);
  return {axis, size, number_in(spacing.value()),
          axis == 'T' ? pixels.attribute("TimeIncrementUnit").as_string("s")
                      : along(pixels, "PhysicalSize", axis, "Unit").as_string(micrometre)};
}

/// The axes of a stack's pages, slowest first, if those start at `first_page` and run in any order of its axes.
/// Micro-Manager, for one, stores them as they were acquired, whatever order it declares.
std::optional<std::vector<Dimension>> page_axes(const Stack& stack, const PageOfPlane& planes,
                                                std::int64_t first_page) {
  std::array order{0, 1, 2};  // Fastest first.
  const auto is_in_place = [&](const auto& entry) {
    std::int64_t page = 0;
    for (const int i : order | std::views::reverse) page = page * stack.sizes[i] + stack.coordinate(entry.first, i);
    return first_page + page == entry.second;
  };
  while (!std::ranges::all_of(planes, is_in_place)) {
    if (!std::ranges::next_permutation(order).found) return {};
  }
  std::vector<Dimension> axes;
  for (const int i : order | std::views::reverse) {
    if (stack.sizes[i] > 1) axes.push_back(dimension_of(stack.pixels, stack.axes[i], stack.sizes[i]));
  }
  return axes;
}

/// Leaves `axis` a spacing only if `other` has the same.
void keep_common_spacing(Dimension& axis, const Dimension& other) {
  if (axis.spacing != other.spacing || axis.unit != other.unit) axis.spacing.reset();
}

}  // namespace

bool is_ome(std::string_view description) {
  return description.substr(0, description.find_last_not_of(" \t\r\n") + 1).ends_with("OME>");
}

std::string adjust_ome(std::string_view xml, const Change& change, Subjects& omissions) {
  const auto omit = [&] { return omissions.insert("OME-XML"), std::string(); };
  Document document(xml, change.old_name);
  if (change.restacked() || ome_type(change.to.type) == nullptr) return omit();
  // What is malformed, or is described in another file, can only stay as it is.
  if (!child_of(document.root, "Image")) {
    const bool same = !change.page && change.to.size == change.from.size && change.to.type == change.from.type;
    return same && change.channels.empty() && !(document.root && change.renamed) ? std::string(xml) : omit();
  }

  // One file of a set stays in it if it keeps its name, as when the set's folder is filtered. Any other stands alone.
  if (!document.spans_files || change.renamed || change.page) {
    if ((document.spans_files || change.page) && !keep_own_planes(document, change)) return omit();
    for (Node data : document.all_tiff_data()) data.remove_child(child_of(data, "UUID"));
    document.root.remove_attribute("UUID");
  }
  for (const Node image : children_of(document.root, "Image")) adjust_pixels(Stack(image), change);
  if (const std::vector<Node> regions = children_of(document.root, "ROI");
      !regions.empty() && (change.moved() || change.page)) {
    document.remove(regions);
    omissions.insert("OME's regions of interest");
  }
  return document.text();
}

void calibrate_ome(std::string_view xml, std::int64_t pages, Calibration& calibration) {
  const Document document(xml, {});
  const std::vector<Node> images = children_of(document.root, "Image");
  if (images.empty()) return;
  const Stack stack(images.front());
  for (Dimension* axis : {&calibration.x, &calibration.y}) {
    const Dimension first = dimension_of(stack.pixels, axis->name, 1);
    if (!first.spacing) continue;
    *axis = first;
    for (const Node image : images) keep_common_spacing(*axis, dimension_of(child_of(image, "Pixels"), axis->name, 1));
  }

  // Several images are one more axis, if they are alike and follow each other.
  std::optional<std::vector<Dimension>> axes;
  for (std::int64_t index = 0; const Node image : images) {
    const Stack own(image);
    const auto own_axes = page_axes(own, document.planes_here(own, pages), index++ * stack.planes());
    const auto is_alike = [](const Dimension& a, const Dimension& b) { return a.name == b.name && a.size == b.size; };
    if (!axes) axes = own_axes;
    if (!own_axes || !std::ranges::equal(*axes, *own_axes, is_alike)) return;
    for (std::size_t i = 0; i < axes->size(); ++i) keep_common_spacing((*axes)[i], (*own_axes)[i]);
  }
  calibration.pages = std::move(*axes);
  calibration.pages.insert(calibration.pages.begin(), {'I', std::ssize(images)});
}

}  // namespace tamis::io
