#include "probe/protocol/http/framing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/http/headers.hpp"

namespace wireprobe {
namespace {

using State = BodyFraming::State;

Bytes as_one_chunk(std::string_view content) {
  return content.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", content.size(), content);
}

class ChunkReader {
 public:
  ChunkReader(const Reader& reader, std::size_t begin)
      : reader_(reader), bytes_(reader.bytes), begin_(begin) {}

  std::optional<BodyFraming> read() {
    for (std::size_t at = begin_; reader_.spend(1);) {
      if (at == bytes_.size()) return finish(State::more_chunks, at, at);
      const WireLine line = line_at(bytes_, at);
      const std::string_view text = line.text.of(bytes_);
      const Span digits{at, at + (std::ranges::find_if_not(text, is_hex_digit) - text.begin())};
      const auto size = whole_number(digits.of(bytes_), 16);
      if (!size || !line.is_complete(bytes_)) break;
      sizes_.push_back({at, line.end.end});
      line_ends_.push_back({digits.end, line.end.end});
      if (*size == 0) return read_trailers(line);
      const Span chunk{line.end.end, reader_.skip(line.end.end, *size)};
      if (chunk.end >= bytes_.size()) break;
      const WireLine after = line_at(bytes_, chunk.end);
      if (after.text.size() > 0 || !after.is_complete(bytes_)) break;
      chunks_.push_back(chunk);
      line_ends_.push_back(after.end);
      at = after.end.end;
    }
    return std::nullopt;
  }

 private:
  std::optional<BodyFraming> read_trailers(const WireLine& last_chunk) {
    auto trailers = read_headers(reader_, last_chunk.end.end, "trailer ");
    if (!trailers) return std::nullopt;
    number_duplicates(trailers->children);
    trailers->key = "chunked";
    trailers->implied = true;
    BodyFraming framing = finish(State::whole, last_chunk.text.begin, trailers->extent.end);
    framing.nodes.push_back(std::move(*trailers));
    return framing;
  }

  Node joined(std::vector<Span> pieces, Bytes key) const {
    const Reader part = reader_.joined(std::move(pieces));
    Node node = part.node(Node::Form::text, part.source.all(), std::move(key), Kind::bytes);
    node.implied = true;
    return node;
  }

  BodyFraming finish(State state, std::size_t data_end, std::size_t end) {
    BodyFraming framing{state, chunks_, Wrapping{{begin_, data_end}, as_one_chunk}, {begin_, data_end}, end};
    if (chunks_.empty()) framing.pieces = {{data_end, data_end}};
    if (chunks_.size() == 1) framing.count = line_at(bytes_, begin_).text;
    if (sizes_.empty()) return framing;
    // Line ends that are all alike count once, so that they are the same for any number of chunks.
    const auto is_like_first = [&](Span span) { return span.of(bytes_) == line_ends_[0].of(bytes_); };
    if (std::ranges::all_of(line_ends_, is_like_first)) line_ends_.resize(1);
    framing.nodes.push_back(joined(line_ends_, "chunk framing"));
    framing.nodes.emplace_back(joined(sizes_, "chunk sizes")).follows = Node::Cause::coding;
    return framing;
  }

  const Reader& reader_;
  std::string_view bytes_;
  std::size_t begin_;
  std::vector<Span> chunks_;
  std::vector<Span> sizes_;
  std::vector<Span> line_ends_;  ///< With any chunk extension before them.
};

}  // namespace

BodyFraming BodyFraming::the_rest(const Reader& reader, std::size_t begin, State state) {
  return {.state = state, .pieces = {{begin, reader.bytes.size()}}, .end = reader.bytes.size()};
}

BodyFraming BodyFraming::counted(const Reader& reader, Span body) {
  if (body.end <= reader.bytes.size()) return {.pieces = {body}, .end = body.end};
  BodyFraming framing = the_rest(reader, body.begin, State::too_short);
  framing.missing = body.end - reader.bytes.size();
  return framing;
}

BodyFraming BodyFraming::none(std::size_t begin) { return {.pieces = {{begin, begin}}, .end = begin}; }

BodyFraming frame_chunks(const Reader& reader, std::size_t begin) {
  auto framing = ChunkReader(reader, begin).read();
  return framing ? std::move(*framing) : BodyFraming::the_rest(reader, begin, State::broken_chunks);
}

BodyFraming frame_body(const Reader& reader, Node& headers, std::size_t begin, Message& message) {
  if (header_text(headers, "transfer-encoding").ends_with("chunked")) return frame_chunks(reader, begin);
  const auto body = counted_body(reader, headers, begin, message);
  if (!body) return BodyFraming::the_rest(reader, begin, State::until_close);
  BodyFraming framing = BodyFraming::counted(reader, *body);
  framing.count = find_header(headers, "content-length")->span;
  return framing;
}

}  // namespace wireprobe
