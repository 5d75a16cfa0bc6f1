#include "probe/flows/record/record.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <future>
#include <set>
#include <utility>

#include "probe/flows/record/proxy.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

using Now = std::chrono::steady_clock;

/// What happened while the client ran.
struct Listened {
  Traffic traffic;
  std::string proxy_port;
  Values places;
  std::exception_ptr failure;
};

std::string client_command(const std::vector<std::string>& words, const std::string& port) {
  if (words.size() == 1 && !std::filesystem::exists(words.front())) return words.front();
  static const Regex mention{R"(\$PORT\b|\$\{PORT\})"};
  std::string command;
  for (std::string word : words) {
    while (const auto match = mention.search(word))
      word.replace(match->whole.begin, match->whole.size(), port);
    command += " '";
    for (const char letter : word) command.append(letter == '\'' ? R"('\'')" : std::string_view{&letter, 1});
    command += '\'';
  }
  return command;
}

/// Takes in the replies that are still on their way when the client has gone.
void drain(Proxy& proxy, const Traffic& traffic, const Settings& settings) {
  const auto deadline = Now::now() + settings.timeout;
  auto heard = Now::now();
  for (bool busy = true; busy && Now::now() < deadline;) {
    const std::size_t events = traffic.events.size();
    proxy.pump();
    if (traffic.events.size() > events) heard = Now::now();
    busy = traffic.events.size() > events || (proxy.has_connections() && Now::now() < heard + settings.idle);
  }
}

void run_client(Engine& engine, const Server& target, const Endpoint& endpoint,
                const std::vector<std::string>& client, const Settings& settings, Listened& listened) {
  // Should the proxy fail, it goes first, so that the client does not wait for it.
  std::future<CommandResult> result;
  const std::unique_ptr<Proxy> proxy = make_proxy(target, endpoint, listened.traffic);
  listened.places = endpoint.places;
  listened.proxy_port = std::to_string(proxy->port());
  const Command command{.text = client_command(client, listened.proxy_port),
                        .folder = std::filesystem::current_path(),
                        .env = {{"PORT", listened.proxy_port}},
                        .inherit_streams = true};
  result = std::async(std::launch::async, [&engine, command] { return engine.run(command); });
  while (result.wait_for(Duration::zero()) != std::future_status::ready) proxy->pump();
  drain(*proxy, listened.traffic, settings);
  const Exit exit = result.get().exit.value_or(Exit{});
  if (!listened.traffic.refusal.empty())
    throw Error(target.name + " took no connection: " + listened.traffic.refusal);
  if (!exit.succeeded()) {
    throw Error(
        (exit.never_ran() ? "the client could not be run: it ended with " : "the client failed with ") +
        exit.text());
  }
}

Listened listen(const Script& script, const Server& target, const std::vector<std::string>& client,
                const EngineOptions& options) {
  if (target.transport == Transport::stdio)
    throw Error(target.name + " is on stdio, so no client can connect to it");
  Engine engine{options};
  if (const auto trouble = engine.build(target.name, target.build, target.folder, target.env)) {
    throw Error(target.name + ": " + trouble->message);
  }
  Listened listened;
  bool started = false;
  try {
    engine.serve(target, [&](const Endpoint& endpoint) {
      started = true;
      run_client(engine, target, endpoint, client, script.settings, listened);
    });
  } catch (const Error& error) {
    if (!started) throw Error(target.name + ": " + error.what());
    listened.failure = std::current_exception();
  } catch (const std::exception&) {
    listened.failure = std::current_exception();
  }
  return listened;
}

Values environment() {
  Values variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::vector<Credential> credentials_in(const Traffic& traffic, const Values& declared) {
  std::vector<Credential> found;
  for (const Bytes& requests : requests_by_connection(traffic)) {
    std::ranges::move(find_credentials(requests), std::back_inserter(found));
  }
  return name_credentials(found, declared, environment());
}

/// The replies as a replay would capture them. A server may name its own port or, as told, the proxy's.
Widths mask_replies(std::vector<Session>& sessions, const Listened& listened, const Values& secrets) {
  const Mask proxy_port{{{"PORT", listened.proxy_port}}, {}};
  const auto port = listened.places.find("PORT");
  const Values real_port{{"PORT", port != listened.places.end() ? port->second : listened.proxy_port},
                         {"$", "$"}};
  const Mask mask{listened.places, secrets};
  Widths widths;
  for (Session& session : sessions) {
    for (Session::Exchange& exchange : session.exchanges) {
      exchange.replies = mask.apply(fill(proxy_port.apply(std::move(exchange.replies)), real_port), widths);
    }
  }
  return widths;
}

void hide_in_servers(Recorded& recorded, const Values& secrets) {
  const Mask mask{{}, secrets};
  for (Server& server : recorded.script.servers) {
    for (std::string* command : {&server.run, &server.build, &server.stop})
      *command = hide_in_command(*command, secrets);
    for (Values* values : {&server.env, &server.files}) {
      for (auto& [name, text] : *values) {
        const Bytes masked = fill(mask.apply(text), {{"$", "$"}});
        if (masked == std::exchange(text, masked)) continue;
        recorded.warnings.push_back(server.name + ": " + name +
                                    " held a secret and now holds only its name; have run supply the value");
      }
    }
  }
}

/// Keeps the credentials that the script mentions.
void declare_secrets(Recorded& recorded, const std::vector<Credential>& credentials,
                     const std::vector<Session>& sessions) {
  static const Regex mention{R"(\$\{(\w+)(?::[\w+]+)?\})"};
  std::set<std::string> mentioned;
  std::set<std::string> encoded;
  const auto note = [&](std::string_view text) {
    for (auto match = mention.search(text); match; match = mention.search(text, match->whole.end)) {
      (text[match->group.end] == ':' ? encoded : mentioned).emplace(match->group.of(text));
    }
  };
  for (const Server& server : recorded.script.servers) note(server.run + server.build + server.stop);
  for (const Session& session : sessions) {
    for (const Session::Exchange& exchange : session.exchanges) note(exchange.requests + exchange.replies);
  }
  recorded.script.secrets.clear();
  for (const Credential& credential : credentials) {
    if (!mentioned.contains(credential.name) && !encoded.contains(credential.name)) continue;
    recorded.script.secrets.push_back(credential.name);
    recorded.secrets.push_back(credential);
  }
}

}  // namespace

Recorded record(const Script& script, const Server& target, const std::vector<std::string>& client,
                EngineOptions options) {
  const Listened listened = listen(script, target, client, options);
  const std::vector<Credential> credentials = credentials_in(listened.traffic, options.secrets);
  std::size_t longest = listened.proxy_port.size();
  for (const Credential& credential : credentials) {
    options.secrets[credential.name] = credential.value;
    longest = std::max(longest, credential.value.size());
  }
  // An encoding can take three bytes for one.
  std::vector<Session> sessions =
      to_sessions(listened.traffic, Mask{{{"PORT", listened.proxy_port}}, options.secrets}, 3 * longest + 4,
                  script.settings);
  if (sessions.empty() && listened.failure) std::rethrow_exception(listened.failure);
  if (sessions.empty()) {
    throw Error(
        "the client sent nothing to $PORT; put that in single quotes, so that your own shell leaves it "
        "alone");
  }
  const Widths widths = mask_replies(sessions, listened, options.secrets);

  Recorded recorded{.script = {.servers = script.servers,
                               .settings = script.settings,
                               .startup = script.startup,
                               .port = script.port,
                               .reference = script.reference},
                    .probes = probes_of(sessions, script.settings),
                    .failure = listened.failure};
  for (const Session& session : sessions) recorded.connections += session.exchanges.size();
  hide_in_servers(recorded, options.secrets);
  declare_secrets(recorded, credentials, sessions);
  try {
    Engine engine{std::move(options)};
    rehearse(engine, target, sessions, widths, recorded.probes);
    recorded.replayed = true;
  } catch (const std::exception&) {
    if (!recorded.failure) recorded.failure = std::current_exception();
  }
  for (const RecordedProbe& each : recorded.probes) {
    Probe& probe = recorded.script.probes.emplace_back(each.probe);
    if (each.strays > 0) probe.note = "Did not repeat on " + target.name + " when it was recorded.";
  }
  return recorded;
}

}  // namespace wireprobe
