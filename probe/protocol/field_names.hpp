#pragma once

#include <vector>

#include "probe/protocol/tree.hpp"

// One spelling names a field everywhere: `status`, `header date`, `body.items[0].price`, `.error.code`.

namespace wireprobe {

/// Turns the name of `parent` into that of its child number `index`. Start from Message::name, which names
/// the root. A general name leaves out what is data: `body.items[].price`.
void extend_name(Bytes& name, const Node& parent, const Node& child, std::size_t index, bool general = false);

/// Whether the pattern, in which `*` matches any text, matches all of the name.
bool names_field(std::string_view pattern, std::string_view name);

/// Whether it matches this field or one that holds it: `body.items` covers `body.items[0].price`.
bool covers_field(std::string_view pattern, std::string_view name);

/// A node, and where it is.
struct FoundField {
  const Message* message = nullptr;
  const Node* node = nullptr;
  const Node* parent = nullptr;  ///< Null for the root.
  Bytes name;
};

/// Every node of the message, each before its children.
std::vector<FoundField> all_fields(const Message& message);

/// The outermost fields that the pattern covers, in order. Where a node only wraps another of its name, as a
/// cookie does its value, the inner one is given.
std::vector<FoundField> find_fields(const Message& message, std::string_view pattern);
std::vector<FoundField> find_fields(const Dissection& dissection, std::string_view pattern);

}  // namespace wireprobe
