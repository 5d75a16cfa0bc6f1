#include <algorithm>
#include <filesystem>

#include "probe/model/text.hpp"
#include "probe/script/fields.hpp"
#include "probe/script/script.hpp"
#include "probe/script/yaml/writing.hpp"

namespace wireprobe {
namespace {

using yaml::Mapping;

template <typename Items, typename Write>
std::vector<std::string> each(const Items& items, Write write) {
  std::vector<std::string> written;
  written.reserve(items.size());
  for (const auto& item : items) written.push_back(write(item));
  return written;
}

void add_words(Mapping& out, const keys::Key& key, const std::vector<std::string>& words) {
  if (!words.empty()) out.add(key.name, yaml::flow_list(each(words, yaml::scalar)));
}

void add_if_set(Mapping& out, const keys::Key& key, const std::optional<std::string>& text) {
  if (text) out.add_text(key.name, *text);
}

template <typename Enum>
void add_if_set(Mapping& out, const keys::Key& key, const std::optional<Enum>& word) {
  if (word) out.add_text(key.name, name_of(*word));
}

void add_repeat(Mapping& out, std::size_t times) {
  if (times != 1) out.add(keys::repeat.name, std::to_string(times));
}

/// The content of a `file` is written out, so that the script stands alone.
void add_part(Mapping& out, const Part& part) {
  const bool is_file = part.form == Part::Form::file;
  if (part.form == Part::Form::hex || (is_file && part.bytes.find("${") != Bytes::npos)) {
    std::string pairs;
    for (const char byte : part.bytes) pairs.append(pairs.empty() ? "" : " ").append(to_hex({&byte, 1}));
    out.add_text(keys::hex.name, pairs);
  } else {
    out.add_text((part.form == Part::Form::line ? keys::line : keys::send).name, part.bytes);
  }
}

void add_write(Mapping& out, const Step& step) {
  if (step.conn != Step{}.conn) out.add_text(keys::conn.name, step.conn);
  if (step.parts.empty() || (step.parts.size() == 1 && step.parts.front().repeat == 1)) {
    add_part(out, step.parts.empty() ? Part{} : step.parts.front());
  } else {
    out.add_list(keys::send.name, each(step.parts, [](const Part& part) {
                   Mapping written;
                   add_part(written, part);
                   add_repeat(written, part.repeat);
                   return written.flow();
                 }));
  }
  add_repeat(out, step.repeat);
  if (step.split_each) {
    out.add(keys::split.name, "each");
  } else if (!step.split.empty()) {
    out.add(keys::split.name,
            yaml::flow_list(each(step.split, [](std::size_t cut) { return std::to_string(cut); })));
  }
  add_if_set(out, keys::then, step.then);
}

void add_expectation(Mapping& out, const Expectation& expect) {
  if (expect == Expectation{.text = expect.text}) return add_if_set(out, keys::expect, expect.text);
  Mapping written;
  add_if_set(written, keys::text, expect.text);
  add_if_set(written, keys::match, expect.match);
  add_if_set(written, keys::not_match, expect.not_match);
  add_if_set(written, keys::end, expect.end);
  out.add(keys::expect.name, written.flow());
}

std::string write_step(const Step& step, bool in_setup) {
  Mapping out;
  if (step.action == Action::send) {
    add_write(out, step);
  } else if (step.action == Action::wait) {
    out.add(keys::wait.name, format_duration(step.wait));
  } else {
    out.add_text(name_of(step.action), step.conn);
  }
  add_if_set(out, keys::until, step.until);
  if (step.expect) add_expectation(out, *step.expect);
  Mapping saves;
  for (const Save& save : step.save) saves.add_text(save.name, save.regex);
  out.add_mapping(keys::save.name, saves);
  if (!step.compare && !in_setup) out.add(keys::compare.name, "false");
  return out.compact();
}

void add_settings(Mapping& out, const Settings& settings, const Settings& inherited) {
  if (settings.eol != inherited.eol) out.add(keys::eol.name, yaml::double_quoted(settings.eol));
  if (settings.idle != inherited.idle) out.add(keys::idle.name, format_duration(settings.idle));
  if (settings.timeout != inherited.timeout) out.add(keys::timeout.name, format_duration(settings.timeout));
  if (settings.protocol != inherited.protocol)
    add_if_set(out, keys::protocol, std::optional(settings.protocol));
  if (settings.ignore == inherited.ignore) return;
  if (settings.ignore.empty()) out.add(keys::ignore.name, "[]");
  out.add_list(keys::ignore.name, each(settings.ignore, [](const IgnoreRule& rule) {
                 Mapping written;
                 add_if_set(written, keys::bytes, rule.bytes);
                 add_if_set(written, keys::kind, rule.kind);
                 add_if_set(written, keys::preset, rule.preset);
                 return written.block();
               }));
}

std::span<const Step> setup_of(const Probe& probe) { return std::span{probe.steps}.first(probe.setup_steps); }

/// Set-up steps that not all probes share become the probes' own.
std::span<const Step> shared_setup(const Script& script) {
  if (script.probes.empty()) return script.setup;
  const auto first = setup_of(script.probes.front());
  const auto shares = [&](const Probe& probe) { return std::ranges::equal(setup_of(probe), first); };
  return std::ranges::all_of(script.probes, shares) ? first : std::span<const Step>{};
}

std::string write_probe(const Probe& probe, const Settings& inherited, std::size_t setup_steps) {
  Mapping out;
  out.add_text(keys::name.name, probe.name);
  out.add_optional_text(keys::note.name, probe.note);
  out.add_optional_text(keys::rule.name, probe.rule);
  add_settings(out, probe.settings, inherited);
  const auto steps = std::span{probe.steps}.subspan(setup_steps);
  if (steps.empty()) out.add(keys::steps.name, "[]");
  out.add_list(keys::steps.name, each(steps, [](const Step& step) { return write_step(step, false); }));
  return out.block();
}

void add_claims(Mapping& out, const std::optional<Claims>& claims) {
  if (!claims) return;
  Mapping written;
  written.add_text(keys::version.name, claims->version);
  written.add_optional_text(keys::evidence.name, claims->evidence);
  written.add_optional_text(keys::verified.name, claims->verified);
  out.add(keys::claims.name, written.flow());
}

/// Relative, so that a project can move, unless the two have only the root in common.
void add_folder(Mapping& out, const std::string& folder, const std::string& home) {
  if (folder.empty() || folder == home) return;
  const auto top = [](const std::string& path) { return path.substr(0, path.find('/', 1)); };
  out.add_text(keys::folder.name, top(folder) == top(home)
                                      ? std::filesystem::path{folder}.lexically_relative(home).string()
                                      : folder);
}

void add_values(Mapping& out, const keys::Key& key, const Values& values) {
  Mapping written;
  for (const auto& [name, value] : values) written.add_text(name, value);
  out.add_mapping(key.name, written);
}

std::string write_address(const Address& address, Transport transport) {
  if (transport == Transport::unix_socket) return address.host;
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  return (is_ipv6 ? '[' + address.host + ']' : address.host) + ':' + std::to_string(address.port);
}

void add_server(Mapping& servers, const Server& server, const std::string& home) {
  if (server == Server{.name = server.name, .folder = home, .run = server.run}) {
    return servers.add_text(server.name, server.run);
  }
  Mapping out;
  out.add_optional_text(keys::run.name, server.run);
  if (server.address) out.add_text(keys::address.name, write_address(*server.address, server.transport));
  add_folder(out, server.folder, home);
  out.add_optional_text(keys::build.name, server.build);
  out.add_optional_text(keys::stop.name, server.stop);
  add_if_set(out, keys::ready, server.ready);
  if (server.transport != Transport::tcp) out.add_text(keys::transport.name, name_of(server.transport));
  if (!server.verify) out.add(keys::verify.name, "false");
  add_words(out, keys::sources, server.sources);
  add_claims(out, server.claims);
  add_values(out, keys::env, server.env);
  add_values(out, keys::files, server.files);
  servers.add_mapping(server.name, out);
}

std::string write_rule(const Rule& rule) {
  Mapping out;
  out.add_text(keys::id.name, rule.id);
  out.add_optional_text(keys::since.name, rule.since);
  out.add_text(keys::side.name, name_of(rule.side));
  add_words(out, keys::sections, rule.sections);
  out.add_optional_text(keys::verified.name, rule.verified);
  return out.compact();
}

std::string write_case(const Case& item) {
  Mapping out;
  out.add_text(keys::name.name, item.name);
  out.add_optional_text(keys::note.name, item.note);
  add_if_set(out, keys::wire, item.wire);
  out.add_text(keys::value.name, item.value);
  out.add_optional_text(keys::rule.name, item.rule);
  return out.compact();
}

void add_spec(Mapping& out, const Script& script, const std::string& home) {
  Mapping spec;
  spec.add_optional_text(keys::current.name, script.spec.current);
  spec.add_list(keys::rules.name, each(script.spec.rules, write_rule));
  out.add_mapping(keys::spec.name, spec);
  Mapping codecs;
  for (const Codec& codec : script.codecs) {
    Mapping written;
    written.add_optional_text(keys::encode.name, codec.encode);
    written.add_optional_text(keys::decode.name, codec.decode);
    add_folder(written, codec.folder, home);
    written.add_optional_text(keys::build.name, codec.build);
    add_claims(written, codec.claims);
    codecs.add_mapping(codec.name, written);
  }
  out.add_mapping(keys::codecs.name, codecs);
  out.add_list(keys::cases.name, each(script.cases, write_case));
}

std::string write_comment(std::string_view comment) {
  std::string out;
  while (!comment.empty()) {
    const std::string_view line = comment.substr(0, comment.find('\n'));
    out.append(line.empty() ? "#" : "# ").append(printable(line)) += '\n';
    comment.remove_prefix(std::min(comment.size(), line.size() + 1));
  }
  return out;
}

}  // namespace

std::string write_script(const Script& script, const std::string& path, std::string_view comment) {
  const std::string home = folder_of(path);
  Mapping out;
  Mapping servers;
  for (const Server& server : script.servers) add_server(servers, server, home);
  out.add_mapping(keys::servers.name, servers);
  const bool has_reference = std::ranges::count(script.servers, script.reference, &Server::name) > 0;
  if (has_reference || script.servers.empty()) out.add_optional_text(keys::reference.name, script.reference);
  if (script.port) out.add(keys::port.name, std::to_string(*script.port));
  if (script.startup != Script{}.startup) out.add(keys::startup.name, format_duration(script.startup));
  if (script.reuse) out.add(keys::reuse.name, "true");
  add_words(out, keys::secrets, script.secrets);
  add_settings(out, script.settings, {});
  add_spec(out, script, home);
  const auto setup = shared_setup(script);
  out.add_list(keys::setup.name, each(setup, [](const Step& step) { return write_step(step, true); }));
  if (script.probes.empty() && script.cases.empty()) out.add(keys::probes.name, "[]");
  out.add_list(keys::probes.name, each(script.probes, [&](const Probe& probe) {
                 return write_probe(probe, script.settings, setup.size());
               }));
  return write_comment(comment) + out.block() + '\n';
}

}  // namespace wireprobe
