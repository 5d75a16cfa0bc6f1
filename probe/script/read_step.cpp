#include <fmt/format.h>

#include <algorithm>

#include "probe/script/limits.hpp"
#include "probe/script/read.hpp"

namespace wireprobe {
namespace {

using yaml::cited;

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

void read_write(const Fields& fields, const keys::Key& key, Step& step) {
  step.parts = read_parts(fields, key);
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
  for (const keys::Companion& companion : keys::companions)
    fields.refuse(*companion.key, reason, fmt::format("It belongs to {}.", companion.owner->name));
}

Expectation read_expectation(const Field& field) {
  if (!field.is_mapping()) return {.text = field.wire_text()};
  const auto& members = field.node().members;
  if (members.empty())
    field.fail("this expects nothing", "Add match, not, fields or end. For the reply {}, use quotes.");
  const Fields fields{field, keys::in_expect};
  Expectation expectation;
  if (const auto text = fields.find(keys::text)) expectation.text = text->wire_text();
  if (const auto match = fields.find(keys::match)) expectation.match = match->regex();
  if (const auto other = fields.find(keys::not_match)) expectation.not_match = other->regex();
  if (const auto end = fields.find(keys::end)) expectation.end = end->choice<Ending>();
  if (const auto values = fields.find(keys::fields)) {
    for (const auto& [name, value] : values->named())
      expectation.fields.push_back({name.word(), value.text()});
    if (expectation.fields.empty())
      values->fail("this names no field", "Write it like fields: {status: 200}");
  }
  return expectation;
}

Save read_save(const std::string& name, const Field& source) {
  if (!source.is_mapping()) return {.name = name, .regex = source.regex()};
  const Fields fields{source, keys::in_save};
  const auto match = fields.find(keys::saved_match);
  return {.name = name, .regex = match ? match->regex() : "", .field = fields.word(keys::saved_field)};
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
    for (const auto& [name, source] : save->named()) {
      if (std::ranges::count(script.secrets, name.variable()) > 0) {
        name.fail(cited(name.text()) + " is a secret already", "Choose another name.");
      }
      step.save.push_back(read_save(name.text(), source));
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
    read_write(fields, *keys::actions[action], step);
  } else {
    read_other_action(fields, *keys::actions[action], step);
  }
  read_reply_keys(fields, script, step);
  if (const auto compare = fields.find(keys::compare)) step.compare = compare->flag();
  return step;
}

}  // namespace wireprobe
