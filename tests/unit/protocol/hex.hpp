#pragma once

#include "probe/model/ascii.hpp"
#include "probe/model/basics.hpp"

namespace wireprobe {

/// Hex digits, with spaces anywhere between bytes, and text in single quotes: "00 04 'MQTT'".
inline Bytes hex(std::string_view spelt) {
  Bytes bytes;
  while (!spelt.empty()) {
    const std::size_t used = spelt[0] == ' ' ? 1 : spelt[0] == '\'' ? spelt.find('\'', 1) + 1 : 2;
    if (spelt[0] == '\'') bytes += spelt.substr(1, used - 2);
    if (is_hex_digit(spelt[0])) bytes += static_cast<char>(whole_number(spelt.substr(0, 2), 16).value_or(0));
    spelt.remove_prefix(used);
  }
  return bytes;
}

}  // namespace wireprobe
