// XML that is read, changed in places, and written back.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace tamis::io {

inline bool parse_xml(std::string_view text, pugi::xml_document& document) {
  return document.load_buffer(text.data(), text.size(), pugi::parse_full | pugi::parse_ws_pcdata, pugi::encoding_utf8);
}

inline std::string print_xml(const pugi::xml_document& document) {
  struct : pugi::xml_writer {
    void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }
    std::string text;
  } writer;
  document.save(writer, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
  return writer.text;
}

/// What comes before the element's own name, with the colon.
inline std::string_view prefix_of(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(0, name.find(':') + 1);
}

/// The children with this name, whatever their prefix. They may be removed while the list is in use.
inline std::vector<pugi::xml_node> children_of(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent) {
    if (child.name() + prefix_of(child).size() == name) found.push_back(child);
  }
  return found;
}

/// Null if there is none.
inline pugi::xml_node child_of(pugi::xml_node parent, std::string_view name) {
  const std::vector<pugi::xml_node> found = children_of(parent, name);
  return found.empty() ? pugi::xml_node{} : found.front();
}

/// The attribute, which is added if need be.
inline pugi::xml_attribute attribute_of(pugi::xml_node node, const char* name) {
  return node.attribute(name) ? node.attribute(name) : node.append_attribute(name);
}

}  // namespace tamis::io
