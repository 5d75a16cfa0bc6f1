#include "probe/model/codings.hpp"

#include <fmt/format.h>

#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

Bytes coded(Coding coding, char byte) {
  const auto code = static_cast<unsigned char>(byte);
  switch (coding) {
    case Coding::url:
      if (is_alphanumeric(byte) || std::string_view{"-._~"}.find(byte) != std::string_view::npos)
        return {byte};
      return fmt::format("%{:02X}", code);
    case Coding::json:
      if (byte == '"' || byte == '\\') return {'\\', byte};
      return code < 0x20 ? fmt::format("\\u{:04x}", code) : Bytes{byte};
  }
  return {byte};
}

}  // namespace

Bytes coded(Coding coding, std::string_view value) {
  Bytes out;
  for (const char byte : value) out += coded(coding, byte);
  return out;
}

void set_value(Values& values, const std::string& name, const Bytes& value) {
  values[name] = value;
  for (const Coding coding : {Coding::url, Coding::json})
    values[fmt::format("{}:{}", name, name_of(coding))] = coded(coding, value);
}

}  // namespace wireprobe
