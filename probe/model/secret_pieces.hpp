#pragma once

#include <bitset>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// Finds parts of a secret: a server may cut one short, or send it across two chunks or two steps.
class SecretPieces {
 public:
  struct Piece {
    Span in_bytes;
    Span in_secret;
  };

  explicit SecretPieces(Bytes secret);

  /// In order, and not overlapping. A piece has six bytes or more, unless those after it complete the secret.
  std::vector<Piece> find(std::string_view bytes) const;

 private:
  Piece longest_at(std::string_view bytes, std::size_t at, std::size_t offset) const;
  std::vector<Piece> across_lines(std::string_view bytes, std::size_t at) const;
  bool may_be_chance(std::string_view bytes, const Piece& piece) const;

  Bytes secret_;
  std::bitset<256> has_byte_;
  std::unordered_map<Bytes, std::size_t> offsets_;  ///< Of each run of six bytes.
};

}  // namespace wireprobe
