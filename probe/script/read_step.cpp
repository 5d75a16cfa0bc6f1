#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "probe/script/limits.hpp"
#include "probe/script/read.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

using yaml::cited;

Bytes read_hex(const Field& field) {
  constexpr std::string_view separators = " \t\n:,";
  const std::string_view text = field.text();
  Bytes bytes;
  for (auto at = text.find_first_not_of(separators); at != std::string_view::npos;
       at = text.find_first_not_of(separators, at + 2)) {
    if (text.substr(at).starts_with("0x")) at += 2;
    const std::string_view pair = text.substr(at, 2);
    unsigned char byte = 0;
    if (std::from_chars(pair.data(), pair.data() + pair.size(), byte, 16).ptr - pair.data() != 2) {
      field.fail(cited(pair) + " is not a pair of hex digits", "Give each byte two digits: hex: ff 0d 0a");
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Bytes read_payload_file(const Field& field) {
  const std::string path = field.path();
  try {
    return read_file(path, limits::payload_bytes);
  } catch (const Error& error) {
    field.fail(error.what(), "A relative path starts at the folder of the script.");
  }
}

Part read_part(const Fields& fields, std::size_t form) {
  const Field field = fields.at(*keys::payloads[form]);
  Part part{.form = static_cast<Part::Form>(form)};
  switch (part.form) {
    case Part::Form::send: part.bytes = field.wire_text(); break;
    case Part::Form::line: part.bytes = field.text(); break;
    case Part::Form::hex: part.bytes = read_hex(field); break;
    case Part::Form::file: part.bytes = read_payload_file(field); break;
  }
  return part;
}

std::size_t read_repeat(const Fields& fields) {
  const auto field = fields.find(keys::repeat);
  return field ? field->number(limits::payload_bytes) : 1;
}

std::vector<Part> read_parts(const Field& list) {
  std::vector<Part> parts;
  std::size_t size = 0;
  for (const Field& item : list.items()) {
    if (!item.is_mapping()) {
      item.fail(R"(each item of a "send" list is a part, such as {line: TEXT})",
                "Put a JSON array in single quotes.");
    }
    const Fields fields{item, keys::in_part};
    parts.push_back(read_part(fields, fields.one_of(keys::payloads, "Make each a part of its own.")));
    parts.back().repeat = read_repeat(fields);
    size += parts.back().bytes.size();
    if (size > limits::payload_bytes) break;  // The caller refuses it; more files would only fill memory.
  }
  if (parts.empty()) list.fail(R"(this "send" has no parts)", "To send the two brackets, write '[]'.");
  return parts;
}

void read_split(const Field& field, Step& step) {
  step.split_each = field.is_scalar() && field.text() == "each";
  if (step.split_each) return;
  if (!field.is_list() && (field.node().text.empty() || field.node().text.front() > '9')) {
    field.fail(R"("split" takes offsets or the word each)", "Write split: [5, 9] or split: each");
  }
  for (const Field& item : field.one_or_more()) {
    const std::size_t offset = item.number(limits::payload_bytes);
    if (!step.split.empty() && offset <= step.split.back()) {
      item.fail(R"(the offsets of "split" must ascend)", "Each counts from the start of the payload.");
    }
    step.split.push_back(offset);
  }
}

void read_write(const Fields& fields, std::size_t form, Step& step) {
  const Field field = fields.at(*keys::payloads[form]);
  if (keys::payloads[form] == &keys::send && field.is_list()) {
    step.parts = read_parts(field);
  } else {
    step.parts.push_back(read_part(fields, form));
  }
  step.repeat = read_repeat(fields);
  if (const auto conn = fields.find(keys::conn)) step.conn = conn->word();
  if (const auto split = fields.find(keys::split)) read_split(*split, step);
  if (const auto then = fields.find(keys::then)) {
    constexpr auto endings = names(keys::shutdown.name, keys::close.name, keys::reset.name);
    step.then = from_name<Action>(endings[then->choice(endings)]);
  }
}

void read_other_action(const Fields& fields, const keys::Key& action, Step& step) {
  step.action = *from_name<Action>(action.name);
  if (step.action == Action::wait) {
    step.conn.clear();
    step.wait = fields.at(action).duration();
  } else {
    step.conn = fields.at(action).word();
  }
  const std::string reason = "does not go with " + cited(action.name);
  fields.refuse(keys::conn, reason,
                step.action == Action::wait
                    ? "A wait listens on every connection."
                    : fmt::format("Name the connection like this: {}: NAME", action.name));
  for (const keys::Key* key : keys::list<keys::repeat, keys::split, keys::then>) {
    fields.refuse(*key, reason, "It needs a step that sends: send, line, hex or file.");
  }
}

Expectation read_expectation(const Field& field) {
  if (!field.is_mapping()) return {.text = field.wire_text()};
  const auto& members = field.node().members;
  if (members.empty())
    field.fail("this expects nothing", "Add match, not or end. For the reply {}, use quotes.");
  const Fields fields{field, keys::in_expect};
  Expectation expectation;
  if (const auto text = fields.find(keys::text)) expectation.text = text->wire_text();
  if (const auto match = fields.find(keys::match)) expectation.match = match->regex();
  if (const auto other = fields.find(keys::not_match)) expectation.not_match = other->regex();
  if (const auto end = fields.find(keys::end)) expectation.end = end->choice<Ending>();
  return expectation;
}

/// Refuses what looks at a reply, in a step that cannot get one.
void refuse_reply_keys(const Fields& fields, const Step& step) {
  const Action last = step.then.value_or(step.action);
  if (last != Action::close && last != Action::reset && last != Action::pause && last != Action::wait) return;
  const std::string reason =
      fmt::format("does not go with \"{}{}\"", step.then ? "then: " : "", name_of(last));
  for (const keys::Key* key : keys::list<keys::until, keys::expect, keys::save>) {
    fields.refuse(*key, reason,
                  last == Action::wait ? "To wait for a reply, put until: REGEX on the step that asks for it."
                                       : "No reply is read after that. With shutdown, one is.");
  }
}

void read_reply_keys(const Fields& fields, const Script& script, Step& step) {
  refuse_reply_keys(fields, step);
  if (const auto until = fields.find(keys::until)) step.until = until->regex();
  if (const auto expect = fields.find(keys::expect)) step.expect = read_expectation(*expect);
  if (const auto save = fields.find(keys::save)) {
    for (const auto& [name, regex] : save->named()) {
      if (std::ranges::count(script.secrets, name.variable()) > 0) {
        name.fail(cited(name.text()) + " is a secret already", "Choose another name.");
      }
      step.save.push_back({name.text(), regex.regex()});
    }
  }
}

}  // namespace

Step read_step(const Field& field, const Script& script) {
  const Fields fields{field, keys::in_step};
  const std::size_t action =
      fields.one_of(keys::actions, R"(A step has one action. Start the next step with "- ".)");
  Step step;
  if (action < keys::payloads.size()) {
    read_write(fields, action, step);
  } else {
    read_other_action(fields, *keys::actions[action], step);
  }
  read_reply_keys(fields, script, step);
  if (const auto compare = fields.find(keys::compare)) step.compare = compare->flag();
  return step;
}

}  // namespace wireprobe
