#pragma once

#include <pugixml.hpp>

#include "probe/protocol/wireshark/field.hpp"

namespace wireprobe::wireshark {

inline std::string_view name_of(pugi::xml_node element) { return element.attribute("name").value(); }

/// False for what Wireshark hides, and for its remarks.
inline bool is_shown(pugi::xml_node element) {
  return element.attribute("hide").empty() && !name_of(element).starts_with("_ws.");
}

/// A `<field>` or `<proto>` of PDML, with only its name, title and label.
Field describe(pugi::xml_node element);

/// Adds the sort and the value of a field that lies on `raw`. Bit masks are as Wireshark draws them: see
/// put_masks_in_wire_order().
void read_value(Field& field, pugi::xml_node element, std::string_view raw);

/// Wireshark draws the bits of a little-endian number from the highest. This finds that out for siblings, and
/// turns their masks round. One whose bits fit neither way becomes a plain number.
void put_masks_in_wire_order(std::vector<Field>& siblings, std::string_view wire);

/// The hex digits of the bytes that Wireshark says a field lies on. Empty if it does not say.
std::string_view claimed_bytes(pugi::xml_node element);

}  // namespace wireprobe::wireshark
