#include "probe/flows/roundtrip/equality.hpp"

#include <fmt/format.h>

#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {
namespace {

std::string type_of(const Json& json, std::optional<std::size_t> node) {
  return node ? std::string(name_of(json.nodes[*node].type)) : "nothing";
}

Bytes brief(const Json& json, std::size_t node) {
  constexpr std::size_t longest = 48;
  const std::string_view raw = json.raw(node);
  return raw.size() <= longest ? Bytes(raw) : fmt::format("{} of {} bytes", type_of(json, node), raw.size());
}

Bytes describe(const Json& sent, const Json& received, JsonDifference difference) {
  if (!difference.right) return json_path(sent, *difference.left) + " was lost";
  if (!difference.left) return json_path(received, *difference.right) + " was added";
  const Bytes place = *difference.left == 0 ? "" : "at " + json_path(sent, *difference.left) + ", ";
  return place + brief(sent, *difference.left) + " became " + brief(received, *difference.right);
}

}  // namespace

Likeness compare_values(std::string_view value, std::string_view decoded) {
  const std::optional<Json> received = parse_json(decoded);
  if (!received)
    return {CheckResult::decode_error, decoded.empty() ? "it printed nothing" : "its output is not JSON"};
  const Json sent = parse_json(value).value();
  const auto difference = json_difference(sent, *received);
  if (!difference) return {};
  return {CheckResult::changed, describe(sent, *received, *difference),
          type_of(sent, difference->left) + " to " + type_of(*received, difference->right)};
}

void check_comparison_is_lossless() {
  if (compare_values("9007199254740993", "9007199254740992").result != CheckResult::changed ||
      compare_values("9007199254740993", "9007199254740993.0").result != CheckResult::ok) {
    throw Error("this build of wireprobe cannot compare 9007199254740993 exactly, so it judges no codec");
  }
}

}  // namespace wireprobe
