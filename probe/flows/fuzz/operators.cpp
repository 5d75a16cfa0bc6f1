#include "probe/flows/fuzz/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "probe/flows/fuzz/case.hpp"
#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/json_edits.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t largest_vocabulary = 64;
constexpr std::size_t most_json_values = 8;

bool is_binary(std::string_view message) {
  const auto is_control = [](char byte) { return byte >= 0 && byte < ' ' && !is_space(byte); };
  return !is_utf8(message) || std::any_of(message.begin(), message.end(), is_control);
}

/// Members that the script uses elsewhere: another command, or an option that belongs to one.
void borrow_members(const Json& json, const Dialect& dialect, std::vector<Edit>& edits) {
  const std::vector<std::size_t> children = json.children(0);
  if (json.nodes[0].type != JsonType::object || children.empty()) return;
  for (const Dialect::Member& member : dialect.members) {
    const EditSite site{edits, decode_json_string(member.key)};
    const auto own = std::find_if(children.begin(), children.end(),
                                  [&](std::size_t child) { return json.key(child) == site.place; });
    if (own == children.end()) {
      site.insert("added", Rank::telling, json.nodes[0].span.end - 1,
                  fmt::format(",{}:{}", member.key, member.value));
    } else if (json.raw(*own) != member.value) {
      site.replace("borrowed", Rank::telling, json.nodes[*own].span, member.value);
    }
  }
}

}  // namespace

Dialect read_dialect(const std::vector<Probe>& probes, bool resp) {
  std::set<Dialect::Member> members;
  std::set<Bytes> verbs;
  for (const Probe& probe : probes) {
    for (const std::size_t step : mutable_steps(probe)) {
      const Bytes message = message_of(probe, step);
      for (const Json& json : find_json(message)) {
        for (const std::size_t child : json.children(0)) {
          const Span key = json.nodes[child].key;
          if (key.size() == 0 || json.raw(child).size() > 64 || members.size() == largest_vocabulary)
            continue;
          members.insert({Bytes(key.of(message)), Bytes(json.raw(child))});
        }
      }
      const std::vector<LengthFrame> frames =
          is_resp_array(message) ? find_frames(message) : std::vector<LengthFrame>();
      const Bytes verb(frames.empty() ? message.substr(0, message.find_first_of(" \r\n"))
                                      : frames[0].content.of(message));
      const bool is_word = !verb.empty() && verb.size() <= 32 && is_letter(verb[0]);
      if (is_word && verbs.size() < largest_vocabulary) verbs.insert(verb);
    }
  }
  return {{members.begin(), members.end()}, {verbs.begin(), verbs.end()}, resp};
}

std::vector<Edit> edits_for(std::string_view message, std::string_view eol, const Dialect& dialect) {
  std::vector<Edit> edits;
  add_byte_edits(message, eol, edits);
  std::vector<Json> values = find_json(message);
  values.resize(std::min(values.size(), most_json_values));
  for (const Json& json : values) {
    add_json_edits(json, edits);
    borrow_members(json, dialect, edits);
  }
  if (is_http_request(message)) {
    add_http_edits(message, edits);
  } else if (is_resp_array(message)) {
    add_resp_edits(message, dialect, edits);
  } else if (is_binary(message)) {
    add_binary_edits(message, edits);
  } else if (values.empty() || values[0].nodes[0].span.begin > 0) {
    add_text_edits(message, dialect, edits);
  }
  std::erase_if(edits, [&](const Edit& edit) {
    return !edit.cut && edit.repeat == 1 && edit.span.of(message) == edit.text;
  });
  return edits;
}

}  // namespace wireprobe
