#include "probe/flows/record/importing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "probe/model/regex.hpp"
#include "probe/store/files.hpp"

namespace wireprobe::recorder {
namespace {

constexpr std::size_t largest_har = std::size_t{256} << 20;

bool is_json(const std::string& path) {
  static const Regex object{R"(^(?:\xef\xbb\xbf)?\s*\{)"};
  std::string start(64, '\0');
  std::ifstream{path, std::ios::binary}.read(start.data(), std::ssize(start));
  return object.search(start).has_value();
}

Traffic from_packets(Sniffed sniffed, std::vector<std::string>& warnings) {
  static const Regex tls_hello{R"((?s)^\x16\x03...\x01)"};
  const auto server_of = [&](std::size_t conn) {
    const Sniffed::Connection& each = sniffed.connections[conn];
    return fmt::format("{}:{}{}", each.server.host, each.server.port, each.datagrams ? " (UDP)" : "");
  };
  std::map<std::string, std::size_t> requests;
  for (const TrafficEvent& event : sniffed.events) {
    if (event.type == TrafficEvent::Type::request) ++requests[server_of(event.conn)];
  }
  if (requests.empty()) throw Error("it holds no TCP or UDP request");
  const std::string chosen =
      std::ranges::max_element(requests, {}, [](const auto& each) { return each.second; })->first;
  if (requests.size() > 1)
    warnings.push_back(fmt::format("took the traffic with {}, and left out that with {}", chosen,
                                   count_of(requests.size() - 1, "other server")));

  Traffic traffic{.is_imported = true};
  std::map<std::size_t, std::size_t> numbers;
  std::size_t incomplete = 0;
  for (TrafficEvent& event : sniffed.events) {
    if (server_of(event.conn) != chosen) continue;
    const Sniffed::Connection& connection = sniffed.connections[event.conn];
    if (event.type == TrafficEvent::Type::request && !connection.datagrams && tls_hello.search(event.bytes))
      throw Error("the traffic with " + chosen +
                  " is TLS, which cannot be read; record the client itself, or use a HAR file");
    const auto [number, is_new] = numbers.try_emplace(event.conn, numbers.size());
    if (is_new && event.type != TrafficEvent::Type::open)
      traffic.events.push_back({TrafficEvent::Type::open, number->second, event.time});
    if (is_new && connection.is_incomplete) ++incomplete;
    event.conn = number->second;
    traffic.events.push_back(std::move(event));
    traffic.transport = connection.datagrams ? Transport::udp : Transport::tcp;
    traffic.port = connection.server.port >= 1024 ? std::to_string(connection.server.port) : "";
  }
  traffic.connections = numbers.size();
  if (incomplete > 0)
    warnings.push_back("the file lacks some bytes of " + count_of(incomplete, "connection"));
  return traffic;
}

}  // namespace

Traffic import_traffic(const std::string& path, std::vector<std::string>& warnings) {
  const bool is_har = is_json(path);
  const Bytes har = is_har ? read_file(path, largest_har) : "";
  Sniffed packets = is_har ? Sniffed{} : read_packets(path);
  try {
    return is_har ? read_har(har, warnings) : from_packets(std::move(packets), warnings);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace wireprobe::recorder
