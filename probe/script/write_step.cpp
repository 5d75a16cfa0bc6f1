#include "probe/script/write_step.hpp"

#include <algorithm>
#include <filesystem>

#include "probe/model/text.hpp"
#include "probe/script/http_step.hpp"

namespace wireprobe {
namespace {

using yaml::Mapping;

void add_repeat(Mapping& out, std::size_t times) {
  if (times != 1) out.add(keys::repeat.name, std::to_string(times));
}

void add_hex(Mapping& out, std::string_view bytes) {
  std::string pairs;
  for (const char byte : bytes) pairs.append(pairs.empty() ? "" : " ").append(to_hex({&byte, 1}));
  out.add_text(keys::hex.name, pairs);
}

Mapping write_headers(const std::vector<Header>& headers) {
  Mapping out;
  for (auto header = headers.begin(); header != headers.end();) {
    const auto next =
        std::find_if(header, headers.end(), [&](const Header& each) { return each.name != header->name; });
    std::vector<std::string> values;
    for (auto each = header; each != next; ++each) values.push_back(yaml::scalar(each->value.value_or("")));
    if (values.size() > 1) {
      out.add(header->name, yaml::flow_list(values));
    } else if (header->value) {
      out.add_text(header->name, *header->value);
    } else {
      out.add(header->name, "");
    }
    header = next;
  }
  return out;
}

void add_split(Mapping& out, const Step& step) {
  if (step.split_each) return out.add(keys::split.name, "each");
  std::vector<std::string> cuts;
  cuts.reserve(step.split.size());
  for (const std::size_t cut : step.split) cuts.push_back(std::to_string(cut));
  if (!cuts.empty()) out.add(keys::split.name, yaml::flow_list(cuts));
}

void add_expectation(Mapping& out, const Expectation& expect) {
  if (expect == Expectation{.text = expect.text}) return out.add_if_set(keys::expect.name, expect.text);
  Mapping written;
  written.add_if_set(keys::text.name, expect.text);
  written.add_if_set(keys::match.name, expect.match);
  written.add_if_set(keys::not_match.name, expect.not_match);
  written.add_if_set(keys::end.name, expect.end);
  Mapping fields;
  for (const auto& [field, value] : expect.fields) fields.add_text(field, value);
  written.add_mapping(keys::fields.name, fields);
  out.add(keys::expect.name, written.flow());
}

Mapping write_saves(const std::vector<Save>& saves) {
  Mapping out;
  for (const Save& save : saves) {
    Mapping by_field;
    by_field.add_text(keys::field.name, save.field);
    by_field.add_optional_text(keys::match.name, save.regex);
    if (save.field.empty()) {
      out.add_text(save.name, save.regex);
    } else {
      out.add(save.name, by_field.flow());
    }
  }
  return out;
}

}  // namespace

std::string path_from(const std::string& home, const std::string& path) {
  const auto top = [](const std::string& whole) { return whole.substr(0, whole.find('/', 1)); };
  return top(path) == top(home) ? std::filesystem::path{path}.lexically_relative(home).string() : path;
}

void add_folder(Mapping& out, const std::string& folder, const std::string& home) {
  if (!folder.empty() && folder != home) out.add_text(keys::folder.name, path_from(home, folder));
}

void StepWriter::announce(std::span<const Step> steps) {
  for (const Step& step : steps) {
    const auto request = as_http_step(step.parts);
    if (request && request->headers.size() > 1) ++headers_[write_headers(request->headers).flow()].uses;
  }
}

std::vector<std::string> StepWriter::write(std::span<const Step> steps, bool in_setup) {
  std::vector<std::string> written;
  written.reserve(steps.size());
  for (const Step& step : steps) {
    Mapping out;
    if (step.action == Action::send) {
      add_write(out, step);
    } else if (step.action == Action::wait) {
      out.add(keys::wait.name, format_duration(step.wait));
    } else {
      out.add_text(name_of(step.action), step.conn);
    }
    out.add_if_set(keys::until.name, step.until);
    if (step.expect) add_expectation(out, *step.expect);
    out.add_mapping(keys::save.name, write_saves(step.save));
    if (!step.compare && !in_setup) out.add(keys::compare.name, "false");
    written.push_back(out.compact());
  }
  return written;
}

void StepWriter::add_write(Mapping& out, const Step& step) {
  if (step.conn != Step{}.conn) out.add_text(keys::conn.name, step.conn);
  if (const auto request = as_http_step(step.parts)) {
    add_request(out, *request);
  } else if (const auto text = as_frame(step.parts)) {
    add_content(out, keys::frame, *text);
  } else if (step.parts.empty() || (step.parts.size() == 1 && step.parts.front().repeat == 1)) {
    add_part(out, step.parts.empty() ? Part{} : step.parts.front());
  } else {
    add_list(out, keys::send, step.parts);
  }
  add_repeat(out, step.repeat);
  add_split(out, step);
  out.add_if_set(keys::then.name, step.then);
}

void StepWriter::add_request(Mapping& out, const HttpStep& request) {
  if (request.form == HttpStep::Form::websocket) {
    out.add_text(keys::websocket.name, request.request.substr(request.request.find(' ') + 1));
  } else {
    out.add_text(keys::http.name, request.request);
  }
  const Mapping headers = write_headers(request.headers);
  if (SharedHeaders& shared = headers_[headers.flow()]; !shared.anchor.empty()) {
    out.add(keys::headers.name, '*' + shared.anchor);
  } else {
    if (shared.uses > 1) shared.anchor = "headers" + std::to_string(++anchors_);
    out.add_mapping(keys::headers.name, headers, shared.anchor);
  }
  if (request.body)
    add_content(out, request.form == HttpStep::Form::json ? keys::json : keys::body, *request.body);
}

void StepWriter::add_part(Mapping& out, const Part& part) const {
  switch (part.form) {
    case Part::Form::send:
    case Part::Form::host: return out.add_text(keys::send.name, part.bytes);
    case Part::Form::line: return out.add_text(keys::line.name, part.bytes);
    case Part::Form::hex: return add_hex(out, part.bytes);
    case Part::Form::cookies: return out.add_text(keys::cookies.name, part.bytes);
    case Part::Form::file:  // Written out, so that the script stands alone.
      if (part.bytes.find("${") != Bytes::npos) return add_hex(out, part.bytes);
      return out.add_text(keys::send.name, part.bytes);
    case Part::Form::command:
      out.add_text(keys::command.name, part.bytes);
      return add_folder(out, part.folder, home_);
    case Part::Form::length:
      out.add_text(keys::length.name, name_of(part.spelling));
      if (part.plus != 0) out.add(keys::plus.name, std::to_string(part.plus));
      if (!part.between.empty()) add_content(out, keys::between, part.between);
      return add_content(out, keys::of, part.of);
  }
}

void StepWriter::add_list(Mapping& out, const keys::Key& key, const std::vector<Part>& parts) const {
  std::vector<std::string> items;
  items.reserve(parts.size());
  for (const Part& part : parts) {
    Mapping written;
    add_part(written, part);
    add_repeat(written, part.repeat);
    items.push_back(written.flow());
  }
  out.add_list(key.name, items);
}

void StepWriter::add_content(Mapping& out, const keys::Key& key, const std::vector<Part>& parts) const {
  const Bytes text = parts.empty() ? Bytes{} : parts.front().bytes;
  if (parts.empty() || parts == std::vector<Part>{{.bytes = text}}) return out.add_text(key.name, text);
  add_list(out, key, parts);
}

}  // namespace wireprobe
