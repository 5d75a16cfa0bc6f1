#pragma once

// This file is compiled into wireprobe, which tries assertions on captures with it, and its text goes into
// GoogleTest files. So it is C++17, and uses nothing of wireprobe's.

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace wireprobe::runtime {

using Text = std::string;
using Texts = std::vector<Text>;

/// Each match of a regular expression, or its first group.
Texts find_all(const Text& text, const Text& pattern);
/// Undoes gzip and deflate, and leaves alone what is neither.
Text decompress(Text text);

// FROM HERE ON, THE TEXT GOES INTO TESTS

// Where the line at `at` ends; 0 until it is whole.
inline size_t line_end(const Text& text, size_t at) { return text.find('\n', at) + 1; }

inline Text trim(const Text& text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first == Text::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

// Where the empty line after the line at `at` ends; 0 until it has come.
inline size_t head_end(const Text& text, size_t at) {
  while ((at = line_end(text, at)) != 0) {
    if (text.compare(at, 1, "\n") == 0 || text.compare(at, 2, "\r\n") == 0) return line_end(text, at);
  }
  return 0;
}

// The size and the content of the first response; 0 until it is whole.
inline std::pair<size_t, Text> read_http(const Text& text) {
  size_t at = head_end(text, 0);
  Text head = text.substr(0, at);
  if (find_all(head, "^(?:HTTP/|Content-)").empty()) return {};
  if (!find_all(head, R"(^HTTP/\S+ +(1|204|304))").empty() || text.compare(at, 7, "HTTP/1.") == 0)
    return {at, ""};
  for (char& letter : head) letter = static_cast<char>(tolower(static_cast<unsigned char>(letter)));
  if (!find_all(head, R"(\ntransfer-encoding:[^\n]*chunked)").empty()) {
    for (Text content;
         at != 0 && line_end(text, at) != 0 && isxdigit(static_cast<unsigned char>(text[at]));) {
      const size_t size = std::min<size_t>(std::strtoul(&text[at], nullptr, 16), text.size());
      if (size == 0) return {head_end(text, at), content};
      content += text.substr(line_end(text, at), size);
      at = line_end(text, line_end(text, at) + size);
    }
    return {};
  }
  const Texts length = find_all(head, R"((?:^|\n)content-length:[ \t]*(\d+))");
  const size_t size = length.empty() ? text.size() - at : std::strtoul(length[0].c_str(), nullptr, 10);
  return {size <= text.size() - at ? at + size : 0, text.substr(at, size)};
}

// Where the first value ends; 0 if there is none.
inline size_t json_end(const Text& text, size_t at) {
  for (int depth = 0; (at = text.find_first_not_of(" \t\r\n", at)) < text.size();) {
    const char sign = text[at++];
    if (sign == '"') {
      while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
      if (at++ >= text.size()) return 0;
    } else if (sign == '[' || sign == '{' || sign == ']' || sign == '}') {
      depth += sign == '[' || sign == '{' ? 1 : -1;
    } else if (sign != ',' && sign != ':') {
      const size_t start = at - 1;
      at = std::min(text.find_first_not_of("0123456789+-.Eaeflnrstu", start), text.size());
      if (at == start) return 0;
    }
    if (depth <= 0) return depth < 0 || sign == ',' || sign == ':' ? 0 : at;
  }
  return 0;
}

// The items of an array, or the keys and values of an object in turn.
inline Texts json_children(const Text& text, char bracket) {
  Texts children;
  size_t at = text.find_first_not_of(" \t\r\n");
  for (Text signs{bracket}; at < text.size() && signs.find(text[at]) != Text::npos; signs = ",:") {
    const size_t end = json_end(text, at + 1);
    if (end == 0) break;
    children.push_back(trim(text.substr(at + 1, end - at - 1)));
    at = text.find_first_not_of(" \t\r\n", end);
  }
  return children;
}

// The content of a JSON string, in UTF-8.
inline Text json_decode(const Text& text) {
  Text content;
  const auto unit_at = [&](size_t at) { return std::strtoul(text.substr(at, 4).c_str(), nullptr, 16); };
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] != '\\') {
      content += text[at];
    } else if (const size_t sign = Text("bfnrt").find(text[++at]); text[at] != 'u') {
      content += sign == Text::npos ? text[at] : "\b\f\n\r\t"[sign];
    } else {
      unsigned long code = unit_at(at + 1);
      at = std::min(at + 4, text.size() - 1);
      if (code >> 10 == 0x36 && text.compare(at + 1, 2, "\\u") == 0) {
        code = 0x10000 + ((code & 0x3ff) << 10) + (unit_at(at + 3) & 0x3ff);
        at += 6;
      }
      int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
      content += static_cast<char>(more == 0 ? code : 0xff80U >> more | code >> 6 * more);
      while (more-- > 0) content += static_cast<char>(0x80 | (code >> 6 * more & 0x3f));
    }
  }
  return content;
}

// Where the value at `at` ends; 0 until it is whole.
inline size_t resp_end(const Text& text, size_t at) {
  for (size_t pending = 1; pending > 0; --pending) {
    const size_t end = line_end(text, at);
    if (end == 0 || Text("-+:,(#_$=!*~>%|").find(text[at]) == Text::npos) return 0;
    const char type = text[at];
    const long count =
        std::min<long>(std::strtol(&text[at + 1], nullptr, 10), static_cast<long>(text.size()));
    at = count >= 0 && (type == '$' || type == '=' || type == '!') ? line_end(text, end + count) : end;
    if (at == 0) return 0;
    if (count > 0 && (type == '*' || type == '~' || type == '>')) pending += count;
    if (count >= 0 && (type == '%' || type == '|')) pending += 2 * count + (type == '|' ? 1 : 0);
  }
  return at;
}

// Of a WebSocket frame's header, and of its data.
inline std::pair<size_t, size_t> frame_sizes(const Text& text) {
  const Text start = text.substr(0, 10) + Text(10, '\0');
  const size_t first = start[1] & 127;
  const size_t header = first < 126 ? 2 : first == 126 ? 4 : 10;
  size_t size = first < 126 ? first : 0;
  for (size_t at = 2; at < header; ++at) size = size << 8 | static_cast<unsigned char>(start[at]);
  return {header, std::min(size, text.size())};
}

// Pieces of a reply. Each method looks into every piece; what is not there leaves no piece.
struct Found {
  Texts pieces;

  template <typename... Expected>
  bool are(const Expected&... expected) const {
    return pieces == Texts{Text(expected)...};
  }

  bool between(double least, double most) const {
    return all_match(R"(^-?\d+(\.\d+)?([eE][-+]?\d+)?$)") &&
           std::all_of(pieces.begin(), pieces.end(), [&](auto& text) {
             return least <= std::strtod(text.c_str(), nullptr) && std::strtod(text.c_str(), nullptr) <= most;
           });
  }

  // For a date of which nobody knows whether it moves with the calendar.
  bool fixed_or_after(const Text& date, double moment, double least, double most) const {
    return are(date) || seconds_after(moment).between(least, most);
  }

  bool all_match(const Text& pattern) const { return !are() && having(pattern).pieces == pieces; }

  bool none_match(const Text& pattern) const { return !are() && having(pattern).are(); }

  bool among(const Found& others) const {
    const Text all = others.merged().pieces[0];
    const auto is_there = [&](const Text& text) { return !text.empty() && all.find(text) != Text::npos; };
    return !are() && std::all_of(pieces.begin(), pieces.end(), is_there);
  }

  Found flat_map(const std::function<Texts(const Text&)>& look) const {
    Found found;
    for (const Text& text : pieces) {
      for (Text& piece : look(text)) found.pieces.push_back(std::move(piece));
    }
    return found;
  }

  // The whole messages in each piece. `end_of` is given where one starts.
  Found cut(const std::function<size_t(const Text&, size_t)>& end_of) const {
    return flat_map([&](const Text& text) {
      Texts messages;
      for (size_t at = 0, end = 0; at < text.size() && (end = end_of(text, at)) > at && end <= text.size();
           at = end) {
        messages.push_back(text.substr(at, end - at));
      }
      return messages;
    });
  }

  Found plus(Found more) const {
    more.pieces.insert(more.pieces.begin(), pieces.begin(), pieces.end());
    return more;
  }

  Found nth(long index) const {
    const size_t at = index < 0 ? pieces.size() + index : index;
    return at < pieces.size() ? Found{{pieces[at]}} : Found{};
  }

  Found counted() const { return {{std::to_string(pieces.size())}}; }

  Found distinct() const {
    std::map<Text, int> seen;
    return flat_map([&](const Text& text) { return Texts(seen[text]++ == 0 ? 1 : 0, text); });
  }

  Found merged() const {
    Text all;
    for (const Text& text : pieces) all += (&text == pieces.data() ? "" : " ") + text;
    return {{all}};
  }

  Found sizes() const {
    return flat_map([](const Text& text) { return Texts{std::to_string(text.size())}; });
  }

  Found having(const Text& pattern) const {
    return flat_map([&](const Text& text) { return Texts(find_all(text, pattern).empty() ? 0 : 1, text); });
  }

  // Each match, or its first group.
  Found extract(const Text& pattern) const {
    return flat_map([&](const Text& text) { return find_all(text, pattern); });
  }

  // With ${NAME} in place of a value that is particular to this run.
  Found masked(const Text& name, const std::map<Text, Text>& values) const {
    const Text& value = values.at(name);
    return flat_map([&](Text text) {
      for (size_t at = 0; (at = text.find(value, at)) != Text::npos; at += name.size() + 3) {
        text.replace(at, value.size(), "${" + name + "}");
      }
      return Texts{text};
    });
  }

  Found lines() const { return cut(line_end); }

  Found parts(const Text& separators) const {
    return flat_map([&](const Text& text) {
      Texts found;
      for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
        end = std::min(text.find_first_of(separators, at), text.size());
        if (Text part = trim(text.substr(at, end - at)); !part.empty()) found.push_back(part);
      }
      return found;
    });
  }

  // The value of each `name: value`, `name=value` or bare `name`, in either case.
  Found named(const Text& name) const {
    return flat_map([&](const Text& text) {
      if (text.size() < name.size() || strncasecmp(text.c_str(), name.c_str(), name.size()) != 0)
        return Texts{};
      const Text rest = trim(text.substr(name.size()));
      return rest.empty()                       ? Texts{""}
             : rest[0] == ':' || rest[0] == '=' ? Texts{trim(rest.substr(1))}
                                                : Texts{};
    });
  }

  // A negative offset counts from the end.
  Found bytes_at(long offset, long size) const {
    return flat_map([&](const Text& text) {
      const size_t start = offset < 0 ? text.size() + offset : offset;
      return start <= text.size() && start + size <= text.size() ? Texts{text.substr(start, size)} : Texts{};
    });
  }

  Found bits(const Text& mask) const {
    return flat_map([&](Text text) {
      for (size_t at = 0; at < text.size() && at < mask.size(); ++at) text[at] &= mask[at];
      return Texts{text};
    });
  }

  // Messages with a length at `offset`, which with `extra` counts the bytes after it.
  Found records(long offset, const Text& spelling, long extra) const {
    const bool is_varint = spelling == "varint";
    const size_t width = is_varint ? 8 : std::strtoul(&spelling[1], nullptr, 10) / 8;
    return cut([&](const Text& text, size_t start) -> size_t {
      for (size_t at = 0, size = 0; at < width && start + offset + at < text.size(); ++at) {
        const size_t digit = static_cast<unsigned char>(text[start + offset + at]);
        size = is_varint                           ? size | (digit & 127) << 7 * at
               : spelling.find("le") != Text::npos ? size | digit << 8 * at
                                                   : size << 8 | digit;
        if (is_varint ? digit < 128 : at + 1 == width) return start + offset + at + 1 + size + extra;
      }
      return 0;
    });
  }

  // Reads ISO 8601, an HTTP date, or seconds (or thousandths of them, and so on) since 1970.
  Found seconds_after(double moment) const {
    return flat_map([&](const Text& text) {
      const auto distance = [&](long time) {
        return Texts{std::to_string(static_cast<double>(time) - moment)};
      };
      const Texts number = find_all(text, R"(^(\d{10})(?:\d{3})*(?:\.\d+)?$)");
      if (!number.empty()) return distance(std::stol(number[0]));
      for (const char* layout : {"%FT%T", "%F %T", "%F", "%a, %d %b %Y %T GMT", "%a, %d-%b-%Y %T GMT"}) {
        std::tm time{};
        const char* rest = strptime(text.c_str(), layout, &time);
        const Texts zone = find_all(rest != nullptr ? rest : "?", R"(^[.,\d]*Z?((?:[-+]\d\d:?\d\d)?)$)");
        if (zone.empty()) continue;
        strptime(zone[0].c_str(), "%z", &time);
        const long east = time.tm_gmtoff;
        return distance(timegm(&time) - east);
      }
      return Texts{};
    });
  }

  Found http_responses() const {
    return cut([](const Text& text, size_t at) { return at + read_http(text.substr(at)).first; });
  }

  Found http_status() const { return extract(R"(^HTTP/\S+ +(\d{3}))"); }

  Found http_reason() const { return extract(R"(^HTTP/\S+ +\d{3} *([^\r\n]*))"); }

  Found http_head() const {
    return flat_map([](const Text& text) {
      const size_t end = head_end(text, 0);
      return end == 0 ? Texts{} : Texts{text.substr(0, text.rfind('\n', end - 2) + 1)};
    });
  }

  Found http_header(const Text& name) const { return http_head().parts("\n").named(name); }

  // With its chunks joined, but still compressed.
  Found http_body() const {
    return flat_map([](const Text& text) {
      const auto [size, content] = read_http(text);
      return Texts(size > 0 ? 1 : 0, content);
    });
  }

  Found inflated() const {
    return flat_map([](const Text& text) { return Texts{decompress(text)}; });
  }

  Found json_values() const { return cut(json_end); }

  // Values stay as they were written, so that no number is rounded.
  Found json_key(const Text& name) const {
    return flat_map([&](const Text& text) {
      const Texts items = json_children(text, '{');
      Texts values;
      for (size_t at = 1; at < items.size(); at += 2) {
        if (json_decode(items[at - 1]) == name) values.push_back(items[at]);
      }
      return values;
    });
  }

  Found json_keys() const {
    return flat_map([](const Text& text) {
      const Texts items = json_children(text, '{');
      Texts keys;
      for (size_t at = 0; at < items.size(); at += 2) keys.push_back(json_decode(items[at]));
      return keys;
    });
  }

  Found json_items() const {
    return flat_map([](const Text& text) { return json_children(text, '['); });
  }

  // The content of each string, in UTF-8.
  Found json_text() const {
    return flat_map([](const Text& text) { return text[0] == '"' ? Texts{json_decode(text)} : Texts{}; });
  }

  Found resp_values() const { return cut(resp_end); }

  Found resp_items() const {
    return having(R"(^[*~>%|]\d+\r?\n)")
        .flat_map([](auto& text) { return Texts{text.substr(line_end(text, 0))}; })
        .resp_values();
  }

  Found resp_text() const {
    return flat_map([](const Text& text) {
      const Texts lead = find_all(text, R"(^(?:[$=!]\d+\r?\n|[-+:,(#]))");
      if (lead.empty() || text.back() != '\n') return Texts{};
      return Texts{text.substr(lead[0].size(),
                               text.size() - lead[0].size() - (text[text.size() - 2] == '\r' ? 2 : 1))};
    });
  }

  Found websocket_frames() const {
    const auto after_handshake = [](const Text& text) {
      return Texts{text.substr(text.rfind("HTTP/", 0) == 0 ? head_end(text, 0) : 0)};
    };
    return flat_map(after_handshake).cut([](const Text& text, size_t at) {
      const auto [header, data] = frame_sizes(text.substr(at));
      return at + header + data;
    });
  }

  Found websocket_data() const {
    return flat_map(
        [](const Text& text) { return Texts{text.substr(std::min(frame_sizes(text).first, text.size()))}; });
  }
};

// UP TO HERE

}  // namespace wireprobe::runtime
