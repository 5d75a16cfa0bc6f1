#include "probe/engine/steps/cookie_jar.hpp"

#include <algorithm>
#include <ctime>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/field_names.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes "name=value;" from the start of `text`.
std::pair<std::string_view, std::string_view> take_pair(std::string_view& text) {
  const std::string_view pair = text.substr(0, text.find(';'));
  text.remove_prefix(std::min(text.size(), pair.size() + 1));
  const std::size_t equals = pair.find('=');
  return {without_blanks(pair.substr(0, equals)),
          equals == npos ? "" : without_blanks(pair.substr(equals + 1))};
}

std::optional<std::time_t> cookie_time(std::string_view text) {
  for (const char* layout : {"%a, %d %b %Y %T", "%a, %d-%b-%y %T", "%a, %d-%b-%Y %T", "%a %b %d %T %Y"}) {
    std::tm time{};
    if (::strptime(std::string{text}.c_str(), layout, &time) != nullptr) return ::timegm(&time);
  }
  return std::nullopt;
}

/// "/a/b" of "/a/b?c" and of "http://host/a/b".
std::string_view path_of(std::string_view target) {
  target = target.substr(0, target.find('?'));
  if (const std::size_t scheme = target.find("://"); !target.starts_with('/') && scheme != npos)
    target.remove_prefix(std::min(target.size(), target.find('/', scheme + 3)));
  return target.starts_with('/') ? target : "/";
}

bool lies_under(std::string_view path, std::string_view scope) {
  return path.starts_with(scope) &&
         (path.size() == scope.size() || scope.ends_with('/') || path[scope.size()] == '/');
}

std::string_view first_raw(const Message& message, std::string_view field) {
  const std::vector<FoundField> found = find_fields(message, field);
  return found.empty() ? "" : found.front().node->raw();
}

}  // namespace

bool may_set_cookies(std::string_view reply) {
  static const Regex header{"(?i)\nset-cookie"};
  return header.search(reply).has_value();
}

void CookieJar::store(const Reply& reply) {
  for (const Message& message : reply.messages) {
    if (message.protocol != "http") continue;
    for (const Node& part : message.root.children) {
      for (const Node& header : part.children) {
        if (!header.key.starts_with("header ") || to_lower(header.source->raw(header.name)) != "set-cookie")
          continue;
        store(header.raw(), path_of(message.request != nullptr ? first_raw(*message.request, "path") : ""),
              first_raw(message, "header date"));
      }
    }
  }
}

void CookieJar::store(std::string_view header, std::string_view request_path, std::string_view date) {
  const bool has_value = header.find('=') < header.find(';');
  const auto [name, value] = take_pair(header);
  if (!has_value || name.empty()) return;
  Cookie cookie{Bytes{name}, Bytes{value},
                Bytes{request_path.substr(0, std::max<std::size_t>(1, request_path.rfind('/')))}};
  std::optional<std::int64_t> max_age;
  std::optional<std::time_t> expires;
  while (!header.empty()) {
    const auto [attribute, text] = take_pair(header);
    const std::string word = to_lower(attribute);
    if (word == "path" && text.starts_with('/')) cookie.path = text;
    if (word == "max-age") max_age = whole_number<std::int64_t>(text);
    if (word == "expires") expires = cookie_time(text);
  }
  const bool is_deleted =
      max_age ? *max_age <= 0 : expires && *expires <= cookie_time(date).value_or(std::time(nullptr));
  const auto old = std::ranges::find_if(
      cookies_, [&](const Cookie& each) { return each.name == cookie.name && each.path == cookie.path; });
  if (old == cookies_.end()) {
    if (!is_deleted) cookies_.push_back(std::move(cookie));
  } else if (is_deleted) {
    cookies_.erase(old);
  } else {
    *old = std::move(cookie);
  }
}

Bytes CookieJar::header_for(std::string_view path) const {
  std::vector<const Cookie*> sent;
  for (const Cookie& cookie : cookies_) {
    if (lies_under(path_of(path), cookie.path)) sent.push_back(&cookie);
  }
  std::ranges::stable_sort(sent, std::greater{}, [](const Cookie* cookie) { return cookie->path.size(); });
  Bytes header;
  for (const Cookie* cookie : sent)
    header.append(header.empty() ? "" : "; ").append(cookie->name + '=' + cookie->value);
  return header;
}

}  // namespace wireprobe
