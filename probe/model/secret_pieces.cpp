#include "probe/model/secret_pieces.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t shortest_piece = 6;
constexpr std::size_t longest_common_word = 9;
constexpr std::size_t longest_gap = 12;  // Enough for "\r\n1f40\r\n".

}  // namespace

SecretPieces::SecretPieces(Bytes secret) : secret_(std::move(secret)) {
  for (const unsigned char byte : secret_) has_byte_.set(byte);
  for (std::size_t at = 0; at + shortest_piece <= secret_.size(); ++at) {
    offsets_.try_emplace(secret_.substr(at, shortest_piece), at);
  }
}

SecretPieces::Piece SecretPieces::longest_at(std::string_view bytes, std::size_t at,
                                             std::size_t offset) const {
  const std::string_view rest = bytes.substr(at);
  const std::size_t size =
      std::ranges::mismatch(rest, std::string_view{secret_}.substr(offset)).in1 - rest.begin();
  return {{at, at + size}, {offset, offset + size}};
}

/// The whole secret from `at` on, with only short gaps that start and end a line; or nothing.
std::vector<SecretPieces::Piece> SecretPieces::across_lines(std::string_view bytes, std::size_t at) const {
  std::vector<Piece> pieces;
  for (Piece piece = longest_at(bytes, at, 0); piece.in_bytes.size() > 0;) {
    const std::size_t end = piece.in_bytes.end;
    const bool is_last = piece.in_secret.end == secret_.size();
    if (!is_last && (end == bytes.size() || !is_line_end(bytes[end]))) break;
    pieces.push_back(piece);
    if (is_last) return pieces;
    piece = {};
    for (std::size_t next = end + 1; next < std::min(end + longest_gap, bytes.size()); ++next) {
      if (bytes[next - 1] != '\n') continue;
      const Piece found = longest_at(bytes, next, pieces.back().in_secret.end);
      const bool is_better = piece.in_bytes.size() == 0 || piece.in_bytes.end + 2 >= next;
      // In "\r\n4\r\n4f9a", the first 4 is the chunk's size.
      if (found.in_bytes.size() >= piece.in_bytes.size() && found.in_bytes.size() > 0 && is_better)
        piece = found;
    }
  }
  return {};
}

/// With the secret "password123", the key in {"password":1} is left alone, but not a line that ends with it.
bool SecretPieces::may_be_chance(std::string_view bytes, const Piece& piece) const {
  const std::string_view text = piece.in_bytes.of(bytes);
  const bool is_common = text.size() <= longest_common_word &&
                         (std::ranges::all_of(text, is_letter) || std::ranges::all_of(text, is_digit));
  const auto [begin, end] = piece.in_bytes;
  const bool is_cut_off = piece.in_secret.begin == 0 && (end == bytes.size() || is_line_end(bytes[end]));
  const bool is_the_rest =
      piece.in_secret.end == secret_.size() && (begin == 0 || is_line_end(bytes[begin - 1]));
  return is_common && !is_cut_off && !is_the_rest;
}

std::vector<SecretPieces::Piece> SecretPieces::find(std::string_view bytes) const {
  const auto is_in_secret = [&](unsigned char byte) { return has_byte_[byte]; };
  std::vector<Piece> pieces;
  for (std::size_t at = 0; at < bytes.size() && !offsets_.empty();) {
    if (bytes[at] == secret_[0]) std::ranges::copy(across_lines(bytes, at), std::back_inserter(pieces));
    const std::string_view run = bytes.substr(at, shortest_piece);
    if ((pieces.empty() || pieces.back().in_bytes.end <= at) && std::ranges::all_of(run, is_in_secret)) {
      if (const auto known = offsets_.find(Bytes{run}); known != offsets_.end()) {
        const Piece piece = longest_at(bytes, at, known->second);
        if (!may_be_chance(bytes, piece)) pieces.push_back(piece);
      }
    }
    at = std::max(at + 1, pieces.empty() ? 0 : pieces.back().in_bytes.end);
  }
  return pieces;
}

}  // namespace wireprobe
