#include "probe/protocol/wireshark/dissector_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/wireshark/tshark.hpp"

namespace wireprobe::wireshark {
namespace {

constexpr std::size_t most_suggestions = 5;

/// Whether one change, or a swap of two letters, makes one of the other.
bool is_misspelling(std::string_view left, std::string_view right) {
  for (; !left.empty() && !right.empty() && left.front() == right.front(); right.remove_prefix(1))
    left.remove_prefix(1);
  for (; !left.empty() && !right.empty() && left.back() == right.back(); right.remove_suffix(1))
    left.remove_suffix(1);
  return std::max(left.size(), right.size()) <= 1 ||
         (left.size() == 2 && right == std::string{left[1], left[0]});
}

}  // namespace

std::string dissector_for(std::string_view protocol) {
  return std::string(protocol == "grpc" ? "http2" : protocol);
}

bool is_refusal(std::string_view complaints) {
  return complaints.find("Valid protocols for layer type") != Bytes::npos;
}

std::string unknown_dissector_advice(std::string_view protocol, std::string_view refusals) {
  const std::string wanted = to_lower(protocol);
  std::set<std::string> near;
  std::istringstream lines{std::string(refusals)};
  // Each is "\tpgsql (PostgreSQL)".
  for (std::string line; std::getline(lines, line) && near.size() < most_suggestions;) {
    if (!line.starts_with('\t')) continue;
    const std::string name = line.substr(1, line.find(' ') - 1);
    const bool is_near = to_lower(line).find(wanted) != Bytes::npos || is_misspelling(name, wanted) ||
                         (name.size() > 3 && wanted.starts_with(name));
    if (is_near) near.insert(printable(line.substr(1)));
  }
  const bool is_carried = refusals.find("isn't valid for layer type") != Bytes::npos;
  return fmt::format(
      "{} '{}'{}{}{}`tshark -G protocols` lists Wireshark's names in its third column",
      is_carried ? "Wireshark reads" : "neither wireprobe nor Wireshark knows the protocol",
      printable(protocol), is_carried ? " only inside another protocol: name that one. " : ". ",
      near.empty() ? "" : fmt::format("Did you mean {}?", fmt::join(near, " or ")), near.empty() ? "" : " ");
}

std::optional<std::uint16_t> usual_port(std::string_view protocol, bool datagrams) {
  std::istringstream lines;
  try {
    lines.str(Tshark({"-G", "decodes"}).finish());
  } catch (const Error&) {
    return std::nullopt;
  }
  std::optional<std::uint16_t> lowest;
  // Each is "tcp.port\t1883\tmqtt".
  for (std::string table, port, name;
       std::getline(lines, table, '\t') && std::getline(lines, port, '\t') && std::getline(lines, name);) {
    const auto number = whole_number<std::uint16_t>(port).value_or(0);
    if (table == port_table(datagrams) && name == dissector_for(protocol) && number > 0)
      lowest = std::min(number, lowest.value_or(number));
  }
  return lowest;
}

}  // namespace wireprobe::wireshark
