#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/masking.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/reader.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;
using Cause = Node::Cause;

/// The children of the root are the version, the status, the reason phrase, the headers and the body.
class Response {
 public:
  Response(Reader& reader, std::size_t from) : reader_(reader), bytes_(reader.bytes), at_(from) {}

  std::optional<Message> read() {
    Node& root = message_.root;
    root = reader_.node(Form::parts, {at_, at_});
    root.type = "HTTP";
    if (!read_status_line()) return std::nullopt;
    auto headers = read_fields("header ");
    if (!headers) return std::nullopt;
    read_body(*headers);
    for (Node& header : headers->children) classify(header);
    number_duplicates(headers->children);
    root.children.insert(root.children.begin() + 3, std::move(*headers));
    root.span.end = root.extent.end = at_;
    return std::move(message_);
  }

 private:
  bool is_error() const { return status_ >= 400; }

  std::optional<Preset> page_preset() const {
    if (is_error() && reader_.hints.error_pages_preset) return Preset::http_error_pages;
    return std::nullopt;
  }

  Node& add(Span span, Bytes key, Kind kind) {
    return message_.root.children.emplace_back(reader_.node(Form::text, span, std::move(key), kind));
  }

  bool read_status_line() {
    const WireLine line = line_at(bytes_, at_);
    const std::size_t blank = line.text.of(bytes_).find(' ');
    if (blank == Bytes::npos || !line.is_complete(bytes_)) return false;
    const Span version{at_, at_ + blank};
    const Span rest = trimmed(bytes_, {version.end, line.text.end});
    const Span code{rest.begin, std::min(rest.begin + 3, rest.end)};
    status_ = whole_number(code.of(bytes_)).value_or(0);
    if (status_ < 100 || (code.end < rest.end && !is_blank(bytes_[code.end]))) return false;
    const Span reason = trimmed(bytes_, {code.end, rest.end});
    add(version, "version", Kind::value);
    add(code, "status", is_error() ? Kind::error_code : Kind::value).leads = true;
    Node& phrase = add(reason, "reason phrase", is_error() ? Kind::error_text : Kind::value);
    phrase.hidden_by = page_preset();
    phrase.extent = {code.end, line.text.end};
    // Where there is no phrase, the blank after the code counts as the one before the phrase.
    const std::size_t blanks_end = reason.size() > 0 ? reason.begin : line.text.end;
    phrase.gaps = {{{code.end, blanks_end}}, {{std::max(reason.end, blanks_end), line.text.end}}};
    message_.root.gaps = {{{version.end, code.begin}}, {line.end, Gap::Role::line_end}};
    message_.outcome = is_error() ? Outcome::failure : status_ < 200 ? Outcome::interim : Outcome::success;
    message_.verdict = code;
    message_.code = code.of(bytes_);
    at_ = line.end.end;
    return true;
  }

  Node read_field(const WireLine& line, const std::string& prefix) const {
    const std::size_t colon = line.text.of(bytes_).find(':');
    Node field = reader_.node(Form::text, line.text, prefix + "(malformed)", Kind::bytes);
    field.extent.end = line.end.end;
    field.gaps = {{line.end, Gap::Role::line_end}};
    if (colon == Bytes::npos || colon == 0 || is_blank(bytes_[line.text.begin])) return field;
    const std::size_t after_colon = line.text.begin + colon + 1;
    field.kind = Kind::value;
    field.name = trimmed(bytes_, {line.text.begin, after_colon - 1});
    field.key = prefix + to_lower(field.name.of(bytes_));
    field.span = trimmed(bytes_, {after_colon, line.text.end});
    if (field.span.size() == 0) field.span = {line.text.end, line.text.end};
    field.gaps.insert(field.gaps.end(), {{{field.name.end, after_colon - 1}},
                                         {{after_colon, field.span.begin}},
                                         {{field.span.end, line.text.end}}});
    return field;
  }

  /// Headers or trailers, with the blank line that ends them.
  std::optional<Node> read_fields(const std::string& prefix) {
    Node fields = reader_.node(Form::members, {at_, at_});
    for (auto line = line_at(bytes_, at_); line.is_complete(bytes_) && reader_.spend(1);
         line = line_at(bytes_, line.end.end)) {
      if (line.text.size() > 0) {
        fields.children.push_back(read_field(line, prefix));
        continue;
      }
      fields.gaps = {{line.end, Gap::Role::line_end}};
      fields.span.end = fields.extent.end = at_ = line.end.end;
      return fields;
    }
    return std::nullopt;
  }

  void classify(Node& header) const {
    const std::string_view name = std::string_view(header.key).substr(header.key.find(' ') + 1);
    const bool describes_body =
        is_one_of(name, {"content-type", "content-length", "content-encoding", "content-language",
                         "transfer-encoding", "x-content-type-options", "etag", "last-modified"});
    const bool keeps_alive = name == "connection" && to_lower(header.raw()) == "keep-alive";
    if (name == "connection") header.follows = Cause::ending;
    if (name == "transfer-encoding") header.follows = Cause::framing;
    if (describes_body && is_error()) header.follows = Cause::page;
    if (describes_body) header.hidden_by = page_preset();
    if (reader_.hints.http_preset &&
        (keeps_alive ||
         is_one_of(name, {"date", "server", "etag", "last-modified", "accept-ranges", "keep-alive"}))) {
      header.hidden_by = Preset::http;
      if (keeps_alive) header.key += " (keep-alive)";
    }
  }

  /// The chunks, if they are complete. Their sizes and the rest of their framing become nodes.
  std::optional<std::vector<Span>> read_chunks() {
    std::vector<Span> chunks;
    std::vector<Span> sizes;
    std::vector<Span> framing;
    const auto add_framing = [&](Span span) {
      // Leaving out repeats makes it the same for any number of chunks.
      if (framing.empty() || framing.back().of(bytes_) != span.of(bytes_)) framing.push_back(span);
    };
    while (reader_.spend(1)) {
      const WireLine line = line_at(bytes_, at_);
      const std::string_view text = line.text.of(bytes_);
      const Span digits{at_, at_ + (std::ranges::find_if_not(text, is_hex_digit) - text.begin())};
      const auto size = whole_number(digits.of(bytes_), 16);
      if (!size || !line.is_complete(bytes_)) break;
      sizes.push_back({at_, line.end.end});
      add_framing({digits.end, line.end.end});
      at_ = line.end.end;
      if (*size == 0) return end_chunks(std::move(chunks), std::move(sizes), std::move(framing));
      const Span chunk{at_, skip_wire_bytes(bytes_, at_, *size, reader_.widths)};
      if (chunk.end >= bytes_.size()) break;
      const WireLine after = line_at(bytes_, chunk.end);
      if (after.text.size() > 0 || !after.is_complete(bytes_)) break;
      chunks.push_back(chunk);
      add_framing(after.end);
      at_ = after.end.end;
    }
    return std::nullopt;
  }

  std::optional<std::vector<Span>> end_chunks(std::vector<Span> chunks, std::vector<Span> sizes,
                                              std::vector<Span> framing) {
    auto trailers = read_fields("trailer ");
    if (!trailers) return std::nullopt;
    number_duplicates(trailers->children);
    trailers->key = "chunked";
    const auto add_implied = [&](Node node, Cause follows) {
      node.implied = true;
      node.follows = follows;
      node.hidden_by = page_preset();
      message_.root.children.push_back(std::move(node));
    };
    const auto joined = [&](std::vector<Span> pieces, Bytes key) {
      const Reader part = reader_.joined(std::move(pieces));
      return part.node(Form::text, part.source.all(), std::move(key), Kind::bytes);
    };
    count_ = {sizes.front().begin, sizes.back().begin};
    if (chunks.size() == 1) count_ = line_at(bytes_, sizes.front().begin).text;
    add_implied(joined(std::move(framing), "chunk framing"), Cause::none);
    add_implied(joined(std::move(sizes), "chunk sizes"), Cause::body);
    add_implied(std::move(*trailers), Cause::none);
    return chunks;
  }

  /// Where the body lies. Unless a sound length or sound chunks say otherwise, it is all the rest.
  std::vector<Span> find_body(Node& headers) {
    const std::size_t begin = at_;
    const auto length = std::ranges::find(headers.children, "header content-length", &Node::key);
    const auto coding = std::ranges::find(headers.children, "header transfer-encoding", &Node::key);
    message_.states_length = length != headers.children.end();
    const bool nothing_follows = begin == bytes_.size() || bytes_.substr(begin).starts_with("HTTP/");
    if (status_ < 200 || status_ == 204 || status_ == 304 ||
        (reader_.hints.head_request && nothing_follows)) {
      return {};
    }
    std::size_t end = bytes_.size();
    if (coding != headers.children.end() && to_lower(coding->raw()).ends_with("chunked")) {
      if (auto chunks = read_chunks()) return std::move(*chunks);
      is_cut_short_ = true;
    } else if (const auto size = message_.states_length ? whole_number(length->raw()) : std::nullopt) {
      end = skip_wire_bytes(bytes_, begin, *size, reader_.widths);
      if (end <= bytes_.size() && plain_count(length->raw())) length->form = Form::length;
      count_ = length->span;
    }
    at_ = std::min(end, bytes_.size());
    return {{begin, at_}};
  }

  void read_body(Node& headers) {
    auto pieces = find_body(headers);
    if (pieces.empty()) pieces.push_back({at_, at_});
    Reader content = reader_.joined(std::move(pieces));
    const Kind kind = is_error() ? Kind::error_text : Kind::value;
    Node body = content.node(Form::text, content.source.all(), {}, kind);
    body.type = is_cut_short_ ? "broken chunks" : "text";
    if (auto json = read_json(content, 0, is_error()); json && json->root.extent == body.span) {
      body = std::move(json->root);
      message_.spacing = json->spacing;
      message_.reason = json->reason;
      if (message_.outcome == Outcome::success && json->outcome == Outcome::failure) {
        message_.outcome = Outcome::failure;
      }
    } else if (!is_error() && !looks_like_text(content.bytes)) {
      body.form = Form::opaque;
      body.kind = Kind::bytes;
    }
    body.key = "body";
    body.kind = body.form == Form::opaque ? Kind::bytes : kind;
    body.count = count_;
    body.hidden_by = page_preset();
    message_.body = &content.source;
    message_.root.children.push_back(std::move(body));
  }

  Reader& reader_;
  std::string_view bytes_;
  std::size_t at_;
  Message message_{.format = Protocol::http};
  std::size_t status_ = 0;
  Span count_;
  bool is_cut_short_ = false;
};

}  // namespace

std::optional<Message> read_http(Reader& reader, std::size_t from) {
  if (!reader.bytes.substr(from).starts_with("HTTP/")) return std::nullopt;
  return Response(reader, from).read();
}

}  // namespace wireprobe
