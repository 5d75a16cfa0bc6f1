#include <fmt/format.h>

#include <algorithm>

#include "probe/promote/steps.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

/// A test that fails should not take all of a timeout that the script needs for no step of this probe.
Duration patience(const Recording& recording, const Assertion& assertion) {
  const Probe& probe = recording.probes[assertion.place.probe];
  const auto& entries = recording.captures[assertion.place.probe][assertion.passing[0]].samples[0].entries;
  const bool is_slow =
      assertion.place.kind == Kind::hang ||
      std::ranges::any_of(probe.steps, [](const Step& step) { return step.until.has_value(); }) ||
      std::ranges::any_of(entries, [](const Entry& entry) { return entry.after.has_value(); });
  return is_slow
             ? probe.settings.timeout
             : std::min<Duration>(probe.settings.timeout, std::max<Duration>(5s, 5 * probe.settings.idle));
}

void launch(const Server& server, Code& code) {
  const auto sets_locale = [](const auto& item) {
    return item.first.starts_with("LC_") || item.first.starts_with("LANG");
  };
  Values env = server.env;
  // An empty LC_ALL gives way to the locale that the server's own environment asks for.
  if (std::ranges::any_of(env, sets_locale)) env.try_emplace("LC_ALL");
  for (const auto& [name, value] : env)
    code.run("server", "set_variable", {code.plain(name), code.text(value, true)});
  for (const auto& [name, content] : server.files)
    code.run("server", "write_file", {code.plain(name), code.text(content, true)});
  if (!server.stop.empty() && !server.address) code.run("server", "stop_with", {code.plain(server.stop)});
  code.run("server", "work_in", {code.path(server.folder)});
  Code::Expressions arguments{code.plain(server.run)};
  if (server.transport == Transport::stdio) arguments.emplace_back(code.syntax.truth[1]);
  code.run("server", "launch", arguments);
  switch (server.transport) {
    case Transport::tcp:
    case Transport::tls: code.run("server", "wait_for_port", {code.plain("tcp")}); break;
    case Transport::udp: code.run("server", "wait_for_port", {code.plain("udp")}); break;
    case Transport::unix_socket: code.run("server", "wait_for_socket"); break;
    case Transport::stdio: break;
  }
  if (server.ready) code.run("server", "wait_for_output", {code.regex(*server.ready)});
}

/// Those that are made of others come last, and need all the others.
void supply_secrets(const Probe& probe, Code& code) {
  const PromoteOptions& options = code.options;
  const auto fallback_of = [&](const std::string& name) {
    return options.fallbacks.contains(name) ? options.fallbacks.at(name) : Fallback{};
  };
  for (const std::string& name : Helpers{code.names}) {
    for (const std::string& inner : runtime::find_all(fallback_of(name).text, R"(\$\{(\w+))"))
      code.names.insert(inner);
  }
  for (const bool is_composed : {false, true}) {
    for (const auto& [name, value] : options.secrets) {
      const Fallback fallback = fallback_of(name);
      // A command may read any secret from its environment.
      const bool is_needed = code.names.contains(name) || code.helpers.contains("output_of") ||
                             code.helpers.contains("outputOf");
      if (!is_needed || fallback.base64 != is_composed) continue;
      std::string otherwise = options.language->literal(fallback.text);
      if (fallback.base64)
        otherwise = code.call("server", "to_base64", {code.call("server", "fill", {otherwise})});
      if (!fallback.file.empty())
        otherwise =
            code.call("server", "text_in_file", {code.file(fallback.file), code.regex(fallback.regex)});
      code.run("server", "need_secret", {options.language->literal(name), otherwise});
      code.add_codings(probe, name);
    }
  }
}

}  // namespace

std::string write_start(const Recording& recording, const Assertion& assertion, Code& code) {
  const Probe& probe = recording.probes[assertion.place.probe];
  const Server& server = code.options.like;
  launch(server, code);
  const std::string launching = code.take();
  code.add(code.syntax.assignment, "server.startup", Code::seconds(code.options.startup));
  code.add(code.syntax.assignment, "server.timeout", Code::seconds(patience(recording, assertion)));
  code.add(code.syntax.assignment, "server.idle", Code::seconds(probe.settings.idle));
  if (code.options.port) code.run("server", "use_port", {code.plain(std::to_string(*code.options.port))});
  if (const auto& address = server.address) {
    const std::string host =
        address->host.find(':') == std::string::npos ? address->host : "[" + address->host + "]";
    code.run(
        "server", "use_address",
        {code.plain(server.transport == Transport::unix_socket ? address->host
                                                               : fmt::format("{}:{}", host, address->port))});
  }
  supply_secrets(probe, code);
  return code.take() + "\n" + launching;
}

}  // namespace wireprobe
