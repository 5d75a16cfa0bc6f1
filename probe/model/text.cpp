#include "probe/model/text.hpp"

#include <openssl/evp.h>
#include <utf8proc.h>

#include <charconv>

namespace wireprobe {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

/// The length of the first character, or a negative number if it is malformed.
utf8proc_ssize_t decode(std::string_view bytes, utf8proc_int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), bytes.size(), &code);
}

std::string escape_except(std::string_view bytes, std::string_view kept) {
  std::string out;
  out.reserve(bytes.size());
  while (!bytes.empty()) {
    const char byte = bytes.front();
    std::size_t length = byte == '\\' ? 0 : visible_length(bytes);
    if (length == 0 && kept.find(byte) != std::string_view::npos) length = 1;
    if (length == 1) {
      out += byte;
    } else if (length > 1) {
      out.append(bytes.substr(0, length));
    } else if (const auto named = std::string_view{"\r\n\t\\"}.find(byte); named != std::string_view::npos) {
      out += {'\\', "rnt\\"[named]};
    } else {
      out += {'\\', 'x', hex_digits[(byte >> 4) & 15], hex_digits[byte & 15]};
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

}  // namespace

std::size_t visible_length(std::string_view bytes) {
  if (bytes.empty()) return 0;
  if (const unsigned char byte = bytes.front(); byte < 0x80) return byte >= 0x20 && byte < 0x7f ? 1 : 0;
  utf8proc_int32_t code = 0;
  const auto length = decode(bytes, code);
  if (length < 0) return 0;
  const utf8proc_property_t& property = *utf8proc_get_property(code);
  const auto category = property.category;
  const bool letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
  const bool sign = category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_SO;
  return (letter || sign) && property.ignorable == 0 ? length : 0;
}

std::string escape(std::string_view bytes) { return escape_except(bytes, ""); }

std::string printable(std::string_view bytes) { return escape_except(bytes, "\\\n"); }

std::optional<Bytes> unescape(std::string_view text) {
  Bytes out;
  out.reserve(text.size());
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    out.append(text.substr(0, at));
    text.remove_prefix(at + 1);
    if (text.empty()) return std::nullopt;
    if (const auto named = std::string_view{"rnt\\"}.find(text.front()); named != std::string_view::npos) {
      out += "\r\n\t\\"[named];
      text.remove_prefix(1);
      continue;
    }
    unsigned char byte = 0;
    if (text.front() != 'x' || text.size() < 3) return std::nullopt;
    if (std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr != text.data() + 3)
      return std::nullopt;
    out += static_cast<char>(byte);
    text.remove_prefix(3);
  }
  out.append(text);
  return out;
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = (bytes.front() & 0x80) == 0 ? 1 : decode(bytes, code);
    if (length < 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string to_lower(std::string_view text) {
  std::string out{text};
  for (char& letter : out) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return out;
}

std::string to_upper(std::string_view text) {
  std::string out{text};
  for (char& letter : out) {
    if (letter >= 'a' && letter <= 'z') letter -= 'a' - 'A';
  }
  return out;
}

std::string to_hex(std::string_view bytes) {
  std::string out;
  out.reserve(bytes.size() * 2);
  for (const unsigned char byte : bytes) {
    out += hex_digits[byte >> 4];
    out += hex_digits[byte & 15];
  }
  return out;
}

std::string to_base64(std::string_view bytes) {
  std::string out((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(out.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return out;
}

std::optional<Bytes> from_base64(std::string_view digits) {
  const std::size_t padding = digits.size() - (digits.find_last_not_of('=') + 1);
  if (digits.size() % 4 != 0 || padding > 2) return std::nullopt;
  Bytes bytes(digits.size() / 4 * 3, '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(digits.data()), static_cast<int>(digits.size()));
  if (size < 0 || static_cast<std::size_t>(size) != bytes.size()) return std::nullopt;
  bytes.resize(bytes.size() - padding);
  return bytes;
}

}  // namespace wireprobe
