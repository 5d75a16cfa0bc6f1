#include "probe/flows/record/listening.hpp"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <future>

#include "probe/flows/record/proxy.hpp"
#include "probe/flows/record/stdio_bridge.hpp"
#include "probe/model/regex.hpp"
#include "probe/store/files.hpp"

namespace wireprobe::recorder {
namespace {

namespace fs = std::filesystem;
using Now = std::chrono::steady_clock;

std::string client_command(const std::vector<std::string>& words, const Values& variables) {
  if (std::error_code error; words.size() == 1 && !fs::exists(words.front(), error)) return words.front();
  std::string command;
  for (std::string word : words) {
    for (const auto& [name, value] : variables) {
      const Regex mention{R"(\$)" + name + R"(\b|\$\{)" + name + R"(\})"};
      for (auto match = mention.search(word); match;
           match = mention.search(word, match->whole.begin + value.size()))
        word.replace(match->whole.begin, match->whole.size(), value);
    }
    command += ' ' + shell_word(word);
  }
  return command;
}

/// A program that a client can start in place of a server on stdio.
std::string write_relay(const Endpoint& endpoint, const std::string& port) {
  const std::string path = endpoint.places.at("DIR") + "/wireprobe-server";
  write_file(path, "#!/bin/sh\n" + relay_command(port) + '\n');
  fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
  return path;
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

/// Here the first Ctrl-C is how the user says "done", so it does not interrupt the replay.
void pump_until_told(Proxy& proxy, const std::function<void()>& announce) {
  static std::atomic<bool> is_told;
  is_told = false;
  const auto tell = [](int /*signal*/) { is_told = true; };
  const auto on_interrupt = std::signal(SIGINT, tell);
  const auto on_terminate = std::signal(SIGTERM, tell);
  const auto restore = [&] {
    std::signal(SIGINT, on_interrupt);
    std::signal(SIGTERM, on_terminate);
  };
  try {
    announce();
    while (!is_told) proxy.pump();
  } catch (...) {
    restore();
    throw;
  }
  restore();
}

void run_client(Engine& engine, const Server& served, const Endpoint& endpoint, const Settings& settings,
                const ListenOptions& options, Traffic& traffic) {
  // Should the proxy fail, it goes first, so that the client does not wait for it.
  std::future<CommandResult> result;
  const std::unique_ptr<Proxy> proxy = make_proxy(served, endpoint, traffic, options.port.value_or(0));
  traffic.port = std::to_string(proxy->port());
  Exit exit;
  if (options.client.empty() && options.port) {
    pump_until_told(*proxy, [&] {
      options.say("Listening on 127.0.0.1:" + traffic.port + ". Run your client, then press Ctrl-C.");
    });
  } else {
    Command command{.folder = fs::current_path(), .env = {{"PORT", traffic.port}}, .inherit_streams = true};
    if (traffic.transport == Transport::stdio) command.env["SERVER"] = write_relay(endpoint, traffic.port);
    command.text =
        options.client.empty() ? relay_command(traffic.port) : client_command(options.client, command.env);
    result = std::async(std::launch::async, [&engine, command] { return engine.run(command); });
    while (result.wait_for(Duration::zero()) != std::future_status::ready) proxy->pump();
    exit = result.get().exit.value_or(Exit{});
  }
  drain(*proxy, traffic, settings);
  if (!traffic.refusal.empty()) throw Error(served.name + " took no connection: " + traffic.refusal);
  if (!exit.succeeded()) {
    throw Error(
        (exit.never_ran() ? "the client could not be run: it ended with " : "the client failed with ") +
        exit.text());
  }
}

}  // namespace

Listened listen(Engine& engine, const Server& target, const Settings& settings,
                const ListenOptions& options) {
  const Server served = target.transport == Transport::stdio ? behind_a_socket(target) : target;
  Listened listened{.traffic = {.transport = target.transport}};
  bool started = false;
  try {
    engine.serve(served, [&](const Endpoint& endpoint) {
      started = true;
      run_client(engine, served, endpoint, settings, options, listened.traffic);
    });
  } catch (const Error& error) {
    if (!started) throw Error(target.name + ": " + error.what());
    listened.failure = std::current_exception();
  } catch (const std::exception&) {
    listened.failure = std::current_exception();
  }
  return listened;
}

}  // namespace wireprobe::recorder
