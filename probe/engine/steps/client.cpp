#include "probe/engine/steps/client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/engine/process/child.hpp"
#include "probe/model/codings.hpp"
#include "probe/model/regex.hpp"
#include "probe/protocol/field_names.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

bool names_fields(const Step& step) {
  return (step.expect && !step.expect->fields.empty()) ||
         std::ranges::any_of(step.save, [](const Save& save) { return !save.field.empty(); });
}

/// A leaf as decoded. Anything else, such as a JSON object, as it is written.
std::vector<Bytes> values_of(const Reply& reply, std::string_view field) {
  std::vector<Bytes> values;
  for (const FoundField& found : find_fields(reply, field)) {
    // "100 Continue" is not the answer, if one follows.
    if (found.message->outcome == Outcome::interim && found.message != &reply.messages.back() &&
        found.message->switches_to.empty())
      continue;
    values.push_back(found.node->is_leaf() ? decoded(*found.node) : Bytes{found.node->raw()});
  }
  return values;
}

}  // namespace

Client::Client(const Probe& probe, const Server& server, const Values& values, Shell shell)
    : probe_(probe), server_(server), given_(values), shell_(std::move(shell)) {
  for (const auto& [name, value] : values) set_value(values_, name, value);
  for (const Step& step : probe.steps) {
    if (step.action == Action::connect && !step.save.empty()) last_heard_[step.conn];
    for_each_part(step.parts, [&](const Part& part) {
      if (part.form == Part::Form::cookies) jar_.emplace();
      if (part.form == Part::Form::command) received_[step.conn];
    });
  }
  if (jar_ || std::ranges::any_of(probe.steps, names_fields))
    reader_.emplace(probe, server.transport == Transport::udp);
}

Bytes Client::bytes_of(std::size_t step) {
  Bytes bytes;
  try {
    bytes = payload(probe_.steps[step], probe_.settings.eol, values_,
                    [&](const Part& part) { return supply(part, step); });
  } catch (const Error& error) {
    throw Error(fmt::format("{}, {}: {}", probe_.name, step_label(probe_, step), error.what()));
  }
  if (reader_) reader_->note_sent(probe_.steps[step].conn, bytes);
  return bytes;
}

Bytes Client::supply(const Part& part, std::size_t step) {
  if (part.form == Part::Form::host) return host(part);
  if (part.form == Part::Form::command) return run(part, step);
  const Bytes cookies = jar_->header_for(fill(part.bytes, values_));
  return cookies.empty() ? "" : "Cookie: " + cookies + "\r\n";
}

Bytes Client::host(const Part& part) const {
  const bool is_remote = server_.address && server_.transport != Transport::unix_socket;
  std::string name = server_.tls.name.empty() && is_remote ? server_.address->host : server_.tls.name;
  if (name.empty()) return fill(part.bytes, values_);
  if (name.find(':') != std::string::npos) name = '[' + name + ']';
  const bool port_is_implied =
      is_remote && server_.address->port == (server_.transport == Transport::tls ? 443 : 80);
  return port_is_implied ? name : name + fill(":${PORT}", values_);
}

Bytes Client::run(const Part& command, std::size_t step) {
  Values env = values_;
  // A variable cannot hold a NUL, and the codings of a name are no variables.
  std::erase_if(env, [](const auto& each) {
    return each.first.find(':') != std::string::npos || each.second.find('\0') != Bytes::npos;
  });
  CommandResult result = shell_({.text = command.bytes,
                                 .folder = command.folder,
                                 .env = env,
                                 .input = received_[probe_.steps[step].conn],
                                 .timeout = probe_.settings.timeout});
  if (result.exit && result.exit->succeeded()) return std::move(result.output);
  const std::string how =
      result.exit ? "ended with " + result.exit->text()
                  : "printed too much, or took more than " + format_duration(probe_.settings.timeout);
  throw Error(fmt::format("its command {}\n  command: {}{}", how, command.bytes,
                          last_output(result.errors, Mask{{}, given_})));
}

std::vector<std::string> Client::finish(std::size_t index, std::span<const Heard> heard) {
  const Step& step = probe_.steps[index];
  for (const Heard& each : heard) {
    if (const auto kept = received_.find(each.conn); kept != received_.end()) kept->second += each.bytes;
    if (const auto last = last_heard_.find(each.conn); last != last_heard_.end()) {
      if (each.bytes.empty() && step.action == Action::connect && !step.save.empty()) continue;
      if (!each.bytes.empty()) last->second = each.bytes;
    }
    if (reader_) reader_->note_heard(index, each);
    if (jar_ && may_set_cookies(each.bytes)) jar_->store(reader_->reply(each.conn));
  }
  const auto own = std::ranges::find(heard, step.conn, &Heard::conn);
  if (own == heard.end()) return {};
  std::vector<std::string> unmet;
  if (step.expect) unmet = unmet_expectations(*step.expect, *own);
  const bool looks_back = step.action == Action::connect && !step.save.empty();
  for (const Save& save : step.save) {
    const Reply* reply = save.field.empty() ? nullptr : &reader_->reply(own->conn);
    if (const auto value = saved_value(save, looks_back ? last_heard_[step.conn] : own->bytes, reply)) {
      set_value(values_, save.name, *value);
    } else {
      unmet.push_back("save " + save.name);
    }
  }
  return unmet;
}

std::vector<std::string> Client::unmet_expectations(const Expectation& expect, const Heard& own) {
  std::vector<std::string> unmet;
  const auto search = [&](const std::string& pattern) { return Regex{pattern}.search(own.bytes); };
  if (expect.text && fill(*expect.text, values_) != own.bytes) unmet.emplace_back("text");
  if (expect.match && !search(*expect.match)) unmet.emplace_back("match");
  if (expect.not_match && search(*expect.not_match)) unmet.emplace_back("not");
  if (expect.end && *expect.end != own.end) unmet.emplace_back("end");
  for (const auto& [field, value] : expect.fields) {
    const std::vector<Bytes> found = values_of(reader_->reply(own.conn), field);
    if (found.empty() || std::ranges::count(found, fill(value, values_)) != std::ssize(found))
      unmet.push_back("field " + field);
  }
  return unmet;
}

std::optional<Bytes> saved_value(const Save& save, std::string_view bytes, const Reply* reply) {
  const Regex regex{save.regex.empty() && !save.field.empty() ? "(?s).*" : save.regex};
  for (const Bytes& text : save.field.empty() ? std::vector{Bytes{bytes}} : values_of(*reply, save.field)) {
    if (const auto match = regex.search(text)) return Bytes{match->group.of(text)};
  }
  return std::nullopt;
}

std::optional<Bytes> sent_if_computed(const Step& step, std::string_view eol, const Bytes& bytes,
                                      const Mask& mask, Widths& widths) {
  constexpr std::size_t most_kept = std::size_t{1} << 20;
  if (bytes.size() > most_kept) return std::nullopt;
  const Bytes plain = payload(step, eol);
  if (bytes == plain) return std::nullopt;
  Bytes masked = mask.apply(bytes, widths);
  return masked == plain ? std::nullopt : std::optional{std::move(masked)};
}

std::vector<std::string_view> pieces_of(std::string_view bytes, const Step& step) {
  std::vector<std::string_view> pieces;
  std::size_t done = 0;
  const auto cut_at = [&](std::size_t offset) {
    if (offset <= done || offset >= bytes.size()) return;
    pieces.push_back(bytes.substr(done, offset - done));
    done = offset;
  };
  for (std::size_t offset = 1; step.split_each && offset < bytes.size(); ++offset) cut_at(offset);
  std::ranges::for_each(step.split, cut_at);
  pieces.push_back(bytes.substr(done));
  return pieces;
}

}  // namespace wireprobe
