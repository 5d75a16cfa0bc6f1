// What a step sends: every key of keys::payloads.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "probe/script/http_step.hpp"
#include "probe/script/limits.hpp"
#include "probe/script/read.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

using yaml::cited;
using Parts = std::vector<Part>;

Bytes read_hex(const Field& field) {
  constexpr std::string_view separators = " \t\n:,";
  const std::string_view text = field.text();
  Bytes bytes;
  for (auto at = text.find_first_not_of(separators); at != std::string_view::npos;
       at = text.find_first_not_of(separators, at + 2)) {
    if (text.substr(at).starts_with("0x")) at += 2;
    const std::string_view pair = text.substr(at, 2);
    unsigned char byte = 0;
    if (std::from_chars(pair.data(), pair.data() + pair.size(), byte, 16).ptr - pair.data() != 2) {
      field.fail(cited(pair) + " is not a pair of hex digits", "Give each byte two digits: hex: ff 0d 0a");
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Bytes read_payload_file(const Field& field) {
  const std::string path = field.path();
  try {
    return read_file(path, limits::payload_bytes);
  } catch (const Error& error) {
    field.fail(error.what(), "A relative path starts at the folder of the script.");
  }
}

std::int64_t read_plus(const Field& field) {
  const std::string& digits = field.node().text;
  std::int32_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size())
    field.fail(R"("plus" takes a whole number)", "Write it in plain digits, like 4 or -1.");
  return value;
}

/// Refuses the keys that belong to another way of sending.
void refuse_strangers(const Fields& fields, const keys::Key& chosen) {
  for (const auto& [key, owner, other_owner] : keys::companions) {
    if (&chosen == owner || &chosen == other_owner) continue;
    fields.refuse(*key, "does not go with " + cited(chosen.name),
                  fmt::format("It belongs to {}.", owner->name));
  }
}

std::vector<Header> read_headers(const Field& field) {
  std::vector<Header> headers;
  for (const auto& [name, values] : field.named()) {
    if (!is_header_name(name.text())) {
      name.fail(cited(name.text()) + " cannot name a header",
                "Write NAME: VALUE, with a space after the colon. Inside { }, put a value that holds a comma "
                "in quotes.");
    }
    const bool is_absent = values.node().type == yaml::Node::Type::empty;
    if (is_absent && !is_added_header(name.text())) {
      name.fail(fmt::format("the header {} has no value", cited(name.text())),
                R"(Write "" for an empty one. Inside { }, put a value that holds a comma in quotes.)");
    }
    if (is_absent) headers.push_back({.name = name.text()});
    if (values.is_mapping()) values.text();  // Fails, with advice on quotes.
    for (const Field& value : values.one_or_more()) headers.push_back({name.text(), value.text()});
  }
  return headers;
}

/// Reads the parts of one step, and stops reading files once they are over the limit that the caller checks.
class PartReader {
 public:
  Parts read(const Fields& fields, const keys::Key& key) {
    refuse_strangers(fields, key);
    const Field field = fields.at(key);
    if (&key == &keys::send) return field.is_list() ? list(field) : Parts{{.bytes = field.wire_text()}};
    if (&key == &keys::line) return {{Part::Form::line, field.text()}};
    if (&key == &keys::hex) return {{Part::Form::hex, read_hex(field)}};
    if (&key == &keys::file) return {file(field)};
    if (&key == &keys::length) return {length(fields, field)};
    if (&key == &keys::cookies) return {{Part::Form::cookies, field.word()}};
    if (&key == &keys::frame) return frame_of(content(field));
    if (&key == &keys::command)
      return {{.form = Part::Form::command, .bytes = field.word(), .folder = read_folder(fields, field)}};
    return parts_of(request(fields, key));
  }

 private:
  Part file(const Field& field) {
    Part part{Part::Form::file, file_bytes_ > limits::payload_bytes ? "" : read_payload_file(field)};
    file_bytes_ += part.bytes.size();
    return part;
  }

  Parts list(const Field& field) {
    Parts parts;
    for (const Field& item : field.items()) {
      if (!item.is_mapping()) {
        item.fail(fmt::format("each item of a {} list is a part, such as {{line: TEXT}}", cited(field.key())),
                  "Put a JSON array in single quotes.");
      }
      const Fields fields{item, keys::in_part};
      const keys::Key& key = *keys::payloads[fields.one_of(keys::payloads, "Make each a part of its own.")];
      Parts read_now = read(fields, key);
      if (read_now.size() > 1 || read_now.front().repeat > 1) {
        fields.refuse(keys::repeat, "does not go with " + cited(key.name) + " in a list",
                      "Make it a step of its own, and repeat that.");
      } else {
        read_now.front().repeat = read_repeat(fields);
      }
      std::ranges::move(read_now, std::back_inserter(parts));
    }
    if (parts.empty()) {
      field.fail(fmt::format("this {} has no parts", cited(field.key())),
                 "To send the two brackets, write '[]'.");
    }
    return parts;
  }

  /// TEXT, or a list of parts.
  Parts content(const Field& field) {
    if (field.is_list()) return list(field);
    return field.text().empty() ? Parts{} : Parts{{.bytes = field.text()}};
  }

  Part length(const Fields& fields, const Field& field) {
    Part part{.form = Part::Form::length, .spelling = field.choice<LengthSpelling>()};
    const auto of = fields.find(keys::of);
    if (!of)
      field.fail(R"("length" needs the key "of")", "It sends the size of that text, and then the text.");
    part.of = content(*of);
    if (const auto plus = fields.find(keys::plus)) part.plus = read_plus(*plus);
    if (const auto between = fields.find(keys::between)) {
      if (between->is_scalar()) between->wire_text();
      part.between = content(*between);
    }
    return part;
  }

  HttpStep request(const Fields& fields, const keys::Key& key) {
    const Field field = fields.at(key);
    const bool is_websocket = &key == &keys::websocket;
    HttpStep step{.form = is_websocket ? HttpStep::Form::websocket : HttpStep::Form::plain,
                  .request = (is_websocket ? "GET " : "") + field.text()};
    if (!is_request_line(step.request)) {
      field.fail(is_websocket ? R"("websocket" takes a path)" : R"("http" takes a method and a path)",
                 fmt::format("Write it like {}, with %20 for a space. For a malformed request, use send.",
                             is_websocket ? "websocket: /chat" : "http: GET /items?page=2"));
    }
    if (const auto headers = fields.find(keys::headers)) step.headers = read_headers(*headers);
    if (const auto json = fields.find(keys::json)) {
      fields.refuse(keys::body, R"(does not go with "json")", "A request has one body.");
      step.form = HttpStep::Form::json;
      step.body = content(*json);
    }
    if (const auto body = fields.find(keys::body)) step.body = content(*body);
    return step;
  }

  std::size_t file_bytes_ = 0;
};

}  // namespace

std::size_t read_repeat(const Fields& fields) {
  const auto field = fields.find(keys::repeat);
  return field ? field->number(limits::payload_bytes) : 1;
}

std::vector<Part> read_parts(const Fields& fields, const keys::Key& key) {
  return PartReader{}.read(fields, key);
}

}  // namespace wireprobe
