#include <algorithm>

#include "probe/model/text.hpp"
#include "probe/script/fields.hpp"
#include "probe/script/script.hpp"
#include "probe/script/write_step.hpp"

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

void add_settings(Mapping& out, const Settings& settings, const Settings& inherited) {
  if (settings.eol != inherited.eol) out.add(keys::eol.name, yaml::double_quoted(settings.eol));
  if (settings.idle != inherited.idle) out.add(keys::idle.name, format_duration(settings.idle));
  if (settings.timeout != inherited.timeout) out.add(keys::timeout.name, format_duration(settings.timeout));
  if (settings.protocol != inherited.protocol)
    out.add_if_set(keys::protocol.name, std::optional(settings.protocol));
  if (settings.ignore == inherited.ignore) return;
  if (settings.ignore.empty()) out.add(keys::ignore.name, "[]");
  out.add_list(keys::ignore.name, each(settings.ignore, [](const IgnoreRule& rule) {
                 Mapping written;
                 written.add_if_set(keys::bytes.name, rule.bytes);
                 written.add_if_set(keys::field.name, rule.field);
                 written.add_if_set(keys::unordered.name, rule.unordered);
                 written.add_if_set(keys::kind.name, rule.kind);
                 written.add_if_set(keys::preset.name, rule.preset);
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

std::string write_probe(const Probe& probe, const Settings& inherited, std::size_t setup_steps,
                        StepWriter& writer) {
  Mapping out;
  out.add_text(keys::name.name, probe.name);
  out.add_optional_text(keys::note.name, probe.note);
  out.add_optional_text(keys::rule.name, probe.rule);
  add_settings(out, probe.settings, inherited);
  const auto steps = std::span{probe.steps}.subspan(setup_steps);
  if (steps.empty()) out.add(keys::steps.name, "[]");
  out.add_list(keys::steps.name, writer.write(steps, false));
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

void add_tls(Mapping& out, const TlsOptions& tls, const std::string& home) {
  Mapping written;
  add_words(written, keys::alpn, tls.alpn);
  written.add_optional_text(keys::tls_name.name, tls.name);
  if (!tls.cert.empty()) written.add_text(keys::cert.name, path_from(home, tls.cert));
  if (!tls.key.empty()) written.add_text(keys::tls_key.name, path_from(home, tls.key));
  out.add_mapping(keys::tls.name, written);
}

void add_fallbacks(Mapping& out, const Script& script, const std::string& home) {
  Mapping all;
  for (const auto& [name, fallback] : script.fallbacks) {
    Mapping written;
    if (fallback.base64) {
      written.add_text(keys::base64.name, fallback.text);
    } else if (!fallback.file.empty()) {
      written.add_text(keys::source_file.name, path_from(home, fallback.file));
      written.add_text(keys::source_match.name, fallback.regex);
    }
    all.add(name, fallback.base64 || !fallback.file.empty() ? written.flow() : yaml::scalar(fallback.text));
  }
  out.add_mapping(keys::fallbacks.name, all);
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
  out.add_if_set(keys::ready.name, server.ready);
  if (server.transport != Transport::tcp) out.add_text(keys::transport.name, name_of(server.transport));
  if (!server.verify) out.add(keys::verify.name, "false");
  add_tls(out, server.tls, home);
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
  out.add_if_set(keys::wire.name, item.wire);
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
  add_fallbacks(out, script, home);
  add_settings(out, script.settings, {});
  add_spec(out, script, home);
  const auto setup = shared_setup(script);
  StepWriter writer{home};
  writer.announce(setup);
  for (const Probe& probe : script.probes) writer.announce(std::span{probe.steps}.subspan(setup.size()));
  out.add_list(keys::setup.name, writer.write(setup, true));
  if (script.probes.empty() && script.cases.empty()) out.add(keys::probes.name, "[]");
  out.add_list(keys::probes.name, each(script.probes, [&](const Probe& probe) {
                 return write_probe(probe, script.settings, setup.size(), writer);
               }));
  return write_comment(comment) + out.block() + '\n';
}

}  // namespace wireprobe
