#include "probe/protocol/http/cookie_jar.hpp"

#include <algorithm>
#include <ctime>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/field_names.hpp"
#include "probe/protocol/http/url.hpp"

namespace wireprobe {
namespace {

std::optional<std::time_t> cookie_time(std::string_view text) {
  for (const char* layout : {"%a, %d %b %Y %T", "%a, %d-%b-%y %T", "%a, %d-%b-%Y %T", "%a %b %d %T %Y"}) {
    std::tm time{};
    if (::strptime(std::string{text}.c_str(), layout, &time) != nullptr) return ::timegm(&time);
  }
  return std::nullopt;
}

/// Of the attributes with this name, the last one counts.
std::string_view attribute(const Node& header, std::string_view name) {
  std::string_view value;
  for (const Node& each : header.children.back().children) {
    if (to_lower(each.source->raw(each.name)) == name) value = each.raw();
  }
  return value;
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
    const std::string_view target = message.request != nullptr ? first_raw(*message.request, "path") : "";
    for (const FoundField& value : find_fields(message, "header set-cookie")) {
      if (value.node->type == "text")
        store(*value.parent, url_path(target), first_raw(message, "header date"));
    }
  }
}

void CookieJar::store(const Node& header, std::string_view request_path, std::string_view date) {
  const Node& value = header.children.front();
  const std::string_view name = value.source->raw({value.extent.begin, value.gaps.front().span.begin});
  if (name.empty()) return;
  std::string_view path = attribute(header, "path");
  if (!path.starts_with('/'))
    path = request_path.substr(0, std::max<std::size_t>(1, request_path.rfind('/')));
  Cookie cookie{Bytes{name}, Bytes{value.raw()}, Bytes{path}};
  const auto max_age = whole_number<std::int64_t>(attribute(header, "max-age"));
  const auto expires = cookie_time(attribute(header, "expires"));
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
    if (lies_under(url_path(path), cookie.path)) sent.push_back(&cookie);
  }
  std::ranges::stable_sort(sent, std::greater{}, [](const Cookie* cookie) { return cookie->path.size(); });
  Bytes header;
  for (const Cookie* cookie : sent)
    header.append(header.empty() ? "" : "; ").append(cookie->name + '=' + cookie->value);
  return header;
}

}  // namespace wireprobe
