#include "probe/protocol/http/multipart.hpp"

#include "probe/model/regex.hpp"
#include "probe/protocol/http/body.hpp"
#include "probe/protocol/http/headers.hpp"
#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

constexpr ChildSyntax part_syntax{"", "multipart order", "multipart names"};

/// The value of a parameter such as `; name="avatar"`, without its quotes.
std::string_view parameter(const Regex& pattern, std::string_view header) {
  const auto match = pattern.search(header);
  const std::string_view value = match ? match->group.of(header) : "";
  return value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
}

Regex parameter_pattern(const std::string& name) {
  return Regex(R"((?i);[ \t]*)" + name + R"(=("[^"]*"|[^;"\s]+))");
}

/// `inside` is between the line of one delimiter and the CRLF before the next.
std::optional<Node> read_part(const Reader& content, Span inside, std::size_t index, Message& message) {
  static const Regex name_pattern = parameter_pattern("name");
  auto headers = read_headers(content.until(inside.end), inside.begin, "header ");
  if (!headers) return std::nullopt;
  const Node* disposition = find_header(*headers, "content-disposition");
  const std::string_view name = disposition != nullptr ? parameter(name_pattern, disposition->raw()) : "";
  const Span value{headers->extent.end, inside.end};
  Node part = content.node(Form::parts, value,
                           name.empty() ? "[" + std::to_string(index) + "]" : json_path_step(name));
  number_duplicates(headers->children);
  headers->key = "headers";
  headers->naming = Node::Naming::none;
  part.children.push_back(std::move(*headers));
  part.children.push_back(read_content(content.joined({value}), {}, message));
  if (part.children.back().form == Form::opaque) part.children.back().kind = Kind::bytes;
  return part;
}

}  // namespace

std::optional<Node> read_multipart(const Reader& content, std::string_view content_type, Message& message) {
  static const Regex boundary_pattern = parameter_pattern("boundary");
  const std::string_view bytes = content.bytes;
  const Bytes delimiter = "\r\n--" + Bytes(parameter(boundary_pattern, content_type));
  // The delimiters are in no node: the header's boundary says all that they do.
  const std::size_t preamble = bytes.starts_with("\r\n") ? 2 : 0;
  if (!bytes.substr(preamble).starts_with(delimiter.substr(2))) return std::nullopt;
  Node parts = content.node(Form::members, content.source.all());
  parts.type = "multipart";
  parts.syntax = &part_syntax;
  const std::size_t delimiter_size = delimiter.size() - 2;
  std::size_t at = preamble;
  while (bytes.substr(at + delimiter_size).starts_with("\r\n")) {
    const Span inside{at + delimiter.size(), bytes.find(delimiter, at + delimiter.size())};
    auto part =
        inside.end != Bytes::npos ? read_part(content, inside, parts.children.size(), message) : std::nullopt;
    if (!part) return std::nullopt;
    part->extent = {at, inside.end + 2};
    at = part->extent.end;
    parts.children.push_back(std::move(*part));
  }
  const std::string_view ending = bytes.substr(at + delimiter_size);
  if (ending != "--" && ending != "--\r\n") return std::nullopt;
  parts.gaps = {{{0, preamble}, Gap::Role::line_end},
                {{at + delimiter_size + 2, bytes.size()}, Gap::Role::line_end}};
  number_duplicates(parts.children);
  return parts;
}

}  // namespace wireprobe
