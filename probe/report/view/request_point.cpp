#include "probe/report/view/request_point.hpp"

#include <algorithm>

#include "probe/protocol/conversation.hpp"

namespace wireprobe {
namespace {

/// What lies between the boilerplate. A body starts a piece of its own.
std::vector<Span> telling_pieces(const Dissection& request) {
  std::vector<Span> pieces{{0, 0}};
  const auto skip = [&](Span gap) {
    if (gap.begin < pieces.back().begin) return;
    pieces.back().end = gap.begin;
    pieces.push_back({gap.end, gap.end});
  };
  for (const Message& message : request.messages) {
    std::ranges::for_each(message.boilerplate, skip);
    if (message.body == nullptr || message.body->bytes().empty()) continue;
    const std::size_t start = message.body->locate(message.body->all()).begin;
    skip({start, start});
  }
  pieces.back().end = request.whole().bytes().size();
  std::erase_if(pieces, [](Span piece) { return piece.size() == 0; });
  return pieces;
}

}  // namespace

Lines point_of_request(std::string_view bytes, std::string_view protocol, Frame frame) {
  const std::vector<Span> pieces = telling_pieces(dissect_request(Bytes{bytes}, protocol));
  if (pieces.size() < 2) return excerpt(bytes, {}, frame);
  Lines lines;
  std::size_t last_piece = 0;
  std::size_t done = 0;
  for (const Span piece : pieces) {
    Lines own = excerpt(piece.of(bytes), {}, {frame.width - 1, frame.rows});
    if (piece.begin > done) own.front().insert(own.front().begin(), {"…", Tone::faint});
    done = piece.end;
    if (!lines.empty() && own.size() == 1 && columns(lines.back()) + columns(own.front()) < frame.width) {
      for (const Piece& part : own.front()) append(lines.back(), part.text, part.tone);
      last_piece = lines.size() - 1;
      continue;
    }
    last_piece = lines.size();
    std::ranges::move(own, std::back_inserter(lines));
  }
  if (lines.size() <= frame.rows) return lines;
  const std::size_t for_last = std::min(lines.size() - last_piece, frame.rows / 2);
  const std::size_t for_first = std::min(last_piece, frame.rows - for_last);
  lines.erase(lines.begin() + std::ptrdiff_t(for_first), lines.begin() + std::ptrdiff_t(last_piece));
  const bool loses_end = lines.size() > frame.rows;
  lines.resize(std::min(lines.size(), frame.rows));
  if (for_first < last_piece) append(lines[for_first - 1], "…", Tone::faint);
  if (loses_end && !text_of(lines.back()).ends_with("…")) append(lines.back(), "…", Tone::faint);
  return lines;
}

}  // namespace wireprobe
