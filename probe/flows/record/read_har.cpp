#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "probe/flows/record/importing.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/codings.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::recorder {
namespace {

using Json = nlohmann::json;

/// Writers differ in what they leave out and what they make null.
const Json& member(const Json& object, const char* key) {
  static const Json nothing;
  return object.is_object() && object.contains(key) ? object[key] : nothing;
}

std::string text_of(const Json& object, const char* key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

struct Url {
  std::string host;  ///< With its port. Empty unless the scheme is http or https.
  std::string target;
};

Url url_of(const Json& entry) {
  static const Regex authority{"(?i)^https?://([^/?#]+)"};
  const std::string url = text_of(member(entry, "request"), "url");
  const auto match = authority.search(url);
  if (!match) return {};
  const std::string_view whole = match->group.of(url);
  const std::size_t at = whole.rfind('@');
  const std::string target = url.substr(match->whole.end, url.find('#') - match->whole.end);
  return {std::string{whole.substr(at + 1)}, target.starts_with('/') ? target : '/' + target};
}

Bytes content_of(const Json& content) {
  Bytes text = text_of(content, "text");
  if (text_of(content, "encoding") == "base64") return from_base64(text).value_or(text);
  if (!text.empty()) return text;
  for (const Json& each : member(content, "params")) {
    text += fmt::format("{}{}={}", text.empty() ? "" : "&", coded(Coding::url, text_of(each, "name")),
                        coded(Coding::url, text_of(each, "value")));
  }
  return text;
}

/// The file holds a body decoded, so the headers that tell of its framing are written anew.
Bytes headers_and_body(const Json& message, const Bytes& body, std::string_view type, bool states_length) {
  Bytes text;
  std::string cookies;  // HTTP/2 sends each in a header of its own.
  bool has_type = false;
  for (const Json& header : member(message, "headers")) {
    const std::string name = text_of(header, "name");
    const std::string lower = to_lower(name);
    std::string value = text_of(header, "value");
    states_length = states_length || lower == "content-length";
    has_type = has_type || lower == "content-type";
    if (lower == "cookie") cookies += (cookies.empty() ? "" : "; ") + value;
    if (name.starts_with(':') ||
        is_one_of(lower, {"", "host", "cookie", "content-length", "content-encoding", "transfer-encoding"}))
      continue;
    // Some browsers join repeated headers with a line feed.
    text += name + ": " + replace_all(std::move(value), "\n", "\r\n" + name + ": ") + "\r\n";
  }
  if (!cookies.empty()) text += "Cookie: " + cookies + "\r\n";
  if (!has_type && !type.empty() && !body.empty()) text += fmt::format("Content-Type: {}\r\n", type);
  if (states_length || !body.empty()) text += fmt::format("Content-Length: {}\r\n", body.size());
  return text + "\r\n" + body;
}

void add_entry(const Json& entry, Traffic& traffic) {
  const Json& request = member(entry, "request");
  const Json& response = member(entry, "response");
  const Json& posted = member(request, "postData");
  const Json& content = member(response, "content");
  const Url url = url_of(entry);
  const std::string method = text_of(request, "method");
  const std::size_t conn = traffic.connections++;
  traffic.events.push_back({TrafficEvent::Type::open, conn});
  traffic.events.push_back({TrafficEvent::Type::request,
                            conn,
                            {},
                            fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\n", method, url.target, url.host) +
                                headers_and_body(request, content_of(posted), text_of(posted, "mimeType"),
                                                 is_one_of(method, {"POST", "PUT", "PATCH"}))});
  const std::string status = text_of(response, "status");
  if (status.size() == 3) {
    traffic.events.push_back(
        {TrafficEvent::Type::reply,
         conn,
         {},
         fmt::format("HTTP/1.1 {} {}\r\n", status, text_of(response, "statusText")) +
             headers_and_body(response, content_of(content), text_of(content, "mimeType"), true)});
  }
  traffic.events.push_back({TrafficEvent::Type::client_fin, conn});
}

}  // namespace

Traffic read_har(std::string_view text, std::vector<std::string>& warnings) {
  Json har;
  try {
    har = Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw Error(fmt::format("it is not JSON: see byte {}", error.byte));
  } catch (const Json::exception&) {
    throw Error("it holds a number that is out of range");
  }
  const Json& entries = member(member(har, "log"), "entries");
  if (!entries.is_array()) throw Error("it is JSON, but not a HAR file: it has no log.entries");
  std::map<std::string, std::vector<const Json*>> by_host;
  for (const Json& entry : entries) {
    const std::string host = url_of(entry).host;
    if (!host.empty() && !text_of(member(entry, "request"), "method").empty())
      by_host[host].push_back(&entry);
  }
  if (by_host.empty()) throw Error("it holds no HTTP request");
  auto& [host, chosen] =
      *std::ranges::max_element(by_host, {}, [](const auto& each) { return each.second.size(); });
  if (chosen.size() < entries.size())
    warnings.push_back(fmt::format("took the requests to {}, and left out {}", host,
                                   count_of(entries.size() - chosen.size(), "other")));
  std::ranges::stable_sort(chosen, {}, [](const Json* entry) { return text_of(*entry, "startedDateTime"); });
  Traffic traffic{.is_imported = true};
  for (const Json* entry : chosen) add_entry(*entry, traffic);
  return traffic;
}

}  // namespace wireprobe::recorder
