#include "probe/model/spellings.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <cctype>

#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t shortest_caseless = 8;  // A shorter one would be found in ordinary words.

std::string byte_pattern(unsigned char byte) {
  std::string pattern = fmt::format(R"(\\*\x{0:02x}|(?i:%(?:25)?|\\+x|\\+u00|=){0:02x}|\\+{0:03o})", byte);
  if (byte == ' ') pattern += R"(|\+)";
  if (byte == '\n' || byte == '\r' || byte == '\t') pattern += R"(|\\+[nrt])";
  return "(?i:" + pattern + ")";
}

std::string code_point_pattern(std::uint32_t code) {
  constexpr std::uint32_t first_pair = 0x10000;
  std::string pattern = fmt::format(R"(&#0*{0};|&#x0*{0:x};|\\+[ux]\{{?0*{0:x}\}}??)", code);
  if (code >= first_pair) {
    pattern +=
        fmt::format(R"(|\\+u{:x}\\+u{:x})", 0xd800 + (code - first_pair) / 0x400, 0xdc00 + code % 0x400);
  }
  return "(?i:" + pattern + "|&[a-z]{2,6};)";
}

}  // namespace

Regex any_spelling_of(std::string_view secret) {
  std::string pattern = secret.size() < shortest_caseless ? "" : "(?i)";
  while (!secret.empty()) {
    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(secret.data()), std::ssize(secret), &code);
    const std::string_view character = secret.substr(0, length < 0 ? 1 : length);
    secret.remove_prefix(character.size());
    if (std::isalnum(static_cast<unsigned char>(character[0])) != 0) {
      pattern += character;
      continue;
    }
    pattern += "(?:" + code_point_pattern(length < 0 ? static_cast<unsigned char>(character[0]) : code) + "|";
    for (const char byte : character) pattern += byte_pattern(byte);
    pattern += ")";
  }
  return Regex{pattern};
}

std::string spelling_mark(std::string_view spelling, std::string_view secret) {
  std::string outline;
  for (const unsigned char byte : spelling) {
    // Past a character that is spelt otherwise, only letters and digits can be relied on to come.
    while (!secret.empty() && secret[0] != static_cast<char>(byte) &&
           std::isalnum(static_cast<unsigned char>(secret[0])) == 0) {
      secret.remove_prefix(1);
    }
    const bool is_kept = secret.starts_with(static_cast<char>(byte));
    if (is_kept) secret.remove_prefix(1);
    outline += is_kept ? '.' : std::isupper(byte) != 0 ? 'A' : std::isalnum(byte) != 0 ? 'a' : '%';
  }
  return stable_hash(outline).substr(0, 4);
}

}  // namespace wireprobe
