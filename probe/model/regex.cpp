#include "probe/model/regex.hpp"

#include <re2/re2.h>

#include <array>

#include "probe/model/text.hpp"

namespace wireprobe {

Regex::Regex(std::string_view pattern) {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_log_errors(false);
  const std::string text{pattern};
  if (const RE2 plain{text, options}; !plain.ok()) throw Error(printable(plain.error()));
  // The empty group turns off a prefix search that misses matches of \xff\xfb|\xff\xfd in RE2 20220601.
  compiled_ = std::make_shared<const RE2>("()(?:" + text + ")", options);
  // An unclosed \Q has swallowed our parenthesis.
  if (!compiled_->ok()) compiled_ = std::make_shared<const RE2>("()(?:" + text + "\\E)", options);
  if (!compiled_->ok()) throw Error(printable(compiled_->error()));
}

bool Regex::has_group() const { return compiled_->NumberOfCapturingGroups() > 1; }

std::optional<Regex::Match> Regex::search(std::string_view bytes, std::size_t from) const {
  if (bytes.data() == nullptr) bytes = "";
  std::array<re2::StringPiece, 3> groups;
  if (!compiled_->Match({bytes.data(), bytes.size()}, from, bytes.size(), RE2::UNANCHORED, groups.data(),
                        has_group() ? 3 : 1)) {
    return std::nullopt;
  }
  const auto span = [&](re2::StringPiece piece) {
    const std::size_t begin = (piece.data() != nullptr ? piece.data() : groups[0].data()) - bytes.data();
    return Span{begin, begin + piece.size()};
  };
  return Match{span(groups[0]), span(groups[has_group() ? 2 : 0])};
}

std::string Regex::quote(std::string_view bytes) {
  std::string out;
  for (const char byte : bytes) {
    if (std::string_view{"^$.|?*+()[]{}"}.find(byte) != std::string_view::npos) out += '\\';
    out += escape({&byte, 1});
  }
  return out;
}

}  // namespace wireprobe
